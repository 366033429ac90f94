//! A camera in, a list of things to draw out. Pure functions.

mod allowance;
mod blocks;
mod camera;
mod contour_stretch;
mod curvature;
mod forecast;
mod four_boxes;
mod part;
mod view;

pub(crate) use self::allowance::Allowance;
pub(crate) use self::blocks::{BlockErrors, Blocks, LevelError, SeenBlock};
pub use self::camera::{Camera, Projection};
pub(crate) use self::camera::{turned_by, yaw_and_pitch};
pub(crate) use self::contour_stretch::ContourStretch;
pub(crate) use self::curvature::Bend;
pub use self::curvature::Curvature;
pub(crate) use self::forecast::Forecast;
pub(crate) use self::four_boxes::FourBoxes;
pub use self::part::PicturePart;
pub(crate) use self::view::{PixelScale, View};
