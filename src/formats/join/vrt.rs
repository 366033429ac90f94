//! GDAL's virtual rasters, as far as they only place local files side by side.

use std::num::NonZeroU16;
use std::path::{Path, PathBuf};

use glam::{DVec2, UVec2};
use roxmltree::Node;

use super::mosaic::Mosaic;
use super::tile::{Placement, Tile};
use crate::formats::map::{Entry, Input, ReadError, ReadOptions, Result, extension};
use crate::formats::read::side_files::{band_of, describe, number, parse, text_of};
use crate::terrain::GeneratedLand;

const MAX_BYTES: u64 = 1 << 26;
const FLATTEN: &str = "make a GeoTIFF of it with gdal_translate";

pub(crate) fn open_vrt(input: &Input, options: &ReadOptions) -> Result<Mosaic> {
    let text = input.text(MAX_BYTES)?;
    let document = parse(&text)?;
    let band = options.band.map_or(1, u16::from);
    let dataset = document.root_element();
    let size = pair(dataset, "rasterXSize", "rasterYSize")?.as_uvec2();
    let layer =
        band_of(dataset, band).ok_or_else(|| ReadError::option(format!("the .vrt has no band {band}")))?;
    if let Some(kind) = [dataset, layer]
        .iter()
        .find_map(|node| node.attribute("subClass"))
        .filter(|&kind| kind != "VRTSourcedRasterBand")
    {
        return Err(ReadError::unsupported(format_args!("a .vrt of the kind {kind:?}"), FLATTEN));
    } else if size.max_element() > GeneratedLand::MOST_SAMPLES {
        return Err(ReadError::TooLarge(size));
    }
    // GDAL paints each source over those before it.
    let tiles =
        sources(layer).rev().map(|source| place(source, input, options)).collect::<Result<Vec<_>>>()?;
    if tiles.is_empty() {
        return Err(ReadError::damaged("it names no files"));
    }
    let mut mosaic = Mosaic::new(size, tiles);
    describe(dataset, band, &mut mosaic.header)?;
    Ok(mosaic)
}

/// The files that a path names, if it is a `.vrt`.
pub(super) fn sources_of(path: &Path) -> Vec<PathBuf> {
    if extension(path) != "vrt" {
        return Vec::new();
    }
    let text = Input::open(path).ok().and_then(|input| input.text(MAX_BYTES).ok());
    let Some(document) = text.as_deref().and_then(|text| parse(text).ok()) else { return Vec::new() };
    document.root_element().children().flat_map(sources).flat_map(|source| file_of(source, path)).collect()
}

fn sources<'a, 'b>(band: Node<'a, 'b>) -> impl DoubleEndedIterator<Item = Node<'a, 'b>> {
    band.children().filter(|node| node.tag_name().name().ends_with("Source"))
}

fn file_of(source: Node, vrt: &Path) -> Result<PathBuf> {
    let element =
        child(source, "SourceFilename").ok_or_else(|| ReadError::damaged("a source names no file"))?;
    let name = element.text().unwrap_or_default().trim();
    let has_scheme = name.find(':').is_some_and(|colon| colon > 1);
    if has_scheme || ["/vsi", "//", "\\\\", "/\\", "\\/"].iter().any(|start| name.starts_with(start)) {
        return Err(ReadError::unclear(format!(
            "a .vrt may name only local files, and this names {name:?}; download that first"
        )));
    }
    let is_relative = element.attribute("relativeToVRT").or(element.attribute("relativetoVRT")) == Some("1");
    Ok(if is_relative { vrt.with_file_name("").join(name) } else { name.into() })
}

fn place(source: Node, vrt: &Input, options: &ReadOptions) -> Result<(Tile, Placement)> {
    if let Some(feature) = ["LUT", "Exponent", "Kernel", "ColorTableComponent"]
        .into_iter()
        .find(|name| child(source, name).is_some())
    {
        return Err(ReadError::unsupported(format_args!("a .vrt with a {feature}"), FLATTEN));
    }
    let path = file_of(source, &vrt.path)?;
    let directory = vrt.directory.clone().ok_or_else(|| ReadError::NeedsPath("a .vrt in memory".into()))?;
    let band = match options.encoding {
        // Packed heights are in three bands at once.
        Some(_) => None,
        None => text_of(source, "SourceBand").and_then(|band| band.parse::<NonZeroU16>().ok()),
    };
    let tile = Tile::open(&Entry { directory, path }, &ReadOptions { band, ..options.clone() }, true)?;
    let rectangle = |name| match child(source, name) {
        Some(node) => Ok::<_, ReadError>((pair(node, "xOff", "yOff")?, pair(node, "xSize", "ySize")?)),
        None => Ok((DVec2::ZERO, tile.size().as_dvec2())),
    };
    let (from, from_size) = rectangle("SrcRect")?;
    let (to, to_size) = rectangle("DstRect")?;
    let snapped = |value: DVec2| {
        value.map(|value| if (value - value.round()).abs() < 1e-4 { value.round() } else { value })
    };
    let step = snapped(to_size) / snapped(from_size);
    if !(step.is_finite() && step.min_element() > 0.0 && (from + to).is_finite()) {
        return Err(ReadError::damaged("a source has no size"));
    }
    let whole = Placement::new(snapped(to + (0.5 - from) * step - 0.5), step, tile.size().max(UVec2::ONE));
    let value = |name| text_of(source, name).map(number).transpose();
    let placement = Placement {
        edges: [whole.edges[0].max(to - 0.5), whole.edges[1].min(to + to_size - 0.5)],
        scale: value("ScaleRatio")?.unwrap_or(1.0),
        offset: value("ScaleOffset")?.unwrap_or(0.0),
        nodata: value("NODATA")?.map(|nodata| nodata as f32),
        ..whole
    };
    Ok((tile, placement))
}

fn child<'a, 'b>(parent: Node<'a, 'b>, name: &str) -> Option<Node<'a, 'b>> {
    parent.children().find(|node| node.has_tag_name(name))
}

fn pair(node: Node, x: &str, y: &str) -> Result<DVec2> {
    let value = |name| {
        number(node.attribute(name).ok_or_else(|| ReadError::damaged(format_args!("{name} is missing")))?)
    };
    Ok(DVec2::new(value(x)?, value(y)?))
}
