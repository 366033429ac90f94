//! A gamepad's sticks and buttons, named as in the kernel's `Documentation/input/gamepad.rst`.

use std::collections::HashMap;

use evdev::{AbsInfo, AbsoluteAxisCode as Axis, EventSummary, KeyCode};
use glam::DVec2;

use super::touch::share;
use crate::app::platform::events::{Event, PadButton, Sticks};

/// A worn stick rests up to this far from its middle.
const DEAD_ZONE: f64 = 0.2;

pub(super) struct Gamepad {
    ranges: HashMap<Axis, AbsInfo>,
    /// From 0 to 1. An axis is at rest until it has spoken, since a wireless pad starts with all of them at 0.
    shares: HashMap<Axis, f64>,
    held: Vec<KeyCode>,
    reported: Sticks,
}

impl Gamepad {
    pub fn new(axes: impl IntoIterator<Item = (Axis, AbsInfo)>) -> Self {
        let (shares, held, reported) = Default::default();
        Self { ranges: axes.into_iter().collect(), shares, held, reported }
    }

    pub fn decode(&mut self, event: EventSummary) -> Option<Event> {
        match event {
            EventSummary::AbsoluteAxis(_, axis, value) => {
                self.shares.insert(axis, share(value, *self.ranges.get(&axis)?));
                None
            }
            EventSummary::Key(_, code, value @ 0..=1) => {
                self.held.retain(|&held| held != code);
                self.held.extend((value == 1).then_some(code));
                button(code).filter(|_| value == 1).map(Event::PadButton)
            }
            EventSummary::Synchronization(..) => {
                let sticks = self.sticks();
                (std::mem::replace(&mut self.reported, sticks) != sticks).then_some(Event::Sticks(sticks))
            }
            _ => None,
        }
    }

    fn sticks(&self) -> Sticks {
        // Pads that the kernel has no driver of their own for have the right stick where the triggers should be.
        let (right, triggers) = match self.ranges.contains_key(&Axis::ABS_RX) {
            true => ([Axis::ABS_RX, Axis::ABS_RY], [Axis::ABS_Z, Axis::ABS_RZ]),
            false => ([Axis::ABS_Z, Axis::ABS_RZ], [Axis::ABS_BRAKE, Axis::ABS_GAS]),
        };
        let stick = |axes: [Axis; 2]| {
            past_dead_zone(
                axes.map(|axis| self.shares.get(&axis).map_or(0.0, |share| 2.0 * share - 1.0)).into(),
            )
        };
        let is_held = |code| f64::from(self.held.contains(&code));
        let arrows = DVec2::new(
            is_held(KeyCode::BTN_DPAD_RIGHT) - is_held(KeyCode::BTN_DPAD_LEFT),
            is_held(KeyCode::BTN_DPAD_DOWN) - is_held(KeyCode::BTN_DPAD_UP),
        );
        let left = stick([Axis::ABS_X, Axis::ABS_Y]) + stick([Axis::ABS_HAT0X, Axis::ABS_HAT0Y]) + arrows;
        let pull = |axis, button| self.shares.get(&axis).copied().unwrap_or(is_held(button));
        let triggers = pull(triggers[1], KeyCode::BTN_TR2) - pull(triggers[0], KeyCode::BTN_TL2);
        Sticks {
            left: left.clamp_length_max(1.0),
            right: stick(right),
            triggers: past_dead_zone(DVec2::X * triggers).x,
        }
    }
}

/// It grows from nothing at the zone's edge, so that a gentle push is possible.
fn past_dead_zone(tilt: DVec2) -> DVec2 {
    tilt.normalize_or_zero() * ((tilt.length() - DEAD_ZONE) / (1.0 - DEAD_ZONE)).clamp(0.0, 1.0)
}

/// Drivers disagree on which of the other two face buttons is which.
fn button(code: KeyCode) -> Option<PadButton> {
    Some(match code {
        KeyCode::BTN_SOUTH => PadButton::South,
        KeyCode::BTN_EAST => PadButton::East,
        KeyCode::BTN_TL => PadButton::LeftShoulder,
        KeyCode::BTN_TR => PadButton::RightShoulder,
        KeyCode::BTN_SELECT => PadButton::Select,
        KeyCode::BTN_START => PadButton::Start,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::platform::input::testing::report;

    /// Its axes run from 0 to 200.
    fn pad(axes: &str) -> impl FnMut(&str) -> Vec<Event> {
        let axis = |name| (format!("ABS_{name}").parse().unwrap(), AbsInfo::new(0, 0, 200, 0, 0, 0));
        let mut pad = Gamepad::new(axes.split(' ').map(axis));
        move |text| report(text).into_iter().filter_map(|event| pad.decode(event.destructure())).collect()
    }

    fn sticks(left: DVec2, right: DVec2, triggers: f64) -> [Event; 1] {
        [Event::Sticks(Sticks { left, right, triggers })]
    }

    #[test]
    fn both_usual_layouts_give_the_same_sticks() {
        for (axes, pushed) in [
            ("X Y Z RX RY RZ", "ABS_Y=0 ABS_RX=200 ABS_RZ=200"),
            ("X Y Z RZ GAS BRAKE", "ABS_Y=0 ABS_Z=200 ABS_GAS=200"),
            ("X Y RX RY", "BTN_DPAD_UP=1 ABS_RX=200 BTN_TR2=1"),
            ("X Y Z RZ HAT0X HAT0Y", "ABS_HAT0Y=0 ABS_Y=0 ABS_Z=200 BTN_TR2=1"),
        ] {
            assert_eq!(pad(axes)(pushed), sticks(DVec2::NEG_Y, DVec2::X, 1.0), "{axes}");
        }
    }

    #[test]
    fn a_pad_at_rest_says_nothing_and_a_push_grows_from_nothing() {
        let mut send = pad("X Y Z RX RY RZ");
        assert_eq!(send(""), []);
        assert_eq!(send("ABS_X=112 ABS_Y=91 ABS_Z=20"), []);
        let [Event::Sticks(half)] = send("ABS_X=160 ABS_Y=100")[..] else { panic!() };
        assert!(half.left.abs_diff_eq(DVec2::X / 2.0, 1e-9));
        assert_eq!(send("ABS_X=103"), sticks(DVec2::ZERO, DVec2::ZERO, 0.0));
    }

    #[test]
    fn a_button_speaks_when_it_is_pressed() {
        let mut send = pad("X Y");
        assert_eq!(send("BTN_TR=1"), [Event::PadButton(PadButton::RightShoulder)]);
        assert_eq!(send("BTN_TR=2 BTN_TR=0 BTN_MODE=1"), []);
    }
}
