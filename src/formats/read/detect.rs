//! The list of formats, and telling which of them a file is in.

use std::path::Path;

use image::ImageFormat::{Bmp, Jpeg, Tga, WebP};

use super::{asc, bitmap, bt, exr, hdr, hgt, not_maps, pgm, png, raw, side_files, table, ter, tiff, xyz};
use crate::formats::drum;
use crate::formats::map::{Input, ReadError, ReadOptions, Reading, Result, extension};
use crate::formats::message::message;
use crate::formats::setting::Setting;

/// What a file of some format may hold, from the least likely to be a map to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Content {
    /// Other files.
    Container,
    Text,
    Picture,
    /// Heights, in one band or several.
    Bands,
    Heights,
    /// Heights, and nothing to describe them.
    Headerless,
}

/// How a format is read.
#[derive(Clone, Copy)]
pub(crate) enum Route {
    Own(fn(&Input, &ReadOptions) -> Result<Reading>),
    /// Through GDAL. This is the format's name.
    Gdal(&'static str),
    Gzip,
    Archive,
    Vrt,
}

pub(crate) struct Format {
    pub content: Content,
    extensions: &'static [&'static str],
    /// What a file can start with; none if its format has no mark.
    signatures: &'static [&'static [u8]],
    pub route: Route,
}

const fn format(
    content: Content,
    extensions: &'static [&'static str],
    signatures: &'static [&'static [u8]],
    route: Route,
) -> Format {
    Format { content, extensions, signatures, route }
}

/// GDAL tells these apart itself, so a mark only finds one that has another name.
const fn long_tail(
    name: &'static str,
    extensions: &'static [&'static str],
    signatures: &'static [&'static [u8]],
) -> Format {
    format(Content::Bands, extensions, signatures, Route::Gdal(name))
}

pub(super) const ISIS: &str = "an ISIS cube";

const HEADERLESS: Format =
    format(Content::Headerless, &["raw", "r8", "r16", "r32"], &[], Route::Own(raw::open));
const TEXT: Format = format(Content::Text, &["txt", "dat", "csv", "tsv"], &[], Route::Own(open_text));
const LABELLED: Format = format(Content::Bands, &["bil", "bip", "bsq", "flt"], &[], Route::Own(hdr::open));
const TAR: Format = format(Content::Container, &["tar", "tgz"], &[], Route::Archive);

const FORMATS: &[Format] = {
    use Content::*;
    use Route::Own;
    &[
        HEADERLESS,
        TEXT,
        LABELLED,
        TAR,
        format(Heights, &["drum"], &[drum::SIGNATURE], Own(drum::open_in_parts)),
        format(Heights, &["asc", "xyz"], &[], Own(open_text)),
        format(Heights, &["hgt"], &[], Own(hgt::open)),
        format(Heights, &["ter"], &[ter::SIGNATURE], Own(ter::open)),
        format(Heights, &["bt"], &[bt::SIGNATURE], Own(bt::open)),
        format(Bands, &["tif", "tiff"], tiff::SIGNATURES, Own(tiff::open)),
        format(Bands, &["exr"], &[b"\x76\x2f\x31\x01"], Own(exr::open)),
        format(Heights, &["pgm"], &[b"P5", b"P2", b"\xef\xbb\xbfP2"], Own(pgm::open)),
        format(Picture, &["png", "pngraw"], &[b"\x89PNG"], Own(png::open)),
        format(
            Picture,
            &["jpg", "jpeg"],
            &[b"\xff\xd8\xff"],
            Own(|file, options| bitmap::open(file, Jpeg, options)),
        ),
        format(Picture, &["bmp"], &[b"BM"], Own(|file, options| bitmap::open(file, Bmp, options))),
        format(Picture, &["tga"], &[], Own(|file, options| bitmap::open(file, Tga, options))),
        format(Picture, &["webp"], &[b"RIFF"], Own(|file, options| bitmap::open(file, WebP, options))),
        format(Container, &["zip"], &[b"PK"], Route::Archive),
        format(Container, &["gz"], &[b"\x1f\x8b"], Route::Gzip),
        format(Container, &["vrt"], &[b"<VRTDataset"], Route::Vrt),
        long_tail("ERDAS Imagine or PDS", &["img"], &[b"EHFA_HEADER", b"PDS_VERSION"]),
        long_tail("NetCDF", &["nc", "nc4"], &[b"CDF\x01", b"CDF\x02", b"\x89HDF"]),
        long_tail("DTED", &["dt0", "dt1", "dt2"], &[b"UHL1"]),
        long_tail("USGS DEM", &["dem"], &[]),
        long_tail("a Surfer, GMT or R grid", &["grd"], &[b"DSAA", b"DSBB", b"DSRB", b"[general]"]),
        long_tail("a SAGA grid", &["sdat"], &[]),
        long_tail("JPEG 2000", &["jp2"], &[b"\0\0\0\x0cjP  "]),
        long_tail("GeoPackage", &["gpkg"], &[]),
        long_tail(ISIS, &["cub"], &[b"Object = IsisCub"]),
        long_tail("this format", &["rst", "adf", "hf2", "bag", "zmap"], &[]),
    ]
};

