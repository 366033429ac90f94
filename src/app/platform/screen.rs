//! A canvas that a user sees and works: a window, or a display with no desktop.

use std::time::Duration;

use anyhow::{Result, ensure};
use glam::UVec2;

use super::canvas::Canvas;
use super::events::{Event, Key};
use super::rotation::Rotation;

/// A canvas that is shown, and whose events are fetched when the caller wants them. It starts with vsync off.
pub trait Screen: Canvas {
    /// What has happened and is not yet taken. If nothing has, it waits up to `timeout` for something to.
    fn pending_events(&mut self, timeout: Duration) -> Result<&mut Vec<Event>>;

    /// Takes the [pending events](Self::pending_events).
    fn events(&mut self, timeout: Duration) -> Result<Vec<Event>> {
        self.pending_events(timeout).map(std::mem::take)
    }

    /// Shows the frame.
    fn swap(&mut self) -> Result<()>;

    /// Asks for vsync on or off. Some drivers allow no choice; [`Canvas::vsync`] tells what came of it.
    fn set_vsync(&mut self, on: bool);

    /// The display's pixels to one of a plain display's.
    fn scale_factor(&self) -> f64;

    /// Whether there is a desktop, which draws the cursor and leaves the terminal in view.
    fn has_desktop(&self) -> bool;

    /// False while a frame would not be seen.
    fn wants_frame(&self) -> bool {
        true
    }

    /// Whether the system has lost the last frame that was shown, or resized it.
    fn is_damaged(&self) -> bool {
        false
    }

    /// Changes a window's title.
    fn set_title(&mut self, _title: String) -> Result<()> {
        Ok(())
    }

    /// Makes a window fill the display, or stop doing so.
    fn toggle_fullscreen(&mut self) -> Result<()> {
        Ok(())
    }
}

/// What to open.
#[derive(Clone, Debug, Default)]
pub struct ScreenOptions {
    /// The picture's size.
    pub size: WindowSize,
    /// Whether a window fills the display.
    pub fullscreen: bool,
    /// Hides the desktop's cursor. With no desktop, makes Ctrl+C a key like any other.
    pub kiosk: bool,
    /// With no desktop: the connector, such as `HDMI-A-1`. The default is the first that has a display.
    pub output: Option<String>,
    /// With no desktop: how the picture is turned on the panel. The default is the screen's own turn, if the kernel
    /// knows of one.
    pub rotation: Option<Rotation>,
}

/// The size of a new screen.
#[derive(Clone, Copy, Debug)]
pub enum WindowSize {
    /// In pixels. With no desktop, the display must have such a mode.
    Exact(UVec2),
    /// In pixels, for a window. With no desktop, the display decides.
    Suggested(UVec2),
    /// As `Suggested`, but multiplied by the display's scale.
    Scaled(UVec2),
}

impl WindowSize {
    pub(crate) const USUAL: UVec2 = UVec2::new(1280, 720);
}

impl Default for WindowSize {
    fn default() -> Self {
        Self::Scaled(Self::USUAL)
    }
}

/// [`Canvas::present`] for any screen.
pub(super) fn present(screen: &mut dyn Screen) -> Result<()> {
    screen.swap()?;
    let stops = |event: &Event| match event {
        Event::KeyDown(keystroke) => keystroke.symbol == Key::Escape,
        event => *event == Event::Close,
    };
    ensure!(!screen.events(Duration::ZERO)?.iter().any(stops), "the run was stopped before its last frame");
    Ok(())
}
