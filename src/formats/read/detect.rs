//! The list of formats, and telling which of them a file is in.

use std::path::Path;

use image::ImageFormat::{Bmp, Jpeg, Tga};

use super::{archive, asc, bitmap, bt, exr, hgt, pgm, png, raw, ter, tiff, xyz};
use crate::formats::drum::{SIGNATURE as DRUM_SIGNATURE, describe as describe_drum, read_drum};
use crate::formats::map::{Header, Heightmap, Input, ReadError, ReadOptions, Result, extension};

/// What a file of some format may hold, from the least likely to be a map to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Content {
    Archive,
    Text,
    Picture,
    /// Heights, in one band or several.
    Bands,
    Heights,
    /// Heights, and nothing to describe them.
    Headerless,
}

type Read = fn(&Input, &ReadOptions) -> Result<Heightmap>;

/// Reads no samples, and adds to the options whatever must not be guessed anew for each part that is read.
type Describe = fn(&Input, &mut ReadOptions) -> Result<Header>;

struct Format {
    extensions: &'static [&'static str],
    /// What a file can start with; none if its format has no mark.
    signatures: &'static [&'static [u8]],
    content: Content,
    read: Read,
    /// Only for a format from which any part can be read quickly.
    describe: Option<Describe>,
}

const fn format(
    content: Content,
    extensions: &'static [&'static str],
    signatures: &'static [&'static [u8]],
    read: Read,
) -> Format {
    Format { extensions, signatures, content, read, describe: None }
}

impl Format {
    const fn in_parts(self, describe: Describe) -> Self {
        Self { describe: Some(describe), ..self }
    }
}

const HEADERLESS: Format =
    format(Content::Headerless, &["raw", "r8", "r16", "r32"], &[], raw::read).in_parts(raw::describe);
const TEXT: Format = format(Content::Text, &["txt", "dat"], &[], read_text);

const FORMATS: &[Format] = &[
    HEADERLESS,
    TEXT,
    format(Content::Heights, &["drum"], &[DRUM_SIGNATURE], read_drum).in_parts(describe_drum),
    format(Content::Heights, &["asc", "xyz", "csv", "tsv"], &[], read_text),
    format(Content::Heights, &["hgt"], &[], hgt::read),
    format(Content::Heights, &["ter"], &[ter::SIGNATURE], ter::read),
    format(Content::Heights, &["bt"], &[bt::SIGNATURE], bt::read),
    format(Content::Bands, &["tif", "tiff"], &[b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"], tiff::read)
        .in_parts(tiff::describe),
    format(Content::Bands, &["exr"], &[b"\x76\x2f\x31\x01"], exr::read),
    format(Content::Heights, &["pgm"], &[b"P5", b"P2", b"\xef\xbb\xbfP2"], pgm::read),
    format(Content::Picture, &["png"], &[b"\x89PNG"], png::read),
    format(Content::Picture, &["jpg", "jpeg"], &[b"\xff\xd8\xff"], |file, options| {
        bitmap::read(file, Jpeg, options)
    }),
    format(Content::Picture, &["bmp"], &[b"BM"], |file, options| bitmap::read(file, Bmp, options)),
    format(Content::Picture, &["tga"], &[], |file, options| bitmap::read(file, Tga, options)),
    format(Content::Archive, &["zip"], &[b"PK"], |file, options| {
        read_member(&archive::unzip(file, likelihood_of_map)?, options)
    }),
    format(Content::Archive, &["gz"], &[b"\x1f\x8b"], |file, options| {
        read_member(&archive::gunzip(file)?, options)
    }),
];

pub(crate) fn read(input: &Input, options: &ReadOptions) -> Result<Heightmap> {
    (suited(input, options)?.read)(input, options)
}

/// The header of a file that can be read in parts, with the options settled for that.
pub(crate) fn describe(input: &Input, options: &mut ReadOptions) -> Result<Option<Header>> {
    suited(input, options)?.describe.map(|describe| describe(input, options)).transpose()
}

pub(crate) fn can_be_read_in_parts(input: &Input, options: &ReadOptions) -> bool {
    suited(input, options).is_ok_and(|format| format.describe.is_some())
}

pub(crate) fn is_drum(input: &Input, options: &ReadOptions) -> Result<bool> {
    Ok(suited(input, options)?.signatures == [DRUM_SIGNATURE])
}

/// A file's format, if the options suit it.
fn suited(input: &Input, options: &ReadOptions) -> Result<&'static Format> {
    let format @ Format { content, .. } = identify(input, options)?;
    let picks_channels = options.encoding.is_some() || options.band.is_some_and(|band| band.get() > 1);
    if gives_layout(options) && !matches!(content, Content::Headerless | Content::Archive) {
        Err(ReadError::Option("`size` and `format` are for headerless files; leave them out".into()))
    } else if picks_channels && !matches!(content, Content::Picture | Content::Bands | Content::Archive) {
        Err(ReadError::Option(
            "`encoding` and `band` are for files with several channels; leave them out".into(),
        ))
    } else {
        Ok(format)
    }
}

/// How likely a file of this name is to be a map, if it may be one.
fn likelihood_of_map(name: &Path) -> Option<u8> {
    named(name).filter(|format| format.content != Content::Archive).map(|format| format.content as u8)
}

fn named(name: &Path) -> Option<&'static Format> {
    FORMATS.iter().find(|format| format.extensions.contains(&extension(name).as_str()))
}

fn gives_layout(options: &ReadOptions) -> bool {
    options.size.is_some() || options.format.is_some()
}

/// A file's first bytes count for more than its name, unless its name says that they could be anything.
fn identify(input: &Input, options: &ReadOptions) -> Result<&'static Format> {
    let head = input.head(16)?;
    let marked = FORMATS.iter().find(|format| format.signatures.iter().any(|mark| head.starts_with(mark)));
    match (named(&input.path), marked) {
        _ if head.is_empty() => Err(ReadError::damaged("it is empty")),
        (None | Some(Format { content: Content::Text, .. }), _) if gives_layout(options) => Ok(&HEADERLESS),
        (Some(named), _) if named.signatures.is_empty() => Ok(named),
        (_, Some(marked)) => Ok(marked),
        (Some(named), None) => {
            Err(ReadError::damaged(format_args!("it does not start as a .{} file does", named.extensions[0])))
        }
        (None, None) if asc::has_keywords(input) => Ok(&TEXT),
        (None, None) => Err(ReadError::UnknownFormat),
    }
}

/// People save either kind of text under any of these extensions.
fn read_text(input: &Input, options: &ReadOptions) -> Result<Heightmap> {
    if asc::has_keywords(input) { asc::read(input, options) } else { xyz::read(input, options) }
}

fn read_member(member: &Input, options: &ReadOptions) -> Result<Heightmap> {
    if identify(member, options)?.content == Content::Archive {
        return Err(ReadError::unsupported("an archive inside an archive", "unpack it and open the map"));
    }
    read(member, options)
}
