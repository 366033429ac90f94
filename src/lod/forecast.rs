//! Where a moving camera will be, so that what it will see can be built before it gets there.

use glam::{DQuat, DVec3};

use super::camera::Camera;

/// A camera's motion from frame to frame.
#[derive(Default)]
pub(crate) struct Forecast {
    last: Option<Camera>,
    /// The last frame's move, and its turn as an axis times an angle.
    motion: (DVec3, DVec3),
    is_steady: bool,
}

impl Forecast {
    /// A fast turn is followed no further than this, in radians.
    const MAX_TURN: f64 = 0.7;

    pub fn observe(&mut self, camera: &Camera) {
        let last = self.last.replace(*camera).unwrap_or(*camera);
        let turn = camera.rotation * last.rotation.inverse();
        let motion = (camera.eye - last.eye, if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis());
        // A jump, or several cameras in turn, is no motion to follow.
        self.is_steady = last != *camera && motion.0.dot(self.motion.0) + motion.1.dot(self.motion.1) > 0.0;
        self.motion = motion;
    }

    /// The way that the eye is going, or zero.
    pub fn heading(&self) -> DVec3 {
        if self.is_steady { self.motion.0.normalize_or_zero() } else { DVec3::ZERO }
    }

    /// The camera some frames on, if it is moving steadily.
    pub fn after(&self, frames: f64) -> Option<Camera> {
        let camera = self.last.filter(|_| self.is_steady)?;
        let (step, turn) = self.motion;
        let rotation =
            DQuat::from_scaled_axis((turn * frames).clamp_length_max(Self::MAX_TURN)) * camera.rotation;
        Some(Camera { eye: camera.eye + step * frames, rotation, ..camera })
    }
}
