//! Changing the renderer's settings. A change that needs building waits until it has been announced, and a later
//! one takes its place.

use std::time::Duration;

use super::keys::Action;
use crate::app::platform::{Event, Screen};
use crate::gl::Capabilities;
use crate::render::{Mode, RenderError, Renderer, Settings};

#[derive(Default)]
pub(super) struct Switcher {
    pending: Option<Settings>,
    /// After Tab, the steps through [`Mode::ALL`] to the mode to try if this one fails.
    onward: Option<usize>,
    /// The last settings that drew any land.
    proven: Option<Settings>,
}

impl Switcher {
    pub fn is_building(&self) -> bool {
        self.pending.is_some()
    }

    /// The settings as they will be.
    pub fn wanted(&self, renderer: &Renderer) -> Settings {
        self.pending.unwrap_or(renderer.settings())
    }

    pub fn request(
        &mut self,
        renderer: &mut Renderer,
        settings: Settings,
        device: &Capabilities,
    ) -> Result<(), RenderError> {
        settings.check(device)?;
        self.onward = None;
        if self.pending.is_none() && settings.builds_like(&renderer.settings()) {
            return renderer.set_settings(settings);
        }
        self.pending = Some(settings);
        Ok(())
    }

    /// Goes on by `steps` at a time through the modes, to the next that the device supports.
    pub fn step(&mut self, renderer: &Renderer, steps: usize, device: &Capabilities) {
        let settings = self.wanted(renderer);
        let count = Mode::ALL.len();
        let mut modes = (1..count).map(|turns| Mode::ALL[(settings.mode as usize + turns * steps) % count]);
        let mode = modes.find(|mode| mode.unsupported_on(device).is_none()).unwrap_or(settings.mode);
        self.pending = Some(Settings { mode, ..settings });
        self.onward = Some(steps);
    }

    /// Changes what is pending, unless that is only to restore the settings in force.
    pub fn amend(&mut self, renderer: &Renderer, change: impl FnOnce(Settings) -> Settings) {
        if self.pending != Some(renderer.settings()) {
            self.pending = self.pending.map(change);
        }
    }

    pub fn confirm(&mut self, settings: Settings) {
        self.proven = Some(settings);
    }

    /// Goes back to the last settings that drew, after a frame has failed. False if it was they that failed.
    pub fn revert(&mut self, renderer: &Renderer) -> bool {
        self.pending = self.proven.take().filter(|&proven| proven != renderer.settings());
        self.onward = None;
        self.is_building()
    }

    /// Builds what is pending, unless the user asks for something else first. After an error, something else is
    /// pending, unless even the settings that were in force have failed.
    pub fn build(
        &mut self,
        renderer: &mut Renderer,
        screen: &mut dyn Screen,
        device: &Capabilities,
        may_quit: bool,
    ) -> Result<(), RenderError> {
        let Some(settings) = self.pending else { return Ok(()) };
        let overrules = |&event: &Event| match Action::of(event) {
            Some(Action::Choose(mode)) => mode != settings.mode,
            Some(Action::NextMode | Action::PreviousMode | Action::NextShade) => true,
            Some(Action::Quit) => may_quit,
            _ => false,
        };
        let built = renderer.set_settings_until(settings, || {
            screen.pending_events(Duration::ZERO).map_or(true, |events| events.iter().any(overrules))
        });
        match (&built, self.onward) {
            (Err(RenderError::Cancelled), _) => return Ok(()),
            (Err(_), _) if settings == renderer.settings() => self.pending = None,
            (Err(_), Some(steps)) if settings.mode != renderer.settings().mode => {
                self.step(renderer, steps, device)
            }
            (Err(_), _) => self.pending = Some(renderer.settings()),
            (Ok(()), _) => self.pending = None,
        }
        built
    }
}
