//! What a desktop would keep for all of one user's devices: the cursor and the keys that are held.

use evdev::{EventSummary, KeyCode, RelativeAxisCode};
use glam::{DVec2, UVec2};

use super::keyboard::Keyboard;
use super::touch::{FingerChange, SurfaceKind, TouchSurface};
use crate::app::platform::events::{Button, Event, Modifiers};
use crate::app::platform::rotation::Rotation;

pub(crate) struct Seat {
    /// The size of the upright picture.
    size: DVec2,
    rotation: Rotation,
    cursor: DVec2,
    is_dragging: bool,
    keyboard: Keyboard,
}

impl Seat {
    pub fn new(size: UVec2, rotation: Rotation) -> Self {
        let size = size.as_dvec2();
        Self {
            size,
            rotation,
            cursor: (size / 2.0).floor(),
            is_dragging: false,
            keyboard: Keyboard::default(),
        }
    }

    /// `surface` is that of the device which sent the event.
    pub(super) fn decode(
        &mut self,
        event: EventSummary,
        surface: Option<&mut TouchSurface>,
        events: &mut Vec<Event>,
    ) {
        if let Some(surface) = surface {
            let changes = surface.decode(&event);
            events.extend(changes.into_iter().filter_map(|change| self.touch(surface.kind, change)));
        }
        match event {
            // A value of 2 is a repeat.
            EventSummary::Key(_, code, value @ 0..=1) if code.0 < KeyCode::BTN_0.0 => {
                events.push(self.keyboard.decode(code, value == 1))
            }
            EventSummary::Key(
                _,
                code @ (KeyCode::BTN_LEFT | KeyCode::BTN_RIGHT | KeyCode::BTN_MIDDLE),
                value @ 0..=1,
            ) => {
                let button = if code == KeyCode::BTN_LEFT { Button::Primary } else { Button::Secondary };
                self.is_dragging = value == 1;
                events.extend(if self.is_dragging {
                    [self.move_by(DVec2::ZERO), Event::ButtonDown(button)]
                } else {
                    [Event::ButtonUp(button), self.move_by(DVec2::ZERO)]
                });
            }
            EventSummary::RelativeAxis(_, axis, steps) => events.extend(match (axis, f64::from(steps)) {
                (RelativeAxisCode::REL_X, pixels) => Some(self.move_by(DVec2::X * pixels)),
                (RelativeAxisCode::REL_Y, pixels) => Some(self.move_by(DVec2::Y * pixels)),
                (RelativeAxisCode::REL_WHEEL, notches) => Some(Event::Wheel(notches)),
                _ => None,
            }),
            _ => {}
        }
    }

    /// For when a device has gone with keys or buttons down.
    pub(super) fn let_go(&mut self, events: &mut Vec<Event>) {
        self.keyboard = Keyboard::default();
        self.is_dragging = false;
        events.push(Event::Modifiers(Modifiers::default()));
    }

    fn touch(&mut self, kind: SurfaceKind, FingerChange { finger, from, to }: FingerChange) -> Option<Event> {
        Some(match (kind, to) {
            (SurfaceKind::Screen, Some(to)) => Event::FingerAt(finger, self.pixel_at(to)),
            (SurfaceKind::Screen, None) => Event::FingerLifted(finger),
            (SurfaceKind::Touchpad, _) => self.move_by((to? - from?) * self.size),
            (SurfaceKind::AbsoluteMouse, _) => self.move_by(self.pixel_at(to?) - self.cursor),
        })
    }

    fn pixel_at(&self, on_panel: DVec2) -> DVec2 {
        self.rotation.place_in_picture(on_panel) * self.size
    }

    /// A drag goes on past the edge, and the cursor comes back when it ends.
    fn move_by(&mut self, pixels: DVec2) -> Event {
        self.cursor += pixels;
        if !self.is_dragging {
            self.cursor = self.cursor.clamp(DVec2::ZERO, self.size - 1.0);
        }
        Event::CursorMoved(self.cursor)
    }
}

#[cfg(test)]
mod tests {
    use evdev::{AbsInfo, AbsoluteAxisCode as Axis, InputEvent};

    use super::*;
    use crate::app::platform::input::testing::report;

    /// A picture of 200x100, and a surface whose axes run from 1000 to 2000.
    struct Rig(Seat, Option<TouchSurface>);

