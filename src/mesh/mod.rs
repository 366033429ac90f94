//! Heights in, vertices and indices out. Pure functions.

mod cache_order;
mod cut;
mod delaunay;
pub(crate) mod deviation;
mod greedy;
mod lattice;
#[cfg(feature = "formats")]
mod model;
mod side;
mod sphere;
mod strip;
#[cfg(test)]
mod tests;
mod vertex;
mod z_order;

pub(crate) use self::cache_order::in_cache_order;
pub(crate) use self::cut::{Cutter, Fate, OutlineEdge};
pub(crate) use self::delaunay::Delaunay;
pub(crate) use self::greedy::GreedyMesh;
pub(crate) use self::lattice::{
    BLOCK_LEVELS, BLOCK_SIDE, Lattice, cell_triangles, grid_edges, grid_triangles,
};
#[cfg(feature = "formats")]
pub(crate) use self::model::{Base, Model, ModelShape};
pub(crate) use self::side::Side;
pub use self::sphere::SphereVertex;
pub use self::strip::GridStrip;
pub(crate) use self::strip::strip_through;
pub(crate) use self::vertex::GridVertex;
pub(crate) use self::z_order::z_order;