/// Opens a file that drumlin reads itself, with what the files beside it add.
pub(crate) fn open(input: &Input, options: &ReadOptions) -> Result<Reading> {
    let Route::Own(open) = identify(input, options)?.route else {
        return Err(ReadError::unsupported(
            "an archive or a .vrt inside an archive or a .vrt",
            "unpack it and open the maps",
        ));
    };
    let mut reading = open(input, options)?;
    side_files::apply(input, options, &mut reading.header)?;
    Ok(reading)
}

pub(crate) fn is_drum(input: &Input, options: &ReadOptions) -> Result<bool> {
    Ok(identify(input, options)?.signatures == [drum::SIGNATURE])
}

/// The format that a name suggests, once any gzip is undone.
pub(crate) fn named(path: &Path) -> Option<&'static Format> {
    let by_extension =
        |path: &Path| FORMATS.iter().find(|format| format.extensions.contains(&extension(path).as_str()));
    match extension(path).as_str() {
        "gz" => by_extension(&path.with_extension("")).or(by_extension(path)),
        _ => by_extension(path),
    }
}

/// A file's format, if the options suit it.
pub(crate) fn identify(input: &Input, options: &ReadOptions) -> Result<&'static Format> {
    let format @ Format { content, .. } = recognise(input, options)?;
    let picks_channels = options.encoding.is_some() || options.band.is_some_and(|band| band.get() > 1);
    if gives_layout(options) && !matches!(content, Content::Headerless | Content::Container) {
        let rule = " are for headerless files; leave them out";
        Err(ReadError::Option(message![Setting::Size, " and ", Setting::Format, rule]))
    } else if picks_channels && !matches!(content, Content::Picture | Content::Bands | Content::Container) {
        let rule = " are for files with several channels; leave them out";
        Err(ReadError::Option(message![Setting::Encoding, " and ", Setting::Band, rule]))
    } else {
        Ok(format)
    }
}

fn gives_layout(options: &ReadOptions) -> bool {
    options.size.is_some() || options.format.is_some()
}

/// A file's first bytes count for more than its name, unless its name says that they could be anything.
fn recognise(input: &Input, options: &ReadOptions) -> Result<&'static Format> {
    let head = input.head(16)?;
    let name = extension(&input.path);
    let marked = FORMATS.iter().find(|format| format.signatures.iter().any(|mark| head.starts_with(mark)));
    let named = named(&input.path);
    let may_be_bare = named.is_none_or(|format| {
        matches!(format.route, Route::Gdal(_))
            || [TEXT, LABELLED, HEADERLESS].iter().any(|bare| bare.extensions == format.extensions)
    });
    if !gives_layout(options)
        && let Some(refusal) = not_maps::by_name(&input.path)
    {
        return Err(refusal);
    }
    let may_be_any_text = marked.is_none() && named.is_none_or(|format| format.content == Content::Text);
    if may_be_any_text
        && !gives_layout(options)
        && let Some(refusal) = not_maps::by_content(input)
    {
        return Err(refusal);
    }
    match (named, marked) {
        _ if head.is_empty() => Err(ReadError::damaged("it is empty")),
        (Some(Format { route: Route::Archive, .. }), _) if name == "gz" => Ok(&TAR),
        (_, Some(marked)) if name == "gz" => Ok(marked),
        _ if may_be_bare && gives_layout(options) => Ok(&HEADERLESS),
        _ if may_be_bare && hdr::describes(input) => Ok(&LABELLED),
        (Some(named), _)
            if named.signatures.is_empty() && name != "gz" && !matches!(named.route, Route::Gdal(_)) =>
        {
            Ok(named)
        }
        (_, Some(marked)) => Ok(marked),
        (None | Some(Format { route: Route::Gdal(_), .. }), None) if asc::has_keywords(input) => Ok(&TEXT),
        (Some(named @ Format { route: Route::Gdal(_) | Route::Vrt, .. }), None) => Ok(named),
        (Some(_), None) => Err(ReadError::damaged(format_args!("it does not start as a .{name} file does"))),
        (None, None) => Err(ReadError::UnknownFormat),
    }
}

/// People save any kind of text under any of these extensions.
fn open_text(input: &Input, options: &ReadOptions) -> Result<Reading> {
    if asc::has_keywords(input) {
        return asc::open(input);
    }
    table::open(input)?.map_or_else(|| xyz::open(input, options), Ok)
}
