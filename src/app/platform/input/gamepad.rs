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
    layout: Layout,
    /// Whether the pad has been seen at rest, which confirms its layout.
    knows_layout: bool,
    held: Vec<KeyCode>,
    reported: Sticks,
}

/// The axes that pads disagree about.
#[derive(Clone, Copy)]
struct Layout {
    right_stick: Option<[Axis; 2]>,
    triggers: [Axis; 2],
}

impl Layout {
    const KERNELS: Self =
        Self { right_stick: Some([Axis::ABS_RX, Axis::ABS_RY]), triggers: [Axis::ABS_Z, Axis::ABS_RZ] };
    /// The layout of most pads which the kernel has no driver of their own for.
    const GENERIC: Self =
        Self { right_stick: Some([Axis::ABS_Z, Axis::ABS_RZ]), triggers: [Axis::ABS_BRAKE, Axis::ABS_GAS] };
}

impl Gamepad {
    /// Plain pads and arcade controls call themselves joysticks. Their coarse axes tell them from wheels and
    /// flight sticks, and only their direction pad can be relied on.
    pub fn recognise(keys: &[KeyCode], axes: Vec<(Axis, AbsInfo)>) -> Option<Self> {
        let mut ranges = HashMap::from_iter(axes);
        let is_coarse = ranges.get(&Axis::ABS_X).is_some_and(|range: &AbsInfo| range.maximum() <= 255);
        let is_plain = !keys.contains(&KeyCode::BTN_SOUTH);
        if keys.contains(&KeyCode::KEY_A)
            || (is_plain && !(keys.contains(&KeyCode::BTN_TRIGGER) && is_coarse))
        {
            return None;
        }
        ranges.retain(|axis, _| {
            !is_plain || [Axis::ABS_X, Axis::ABS_Y, Axis::ABS_HAT0X, Axis::ABS_HAT0Y].contains(axis)
        });
        let layout = if ranges.contains_key(&Axis::ABS_RX) { Layout::KERNELS } else { Layout::GENERIC };
        let mut pad = Self {
            ranges,
            shares: HashMap::new(),
            layout,
            knows_layout: false,
            held: Vec::new(),
            reported: Sticks::default(),
        };
        pad.learn_layout();
        Some(pad)
    }

    pub fn decode(&mut self, event: EventSummary) -> Option<Event> {
        match event {
            EventSummary::AbsoluteAxis(_, axis, value) => {
                self.shares.insert(axis, share(value, *self.ranges.get(&axis)?));
                None
            }
            EventSummary::Key(_, code, value @ 0..=1) => {
                self.held.retain(|&held| held != code);
                let is_release = value == 0;
                if is_release {
                    return None;
                }
                self.held.push(code);
                button(code).map(Event::PadButton)
            }
            EventSummary::Synchronization(..) => {
                self.learn_layout();
                let sticks = self.sticks();
                (std::mem::replace(&mut self.reported, sticks) != sticks).then_some(Event::Sticks(sticks))
            }
            _ => None,
        }
    }

    /// At rest, a stick is in the middle of its axes, and a trigger is at the start of its own.
    fn learn_layout(&mut self) {
        let has_spoken = !self.shares.is_empty() || self.ranges.values().any(|range| range.value() != 0);
        if self.knows_layout || !has_spoken {
            return;
        }
        let mut centred = Vec::new();
        let mut released = Vec::new();
        let mut pushed = 0;
        for axis in [Axis::ABS_Z, Axis::ABS_RX, Axis::ABS_RY, Axis::ABS_RZ] {
            let Some(&range) = self.ranges.get(&axis) else { continue };
            let tilt = 2.0 * self.shares.get(&axis).copied().unwrap_or(share(range.value(), range)) - 1.0;
            if tilt.abs() < DEAD_ZONE {
                centred.push(axis);
            } else if tilt < DEAD_ZONE - 1.0 {
                released.push(axis);
            } else {
                pushed += 1;
            }
        }
        if let [left, right] = released[..]
            && pushed == 0
        {
            self.layout = Layout { right_stick: centred[..].try_into().ok(), triggers: [left, right] };
            self.knows_layout = true;
        } else if let Some(stick) = self.layout.right_stick {
            self.knows_layout = stick.iter().all(|axis| centred.contains(axis));
        }
    }

    fn sticks(&self) -> Sticks {
        let Layout { right_stick, triggers } = self.layout;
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
            right: right_stick.map_or(DVec2::ZERO, stick),
            triggers: past_dead_zone(DVec2::X * triggers).x,
        }
    }
}

/// The tilt beyond the dead zone. It grows from nothing at the zone's edge, so that a gentle push is possible.
fn past_dead_zone(tilt: DVec2) -> DVec2 {
    tilt.normalize_or_zero() * ((tilt.length() - DEAD_ZONE) / (1.0 - DEAD_ZONE)).clamp(0.0, 1.0)
}

