//! Gathering what the title and the panel say.

use anyhow::Result;
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::hud::{Conditions, Status};
use super::pilot::Movement;
use super::state::Viewer;
use crate::app::contender::Contender;
use crate::terrain::{Source, Wait};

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
            settings
                .target_fps
                .filter(|_| settings.mode.has_levels())
                .map(|fps| format!("aiming for {fps:.0} FPS; K stops")),
            settings.focus.map(|_| "focus detached: no error promise".into()),
            self.recorder.as_ref().map(|_| "recording; R stops".into()),
            self.renderer.failure().map(|_| "some land cannot be read: no error promise".into()),
            self.editor.is_unsafe.then(|| "edits are not safe from a crash; save often".into()),
            (self.editor.offers() > 1)
                .then(|| format!("{} runs left edits; the newest is first", self.editor.offers())),
        ];
        let questions = [self.quit_asked.map(|_| UNSAVED), (self.editor.offers() > 0).then_some(OFFER)];
        let ground = self.ground_under_cursor();
        ground
            .into_iter()
            .for_each(|point| self.pointer.prefetch.request(&self.world.land, self.renderer.pool(), point));
        let status = Status {
            contender: self.contender(),
            is_building: self.switcher.is_building(),
            stats: self.drawn.filter(|drawn| drawn.settings.mode == settings.mode).map(|drawn| drawn.stats),
            conditions: Conditions::new(self.camera(), settings, self.world.land.revision()),
            ground: ground.map(|ground| self.read_out(ground)),
            questions: questions.into_iter().flatten().collect(),
            reminders: reminders.into_iter().flatten().collect(),
            refresh_rate: self.screen.refresh_rate(),
            rate_on_offer: self
                .rate_to_hold()
                .filter(|_| settings.target_fps.is_none() && settings.mode.has_levels()),
        };
        self.screen.set_title(self.title(&status))?;
        Ok(self.hud.letter(Some(&status).filter(|_| self.kiosk.is_none()))?)
    }

    pub(super) fn rate_to_hold(&self) -> Option<f64> {
        self.target_fps.or_else(|| self.screen.refresh_rate())
    }

    pub(super) fn contender(&self) -> Contender {
        let settings = self.switcher.wanted(&self.renderer);
        Contender::new(settings.mode, settings.instancing && self.screen.gpu().capabilities().instancing)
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
        let height = self.world.readout.of(scale.stored_height(ground.y));
        let height =
            match land.query(Wait::Never).is_void(ground.xz().clamp(DVec2::ZERO, land.bounds().max.xz())) {
                Some(false) => format!("height {height}"),
                Some(true) => "no data".into(),
                None => format!("height about {height}"),
            };
        format!("x {:.1}  z {:.1}  {height}", ground.x.abs(), ground.z.abs())
    }
}
