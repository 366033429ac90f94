//! The terrain options that every command takes.

use std::num::NonZeroU16;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use glam::{DVec2, UVec2};

use crate::formats::{Encoding, HeightOptions, LengthUnit, RawFormat, ReadOptions, shell_word};
use crate::terrain::Region;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Terrain options")]
pub struct TerrainArgs {
    /// Size of a headerless file
    #[arg(long, value_name = "WxH", value_parser = size_within(1..=u32::MAX), hide_short_help = true)]
    size: Option<UVec2>,
    /// Its samples: u8, u16le, u16be, i16le, i16be, f32le, f32be
    #[arg(long, ignore_case = true, hide_possible_values = true, hide_short_help = true)]
    format: Option<RawFormat>,
    /// Heights packed in colours: terrain-rgb, terrarium, gsi
    #[arg(
        long,
        value_name = "NAME",
        ignore_case = true,
        hide_possible_values = true,
        hide_short_help = true
    )]
    encoding: Option<Encoding>,
    /// Band or channel that holds the heights, from 1
    #[arg(long, value_name = "N", conflicts_with = "encoding", hide_short_help = true)]
    band: Option<NonZeroU16>,
    /// Height that marks missing data, or none to guess at no such mark
    #[arg(long, value_name = "VALUE", value_parser = nodata, allow_hyphen_values = true, hide_short_help = true)]
    nodata: Option<f32>,
    /// Metres between samples
    #[arg(long, value_name = "X[,Z]", value_parser = spacing, allow_hyphen_values = true)]
    spacing: Option<DVec2>,
    /// Heights of the lowest and highest storable sample
    #[arg(long, value_name = "LOW,HIGH", value_parser = range, allow_hyphen_values = true)]
    height_range: Option<[f64; 2]>,
    /// Unit of the heights
    #[arg(
        long,
        value_name = "m|ft",
        ignore_case = true,
        hide_possible_values = true,
        hide_short_help = true
    )]
    z_unit: Option<LengthUnit>,
    /// Multiply the heights
    #[arg(long, value_name = "F", value_parser = positive, allow_hyphen_values = true)]
    exaggerate: Option<f64>,
    /// Read only this part
    #[arg(long, value_name = "COL,ROW,W,H", value_parser = crop, allow_hyphen_values = true, hide_short_help = true)]
    crop: Option<Region>,
    /// Read only this part, in degrees
    #[arg(long, value_name = "W,S,E,N", value_parser = bounds, allow_hyphen_values = true, conflicts_with_all = ["crop", "flip", "transpose"])]
    pub(super) bounds: Option<[f64; 4]>,
    /// Round off 8-bit terraces
    #[arg(long, hide_short_help = true)]
    pub(super) smooth: bool,
    /// Mirror the rows
    #[arg(long, hide_short_help = true)]
    flip: bool,
    /// Swap rows and columns
    #[arg(long, hide_short_help = true)]
    transpose: bool,
}

impl TerrainArgs {
    pub(super) fn read_options(&self) -> ReadOptions {
        let Self { size, format, encoding, band, nodata, spacing, transpose, flip, crop, .. } = *self;
        ReadOptions {
            size,
            format,
            encoding,
            band,
            nodata,
            spacing,
            transpose,
            flip,
            crop,
            ..Default::default()
        }
    }

    pub fn height_options(&self) -> HeightOptions {
        HeightOptions { range: self.height_range, unit: self.z_unit, exaggeration: self.exaggerate }
    }

    /// The command that opens a terrain with these options, from any folder.
    pub fn command(&self, terrain: &[PathBuf]) -> String {
        let mut paths = Vec::from_iter(terrain.iter().map(|path| absolute_word(path)));
        paths.sort();
        let words = ["drumlin".into()].into_iter().chain(paths).chain(self.flags());
        words.chain(self.smooth.then(|| "--smooth".into())).collect::<Vec<_>>().join(" ")
    }

    /// The flags that change which samples are read, or where they lie.
    pub(super) fn reading_flags(&self) -> Vec<String> {
        Self { height_range: None, z_unit: None, exaggerate: None, ..self.clone() }.flags().collect()
    }

