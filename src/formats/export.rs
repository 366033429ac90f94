//! Writing heightmaps.

use std::io;
use std::path::Path;

use glam::UVec2;

use super::input::extension;
use super::losses::{Coordinates, Kept};
use super::{
    Guess, HeightOptions, Heightmap, MeshFormat, Output, Progress, ReadError, asc, drum, png, prj, raw,
    shell_word, tiff,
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
    #[error("{0}; {remedy}", remedy = io_remedy(.0))]
    Io(io::Error),
    /// An extension that names no format.
    #[error("its extension names no format; use .drum, .png, .r16, .r32, .tif, .asc, .glb, .obj or .stl")]
    UnknownFormat,
    /// Numbers that `f32` cannot hold.
    #[error("the heights or distances are out of range; give a milder scale")]
    OutOfRange,
    /// The map, which is read as the file is written, could not be.
    #[error("the map cannot be read: {0}")]
    Read(ReadError),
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

fn io_remedy(error: &io::Error) -> &'static str {
    match error.kind() {
        io::ErrorKind::AlreadyExists => "something else has just written it, so give another name",
        _ => "check the folder, its permissions and the free space",
    }
}

// A message includes its cause, so that is not given as a source too: it would be printed twice.
impl From<io::Error> for WriteError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<ReadError> for WriteError {
    fn from(error: ReadError) -> Self {
        Self::Read(error)
    }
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

/// Writes a map whole or not at all, replacing any file. What `heights` asks for is applied to the values;
/// nothing that would have to be guessed is.
pub fn write_heightmap(
    path: &Path,
    format: HeightmapFormat,
    map: Heightmap,
    heights: &HeightOptions,
    progress: &Progress,
) -> Result<Written, WriteError> {
    Ok(Export { output: Output { path, replace: true }, heights, progress }.heightmap(format, map)?.0)
}

/// Where and how a map is to be written. Each way of writing it also returns what `info` would list as guessed.
pub(crate) struct Export<'a> {
    pub output: Output<'a>,
    pub heights: &'a HeightOptions,
    pub progress: &'a Progress,
}

impl Export<'_> {
    pub fn heightmap(
        &self,
        format: HeightmapFormat,
        mut map: Heightmap,
    ) -> Result<(Written, Vec<Guess>), WriteError> {
        let (Self { output, heights, progress }, guesses) = (self, map.all_guesses(self.heights));
        let rounding = map.apply(heights)?;
        let mut kept = output.write(|file| match format {
            HeightmapFormat::Png => png::write(file, &mut map, progress),
            HeightmapFormat::R16 => raw::write_r16(file, &mut map, progress),
            HeightmapFormat::R32 => raw::write_r32(file, &map, progress),
            HeightmapFormat::Tiff => tiff::write(file, &map, progress),
            HeightmapFormat::Asc => asc::write(file, &map, progress),
        })?;
        let stale_prj = (format == HeightmapFormat::Asc).then(|| self.add_prj(&map, &mut kept)).flatten();
        let (flags, name) = (kept.flags(&map), shell_word(output.path));
        let written = Written {
            largest_error: kept.largest_error + rounding,
            read_back: (!flags.is_empty()).then(|| format!("drumlin {name} {}", flags.join(" "))),
            losses: kept.losses(&map).into_iter().chain(stale_prj).collect(),
        };
        Ok((written, guesses))
    }

    /// Names a grid's coordinate system in a .prj file. Returns a warning if another one is in the way.
    fn add_prj(&self, map: &Heightmap, kept: &mut Kept) -> Option<String> {
        let path = self.output.path;
        let wkt = map.place.as_ref().and_then(|place| place.keys.as_ref()?.wkt());
        if kept.coordinates == Coordinates::WithoutSystem
            && wkt.is_some_and(|wkt| prj::write_beside(path, wkt))
        {
            (kept.coordinates, kept.spacing) = (Coordinates::WithSystem, map.spacing());
            return None;
        }
        prj::found_beside(path).map(|_| {
            format!("{} was there already, and will be read with it", path.with_extension("prj").display())
        })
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
