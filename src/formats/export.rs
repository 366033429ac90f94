//! Writing heightmaps, and saying what a format could not keep.

use std::io;
use std::path::Path;

use glam::{DVec2, UVec2};

use super::heightmap::HeightUnit;
use super::input::extension;
use super::place::FOOT;
use super::{
    HeightOptions, Heightmap, MeshFormat, Progress, ReadError, asc, drum, png, raw, shell_word, tiff,
    write_atomically,
};

/// A format that can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputFormat {
    /// A grid of heights.
    Heightmap(HeightmapFormat),
    /// The .drum format, which [`write_drum`](super::write_drum) writes.
    Drum,
    /// Triangles.
    Mesh(MeshFormat),
}

/// A format for a grid of heights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeightmapFormat {
    /// 16-bit grey PNG, with alpha if there are voids.
    Png,
    /// Headerless, 16-bit, unsigned, little-endian.
    R16,
    /// Headerless little-endian floats.
    R32,
    /// GeoTIFF, with deflate.
    Tiff,
    /// ESRI ASCII.
    Asc,
}

/// Why a file could not be written. Its path is then as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WriteError {
    /// The system refused.
    #[error("{0}; check the folder, its permissions and the free space")]
    Io(#[from] io::Error),
    /// An extension that names no format.
    #[error("its extension names no format; use .drum, .png, .r16, .r32, .tif, .asc, .glb, .obj or .stl")]
    UnknownFormat,
    /// Numbers that `f32` cannot hold.
    #[error("the heights or distances are out of range; give a milder scale")]
    OutOfRange,
    /// The map, which is read as the file is written, could not be.
    #[error("the map cannot be read: {0}")]
    Read(#[from] ReadError),
    /// Too few samples for a .drum file, or too many.
    #[error(
        "a .drum file has from 2 to {} samples on each side, and this map is {}x{}; use another format or another --crop",
        drum::MOST_SIDE, .0.x, .0.y
    )]
    Size(UVec2),
    /// Heights that half-precision floats cannot hold.
    #[error("f16 cannot hold heights past 65504; use --heights u16")]
    TooHighForF16,
    /// A map with no data.
    #[error("every sample is void; use another map or another part of it")]
    AllVoid,
    /// Fewer triangles than the shape needs, which is this many.
    #[error("this format needs at least {0} triangles; raise --triangles")]
    TooFewTriangles(usize),
}

impl OutputFormat {
    /// The format that a path's extension names.
    pub fn of(path: &Path) -> Result<Self, WriteError> {
        Ok(match extension(path).as_str() {
            "drum" => Self::Drum,
            "png" => Self::Heightmap(HeightmapFormat::Png),
            "r16" => Self::Heightmap(HeightmapFormat::R16),
            "r32" => Self::Heightmap(HeightmapFormat::R32),
            "tif" | "tiff" => Self::Heightmap(HeightmapFormat::Tiff),
            "asc" => Self::Heightmap(HeightmapFormat::Asc),
            "glb" => Self::Mesh(MeshFormat::Glb),
            "obj" => Self::Mesh(MeshFormat::Obj),
            "stl" => Self::Mesh(MeshFormat::Stl),
            _ => return Err(WriteError::UnknownFormat),
        })
    }
}

/// What became of a heightmap that was written.
#[derive(Clone, Debug, PartialEq)]
pub struct Written {
    /// How far any value moved, in the map's own unit.
    pub largest_error: f64,
    /// The command that opens the file as the map it was made from, if that takes any flags.
    pub read_back: Option<String>,
    /// What the format could not keep, a line each.
    pub losses: Vec<String>,
}

/// What a writer's file does not hold, or does not say.
#[derive(Default)]
pub(super) struct Kept {
    pub largest_error: f64,
    /// Flags that describe a headerless file.
    pub layout: Option<String>,
    /// The values that the lowest and highest sample stand for, unless a reader would assume them.
    pub range: Option<[f64; 2]>,
    /// The spacing that a reader would find.
    pub spacing: Option<DVec2>,
    pub names_unit: bool,
    pub filled_voids: bool,
    pub loses_rotation: bool,
    pub loses_system: bool,
}

/// Writes a map whole or not at all, replacing any file. What `heights` asks for is applied to the values;
/// nothing that would have to be guessed is.
pub fn write_heightmap(
    path: &Path,
    format: HeightmapFormat,
    mut map: Heightmap,
    heights: &HeightOptions,
    progress: &Progress,
) -> Result<Written, WriteError> {
    map.apply(heights)?;
    let kept = write_atomically(path, |file| match format {
        HeightmapFormat::Png => png::write(file, &mut map, progress),
        HeightmapFormat::R16 => raw::write_r16(file, &mut map, progress),
        HeightmapFormat::R32 => raw::write_r32(file, &map, progress),
        HeightmapFormat::Tiff => tiff::write(file, &map, progress),
        HeightmapFormat::Asc => asc::write(file, &map, progress),
    })?;
    let flags = kept.flags(&map);
    Ok(Written {
        largest_error: kept.largest_error,
        read_back: (!flags.is_empty()).then(|| format!("drumlin {} {}", shell_word(path), flags.join(" "))),
        losses: kept.losses(&map),
    })
}

impl Kept {
    fn flags(&self, map: &Heightmap) -> Vec<String> {
        let (unit, range) = match map.unit {
            HeightUnit::Metres(metres) if self.names_unit || metres == 1.0 => (None, self.range),
            HeightUnit::Metres(metres) if (metres - FOOT).abs() < 1e-4 => {
                (Some("--z-unit ft".into()), self.range)
            }
            HeightUnit::Metres(metres) => {
                (None, Some(self.range.unwrap_or([0.0, 1.0]).map(|end| end * metres)))
            }
            _ => (None, self.range),
        };
        let is_found = |spacing: DVec2| {
            self.spacing.is_some_and(|found| (found / spacing).abs_diff_eq(DVec2::ONE, 1e-9))
        };
        // Where the format had to invent a spacing, the map needs the one that gives it its shape.
        let drawn = || {
            self.spacing
                .map(|_| map.scale(&HeightOptions::default()).0)
                .map(|scale| scale.spacing / scale.height_unit)
        };
        let spacing = map.spacing().or_else(drawn).filter(|&spacing| !is_found(spacing));
        let flags = [
            self.layout.clone(),
            range.map(|[low, high]| format!("--height-range {low},{high}")),
            unit,
            spacing.map(|spacing| format!("--spacing {},{}", spacing.x as f32, spacing.y as f32)),
        ];
        flags.into_iter().flatten().collect()
    }

    pub fn losses(&self, map: &Heightmap) -> Vec<String> {
        let losses = [
            self.filled_voids
                .then(|| format!("this format has no voids, so {} samples were filled", map.voids)),
            self.loses_rotation.then(|| "this format cannot hold a rotated map's position; .tif can".into()),
            self.loses_system
                .then(|| "this format keeps the coordinates, but not the name of their system".into()),
            (map.unit == HeightUnit::LikelyFeet && !self.names_unit).then(|| {
                "the values are unchanged and seem to be feet; if so, open it with --z-unit ft".into()
            }),
            map.lost_position
                .then(|| "--spacing and --transpose leave a map with no position on Earth".into()),
        ];
        losses.into_iter().flatten().collect()
    }
}

impl Heightmap {
    /// The rows from north to south, reporting progress.
    pub(super) fn rows(&self, progress: &Progress) -> impl Iterator<Item = &[f32]> {
        let count = self.samples.size().y;
        (0..count).map(move |row| {
            progress.report(f64::from(row) / f64::from(count));
            self.samples.row(row)
        })
    }
}
