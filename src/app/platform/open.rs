//! Choosing between a window and a display with no desktop.

use anyhow::Result;

use super::address_space::explain_failed_start;
use super::context::Driver;
use super::desktop::DesktopWindow;
use super::screen::{Screen, ScreenOptions};
use crate::app::console::notice;

/// Opens a window, or on Linux with no display server takes a whole display, and makes its context current.
///
/// # Safety
///
/// As for [`Headless::new`](super::Headless::new).
pub unsafe fn open_screen(options: &ScreenOptions, driver: Driver) -> Result<Box<dyn Screen>> {
    #[cfg(target_os = "linux")]
    if !has_display_server() {
        // SAFETY: the caller keeps the context current.
        return Ok(Box::new(
            unsafe { super::kms::KmsScreen::new(options, driver) }.map_err(explain_failed_start)?,
        ));
    }
    if options.output.is_some() || options.rotation.is_some() {
        notice("--output and --rotate do nothing on a desktop; use its display settings");
    }
    // SAFETY: the caller keeps the context current.
    Ok(Box::new(unsafe { DesktopWindow::new(options, driver) }.map_err(explain_failed_start)?))
}

pub(crate) fn has_display_server() -> bool {
    let is_set = |variable| std::env::var_os(variable).is_some_and(|value| !value.is_empty());
    !cfg!(target_os = "linux") || ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(is_set)
}
