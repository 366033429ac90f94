//! Carrying out what the keys ask for.

use anyhow::{Result, ensure};
use clap::ValueEnum;
use glam::{DVec3, Vec3Swizzles};

use super::Viewer;
use super::keys::Action;
use super::pilot::Gait;
use super::recorder::Recorder;
use crate::app::canvas::Canvas;
use crate::app::flight::Pose;
use crate::{Look, Mode, Settings, Shade, Source, Sun};

/// Below this, the keys go to an error of 0.
const LEAST_ERROR: f64 = 0.125;
/// Streamed land with no more samples than this is read into memory to be sculpted.
const MOST_SCULPTED_SAMPLES: u64 = 4097 * 4097;

impl Viewer<'_> {
    pub(super) fn act(&mut self, action: Action) {
        self.notice = None;
        self.panel_is_stale = true;
        let quit_was_asked =
            std::mem::replace(&mut self.quit_asked, (action == Action::Quit).then_some(self.last_frame))
                .is_some();
        let settings @ Settings { look, .. } = self.renderer.settings();
        match action {
            Action::Choose(mode) => _ = self.rebuild(Settings { mode, ..settings }),
            Action::NextMode => self.next_mode(),
            Action::NextShade => {
                let shades = Shade::value_variants();
                self.rebuild(Settings {
                    shade: shades[(settings.shade as usize + 1) % shades.len()],
                    ..settings
                });
            }
            Action::ScaleError(_) | Action::ToggleFocus if !settings.mode.has_levels() => {
                self.announce("that is for modes 4 to 7".into())
            }
            Action::ScaleError(factor) => {
                let error = (settings.error.max(LEAST_ERROR / 2.0) * factor).min(1e6);
                self.apply(Settings { error: if error < LEAST_ERROR { 0.0 } else { error }, ..settings });
            }
            Action::MoveSun { round, up } => {
                let sun = Sun {
                    azimuth: (look.sun.azimuth + round).rem_euclid(360.0),
                    elevation: (look.sun.elevation + up).clamp(0.0, 90.0),
                };
                self.notice = Some((format!("--sun {},{}", sun.azimuth, sun.elevation), self.last_frame));
                self.rebuild(Settings { look: Look { sun, ..look }, ..settings });
            }
            Action::ToggleDetail => {
                _ = self.rebuild(Settings { look: Look { detail: !look.detail, ..look }, ..settings })
            }
            Action::ToggleInstancing if settings.mode != Mode::Geomip => {
                self.announce("only geomip (5) instances".into())
            }
            Action::ToggleInstancing if !self.window.gpu().capabilities().instancing => {
                self.announce("this device has no instancing".into());
            }
            Action::ToggleInstancing => {
                _ = self.apply(Settings { instancing: !settings.instancing, ..settings })
            }
            Action::ToggleFocus => {
                _ = self
                    .apply(Settings { focus: settings.focus.xor(Some(self.point_of_interest())), ..settings })
            }
            Action::ToggleWalking | Action::ToggleOrbit | Action::Overlook => self.change_gait(action),
            Action::ToggleBrush | Action::Undo | Action::Save => {
                if let Err(error) = self.edit(action) {
                    self.announce(format!("{error:#}"));
                }
                self.discount_pause();
            }
            Action::NextTool => self.sculptor.next_tip(),
            Action::ToggleVsync => self.window.set_vsync(!self.window.vsync()),
            Action::ToggleRecording => self.toggle_recording(),
            Action::ToggleHelp => self.help = !self.help,
            Action::TogglePanel => self.panel_hidden ^= true,
            Action::Quit if self.sculptor.has_unsaved_edits() && !quit_was_asked => {
                super::notice(super::UNSAVED)
            }
            Action::Quit => self.quit = true,
        }
    }

    /// False, with the reason shown, if the old settings had to stay.
    pub(super) fn apply(&mut self, settings: Settings) -> bool {
        self.renderer.set_settings(settings).map_err(|error| self.announce(error.to_string())).is_ok()
    }

    /// As [`apply`](Self::apply), for a change that may take long.
    fn rebuild(&mut self, settings: Settings) -> bool {
        let applied = self.apply(settings);
        self.discount_pause();
        applied
    }

    /// Passes over the modes that cannot run.
    fn next_mode(&mut self) {
        let (settings, count) = (self.renderer.settings(), Mode::ALL.len());
        let way = if self.modifiers.shift_key() { count - 1 } else { 1 };
        for mode in (1..count).map(|steps| Mode::ALL[(settings.mode as usize + steps * way) % count]) {
            let supported = mode.unsupported_on(self.window.gpu().capabilities()).is_none();
            if supported && self.rebuild(Settings { mode, ..settings }) {
                return;
            }
        }
    }

    fn change_gait(&mut self, action: Action) {
        let (point, land) = (self.point_of_interest(), self.renderer.land());
        self.autopilot = None;
        match (action, self.pilot.gait) {
            (Action::ToggleWalking, Gait::Walking) | (Action::ToggleOrbit, Gait::Orbiting(_)) => {
                self.pilot.gait = Gait::Flying
            }
            (Action::ToggleWalking, _) => self.pilot.start_walking(land, point),
            (Action::ToggleOrbit, _) => self.pilot.gait = Gait::Orbiting(point),
            _ => self.pilot.jump_to(Pose::overlooking(land, self.camera().viewport)),
        }
    }

    fn edit(&mut self, action: Action) -> Result<()> {
        let land = self.renderer.land();
        match action {
            Action::Undo => ensure!(self.sculptor.undo(land)?, "there is nothing to undo"),
            Action::Save => {
                ensure!(land.revision() > 0, "there is nothing to save; B takes up the brush");
                let report = self.destination.save(land, &self.world.origin, self.sculptor.edited())?;
                self.sculptor.mark_saved();
                self.announce(report);
            }
            _ if land.is_streamed() => {
                let samples = (land.cells() + 1).as_u64vec2().element_product();
                ensure!(
                    samples <= MOST_SCULPTED_SAMPLES,
                    "this world is too large to sculpt; open a part of it with --crop"
                );
                self.world = self.args.load_into_memory()?;
                self.renderer = self.world.renderer(self.window.gpu(), self.renderer.settings())?;
                self.sculptor.in_hand = true;
            }
            _ => self.sculptor.in_hand ^= true,
        }
        Ok(())
    }

    fn toggle_recording(&mut self) {
        match self.recorder.take() {
            Some(recorder) => {
                self.announce(format!("recorded; fly it again with --path {}", recorder.path.display()))
            }
            None => match Recorder::start() {
                Ok(recorder) => {
                    self.announce(format!("writing {}", recorder.path.display()));
                    self.recorder = Some(recorder);
                }
                Err(error) => self.announce(format!("cannot record in this folder: {error}")),
            },
        }
    }

    /// The ground under the cursor, or in the middle of the view, or failing both, in the middle of the map.
    fn point_of_interest(&self) -> DVec3 {
        let land = self.renderer.land();
        let middle = land.bounds().centre();
        let in_view =
            self.ground_under_cursor().or_else(|| self.ground_at(self.window.size().as_dvec2() / 2.0));
        in_view.unwrap_or_else(|| middle.with_y(land.height_at(middle.xz()).unwrap_or(middle.y)))
    }
}
