//! What the viewer shows over the land: the panel, its messages and the markers.

mod lettering;
mod meter;
mod overlay;
mod panel;
mod status;

use std::time::{Duration, Instant};

use glam::{DVec2, UVec2};
use rustc_hash::FxHashSet;

use self::meter::Meter;
pub(crate) use self::meter::{Scene, ShownFrame};
pub(crate) use self::overlay::Marker;
use self::overlay::Overlay;
pub(crate) use self::status::Status;
use crate::app::console::{notice, printable};
use crate::app::platform::Rotation;
use crate::gl::{GlError, Gpu};
use crate::pyramid::TileFailure;

pub(super) const MESSAGE_TIME: Duration = Duration::from_secs(8);
/// The panel is lettered no more often than this, unless a key has changed it.
pub(super) const PANEL_TIME: Duration = Duration::from_millis(125);

pub(super) struct Hud {
    pub meter: Meter,
    pub shows_help: bool,
    pub shows_panel: bool,
    overlay: Overlay,
    messages: Vec<String>,
    /// The causes of the failed tiles that have been announced.
    failures: FxHashSet<String>,
    last_message: Instant,
    /// When the panel was lettered, unless something has changed since.
    lettered: Option<Instant>,
}

impl Hud {
    pub fn new(gpu: &Gpu) -> Result<Self, GlError> {
        Ok(Self {
            meter: Meter::default(),
            shows_help: false,
            shows_panel: true,
            overlay: Overlay::new(gpu)?,
            messages: Vec::new(),
            failures: FxHashSet::default(),
            last_message: Instant::now(),
            lettered: None,
        })
    }

    /// Tells the user, in the window and on standard error.
    pub fn announce(&mut self, text: impl std::fmt::Display) {
        notice(&text);
        self.show(text);
    }

    /// One damaged tile can fail many reads, so each cause is announced once.
    pub fn announce_failure(&mut self, failure: &TileFailure) {
        if self.failures.insert(failure.cause().to_string()) {
            self.announce(format_args!("a stand-in is drawn where {failure}"));
        }
    }

    /// Tells the user in the window alone.
    pub fn show(&mut self, text: impl std::fmt::Display) {
        const MAX_MESSAGES: usize = 8;
        self.messages.drain(..self.messages.len().saturating_sub(MAX_MESSAGES - 1));
        self.messages.push(printable(text));
        self.last_message = Instant::now();
        self.lettered = None;
    }

    /// Clears the messages, and makes the panel due.
    pub fn clear_messages(&mut self) {
        self.messages.clear();
        self.lettered = None;
    }

    pub fn is_due(&self) -> bool {
        self.lettered.is_none_or(|time| time.elapsed() > PANEL_TIME)
    }

    /// With no status there is no panel.
    pub fn letter(&mut self, status: Option<&Status>) -> Result<(), GlError> {
        if self.last_message.elapsed() > MESSAGE_TIME {
            self.messages.clear();
        }
        self.lettered = Some(Instant::now());
        let Some(status) = status else { return self.overlay.set_lines(Vec::new()) };
        let must_show = status.is_building || !status.questions.is_empty() || !self.messages.is_empty();
        let lines = if self.shows_help {
            panel::help()
        } else if self.shows_panel || must_show {
            panel::lines(status, &self.meter, &self.messages)
        } else {
            Vec::new()
        };
        self.overlay.set_lines(lines)
    }

    /// `cursor` is where to draw an arrow.
    pub fn set_markers(&mut self, markers: Vec<Marker>, cursor: Option<DVec2>) {
        self.overlay.set_markers(markers, cursor.map(|pixel| pixel.as_vec2()));
    }

    pub fn panel_covers(&self, pixel: DVec2, scale_factor: f64) -> bool {
        self.overlay.card_covers(pixel.as_vec2(), scale_factor)
    }

    /// Whether the overlay has changed since it was last drawn.
    pub fn has_changed(&self) -> bool {
        self.overlay.has_changed
    }

    pub fn draw(&mut self, viewport: UVec2, scale_factor: f64, rotation: Rotation) -> Result<(), GlError> {
        self.overlay.draw(viewport, scale_factor, rotation)
    }
}
