//! Why a file could not be written.

use std::io;
use std::path::PathBuf;

use glam::UVec2;

use crate::formats::map::ReadError;
use crate::formats::setting::{CROP, TRIANGLES};
use crate::terrain::GeneratedLand;

/// Why a file could not be written. Its path is then as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WriteError {
    /// The system refused.
    #[error("{0}; {remedy}", remedy = io_remedy(.0))]
    Io(io::Error),
    /// An extension that names no format.
    #[error(
        "its extension names no format; use .drum, .png, .r16, .raw, .r32, .tif, .asc, .glb, .obj or .stl"
    )]
    UnknownFormat,
    /// Numbers that `f32` cannot hold.
    #[error("the heights or distances are out of range; give a milder scale")]
    OutOfRange,
    /// The map, which is read as the file is written, could not be.
    #[error("the map cannot be read: {0}")]
    Read(ReadError),
    /// Too few samples for a .drum file, or too many.
    #[error(
        "a .drum file has from 2 to {} samples on each side, and this map is {}x{}; use another format or another {CROP}",
        GeneratedLand::MOST_SAMPLES, .0.x, .0.y
    )]
    Size(UVec2),
    /// Heights that half-precision floats cannot hold.
    #[error("f16 cannot hold heights past 65504; use u16")]
    TooHighForF16,
    /// An outline, which only describes a map.
    #[error("this is a map's outline, which has no samples; read the map first")]
    NoSamples,
    /// A .prj file, or another side file, that would be read with the map and is another map's.
    #[error("{} describes another map, and would be read with this one; give another name, or remove it", .0.display())]
    OtherProjection(PathBuf),
    /// A map with no data.
    #[error("every sample is void; use another map or another part of it")]
    AllVoid,
    /// Fewer triangles than the shape needs, which is this many.
    #[error("this format needs at least {0} triangles; raise {TRIANGLES}")]
    TooFewTriangles(usize),
    /// A floor above the lowest land, which is at this world height.
    #[error("the floor is above the lowest land, which is drawn at {0:.2}; lower it")]
    FloorAboveLand(f64),
    /// Heights, from the first of these to the second, that the range asked for does not hold.
    #[error("the heights run from {0} to {1}, past the output range; widen it")]
    BeyondRange(f32, f32),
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
