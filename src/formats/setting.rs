//! The options that a message can name.

use std::fmt;

/// An option that an error asks for or objects to, or that overrides a [`Guess`](super::Guess).
///
/// It displays as its name in the library, in backticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Setting {
    /// [`ReadOptions::band`](super::ReadOptions::band).
    Band,
    /// The corners that [`MapFile::within`](super::MapFile::within) takes.
    Bounds,
    /// [`ReadOptions::crop`](super::ReadOptions::crop).
    Crop,
    /// [`ReadOptions::encoding`](super::ReadOptions::encoding).
    Encoding,
    /// [`HeightOptions::exaggeration`](super::HeightOptions::exaggeration).
    Exaggeration,
    /// [`ReadOptions::flip`](super::ReadOptions::flip).
    Flip,
    /// [`ReadOptions::format`](super::ReadOptions::format).
    Format,
    /// [`HeightOptions::range`](super::HeightOptions::range).
    HeightRange,
    /// [`ReadOptions::nodata`](super::ReadOptions::nodata).
    Nodata,
    /// [`ReadOptions::size`](super::ReadOptions::size).
    Size,
    /// [`Heightmap::smooth`](super::Heightmap::smooth).
    Smooth,
    /// [`ReadOptions::spacing`](super::ReadOptions::spacing).
    Spacing,
    /// [`ReadOptions::transpose`](super::ReadOptions::transpose).
    Transpose,
    /// [`MeshOptions::triangles`](super::MeshOptions::triangles).
    Triangles,
    /// [`HeightOptions::unit`](super::HeightOptions::unit).
    Unit,
    /// [`Look::water`](crate::Look::water).
    Water,
}

struct Names {
    in_library: &'static str,
    flag: &'static str,
}

impl Setting {
    /// The `drumlin` program's flag, such as `--crop`.
    pub fn flag(self) -> &'static str {
        self.names().flag
    }

    fn names(self) -> Names {
        let named = |in_library, flag| Names { in_library, flag };
        match self {
            Self::Band => named("band", "--band"),
            Self::Bounds => named("bounds", "--bounds"),
            Self::Crop => named("crop", "--crop"),
            Self::Encoding => named("encoding", "--encoding"),
            Self::Exaggeration => named("exaggeration", "--exaggerate"),
            Self::Flip => named("flip", "--flip"),
            Self::Format => named("format", "--format"),
            Self::HeightRange => named("range", "--height-range"),
            Self::Nodata => named("nodata", "--nodata"),
            Self::Size => named("size", "--size"),
            Self::Smooth => named("smooth", "--smooth"),
            Self::Spacing => named("spacing", "--spacing"),
            Self::Transpose => named("transpose", "--transpose"),
            Self::Triangles => named("triangles", "--triangles"),
            Self::Unit => named("unit", "--z-unit"),
            Self::Water => named("water", "--water"),
        }
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "`{}`", self.names().in_library)
    }
}
