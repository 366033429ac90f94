//! What the viewer does with each event.

use std::time::Instant;

use glam::DVec2;

use super::gestures::Gestures;
use super::keys::Action;
use super::state::Viewer;
use crate::app::platform::{Button, Event};
use crate::lod::Projection;
use crate::navigation::Movement;
use crate::render::Settings;

/// A drag from the top of the window to the bottom turns by this many fields of view.
const TURN_RATE: f64 = 1.5;
/// A notch of the wheel zooms the lens by this factor.
const ZOOM_STEP: f64 = 1.2;
/// The least that a click of the brush counts for.
const CLICK_SECONDS: f64 = 0.05;

impl Viewer<'_> {
    pub(super) fn handle(&mut self, event: Event) {
        if let Some(kiosk) = &mut self.kiosk {
            kiosk.note_use(Instant::now());
        }
        if let Some(action) = Action::of(event) {
            self.act(action);
        }
        self.steering.follow(event);
        self.follow_pointer(event);
    }

    /// Follows the mouse and the fingers.
    fn follow_pointer(&mut self, event: Event) {
        match event {
            Event::FocusLost => {
                self.pointer.gestures = Gestures::default();
                self.set_dragging(None);
            }
            Event::Modifiers(modifiers) => self.pointer.modifiers = modifiers,
            Event::FingerAt(finger, pixel) => {
                let gesture = self.pointer.gestures.finger_at(finger, pixel);
                self.follow_gesture(gesture);
            }
            Event::FingerLifted(finger) => {
                let gesture = self.pointer.gestures.finger_lifted(finger);
                self.follow_gesture(gesture);
            }
            Event::ButtonDown(button) if self.pointer.dragging.is_none() => self.set_dragging(Some(button)),
            Event::ButtonUp(button) if self.pointer.dragging == Some(button) => self.set_dragging(None),
            Event::CursorMoved(now) => {
                let before = self.pointer.cursor.replace(now).unwrap_or(now);
                self.pointer.is_mouse = true;
                self.drag(now - before);
            }
            Event::CursorLeft if self.pointer.dragging.is_none() => self.pointer.cursor = None,
            Event::Wheel(notches) => self.roll_wheel(notches),
            _ => {}
        }
    }

    fn roll_wheel(&mut self, notches: f64) {
        let has_brush = self.editor.brush.is_held;
        if self.pointer.modifiers.control || (self.lens.is_ortho && !has_brush) {
            self.lens = self.lens.zoomed(ZOOM_STEP.powf(notches));
        } else if has_brush {
            self.editor.brush.resize(notches, self.world.land());
        } else {
            self.aim_orbit();
            self.pilot.roll_wheel(notches, self.world.land());
        }
    }

    /// Holds the brush to the ground under the cursor, if the user is doing that.
    pub(super) fn sculpt(&mut self, seconds: f64) {
        let is_pressing = self.editor.brush.is_held && self.pointer.dragging == Some(Button::Primary);
        if !is_pressing {
            return;
        }
        let Some(ground) = self.ground_under_cursor() else { return };
        self.quit_asked = None;
        let is_reversed = self.pointer.modifiers.shift;
        if let Err(error) = self.editor.press(self.world.land(), ground, seconds, is_reversed) {
            self.set_dragging(None);
            self.hud.announce(error);
        }
    }

    fn set_dragging(&mut self, button: Option<Button>) {
        self.pointer.dragging = button;
        self.editor.lift();
        self.sculpt(CLICK_SECONDS);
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

    /// Turns the eye for a drag of the mouse. Through the lens of a map, the drag slides the map instead.
    pub(super) fn turn(&mut self, pixels: DVec2) {
        self.autopilot.is_engaged = false;
        let shares = pixels / f64::from(self.screen.size().y.max(1));
        match self.camera().projection {
            Projection::Perspective { vertical_fov } => self.pilot.turn(shares * TURN_RATE * vertical_fov),
            Projection::Orthographic { height } => self.pilot.slide(-shares * height, self.world.land()),
        }
    }

    pub(super) fn is_orbiting(&self) -> bool {
        matches!(self.pilot.movement(), Movement::Orbiting(_))
    }

    /// Each drag and each turn of the wheel goes round the point that the cursor is on then.
    pub(super) fn aim_orbit(&mut self) {
        if self.is_orbiting()
            && let Some(pivot) = self.ground_under_cursor()
        {
            self.pilot.start_orbiting(pivot);
        }
    }
}
