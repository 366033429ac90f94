//! What makes a camera of a pose.

use std::f64::consts::FRAC_PI_2;

use glam::{DVec2, DVec3, UVec2, Vec2Swizzles, Vec3Swizzles};

use super::pose::Pose;
use crate::lod::{Camera, Projection, turned_by, yaw_and_pitch};
use crate::terrain::{Land, Wait};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lens {
    /// Vertical, in radians.
    pub fov: f64,
    /// It looks straight down, and shows as much as the field of view would of the land's lowest level.
    pub is_ortho: bool,
}

impl Lens {
    /// In degrees.
    pub const FOVS: [f64; 2] = [0.1, 150.0];

    pub fn camera(self, Pose { eye, target }: Pose, land: &Land, viewport: UVec2, wait: Wait) -> Camera {
        self.camera_at(eye, yaw_and_pitch(target - eye), land, viewport).clipped_with(land, wait)
    }

    /// Its clip planes are not set.
    pub fn camera_at(self, eye: DVec3, (yaw, pitch): (f64, f64), land: &Land, viewport: UVec2) -> Camera {
        let turned = |pitch| turned_by(yaw, pitch);
        if !self.is_ortho {
            return Camera {
                projection: Projection::Perspective { vertical_fov: self.fov },
                ..Camera::new(eye, turned(pitch), viewport)
            };
        }
        let map = land.bounds();
        let height = self.spread() * (eye.y - map.min.y).max(1e-6 * map.size().max_element());
        let eye = eye.with_y(map.max.y + 0.1 * map.size().max_element());
        Camera {
            projection: Projection::Orthographic { height },
            ..Camera::new(eye, turned(-FRAC_PI_2), viewport)
        }
    }

    /// A pose that shows the whole land, facing one way if that is given.
    pub fn overlooking(self, land: &Land, ahead: Option<DVec3>, viewport: UVec2) -> Pose {
        if self.is_ortho {
            let map = land.bounds();
            let yaw = ahead.map_or(0.0, |ahead| yaw_and_pitch(ahead).0);
            let way = DVec2::from_angle(yaw).abs();
            let size = DVec2::new(map.size().xz().dot(way), map.size().xz().dot(way.yx()));
            let height = (size / viewport.as_dvec2()).max_element() * f64::from(viewport.y);
            return Pose::facing(
                map.centre().with_y(map.min.y + height / self.spread()),
                ahead.unwrap_or(DVec3::NEG_Z),
            );
        }
        let angles = yaw_and_pitch(ahead.unwrap_or(Camera::OVERLOOKING));
        let camera = self.camera_at(DVec3::ZERO, angles, land, viewport).backed_off_from(land);
        Pose { eye: camera.eye, target: camera.eye + camera.forward() * camera.far / 2.0 }
    }

    pub fn zoomed(self, factor: f64) -> Self {
        let [least, most] = Self::FOVS.map(f64::to_radians);
        Self { fov: (2.0 * (self.spread() / 2.0 / factor).atan()).clamp(least, most), ..self }
    }

    /// The height of the picture at a depth of 1.
    pub fn spread(self) -> f64 {
        2.0 * (self.fov / 2.0).tan()
    }
}

impl Default for Lens {
    fn default() -> Self {
        Self { fov: Camera::DEFAULT_FOV, is_ortho: false }
    }
}
