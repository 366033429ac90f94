//! The state of the mouse and the fingers.

use glam::{DVec2, DVec3};

use super::gestures::Gestures;
use crate::app::platform::{Button, Modifiers};
use crate::render::Prefetch;

/// Where the user points, and what is held down there.
#[derive(Default)]
pub(super) struct Pointer {
    pub cursor: Option<DVec2>,
    /// Whether the mouse last moved the cursor, and not a finger.
    pub is_mouse: bool,
    pub gestures: Gestures,
    /// The point in the world that fingers hold.
    pub grip: DVec3,
    pub modifiers: Modifiers,
    pub dragging: Option<Button>,
    /// Reads the land under the cursor.
    pub prefetch: Prefetch,
}
