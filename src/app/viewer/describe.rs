//! Gathering what the title and the panel say.

use anyhow::Result;
use glam::{DVec3, Vec3Swizzles};

use super::hud::{Conditions, Status};
use super::pilot::Movement;
use super::state::Viewer;
use crate::app::contender::Contender;
use crate::app::platform::Canvas;
use crate::terrain::Source;

pub(super) const UNSAVED: &str =
    "there are unsaved edits: Ctrl+S saves them, and Esc again quits without them";
pub(super) const OFFER: &str =
    "an earlier run left unsaved edits to this map: Enter restores them, and Delete discards them";

impl Viewer<'_> {
    /// Brings the title and the panel up to date.
    pub(super) fn describe(&mut self) -> Result<()> {
        let settings = self.switcher.wanted(&self.renderer);
        let reminders = [
            (self.pilot.movement == Movement::Walking).then(|| "walking; G flies".into()),
            matches!(self.pilot.movement, Movement::Orbiting(_)).then(|| "orbiting; O flies".into()),
            self.editor.brush.is_held.then(|| self.editor.brush.to_string()),
            settings.focus.map(|_| "focus detached: no error promise".into()),
            self.recorder.as_ref().map(|_| "recording; R stops".into()),
        ];
        let questions = [self.quit_asked.map(|_| UNSAVED), self.editor.has_offer().then_some(OFFER)];
        let status = Status {
            contender: self.contender(),
            is_building: self.switcher.is_building(),
            stats: self.drawn.filter(|drawn| drawn.settings.mode == settings.mode).map(|drawn| drawn.stats),
            conditions: Conditions::new(self.camera(), settings, self.world.land.revision()),
            ground: self.ground_under_cursor().map(|ground| self.read_out(ground)),
            questions: questions.into_iter().flatten().collect(),
            reminders: reminders.into_iter().flatten().collect(),
            refresh_rate: self.window.refresh_rate(),
        };
        self.window.set_title(self.title(&status))?;
        Ok(self.hud.letter(&status)?)
    }

    pub(super) fn contender(&self) -> Contender {
        let settings = self.switcher.wanted(&self.renderer);
        Contender::new(settings.mode, settings.instancing && self.window.gpu().capabilities().instancing)
    }

    fn title(&self, status: &Status) -> String {
        let mode = match status.stats.and_then(|stats| stats.detail.step()) {
            _ if status.is_building => format!("building {}", status.contender),
            Some(step) => format!("{}, step {step}", status.contender),
            None => status.contender.to_string(),
        };
        let unsaved = if self.editor.has_unsaved_edits() { " (edited)" } else { "" };
        format!("drumlin - {mode} - {}{unsaved}", self.world.name)
    }

    fn read_out(&self, ground: DVec3) -> String {
        let (land, scale) = (&self.world.land, self.world.land.scale());
        let nearest = (ground.xz() / scale.spacing).round().as_uvec2().min(land.cells());
        let height = match land.is_void(nearest) {
            Ok(false) => format!("height {}", self.world.readout.of(scale.stored_height(ground.y))),
            _ => "no data".into(),
        };
        format!("x {:.1}  z {:.1}  {height}", ground.x.abs(), ground.z.abs())
    }
}
