//! Where a moving camera will be, so that what it will see can be built before it gets there.

use glam::{DQuat, DVec3};

use super::camera::Camera;

/// A camera's motion from frame to frame.
#[derive(Default)]
pub(crate) struct Forecast {
    last: Option<Camera>,
    /// How far the eye moved in the last frame.
    step: DVec3,
    /// How the camera turned in the last frame, as an axis times an angle.
    turn: DVec3,
    /// Whether the last two frames moved the same way.
    is_steady: bool,
}

impl Forecast {
    /// A fast turn is followed no further than this, in radians.
    const MAX_TURN: f64 = 0.7;

    pub fn observe(&mut self, camera: &Camera) {
        let last = self.last.replace(*camera).unwrap_or(*camera);
        let step = camera.eye - last.eye;
        let rotation = camera.rotation * last.rotation.inverse();
        let shorter_way = if rotation.w < 0.0 { -rotation } else { rotation };
        let turn = shorter_way.to_scaled_axis();
        // A jump, or several cameras in turn, is no motion to follow.
        self.is_steady = last != *camera && step.dot(self.step) + turn.dot(self.turn) > 0.0;
        self.step = step;
        self.turn = turn;
    }

    /// The way that the eye is going, or zero.
    pub fn heading(&self) -> DVec3 {
        if self.is_steady { self.step.normalize_or_zero() } else { DVec3::ZERO }
    }

    /// The camera some frames on, if it is moving steadily.
    pub fn after(&self, frames: f64) -> Option<Camera> {
        if !self.is_steady {
            return None;
        }
        let camera = self.last?;
        let turn = (self.turn * frames).clamp_length_max(Self::MAX_TURN);
        let rotation = DQuat::from_scaled_axis(turn) * camera.rotation;
        Some(Camera { eye: camera.eye + self.step * frames, rotation, ..camera })
    }
}
