//! What makes a camera of a pose.

use std::f64::consts::FRAC_PI_2;

use glam::{DVec2, DVec3, UVec2, Vec2Swizzles, Vec3Swizzles};

use super::orientation::Orientation;
use super::pose::Pose;
use crate::lod::{Camera, Projection};
use crate::terrain::{Land, Wait};

/// Makes a [`Camera`] of a [`Pose`]. The default is a perspective of 60°.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    /// The vertical field of view, in radians.
    pub fov: f64,
    /// Makes a map: the camera looks straight down, with the way that the pose faces at the top. The map shows as much
    /// of the land's lowest level as the field of view would from the eye's height.
    pub is_ortho: bool,
}

impl Lens {
    /// The narrowest field of view that [`zoomed`](Self::zoomed) gives.
    pub const MIN_FOV_DEGREES: f64 = 0.1;
    /// The widest field of view that [`zoomed`](Self::zoomed) gives.
    pub const MAX_FOV_DEGREES: f64 = 150.0;

    /// The camera at a pose, with its clip planes fitted to the land as by [`Camera::clipped_with`].
    pub fn camera(self, pose: Pose, land: &Land, viewport: UVec2, wait: Wait) -> Camera {
        self.unclipped_camera(pose.eye, pose.orientation(), land, viewport).clipped_with(land, wait)
    }

    pub(super) fn unclipped_camera(
        self,
        eye: DVec3,
        orientation: Orientation,
        land: &Land,
        viewport: UVec2,
    ) -> Camera {
        if !self.is_ortho {
            let projection = Projection::Perspective { vertical_fov: self.fov };
            return Camera { projection, ..Camera::new(eye, orientation.rotation(), viewport) };
        }
        let bounds = land.bounds();
        let land_size = bounds.size().max_element();
        let altitude = (eye.y - bounds.min.y).max(1e-6 * land_size);
        let projection = Projection::Orthographic { height: self.spread() * altitude };
        let above_the_land = eye.with_y(bounds.max.y + 0.1 * land_size);
        let straight_down = Orientation { pitch: -FRAC_PI_2, ..orientation };
        Camera { projection, ..Camera::new(above_the_land, straight_down.rotation(), viewport) }
    }

    /// A pose that shows the whole land. With no direction to face, it is in the south-east, and a map has north at
    /// the top.
    pub fn overlooking(self, land: &Land, ahead: Option<DVec3>, viewport: UVec2) -> Pose {
        if self.is_ortho {
            return self.over_whole_map(land, ahead, viewport);
        }
        let orientation = Orientation::towards(ahead.unwrap_or(Camera::OVERLOOKING));
        let camera = self.unclipped_camera(DVec3::ZERO, orientation, land, viewport).backed_off_from(land);
        Pose { eye: camera.eye, target: camera.eye + camera.forward() * camera.far / 2.0 }
    }

    fn over_whole_map(self, land: &Land, ahead: Option<DVec3>, viewport: UVec2) -> Pose {
        let bounds = land.bounds();
        let yaw = ahead.map_or(0.0, |ahead| Orientation::towards(ahead).yaw);
        let across = DVec2::from_angle(yaw).abs();
        let size = bounds.size().xz();
        let turned_size = DVec2::new(size.dot(across), size.dot(across.yx()));
        let picture_height = (turned_size / viewport.as_dvec2()).max_element() * f64::from(viewport.y);
        let eye = bounds.centre().with_y(bounds.min.y + picture_height / self.spread());
        Pose::facing(eye, ahead.unwrap_or(DVec3::NEG_Z))
    }

    /// The lens that shows things `factor` times as large.
    #[must_use]
    pub fn zoomed(self, factor: f64) -> Self {
        let fov = 2.0 * (self.spread() / 2.0 / factor).atan();
        Self {
            fov: fov.clamp(Self::MIN_FOV_DEGREES.to_radians(), Self::MAX_FOV_DEGREES.to_radians()),
            ..self
        }
    }

    /// The height of the picture at a depth of 1. Divided by its height in pixels, this is the angle to turn for each
    /// pixel of a drag, if the land is to follow the pointer.
    pub fn spread(self) -> f64 {
        2.0 * (self.fov / 2.0).tan()
    }
}

impl Default for Lens {
    fn default() -> Self {
        Self { fov: Camera::DEFAULT_FOV, is_ortho: false }
    }
}
