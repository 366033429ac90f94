//! What the viewer does with each event.

use clap::ValueEnum;
use glam::{DVec2, Vec3Swizzles};
use winit::event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::PhysicalKey;

use super::Viewer;
use super::keys::{Action, action_of};
use super::recorder::Recorder;
use crate::app::canvas::Canvas;
use crate::app::flight::Pose;
use crate::{Camera, Mode, Settings, Shade};

/// A drag from the top of the window to the bottom turns by this many fields of view.
const TURN_RATE: f64 = 1.5;
const PIXELS_A_NOTCH: f64 = 40.0;

impl Viewer<'_> {
    pub(super) fn handle(&mut self, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => self.quit = true,
            WindowEvent::Occluded(occluded) => self.occluded = occluded,
            WindowEvent::Focused(false) => self.pilot.release_keys(),
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => self.handle_key(&event, is_synthetic),
            WindowEvent::MouseInput { state, button, .. } => {
                self.dragging = (state == ElementState::Pressed).then_some(button);
                self.drag(DVec2::ZERO);
            }
            WindowEvent::CursorMoved { position, .. } => {
                let before = std::mem::replace(&mut self.cursor, DVec2::new(position.x, position.y));
                self.drag(self.cursor - before);
            }
            WindowEvent::MouseWheel { delta, .. } => self.pilot.change_throttle(match delta {
                MouseScrollDelta::LineDelta(_, notches) => notches.into(),
                MouseScrollDelta::PixelDelta(pixels) => pixels.y / PIXELS_A_NOTCH,
            }),
            _ => {}
        }
    }

    /// A synthetic press is of a key that was down already when the window got the keyboard, as after Alt+Tab.
    fn handle_key(&mut self, event: &KeyEvent, is_synthetic: bool) {
        if let PhysicalKey::Code(key) = event.physical_key {
            self.pilot.set_key(key, event.state.is_pressed());
        }
        if let Some(action) =
            action_of(event).filter(|_| event.state.is_pressed() && !event.repeat && !is_synthetic)
        {
            self.notice = None;
            self.panel_is_stale = true;
            self.act(action);
        }
    }

    fn drag(&mut self, pixels: DVec2) {
        let settings = self.renderer.settings();
        match self.dragging {
            Some(MouseButton::Left) if settings.focus.is_some() => {
                let focus = self.ground_at(self.cursor).or(settings.focus);
                self.apply(Settings { focus, ..settings });
            }
            Some(_) if pixels != DVec2::ZERO => {
                self.autopilot = None;
                self.pilot
                    .turn(pixels * TURN_RATE * Camera::DEFAULT_FOV / f64::from(self.window.size().y.max(1)));
            }
            _ => {}
        }
    }

    fn act(&mut self, action: Action) {
        let settings = self.renderer.settings();
        match action {
            Action::Choose(mode) => _ = self.rebuild(Settings { mode, ..settings }),
            Action::NextMode => self.next_mode(),
            Action::NextShade => {
                let shades = Shade::value_variants();
                _ = self.rebuild(Settings {
                    shade: shades[(settings.shade as usize + 1) % shades.len()],
                    ..settings
                });
            }
            Action::ScaleError(factor) => {
                _ = self.apply(Settings { error: (settings.error * factor).clamp(0.125, 64.0), ..settings });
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
            Action::ToggleFocus => self.toggle_focus(),
            Action::ToggleVsync => self.window.set_vsync(!self.window.vsync()),
            Action::ToggleRecording => self.toggle_recording(),
            Action::ToggleHelp => self.help = !self.help,
            Action::Overlook => {
                self.autopilot = None;
                self.pilot.jump_to(Pose::overlooking(self.renderer.terrain(), self.camera().viewport));
            }
            Action::Quit => self.quit = true,
        }
    }

    /// Passes over the modes that cannot run.
    fn next_mode(&mut self) {
        let (settings, count) = (self.renderer.settings(), Mode::ALL.len());
        let way = if self.pilot.holds_shift() { count - 1 } else { 1 };
        for mode in (1..count).map(|steps| Mode::ALL[(settings.mode as usize + steps * way) % count]) {
            let supported = mode.unsupported_on(self.window.gpu().capabilities()).is_none();
            if supported && self.rebuild(Settings { mode, ..settings }) {
                return;
            }
        }
    }

    /// The focus starts on the ground in the middle of the view, or failing that, of the map.
    fn toggle_focus(&mut self) {
        let (settings, terrain) = (self.renderer.settings(), self.renderer.terrain());
        let centre = terrain.bounds().centre();
        let map_middle = terrain.height_at(centre.xz()).map(|height| centre.with_y(height));
        let start = self.ground_at(self.window.size().as_dvec2() / 2.0).or(map_middle);
        self.apply(Settings { focus: start.filter(|_| settings.focus.is_none()), ..settings });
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

    fn ground_at(&self, pixel: DVec2) -> Option<glam::DVec3> {
        let camera = self.camera();
        self.renderer.terrain().cast_ray(camera.eye, camera.ray_through(pixel))
    }

    /// As [`apply`](Self::apply), for a change that may take long.
    fn rebuild(&mut self, settings: Settings) -> bool {
        let applied = self.apply(settings);
        self.discount_pause();
        applied
    }

    /// False, with the reason shown, if the old settings had to stay.
    fn apply(&mut self, settings: Settings) -> bool {
        self.renderer.set_settings(settings).map_err(|error| self.announce(error.to_string())).is_ok()
    }
}
