//! Heights in, vertices and indices out. Pure functions.

mod delaunay;
mod deviation;
mod greedy;

pub(crate) use greedy::GreedyMesh;
