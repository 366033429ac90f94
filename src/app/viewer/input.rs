//! What the viewer does with each event.

use glam::DVec2;
use winit::event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::PhysicalKey;

use super::Viewer;
use super::keys::Action;
use super::pilot::Gait;
use crate::app::canvas::Canvas;
use crate::{Camera, Settings};

/// A drag from the top of the window to the bottom turns by this many fields of view.
const TURN_RATE: f64 = 1.5;
const PIXELS_A_NOTCH: f64 = 40.0;
/// The least that a click of the brush counts for, in seconds.
const CLICK: f64 = 0.05;

impl Viewer<'_> {
    pub(super) fn handle(&mut self, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => self.act(Action::Quit),
            WindowEvent::Occluded(occluded) => self.occluded = occluded,
            WindowEvent::Focused(false) => {
                self.pilot.release_keys();
                self.dragging = None;
            }
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => self.handle_key(&event, is_synthetic),
            WindowEvent::MouseInput { state, button, .. }
                if self.dragging.is_none_or(|held| held == button) =>
            {
                self.dragging = (state == ElementState::Pressed).then_some(button);
                self.sculptor.lift();
                self.sculpt(CLICK);
                self.aim_orbit();
                self.drag(DVec2::ZERO);
            }
            WindowEvent::CursorMoved { position, .. } => {
                let now = DVec2::new(position.x, position.y);
                let before = self.cursor.replace(now).unwrap_or(now);
                self.drag(now - before);
            }
            WindowEvent::CursorLeft { .. } if self.dragging.is_none() => self.cursor = None,
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, notches), .. } => {
                self.roll_wheel(notches.into())
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                self.roll_wheel(pixels.y / PIXELS_A_NOTCH)
            }
            _ => {}
        }
    }

    /// Holds the brush to the ground under the cursor, if the user is doing that.
    pub(super) fn sculpt(&mut self, seconds: f64) {
        let pressing = self.sculptor.in_hand && self.dragging == Some(MouseButton::Left);
        if let Some(ground) = pressing.then(|| self.ground_under_cursor()).flatten() {
            self.quit_asked = None;
            if let Err(error) =
                self.sculptor.press(self.renderer.land(), ground, seconds, self.modifiers.shift_key())
            {
                self.dragging = None;
                self.announce(error.to_string());
            }
        }
    }

    /// A synthetic press is of a key that was down already when the window got the keyboard, as after Alt+Tab.
    fn handle_key(&mut self, event: &KeyEvent, is_synthetic: bool) {
        let with_control =
            (self.modifiers.control_key() && !self.modifiers.alt_key()) || self.modifiers.super_key();
        if let PhysicalKey::Code(key) = event.physical_key {
            self.pilot.set_key(key, event.state.is_pressed() && !with_control);
        }
        let is_fresh = event.state.is_pressed() && !event.repeat && !is_synthetic;
        if let Some(action) = Action::of(event, with_control).filter(|_| is_fresh) {
            self.act(action);
        }
    }

    fn drag(&mut self, pixels: DVec2) {
        let settings = self.renderer.settings();
        match self.dragging {
            Some(MouseButton::Left) if self.sculptor.in_hand => {}
            Some(MouseButton::Left) if settings.focus.is_some() => {
                self.apply(Settings { focus: self.ground_under_cursor().or(settings.focus), ..settings });
            }
            Some(_) if pixels != DVec2::ZERO => {
                self.autopilot = None;
                self.pilot
                    .turn(pixels * TURN_RATE * Camera::DEFAULT_FOV / f64::from(self.window.size().y.max(1)));
            }
            _ => {}
        }
    }

    fn roll_wheel(&mut self, notches: f64) {
        if self.sculptor.in_hand {
            self.sculptor.resize(notches, self.renderer.land());
        } else {
            self.aim_orbit();
            self.pilot.roll_wheel(notches, self.renderer.land());
        }
    }

    /// Each drag and each turn of the wheel goes round the point that the cursor is on then.
    fn aim_orbit(&mut self) {
        if let (Gait::Orbiting(_), Some(pivot)) = (self.pilot.gait, self.ground_under_cursor()) {
            self.pilot.gait = Gait::Orbiting(pivot);
        }
    }
}
