//! What the files beside a map add to its header: GDAL's `.aux.xml`, and a world file.

use glam::{DAffine2, DVec2};
use roxmltree::{Document, Node};

use super::prj;
use crate::formats::map::{Header, HeightUnit, Input, ReadError, ReadOptions, Result, extension};
use crate::geo::{Georeference, length_named};

/// As in GDAL, the `.aux.xml` counts for more than the map's own header, and a world file for less.
pub(super) fn apply(input: &Input, options: &ReadOptions, header: &mut Header) -> Result<()> {
    if header.place.is_none()
        && let Some(file) = world_files(input).next()
    {
        prj::place(input, world_transform(&file).map_err(|error| error.in_file(&file.path))?, header);
    }
    if let Some(file) = input.beside_whole_name("aux.xml").filter(|file| file.length > 0) {
        let band = options.band.map_or(1, u16::from);
        let described =
            file.side_text().and_then(|text| describe(parse(&text)?.root_element(), band, header));
        described.map_err(|error| error.in_file(&file.path))?;
    }
    prj::replace_unknown_system(input, header);
    Ok(())
}

/// The first of them is the one that is read.
pub(crate) fn world_files(input: &Input) -> impl Iterator<Item = Input> {
    world_extensions(&extension(&input.path)).into_iter().filter_map(|name| input.beside(&name))
}

/// The extensions of a format's world files. Those of `tif` are `tfw`, `tifw` and `wld`.
pub(crate) fn world_extensions(extension: &str) -> [String; 3] {
    let short: String = extension.chars().take(1).chain(extension.chars().last()).collect();
    [short + "w", format!("{extension}w"), "wld".into()]
}

/// Six numbers: the step to the next column, that to the next row, and the centre of the first sample.
pub(crate) fn world_transform(file: &Input) -> Result<DAffine2> {
    let text = file.side_text()?;
    let numbers = text.split_whitespace().take(6).map(number).collect::<Result<Vec<_>>>()?;
    let columns = numbers.try_into().map_err(|_| ReadError::damaged("a world file has six numbers"))?;
    Ok(DAffine2::from_cols_array(&columns) * DAffine2::from_translation(DVec2::splat(-0.5)))
}

pub(crate) fn parse(xml: &str) -> Result<Document<'_>> {
    Document::parse(xml.trim_start()).map_err(ReadError::damaged)
}

/// Takes in what GDAL's XML says of a dataset and one of its bands, counted from 1. A `.vrt` has the same elements.
pub(crate) fn describe(dataset: Node, band: u16, header: &mut Header) -> Result<()> {
    if let Some(text) = text_of(dataset, "GeoTransform") {
        let [x, a, b, y, c, d] = text.split(',').map(number).collect::<Result<Vec<_>>>()?[..] else {
            return Err(ReadError::damaged("a GeoTransform has six numbers"));
        };
        let transform = DAffine2::from_cols_array(&[a, c, b, d, x, y]);
        let known = header.place.take().filter(Georeference::names_system);
        header.place = Some(known.map_or(Georeference::unprojected(transform, header.size), |known| {
            Georeference { transform, ..known }
        }));
    }
    if let Some(text) = text_of(dataset, "SRS") {
        prj::name_system(text, header);
    }
    if let Some(band) = band_of(dataset, band) {
        let value = |name| text_of(band, name).map(number).transpose();
        header.nodata = value("NoDataValue")?.map(|nodata| nodata as f32).or(header.nodata);
        let scale = value("Scale")?;
        let offset = value("Offset")?;
        header.scale = scale.unwrap_or(header.scale);
        header.offset = offset.unwrap_or(header.offset);
        match text_of(band, "UnitType").and_then(length_named) {
            Some(metres) => header.unit = HeightUnit::Metres(metres),
            None if scale.is_some() && header.unit == HeightUnit::Unknown => {
                header.unit = HeightUnit::Unnamed
            }
            None => {}
        }
    }
    header.unit = header.unit.over(header.place.as_ref().filter(|place| !place.is_local));
    Ok(())
}

pub(crate) fn band_of<'a, 'b>(dataset: Node<'a, 'b>, band: u16) -> Option<Node<'a, 'b>> {
    let mut bands = dataset.children().filter(|node| node.tag_name().name().ends_with("RasterBand"));
    bands.find(|node| node.attribute("band").unwrap_or("1").parse() == Ok(band))
}

pub(crate) fn text_of<'a>(parent: Node<'a, '_>, name: &str) -> Option<&'a str> {
    parent
        .children()
        .find(|node| node.has_tag_name(name))?
        .text()
        .map(str::trim)
        .filter(|text| !text.is_empty())
}

/// Parses a number with a decimal point or comma.
pub(crate) fn number(text: &str) -> Result<f64> {
    text.trim()
        .replace(',', ".")
        .parse()
        .map_err(|_| ReadError::damaged(format_args!("{text:?} is not a number")))
}