    /// The options as they would be typed, but for --smooth.
    fn flags(&self) -> impl Iterator<Item = String> {
        fn name(value: impl clap::ValueEnum) -> String {
            value.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
        }
        let flags = [
            self.size.map(|UVec2 { x, y }| format!("--size {x}x{y}")),
            self.format.map(|format| format!("--format {format}")),
            self.encoding.map(|encoding| format!("--encoding {}", name(encoding))),
            self.band.map(|band| format!("--band {band}")),
            self.nodata.map(|nodata| format!("--nodata {nodata}")),
            self.spacing.map(|DVec2 { x, y }| format!("--spacing {x},{y}")),
            self.height_range.map(|[low, high]| format!("--height-range {low},{high}")),
            self.z_unit.map(|unit| format!("--z-unit {}", name(unit))),
            self.exaggerate.map(|factor| format!("--exaggerate {factor}")),
            self.crop.map(|crop| {
                let UVec2 { x, y } = crop.first;
                let size = crop.cells() + 1;
                format!("--crop {x},{y},{},{}", size.x, size.y)
            }),
            self.bounds.map(|[west, south, east, north]| format!("--bounds {west},{south},{east},{north}")),
            self.flip.then(|| "--flip".into()),
            self.transpose.then(|| "--transpose".into()),
        ];
        flags.into_iter().flatten()
    }
}

/// A path as one word of a command that works from any folder.
pub fn absolute_word(path: &Path) -> String {
    shell_word(&path.canonicalize().unwrap_or(path.into()))
}

/// Exactly `N` numbers, split at any of the separators.
pub fn numbers<T: std::str::FromStr, const N: usize>(text: &str, separators: &[char]) -> Option<[T; N]> {
    let numbers: Option<Vec<T>> = text.split(separators).map(|number| number.trim().parse().ok()).collect();
    numbers?.try_into().ok()
}

pub fn positive(text: &str) -> Result<f64, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|&number: &f64| number > 0.0 && number.is_normal())
        .ok_or("expected a number above 0")
}

/// Takes `WxH`.
pub fn size_within(sides: RangeInclusive<u32>) -> impl Fn(&str) -> Result<UVec2, String> + Clone {
    move |text| {
        let size =
            numbers(text, &['x', 'X']).filter(|size: &[u32; 2]| size.iter().all(|side| sides.contains(side)));
        let most = if *sides.end() == u32::MAX { String::new() } else { format!(" to {}", sides.end()) };
        size.map(UVec2::from)
            .ok_or(format!("expected a width and a height from {}{most}, such as 1280x720", sides.start()))
    }
}

fn spacing(text: &str) -> Result<DVec2, &'static str> {
    let (x, z) = text.split_once(',').unwrap_or((text, text));
    Ok(DVec2::new(positive(x)?, positive(z)?))
}

pub fn range(text: &str) -> Result<[f64; 2], &'static str> {
    let range = numbers(text, &[',']).filter(|[low, high]: &[f64; 2]| low < high && (high - low).is_finite());
    range.ok_or("expected two numbers, the lower first, such as -100,2500")
}

fn crop(text: &str) -> Result<Region, &'static str> {
    let region = numbers(text, &[',']).and_then(|[column, row, width, height]: [u32; 4]| {
        let last =
            UVec2::new(column.checked_add(width.checked_sub(1)?)?, row.checked_add(height.checked_sub(1)?)?);
        Some(Region { first: UVec2::new(column, row), last })
    });
    region.ok_or("expected a column and a row from 0, then a width and a height, such as 0,0,512,512")
}

fn nodata(text: &str) -> Result<f32, &'static str> {
    if text.eq_ignore_ascii_case("none") {
        Ok(f32::NAN)
    } else {
        text.parse().map_err(|_| "expected a number, or none")
    }
}

/// An east that is less than its west lies across the 180th meridian.
fn bounds(text: &str) -> Result<[f64; 4], &'static str> {
    let is_valid = |&[west, south, east, north]: &[f64; 4]| {
        -90.0 <= south
            && south < north
            && north <= 90.0
            && west.abs() <= 360.0
            && east.abs() <= 360.0
            && (west < east || (west > 0.0 && east < 0.0))
    };
    let edges = numbers(text, &[','])
        .filter(is_valid)
        .ok_or("expected west, south, east and north in degrees, such as -112.3,36,-112,36.2");
    edges
        .map(|[west, south, east, north]| [west, south, if east < west { east + 360.0 } else { east }, north])
}
