//! Heights, their scale, and questions about them. No files and no GL.

mod brush;
mod changes;
mod checked;
mod clearance;
mod edits;
mod error;
mod generated;
mod geography;
mod grid;
mod in_memory;
mod land;
mod overview;
mod query;
mod range_tree;
mod ray;
mod reader;
mod region;
mod resample;
mod sampling;
mod scale;
mod sculpt;
mod source;
mod surface;
#[cfg(test)]
mod testing;
mod thinning;
mod tile;
mod tiles;
mod tree;
mod voids;
mod wait;

pub use self::brush::{Brush, Tool};
pub(crate) use self::changes::Change;
#[cfg(feature = "app")]
pub(crate) use self::edits::{Edit, EditSquare};
pub use self::error::TerrainError;
pub use self::generated::GeneratedLand;
pub use self::geography::{Geography, Planet};
pub use self::grid::Grid;
pub use self::in_memory::Terrain;
pub use self::land::Land;
pub(crate) use self::overview::{read_overview, read_overview_part};
pub use self::query::Query;
pub(crate) use self::reader::{LandReader, RoughPatch};
pub use self::region::{HeightRange, Region};
pub(crate) use self::region::{coordinates, tile_count};
pub(crate) use self::resample::{interpolate, resample, stride_for};
pub(crate) use self::sampling::Sampling;
pub use self::scale::{Bounds, Scale};
pub use self::sculpt::{SculptError, Undo};
pub(crate) use self::source::stride_giving;
pub use self::source::{Patch, PatchPlan, Source};
#[cfg(feature = "formats")]
pub(crate) use self::surface::crease;
pub(crate) use self::surface::{Surface, height_in_cell};
#[cfg(test)]
pub(crate) use self::testing::{land, scatter, seeded};
pub(crate) use self::thinning::{departure, thinning_error};
pub(crate) use self::tree::{NodeId, Tree};
pub(crate) use self::voids::Coverage;
pub use self::voids::VoidMask;
pub use self::wait::Wait;
pub use crate::pyramid::SourceError;
