//! Why a file could not be written.

use std::io;
use std::path::PathBuf;

use glam::UVec2;

use crate::formats::map::ReadError;
use crate::formats::message::{Message, message};
use crate::formats::setting::Setting;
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
    #[error("{}", unreadable_message(.0))]
    Read(ReadError),
    /// Too few samples for a .drum file, or too many.
    #[error("{}", size_message(*.0))]
    Size(UVec2),
    /// Heights that half-precision floats cannot hold.
    #[error("f16 cannot hold heights past 65504; use u16")]
    TooHighForF16,
    /// A .prj file, or another side file, that would be read with the map and is another map's.
    #[error("{} describes another map, and would be read with this one; give another name, or remove it", .0.display())]
    OtherProjection(PathBuf),
    /// A map with no data.
    #[error("every sample is void; use another map or another part of it")]
    AllVoid,
    /// Fewer triangles than the shape needs, which is this many.
    #[error("{}", too_few_triangles_message(*.0))]
    TooFewTriangles(usize),
    /// A floor above the lowest land, which is at this world height.
    #[error("the floor is above the lowest land, which is drawn at {0:.2}; lower it")]
    FloorAboveLand(f64),
    /// Heights, from the first of these to the second, that the range asked for does not hold.
    #[error("the heights run from {0} to {1}, past the output range; widen it")]
    BeyondRange(f32, f32),
}

impl WriteError {
    /// The text that the error displays, with any settings in it as types.
    pub fn message(&self) -> Message {
        match self {
            Self::Read(error) => unreadable_message(error),
            Self::Size(size) => size_message(*size),
            Self::TooFewTriangles(fewest) => too_few_triangles_message(*fewest),
            _ => self.to_string().into(),
        }
    }
}

fn unreadable_message(error: &ReadError) -> Message {
    message!["the map cannot be read: ", error.message()]
}

fn size_message(UVec2 { x, y }: UVec2) -> Message {
    let max = GeneratedLand::MOST_SAMPLES;
    let cause = format!("a .drum file has from 2 to {max} samples on each side, and this map is {x}x{y}");
    message![cause, "; use another format or another ", Setting::Crop]
}

fn too_few_triangles_message(fewest: usize) -> Message {
    message![format!("this format needs at least {fewest} triangles; raise "), Setting::Triangles]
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
