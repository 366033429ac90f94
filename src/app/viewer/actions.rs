//! Carrying out what the keys ask for.

use std::time::Instant;

use anyhow::Result;
use clap::ValueEnum;
use glam::{DVec3, Vec3Swizzles};

use super::describe::UNSAVED;
use super::keys::{Action, Fineness};
use super::kiosk::Kiosk;
use super::numbered_file::first_free;
use super::recorder::Recorder;
use super::state::Viewer;
use crate::app::cli::camera_args::grid_bearing;
use crate::app::cli::look_args::true_sun;
use crate::app::cli::screenshot;
use crate::app::console::{notice, print, printable, with_causes};
use crate::bake::{Look, Palette, Shade, Sun};
use crate::formats::{Output, WorldFile};
use crate::navigation::Movement;
use crate::render::{Mode, Settings};
use crate::terrain::Wait;

/// Below this, the keys go to an error of 0.
const MIN_ERROR: f64 = 0.125;

impl Viewer<'_> {
    pub(super) fn act(&mut self, action: Action) {
        if self.kiosk.is_some() && !Kiosk::allows(action) {
            return;
        }
        self.hud.clear_messages();
        // Any other action takes back a request to quit.
        let quit_was_asked = self.quit_asked.take().is_some();
        let settings @ Settings { look, .. } = self.switcher.wanted(&self.renderer);
        let device = self.screen.gpu().capabilities();
        match action {
            Action::Choose(mode) => {
                self.hud.meter.note_switch();
                self.apply(Settings { mode, indexed: self.args.indexed, ..settings });
            }
            Action::NextMode => self.switcher.step(&self.renderer, 1, device),
            Action::PreviousMode => self.switcher.step(&self.renderer, Mode::ALL.len() - 1, device),
            Action::NextShade => self.next_shade(settings),
            Action::NextPalette => self.next_palette(settings),
            Action::PrintCommand => match print(printable(self.command())) {
                Ok(()) => self.hud.show("printed the command for this view"),
                Err(error) => self.hud.announce(with_causes(&error)),
            },
            Action::ChangeDetail(change) if settings.mode.has_levels() => self.change_error(change),
            Action::ChangeDetail(change) => self.grid_step.presses.push(change),
            Action::ToggleFocus if !settings.mode.has_levels() => {
                self.hud.announce("that is for modes 4 to 7")
            }
            Action::ToggleTargetRate => {
                self.apply(Settings { target_fps: settings.target_fps.xor(self.rate_to_hold()), ..settings })
            }
            Action::MoveSun { round, up } => self.move_sun(settings, round, up),
            Action::ToggleDetail => {
                self.apply(Settings { look: Look { detail: !look.detail, ..look }, ..settings })
            }
            Action::ToggleVariant => self.toggle_variant(settings),
            Action::ToggleFocus => {
                self.apply(Settings { focus: settings.focus.xor(Some(self.point_of_interest())), ..settings })
            }
            Action::ToggleWalking => self.toggle_walking(),
            Action::ToggleOrbit => self.toggle_orbit(),
            Action::Overlook => {
                self.autopilot.is_engaged = false;
                let pose = self.overlook();
                self.pilot.jump_to(pose);
            }
            Action::RestoreEdits | Action::DiscardEdits if self.editor.offers() == 0 => {}
            Action::RestoreEdits => self.attempt(Self::restore_edits),
            Action::DiscardEdits => self.editor.discard_offer(),
            Action::ToggleBrush => self.editor.brush.is_held ^= true,
            Action::NextTool => self.editor.brush.next_tip(),
            Action::Undo => self.attempt(|viewer| viewer.editor.undo(viewer.world.land())),
            Action::Redo => self.attempt(|viewer| viewer.editor.redo(viewer.world.land())),
            Action::Save => self.attempt(Self::save_edits),
            Action::Screenshot => self.attempt(Self::save_screenshot),
            Action::ToggleFullscreen => self.attempt(|viewer| viewer.screen.toggle_fullscreen()),
            Action::ToggleVsync => self.screen.set_vsync(!self.screen.vsync()),
            Action::ToggleRecording => self.toggle_recording(),
            Action::ToggleHelp => self.hud.shows_help ^= true,
            Action::TogglePanel => self.hud.shows_panel ^= true,
            Action::Quit if self.editor.has_unsaved_edits() && !quit_was_asked => {
                self.quit_asked = Some(Instant::now());
                self.hud.shows_help = false;
                notice(UNSAVED);
            }
            Action::Quit => self.quit = true,
        }
    }

    fn next_shade(&mut self, settings: Settings) {
        let shades = Shade::value_variants();
        let next = Settings { shade: shades[(settings.shade as usize + 1) % shades.len()], ..settings };
        self.apply(if settings.shade == Shade::Wire { self.grid_step.solid(next) } else { next });
    }

    /// Goes round the built-in palettes, and any table that the command line gave.
    fn next_palette(&mut self, settings: Settings) {
        let look = settings.look;
        let table = self.world.look.palette.filter(|palette| !Palette::BUILT_IN.contains(palette));
        let palettes = Palette::BUILT_IN.into_iter().chain(table);
        let shown = look.palette_of(self.world.land());
        let palette = palettes.cycle().skip_while(|&palette| palette != shown).nth(1);
        match palette {
            Some(Palette::Slope) => {
                self.hud.show("--palette slope: yellow from 30°, orange 35°, red 40°, purple 45°")
            }
            Some(palette) => self.hud.show(format_args!("--palette {palette}")),
            None => {}
        }
        self.apply(Settings { look: Look { palette, ..look }, ..settings });
    }

    /// `round` and `up` are in degrees.
    fn move_sun(&mut self, settings: Settings, round: f64, up: f64) {
        let look = settings.look;
        let sun = Sun {
            azimuth: (look.sun.azimuth + round).rem_euclid(360.0),
            elevation: (look.sun.elevation + up).clamp(0.0, 90.0),
        };
        let shown = true_sun(sun, grid_bearing(&self.world.map, self.pilot.eye().xz()));
        self.hud.show(format_args!("--sun {:.0},{}", shown.azimuth, shown.elevation));
        self.apply(Settings { look: Look { sun, ..look }, ..settings });
    }

    fn toggle_variant(&mut self, settings: Settings) {
        let can_instance = self.screen.gpu().capabilities().instancing;
        match settings.mode {
            Mode::Triangles => self.apply(Settings { indexed: !settings.indexed, ..settings }),
            Mode::Geomip if !can_instance => self.hud.announce("this device has no instancing"),
            Mode::Geomip => self.apply(Settings { instancing: !settings.instancing, ..settings }),
            _ => self.apply(Settings { mode: Mode::Triangles, indexed: true, ..settings }),
        }
    }

    /// Asks for new settings, and shows the reason if the old ones have to stay.
    pub(super) fn apply(&mut self, settings: Settings) {
        let look = self.renderer.settings().look;
        if let Err(error) =
            self.switcher.request(&mut self.renderer, settings, self.screen.gpu().capabilities())
        {
            self.hud.announce(error);
        }
        if settings.look != look {
            self.discount_pause();
        }
    }

    fn change_error(&mut self, change: Fineness) {
        let settings = self.switcher.wanted(&self.renderer);
        let error = match change {
            Fineness::Finer if settings.error / 2.0 < MIN_ERROR => 0.0,
            Fineness::Finer => settings.error / 2.0,
            Fineness::Coarser => (2.0 * settings.error).clamp(MIN_ERROR, 1e6),
        };
        self.apply(Settings { error, ..settings });
    }

    /// Follows the presses of - and + in modes 1 to 3, once nothing is being built.
    pub(super) fn change_step(&mut self) {
        if self.switcher.is_building() {
            return;
        }
        for press in std::mem::take(&mut self.grid_step.presses) {
            match self.grid_step.changed(self.switcher.wanted(&self.renderer), press, &self.renderer) {
                Ok(settings) => self.apply(settings),
                Err(reason) => self.hud.show(reason),
            }
        }
    }

    fn toggle_walking(&mut self) {
        self.autopilot.is_engaged = false;
        if self.pilot.movement() == Movement::Walking {
            self.pilot.start_flying();
        } else {
            self.pilot.start_walking(self.world.land(), self.point_of_interest());
        }
    }

    fn toggle_orbit(&mut self) {
        self.autopilot.is_engaged = false;
        if self.is_orbiting() {
            self.pilot.start_flying();
        } else {
            self.pilot.start_orbiting(self.point_of_interest());
        }
    }

    /// Runs an action that can fail or take a while. Its error is shown, and its time is not counted as a frame's.
    fn attempt(&mut self, action: impl FnOnce(&mut Self) -> Result<()>) {
        if let Err(error) = action(self) {
            self.hud.announce(with_causes(&error));
        }
        self.discount_pause();
    }

    fn restore_edits(&mut self) -> Result<()> {
        let outcome = self.editor.restore(self.world.land())?;
        self.hud.announce(outcome);
        Ok(())
    }

    fn save_edits(&mut self) -> Result<()> {
        for line in self.editor.save(&self.world)? {
            self.hud.announce(line);
        }
        Ok(())
    }

    fn save_screenshot(&mut self) -> Result<()> {
        let path = first_free("screenshot", "png");
        let camera = self.camera();
        let picture = self.screen.screenshot(&mut self.renderer, &camera)?;
        let world_file = WorldFile::of(&camera, &self.world.map);
        screenshot::save(Output { path: &path, replace: false }, &picture, world_file)?;
        self.hud.announce(format_args!("saved {}", path.display()));
        Ok(())
    }

    fn toggle_recording(&mut self) {
        match self.recorder.take() {
            Some(recorder) => self
                .hud
                .announce(format_args!("recorded; fly it again with --path {}", recorder.path.display())),
            None => match Recorder::start() {
                Ok(recorder) => {
                    self.hud.announce(format_args!("writing {}", recorder.path.display()));
                    self.recorder = Some(recorder);
                }
                Err(error) => self.hud.announce(format_args!("cannot record in this folder: {error}")),
            },
        }
    }

    /// The ground under the cursor, or in the middle of the view, or failing both, in the middle of the map.
    fn point_of_interest(&self) -> DVec3 {
        let land = self.renderer.land();
        let middle = land.bounds().centre();
        let in_view =
            self.ground_under_cursor().or_else(|| self.ground_at(self.screen.size().as_dvec2() / 2.0));
        in_view.unwrap_or_else(|| {
            middle.with_y(land.query(Wait::Never).height_at(middle.xz()).unwrap_or(middle.y))
        })
    }
}
