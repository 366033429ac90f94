//! What the panel is lettered from.

use super::meter::Scene;
use crate::app::contender::Contender;
use crate::render::FrameStats;

/// All that the panel tells of.
pub(crate) struct Status {
    pub contender: Contender,
    pub is_building: bool,
    /// The figures of this mode's last frame.
    pub stats: Option<FrameStats>,
    pub scene: Scene,
    /// The point under the cursor.
    pub ground: [String; 2],
    /// The heading and the altitude.
    pub eye: String,
    /// Lines that wait for a key, and show even when the panel is hidden.
    pub questions: Vec<&'static str>,
    /// States that are easy to forget.
    pub reminders: Vec<String>,
    /// The display's frames a second, while vsync is on.
    pub vsync_rate: Option<f64>,
    /// The rate that K would hold, if none is held.
    pub rate_on_offer: Option<f64>,
}
