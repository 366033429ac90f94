//! The state of the mouse.

use glam::DVec2;

use crate::app::platform::{Button, Modifiers};
use crate::render::Prefetch;

/// Where the mouse is, and what is held down with it.
#[derive(Default)]
pub(super) struct Pointer {
    pub cursor: Option<DVec2>,
    pub modifiers: Modifiers,
    pub dragging: Option<Button>,
    /// Reads the land under the cursor.
    pub prefetch: Prefetch,
}
