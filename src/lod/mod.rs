//! A camera in, a list of things to draw out. Pure functions.

mod allowance;
mod blocks;
mod camera;
mod view;

pub(crate) use self::allowance::Allowance;
pub(crate) use self::blocks::{BlockErrors, Blocks, SeenBlock};
pub(crate) use self::camera::yaw_and_pitch;
pub use self::camera::{Camera, Projection};
pub(crate) use self::view::View;
