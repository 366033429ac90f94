//! The terrain options that every command takes, and opening a terrain with them.

use std::io::{self, Write};
use std::num::NonZeroU16;
use std::path::Path;

use anyhow::{Context, ensure};
use glam::{DVec2, UVec2};

use super::progress::ProgressBar;
use crate::formats::{
    self, Encoding, Guess, HeightOptions, Heightmap, LengthUnit, Origin, RawFormat, ReadOptions, Window,
};
use crate::{Grid, Land, Region, Scale};

const SAMPLE: &[u8] = include_bytes!("../../data/sample.png");
const SAMPLE_SPACING: DVec2 = DVec2::splat(12.0);
const SAMPLE_HEIGHT_RANGE: [f64; 2] = [0.0, 2600.0];

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Terrain options")]
pub struct TerrainArgs {
    /// Size of a headerless file
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<UVec2>,
    /// Its samples: u8, u16le, u16be, i16le, i16be, f32le, f32be
    #[arg(long, ignore_case = true, hide_possible_values = true)]
    format: Option<RawFormat>,
    /// Heights packed in colours: terrain-rgb, terrarium
    #[arg(long, value_name = "NAME", ignore_case = true, hide_possible_values = true)]
    encoding: Option<Encoding>,
    /// Band or channel that holds the heights, from 1
    #[arg(long, value_name = "N", conflicts_with = "encoding")]
    band: Option<NonZeroU16>,
    /// Height that marks missing data
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    nodata: Option<f32>,
    /// Metres between samples
    #[arg(long, value_name = "X[,Z]", value_parser = spacing, allow_hyphen_values = true)]
    spacing: Option<DVec2>,
    /// Heights of the lowest and highest storable sample
    #[arg(long, value_name = "LOW,HIGH", value_parser = height_range, allow_hyphen_values = true)]
    height_range: Option<[f64; 2]>,
    /// Unit of the heights
    #[arg(long, value_name = "m|ft", ignore_case = true, hide_possible_values = true)]
    z_unit: Option<LengthUnit>,
    /// Multiply the heights
    #[arg(long, value_name = "F", value_parser = positive, allow_hyphen_values = true)]
    exaggerate: Option<f64>,
    /// Read only this part
    #[arg(long, value_name = "COL,ROW,W,H", value_parser = crop, allow_hyphen_values = true)]
    crop: Option<Region>,
    /// Round off 8-bit terraces
    #[arg(long)]
    smooth: bool,
    /// Mirror the rows
    #[arg(long)]
    flip: bool,
    /// Swap rows and columns
    #[arg(long)]
    transpose: bool,
}

/// A map as its file holds it, with the scale at which it would be drawn.
pub struct Loaded {
    pub map: Heightmap,
    pub name: String,
    pub heights: HeightOptions,
    pub scale: Scale,
    /// What was guessed for `scale`. What was guessed in order to read the file is in `map`.
    pub scale_guesses: Vec<Guess>,
}

/// A terrain that is ready to draw.
pub struct Opened {
    pub terrain: Land,
    pub origin: Origin,
    pub name: String,
    window: Window,
}

impl TerrainArgs {
    /// Opens a file, or the built-in sample, and states each guess on standard error.
    pub fn open(&self, terrain: Option<&Path>) -> anyhow::Result<Opened> {
        self.load_land(terrain)?.into_opened()
    }

    /// Reads a file, or the built-in sample, and changes nothing in it.
    pub fn load(&self, terrain: Option<&Path>) -> anyhow::Result<Loaded> {
        let bar = ProgressBar::new("Reading");
        let Self { size, format, encoding, band, nodata, spacing, transpose, flip, crop, .. } = *self;
        let mut options = ReadOptions {
            size,
            format,
            encoding,
            band,
            nodata,
            spacing,
            transpose,
            flip,
            crop,
            progress: bar.listener(),
        };
        let mut heights =
            HeightOptions { range: self.height_range, unit: self.z_unit, exaggeration: self.exaggerate };
        let (map, name) = match terrain {
            Some(path) => (
                formats::read(path, &options).with_context(|| format!("cannot read {}", path.display()))?,
                path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            ),
            None => {
                options.spacing.get_or_insert(SAMPLE_SPACING);
                heights.range.get_or_insert(SAMPLE_HEIGHT_RANGE);
                let map = formats::read_bytes("sample.png", SAMPLE, &options);
                (map.context("cannot read the built-in sample")?, "sample".into())
            }
        };
        let (scale, scale_guesses) = map.scale(&heights);
        Ok(Loaded { map, name, heights, scale, scale_guesses })
    }

    /// Reads a map that must have some land in it, and smooths it if asked.
    pub fn load_land(&self, terrain: Option<&Path>) -> anyhow::Result<Loaded> {
        let mut loaded = self.load(terrain)?;
        ensure!(
            loaded.map.range.is_some(),
            "every sample read from {} is void; check --nodata, --band and --crop, or use another file",
            loaded.name
        );
        if self.smooth {
            loaded.map.smooth();
        }
        Ok(loaded)
    }
}

impl Loaded {
    /// Fills the voids, and states that and each guess on standard error.
    pub fn into_opened(self) -> anyhow::Result<Opened> {
        let Self { mut map, name, scale, scale_guesses, .. } = self;
        let (window, guesses) = (map.window, std::mem::take(&mut map.guesses));
        let (terrain, origin) =
            map.into_terrain_and_origin(scale).with_context(|| format!("cannot use {name}"))?;
        guesses.iter().chain(&scale_guesses).for_each(notice);
        if let Some(voids) = &origin.voids {
            notice(format_args!("{} void samples were filled from the land around them", voids.count()));
        }
        Ok(Opened { terrain: terrain.into(), origin, name, window })
    }
}

impl Opened {
    /// Reads a JPEG or PNG as RGBA, top row north, cropped as the heights were.
    pub fn read_texture(&self, path: &Path) -> anyhow::Result<Grid<[u8; 4]>> {
        formats::read_texture(path, self.window)
            .with_context(|| format!("cannot read the texture {}", path.display()))
    }
}

/// Prints a line to standard error. If nobody is reading that, the work still goes on.
pub fn notice(text: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "drumlin: {text}");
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

fn size(text: &str) -> Result<UVec2, &'static str> {
    let size = numbers(text, &['x', 'X']).map(UVec2::from);
    size.filter(|size| size.min_element() > 0).ok_or("expected columns and rows, such as 1024x768")
}

fn spacing(text: &str) -> Result<DVec2, &'static str> {
    let (x, z) = text.split_once(',').unwrap_or((text, text));
    Ok(DVec2::new(positive(x)?, positive(z)?))
}

fn height_range(text: &str) -> Result<[f64; 2], &'static str> {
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
