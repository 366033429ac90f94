//! Telling which format a file is in.

use image::ImageFormat;

use super::error::{ReadError, Result};
use super::input::{Input, extension};
use super::{Heightmap, ReadOptions, picture, png, raw, tiff};

struct Format {
    extensions: &'static [&'static str],
    /// What a file can start with; none if its format has no mark.
    signatures: &'static [&'static [u8]],
    has_bands: bool,
    read: fn(&Input, &ReadOptions) -> Result<Heightmap>,
}

const HEADERLESS: Format =
    Format { extensions: &["raw", "r8", "r16", "r32"], signatures: &[], has_bands: false, read: raw::read };

const FORMATS: &[Format] = &[
    HEADERLESS,
    Format { extensions: &["png"], signatures: &[b"\x89PNG"], has_bands: true, read: png::read },
    Format {
        extensions: &["tif", "tiff"],
        signatures: &[b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"],
        has_bands: true,
        read: tiff::read,
    },
    Format {
        extensions: &["jpg", "jpeg"],
        signatures: &[b"\xff\xd8\xff"],
        has_bands: true,
        read: |input, options| picture::read(input, ImageFormat::Jpeg, options),
    },
    Format {
        extensions: &["bmp"],
        signatures: &[b"BM"],
        has_bands: true,
        read: |input, options| picture::read(input, ImageFormat::Bmp, options),
    },
    Format {
        extensions: &["tga"],
        signatures: &[],
        has_bands: true,
        read: |input, options| picture::read(input, ImageFormat::Tga, options),
    },
];

pub(super) fn read(input: &Input, options: &ReadOptions) -> Result<Heightmap> {
    let format = identify(input, options)?;
    if (options.size.is_some() || options.format.is_some()) && format.extensions != HEADERLESS.extensions {
        Err(ReadError::Option("--size and --format are for headerless files; leave them out".into()))
    } else if (options.encoding.is_some() || options.band.is_some_and(|band| band.get() > 1))
        && !format.has_bands
    {
        Err(ReadError::Option("--encoding and --band are for images and TIFFs; leave them out".into()))
    } else {
        (format.read)(input, options)
    }
}

/// A file's first bytes count for more than its name, unless its name says that they could be anything.
fn identify(input: &Input, options: &ReadOptions) -> Result<&'static Format> {
    let (head, extension) = (input.head(16)?, extension(&input.path));
    let named = FORMATS.iter().find(|format| format.extensions.contains(&extension.as_str()));
    let marked =
        FORMATS.iter().find(|format| format.signatures.iter().any(|signature| head.starts_with(signature)));
    match (named, marked) {
        _ if head.is_empty() => Err(ReadError::damaged("it is empty")),
        (Some(named), _) if named.signatures.is_empty() => Ok(named),
        (None, _) if options.size.is_some() || options.format.is_some() => Ok(&HEADERLESS),
        (_, Some(marked)) => Ok(marked),
        (Some(_), None) => {
            Err(ReadError::damaged(format_args!("it does not start as a .{extension} file does")))
        }
        (None, None) => Err(ReadError::UnknownFormat),
    }
}
