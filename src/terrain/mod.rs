//! Heights, their scale, and questions about them. No files and no GL.

mod error;
mod generated;
mod grid;
mod in_memory;
mod land;
mod pyramid;
mod query;
mod ray;
mod region;
mod sampling;
mod scale;
mod sculpt;
mod source;
mod streamed;
mod surface;
mod terraces;
#[cfg(test)]
mod testing;
mod tree;
mod voids;
mod wait;

pub use self::error::TerrainError;
pub use self::generated::GeneratedLand;
pub use self::grid::Grid;
pub use self::in_memory::Terrain;
pub use self::land::Land;
pub use self::region::{HeightRange, Region};
pub(crate) use self::region::{coordinates, tile_count};
pub use self::scale::{Bounds, Scale};
pub(crate) use self::sculpt::Change;
pub use self::sculpt::{Brush, SculptError, Tool, Undo};
pub use self::source::{Patch, Source, SourceError};
pub(crate) use self::source::{resample, stride_for};
pub(crate) use self::surface::{Surface, height_in_cell};
pub(crate) use self::terraces::remove_terraces;
#[cfg(test)]
pub(crate) use self::testing::{land, scatter, seeded};
pub(crate) use self::tree::{NodeId, Tree};
pub use self::voids::VoidMask;
pub(crate) use self::voids::fill_voids;
pub use self::wait::Wait;
