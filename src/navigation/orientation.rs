//! The way that an eye faces, as two angles.

use glam::{DQuat, DVec3};

use crate::lod::{turned_by, yaw_and_pitch};

/// The way that an eye faces, with no roll. The default is north, and level.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Orientation {
    /// Radians to the left of north.
    pub yaw: f64,
    /// Radians above level.
    pub pitch: f64,
}

impl Orientation {
    /// Faces along a direction of any length. Straight down puts north at the top of the picture.
    pub fn towards(ahead: DVec3) -> Self {
        let (yaw, pitch) = yaw_and_pitch(ahead);
        Self { yaw, pitch }
    }

    /// The value for [`Camera::rotation`](crate::Camera::rotation).
    pub fn rotation(self) -> DQuat {
        turned_by(self.yaw, self.pitch)
    }

    /// The direction faced, of length 1.
    pub fn ahead(self) -> DVec3 {
        self.rotation() * DVec3::NEG_Z
    }
}
