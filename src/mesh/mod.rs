//! Heights in, vertices and indices out. Pure functions.

mod delaunay;
mod deviation;
mod greedy;
mod model;

pub(crate) use greedy::GreedyMesh;
pub(crate) use model::{Model, Shape};
