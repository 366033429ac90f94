//! Moving a camera: by hand with a [`Pilot`], or along a [`Flight`]. Each gives a [`Pose`], and a [`Lens`] makes a
//! [`Camera`](crate::Camera) of that.

mod circuit;
mod controls;
mod curve;
mod flight;
mod follow;
mod lens;
mod orientation;
mod pilot;
mod pose;

pub use self::controls::Controls;
pub use self::flight::Flight;
pub use self::lens::Lens;
pub use self::orientation::Orientation;
pub use self::pilot::{Movement, Pilot};
pub use self::pose::{ParsePoseError, Pose};
