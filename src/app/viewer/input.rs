//! What the viewer does with each event.

use std::time::Instant;

use glam::DVec2;

use super::gestures::Gestures;
use super::keys::Action;
use super::pilot::Movement;
use super::state::Viewer;
use crate::app::platform::{Button, Event};
use crate::lod::Projection;
use crate::render::Settings;

/// A drag from the top of the window to the bottom turns by this many fields of view.
const TURN_RATE: f64 = 1.5;
/// For each notch of the wheel.
const ZOOM_STEP: f64 = 1.2;
/// The least that a click of the brush counts for, in seconds.
const CLICK: f64 = 0.05;

impl Viewer<'_> {
    pub(super) fn handle(&mut self, event: Event) {
        self.kiosk.iter_mut().for_each(|kiosk| kiosk.note_use(Instant::now()));
        Action::of(event).into_iter().for_each(|action| self.act(action));
        match event {
            Event::FocusLost => {
                self.pilot.release_controls();
                self.pointer.gestures = Gestures::default();
                self.set_dragging(None);
            }
            Event::Modifiers(modifiers) => self.pointer.modifiers = modifiers,
            Event::KeyDown(keystroke) => self.pilot.set_key(keystroke.position, !keystroke.modifiers.control),
            Event::Sticks(sticks) => self.pilot.sticks = sticks,
            Event::FingerAt(finger, pixel) => {
                let gesture = self.pointer.gestures.finger_at(finger, pixel);
                self.follow(gesture);
            }
            Event::FingerLifted(finger) => {
                let gesture = self.pointer.gestures.finger_lifted(finger);
                self.follow(gesture);
            }
            Event::KeyHeld(position) => self.pilot.set_key(position, true),
            Event::KeyUp(position) => self.pilot.set_key(position, false),
            Event::ButtonDown(button) if self.pointer.dragging.is_none() => self.set_dragging(Some(button)),
            Event::ButtonUp(button) if self.pointer.dragging == Some(button) => self.set_dragging(None),
            Event::CursorMoved(now) => {
                let before = self.pointer.cursor.replace(now).unwrap_or(now);
                self.pointer.is_mouse = true;
                self.drag(now - before);
            }
            Event::CursorLeft if self.pointer.dragging.is_none() => self.pointer.cursor = None,
            Event::Wheel(notches)
                if self.pointer.modifiers.control || self.lens.is_ortho && !self.editor.brush.is_held =>
            {
                self.lens = self.lens.zoomed(ZOOM_STEP.powf(notches))
            }
            Event::Wheel(notches) if self.editor.brush.is_held => {
                self.editor.brush.resize(notches, self.world.land())
            }
            Event::Wheel(notches) => {
                self.aim_orbit();
                self.pilot.roll_wheel(notches, self.world.land());
            }
            Event::Close
            | Event::PadButton(_)
            | Event::ButtonDown(_)
            | Event::ButtonUp(_)
            | Event::CursorLeft => {}
        }
    }

    /// Holds the brush to the ground under the cursor, if the user is doing that.
    pub(super) fn sculpt(&mut self, seconds: f64) {
        let pressing = self.editor.brush.is_held && self.pointer.dragging == Some(Button::Primary);
        if let Some(ground) = pressing.then(|| self.ground_under_cursor()).flatten() {
            self.quit_asked = None;
            if let Err(error) =
                self.editor.press(self.world.land(), ground, seconds, self.pointer.modifiers.shift)
            {
                self.set_dragging(None);
                self.hud.announce(error);
            }
        }
    }

    fn set_dragging(&mut self, button: Option<Button>) {
        self.pointer.dragging = button;
        self.editor.lift();
        self.sculpt(CLICK);
        self.aim_orbit();
        self.drag(DVec2::ZERO);
    }

    fn drag(&mut self, pixels: DVec2) {
        let settings = self.switcher.wanted(&self.renderer);
        match self.pointer.dragging {
            Some(Button::Primary) if self.editor.brush.is_held => {}
            Some(Button::Primary) if settings.focus.is_some() => {
                self.apply(Settings { focus: self.ground_under_cursor().or(settings.focus), ..settings });
            }
            Some(_) if pixels != DVec2::ZERO => self.turn(pixels),
            _ => {}
        }
    }

    /// A map is dragged instead.
    pub(super) fn turn(&mut self, pixels: DVec2) {
        self.autopilot.is_engaged = false;
        let shares = pixels / f64::from(self.screen.size().y.max(1));
        match self.camera().projection {
            Projection::Perspective { vertical_fov } => self.pilot.turn(shares * TURN_RATE * vertical_fov),
            Projection::Orthographic { height } => self.pilot.slide(-shares * height, self.world.land()),
        }
    }

    /// Each drag and each turn of the wheel goes round the point that the cursor is on then.
    pub(super) fn aim_orbit(&mut self) {
        if let Movement::Orbiting(pivot) = self.pilot.movement {
            self.pilot.movement = Movement::Orbiting(self.ground_under_cursor().unwrap_or(pivot));
        }
    }
}
