//! What a user asks of a pilot, whatever the device.

use glam::{DVec2, DVec3};

/// The keys and sticks that are held during one frame. The default is at rest.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Controls {
    /// Moves to the right, straight up and backwards, each from -1 to 1. So forwards is `DVec3::NEG_Z`.
    pub thrust: DVec3,
    /// Turns right and down as a gamepad's stick does, each from -1 to 1. For a mouse, use
    /// [`Pilot::turn`](crate::Pilot::turn).
    pub look: DVec2,
    /// Moves four times as fast.
    pub hurry: bool,
}

impl Controls {
    /// Whether these move or turn the eye.
    pub fn is_steering(&self) -> bool {
        self.thrust != DVec3::ZERO || self.look != DVec2::ZERO
    }
}