/// North and West do nothing, since drivers swap them. The second names are a plain pad's.
fn button(code: KeyCode) -> Option<PadButton> {
    Some(match code {
        KeyCode::BTN_SOUTH | KeyCode::BTN_THUMB2 => PadButton::South,
        KeyCode::BTN_EAST | KeyCode::BTN_THUMB => PadButton::East,
        KeyCode::BTN_TL | KeyCode::BTN_TOP2 => PadButton::LeftShoulder,
        KeyCode::BTN_TR | KeyCode::BTN_PINKIE => PadButton::RightShoulder,
        KeyCode::BTN_SELECT | KeyCode::BTN_BASE3 => PadButton::Select,
        KeyCode::BTN_START | KeyCode::BTN_BASE4 => PadButton::Start,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::platform::input::testing::report;

    /// A pad whose axes run from 0 to 200. Each is at 0 when the pad is opened, unless it is written as `X=100`.
    fn pad(axes: &str) -> impl FnMut(&str) -> Vec<Event> {
        let axis = |word: &str| {
            let (name, value) = word.split_once('=').unwrap_or((word, "0"));
            (format!("ABS_{name}").parse().unwrap(), AbsInfo::new(value.parse().unwrap(), 0, 200, 0, 0, 0))
        };
        let mut pad = Gamepad::recognise(&[KeyCode::BTN_SOUTH], axes.split(' ').map(axis).collect()).unwrap();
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
    fn triggers_never_turn_the_camera_whichever_axes_they_are_on() {
        for (axes, across, rise) in [
            ("X=100 Y=100 Z=100 RX RY RZ=100", "Z", "RY"),
            ("X=100 Y=100 Z=100 RX=100 RY RZ", "Z", "RZ"),
            ("X=100 Y=100 Z RX=100 RY=100 RZ", "RX", "RZ"),
        ] {
            let mut send = pad(axes);
            assert_eq!(send(&format!("ABS_{rise}=200")), sticks(DVec2::ZERO, DVec2::ZERO, 1.0), "{axes}");
            assert_eq!(send(&format!("ABS_{rise}=0")), sticks(DVec2::ZERO, DVec2::ZERO, 0.0), "{axes}");
            assert_eq!(send(&format!("ABS_{across}=200")), sticks(DVec2::ZERO, DVec2::X, 0.0), "{axes}");
        }
        let mut with_one_stick = pad("X=100 Y=100 Z RZ");
        assert_eq!(with_one_stick("ABS_Z=200"), sticks(DVec2::ZERO, DVec2::ZERO, -1.0));
    }

    #[test]
    fn the_triggers_are_found_once_the_pad_is_seen_at_rest() {
        let mut wireless = pad("X Y Z RX RY RZ");
        assert_eq!(wireless("ABS_X=100 ABS_Y=100 ABS_Z=100 ABS_RZ=100"), []);
        assert_eq!(wireless("ABS_RX=200"), sticks(DVec2::ZERO, DVec2::ZERO, -1.0));

        let mut opened_with_a_trigger_pulled = pad("X=100 Y=100 Z=100 RX=200 RY RZ=100");
        assert_eq!(opened_with_a_trigger_pulled("ABS_RX=0"), []);
    }

    #[test]
    fn a_stick_in_its_corner_is_not_taken_for_triggers() {
        let mut send = pad("X=100 Y=100 Z=100 RZ=100");
        let [Event::Sticks(pushed)] = send("ABS_Z=0 ABS_RZ=0")[..] else { panic!() };
        assert!(pushed.right.x < -0.7 && pushed.triggers == 0.0);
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
    fn a_plain_pad_counts_without_its_spare_axes_and_a_wheel_does_not() {
        let joystick = |most| {
            let axes = [Axis::ABS_X, Axis::ABS_Z].map(|axis| (axis, AbsInfo::new(0, 0, most, 0, 0, 0)));
            Gamepad::recognise(&[KeyCode::BTN_TRIGGER], axes.into())
        };
        assert!(joystick(65535).is_none());
        let mut pad = joystick(255).unwrap();
        let pushed = report("ABS_X=255 ABS_Z=0");
        let events = Vec::from_iter(pushed.into_iter().filter_map(|event| pad.decode(event.destructure())));
        assert_eq!(events, sticks(DVec2::X, DVec2::ZERO, 0.0));
    }

    #[test]
    fn a_button_speaks_when_it_is_pressed() {
        let mut send = pad("X Y");
        assert_eq!(send("BTN_TR=1"), [Event::PadButton(PadButton::RightShoulder)]);
        assert_eq!(send("BTN_TR=2 BTN_TR=0 BTN_MODE=1"), []);
    }
}
