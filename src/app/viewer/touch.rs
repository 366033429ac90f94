//! What the viewer does with each gesture. The land follows the fingers.

use glam::DVec2;

use super::gestures::Gesture;
use super::keys::Action;
use super::state::Viewer;
use crate::navigation::Movement;

impl Viewer<'_> {
    pub(super) fn follow_gesture(&mut self, gesture: Option<Gesture>) {
        self.pointer.is_mouse = false;
        let radians_per_pixel = self.lens.spread() / f64::from(self.screen.size().y.max(1));
        match gesture {
            Some(Gesture::Grip(pixel)) => self.grip(pixel),
            Some(Gesture::Tap(pixel)) if self.hud.panel_covers(pixel, self.screen.scale_factor()) => {
                self.act(Action::NextMode)
            }
            Some(Gesture::Drag(pixels)) if self.lens.is_ortho || self.is_orbiting() => self.turn(pixels),
            Some(Gesture::Drag(pixels)) => {
                self.autopilot.is_engaged = false;
                self.pilot.turn(-pixels * radians_per_pixel);
            }
            Some(Gesture::Pinch { spread, slide }) => {
                self.autopilot.is_engaged = false;
                self.pilot.pinch(self.pointer.grip, spread, slide * radians_per_pixel, self.world.land());
            }
            // A screen with no keyboard has no other way into an orbit, or out.
            Some(Gesture::Tap(_)) if self.pilot.movement() != Movement::Walking => {
                self.autopilot.is_engaged = false;
                match self.ground_under_cursor() {
                    Some(pivot) => self.pilot.start_orbiting(pivot),
                    None => self.pilot.start_flying(),
                }
            }
            Some(Gesture::Tap(_)) | None => {}
        }
    }

    /// Fingers on the sky hold a point as far off as the middle of the land.
    fn grip(&mut self, pixel: DVec2) {
        self.pointer.cursor = Some(pixel);
        self.aim_orbit();
        let (eye, direction) = self.camera().ray_through(pixel);
        let middle = self.world.land().bounds().centre();
        self.pointer.grip = self.ground_under_cursor().unwrap_or(eye + direction * eye.distance(middle));
    }
}
