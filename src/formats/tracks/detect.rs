//! Telling which format a file of tracks is in, once it is unpacked.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::survey::Survey;
use super::{fit, geojson, gpx, kml, tcx, xml};
use crate::formats::map::{Directory, Input, ReadError, Result, extension, shell_word};
use crate::formats::read::{Archive, gdal, gunzip};

const MAX_BYTES: u64 = 64 << 20;

const GZIP: &[u8] = b"\x1f\x8b";
const ZIP: &[u8] = b"PK";
const SHAPEFILE: &[u8] = b"\0\0\x27\x0a";
/// The members of a zip file that hold tracks.
const EXTENSIONS: [&str; 6] = ["gpx", "geojson", "kml", "tcx", "fit", "shp"];

/// The program that turns a format into one that drumlin reads.
enum Converter {
    Ogr2ogr,
    /// GPSBabel, with its name for the format.
    Gpsbabel(&'static str),
}

/// The extension, the name and the converter of formats that are not read.
const OTHER_FORMATS: [(&str, &str, Converter); 14] = [
    ("csv", "CSV", Converter::Gpsbabel("unicsv")),
    ("dxf", "DXF", Converter::Ogr2ogr),
    ("fgb", "FlatGeobuf", Converter::Ogr2ogr),
    ("gdb", "Garmin's GDB", Converter::Gpsbabel("gdb")),
    ("gml", "GML", Converter::Ogr2ogr),
    ("gpkg", "GeoPackage", Converter::Ogr2ogr),
    ("igc", "IGC", Converter::Gpsbabel("igc")),
    ("mif", "MapInfo's MIF", Converter::Ogr2ogr),
    ("nmea", "NMEA", Converter::Gpsbabel("nmea")),
    ("osm", "OpenStreetMap's XML", Converter::Ogr2ogr),
    ("pbf", "OpenStreetMap's PBF", Converter::Ogr2ogr),
    ("plt", "OziExplorer's PLT", Converter::Gpsbabel("ozi")),
    ("tab", "MapInfo's TAB", Converter::Ogr2ogr),
    ("topojson", "TopoJSON", Converter::Ogr2ogr),
];

pub(super) fn read(input: Input) -> Result<Survey> {
    check_length(input.length)?;
    let head = input.head(2)?;
    if head == GZIP {
        read_unpacked(&gunzip(&input)?)
    } else if head == ZIP {
        read_zip(&input)
    } else {
        read_unpacked(&input)
    }
}

/// A KMZ file is a zip file too.
fn read_zip(input: &Input) -> Result<Survey> {
    let archive = Archive::new(input, None)?;
    let holds_tracks = |path: &&PathBuf| EXTENSIONS.contains(&extension(path).as_str()) && !is_hidden(path);
    let mut members = Vec::from_iter(archive.paths().iter().filter(holds_tracks));
    if members.is_empty() {
        return Err(ReadError::unclear(format!(
            "the archive has no file of tracks: no .{}",
            EXTENSIONS.join(", .")
        )));
    }
    members.sort();
    let mut survey = Survey::default();
    let mut total_bytes = 0;
    for path in members {
        let member = Arc::clone(&archive).open(path)?;
        total_bytes += member.length;
        check_length(total_bytes)?;
        survey.append(read_unpacked(&member).map_err(|error| error.in_file(path))?);
    }
    Ok(survey)
}

fn read_unpacked(input: &Input) -> Result<Survey> {
    check_length(input.length)?;
    let head = input.head(12)?;
    if head.ends_with(b".FIT") {
        return fit::read(&input.head(MAX_BYTES)?);
    }
    if head.starts_with(SHAPEFILE) {
        if input.beside("shx").is_none() {
            return Err(ReadError::unclear(
                "a shapefile needs its .shx file beside it, and its .dbf and .prj",
            ));
        }
        let translated = gdal::translate_shapefile(input)?.open()?;
        return geojson::read(&translated.text(translated.length)?);
    }
    let text = xml::decode(&input.head(MAX_BYTES)?);
    match text.trim_start().chars().next() {
        None => Err(ReadError::unclear("the file is empty; export it again")),
        Some('<') => match xml::root_name(&text)?.as_str() {
            "gpx" => gpx::read(&text),
            "kml" | "Document" => kml::read(&text),
            "TrainingCenterDatabase" => tcx::read(&text),
            root => Err(refusal(&input.path, &format!("XML whose root is <{root:.24}>"))),
        },
        Some('{' | geojson::RECORD_SEPARATOR) if extension(&input.path) != "topojson" => geojson::read(&text),
        Some(_) => Err(refusal(&input.path, "a format other than GPX, GeoJSON, KML, TCX, FIT and shapefile")),
    }
}

fn check_length(bytes: u64) -> Result<()> {
    if bytes > MAX_BYTES {
        return Err(ReadError::unsupported("a file of tracks of over 64 MB", "simplify or split it"));
    }
    Ok(())
}

/// macOS zips a hidden twin of each file.
fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Names the format by its extension, or else as `unknown`, and gives the command that converts the file.
fn refusal(path: &Path, unknown: &str) -> ReadError {
    let file = shell_word(path);
    let format = OTHER_FORMATS.iter().find(|(known, ..)| *known == extension(path));
    let command = match format {
        Some((.., Converter::Gpsbabel(code))) => {
            format!("gpsbabel -i {code} -f {file} -o gpx -F converted.gpx")
        }
        // KML, unlike GeoJSON, can hold several layers.
        _ => format!("ogr2ogr -f KML converted.kml {file}"),
    };
    let name = format.map_or(unknown, |(_, name, _)| name);
    let hint = if name == "CSV" { ", and with -t first if its rows are one line" } else { "" };
    ReadError::unsupported(
        format_args!("a track in {name}"),
        format_args!("convert it with: {command}{hint}"),
    )
}