    impl Rig {
        fn new(rotation: Rotation, kind: SurfaceKind, axes: &[Axis]) -> Self {
            let axes = Vec::from_iter(axes.iter().map(|&axis| (axis, AbsInfo::new(0, 1000, 2000, 0, 0, 0))));
            Self(Seat::new(UVec2::new(200, 100), rotation), TouchSurface::new(kind, &axes))
        }

        fn send(&mut self, text: &str) -> Vec<Event> {
            let mut events = Vec::new();
            for event in report(text).into_iter().map(InputEvent::destructure) {
                self.0.decode(event, self.1.as_mut(), &mut events);
            }
            events
        }
    }

    const ONE_FINGER: [Axis; 2] = [Axis::ABS_X, Axis::ABS_Y];
    const SLOTS: [Axis; 5] =
        [Axis::ABS_X, Axis::ABS_Y, Axis::ABS_MT_SLOT, Axis::ABS_MT_POSITION_X, Axis::ABS_MT_POSITION_Y];

    fn at(finger: u64, x: f64, y: f64) -> Event {
        Event::FingerAt(finger, DVec2::new(x, y))
    }

    #[test]
    fn fingers_are_told_apart_and_keep_the_values_that_are_not_repeated() {
        let mut rig = Rig::new(Rotation::None, SurfaceKind::Screen, &SLOTS);
        let first =
            "ABS_MT_TRACKING_ID=7 ABS_MT_POSITION_X=1250 ABS_MT_POSITION_Y=1500 BTN_TOUCH=1 ABS_X=1999";
        assert_eq!(rig.send(first), [at(0, 50.0, 50.0)]);
        let second = "ABS_MT_SLOT=1 ABS_MT_TRACKING_ID=8 ABS_MT_POSITION_X=1750 ABS_MT_POSITION_Y=2000";
        assert_eq!(rig.send(second), [at(1, 150.0, 100.0)]);
        let both = rig.send("ABS_MT_POSITION_Y=1000 ABS_MT_SLOT=0 ABS_MT_TRACKING_ID=-1");
        assert_eq!(both, [Event::FingerLifted(0), at(1, 150.0, 0.0)]);
        assert_eq!(rig.send("ABS_MT_TRACKING_ID=9 ABS_MT_POSITION_X=1000"), [at(0, 0.0, 50.0)]);
        assert_eq!(rig.send("ABS_MT_SLOT=99 ABS_MT_TRACKING_ID=10"), []);
    }

    #[test]
    fn a_resistive_panel_on_its_side_turns_with_the_picture() {
        let mut rig = Rig::new(Rotation::Quarter, SurfaceKind::Screen, &ONE_FINGER);
        assert_eq!(rig.send("BTN_TOUCH=1 ABS_X=1750 ABS_Y=1000"), [at(0, 0.0, 25.0)]);
        assert_eq!(rig.send("BTN_TOUCH=0"), [Event::FingerLifted(0)]);
    }

    #[test]
    fn a_touchpad_moves_the_cursor_only_while_a_finger_slides() {
        let mut rig = Rig::new(Rotation::Half, SurfaceKind::Touchpad, &ONE_FINGER);
        assert_eq!(rig.send("BTN_TOUCH=1 ABS_X=1250 ABS_Y=1250"), []);
        assert_eq!(rig.send("ABS_X=1500"), [Event::CursorMoved(DVec2::new(150.0, 50.0))]);
        assert_eq!(rig.send("BTN_TOUCH=0"), []);
    }

    #[test]
    fn only_a_drag_takes_the_cursor_off_the_screen() {
        let mut rig = Rig::new(Rotation::None, SurfaceKind::AbsoluteMouse, &[]);
        let moved = |x| Event::CursorMoved(DVec2::new(x, 50.0));
        assert_eq!(rig.send("REL_X=-500"), [moved(0.0)]);
        assert_eq!(
            rig.send("BTN_LEFT=1 REL_X=-30"),
            [moved(0.0), Event::ButtonDown(Button::Primary), moved(-30.0)]
        );
        assert_eq!(rig.send("BTN_LEFT=0 KEY_W=2"), [Event::ButtonUp(Button::Primary), moved(0.0)]);
    }
}
