//! A camera in, a list of things to draw out. Pure functions.

pub(crate) mod adaptive;
mod allowance;
pub(crate) mod blocks;
mod camera;
mod horizon;
pub(crate) mod quadtree;
mod skirts;
mod tree;
mod view;

pub(crate) use allowance::Allowance;
#[cfg(feature = "app")]
pub(crate) use camera::yaw_and_pitch;
pub use camera::{Camera, Projection};
pub(crate) use horizon::Ridges;
pub(crate) use tree::{NodeId, Tree};
pub(crate) use view::View;
