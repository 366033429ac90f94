//! Turning the keys and sticks that are held into a pilot's controls.

use std::collections::HashSet;

use glam::{DVec3, Vec3Swizzles};

use super::events::{Event, Key, Sticks};
use crate::navigation::Controls;

/// The viewer's way of steering a [`Pilot`](crate::Pilot): W, A, S, D or the arrows, E and Q, Shift, and a gamepad.
#[derive(Clone, Debug, Default)]
pub struct Steering {
    /// The positions of the keys that are down.
    held: HashSet<Key>,
    sticks: Sticks,
    is_shift_held: bool,
}

impl Steering {
    /// Call this with every event.
    pub fn follow(&mut self, event: Event) {
        match event {
            // With Ctrl, a movement key is a command.
            Event::KeyDown(keystroke) => self.set_key(keystroke.position, !keystroke.modifiers.control),
            Event::KeyHeld(position) => self.set_key(position, true),
            Event::KeyUp(position) => self.set_key(position, false),
            Event::Modifiers(modifiers) => self.is_shift_held = modifiers.shift,
            Event::Sticks(sticks) => self.sticks = sticks,
            // A window that has lost the keyboard never hears of keys coming up.
            Event::FocusLost => self.release(),
            _ => {}
        }
    }

    /// What the user asks for now.
    pub fn controls(&self) -> Controls {
        let by_keys: DVec3 = self.held.iter().copied().filter_map(thrust_of).sum();
        let by_gamepad = self.sticks.left.extend(self.sticks.triggers).xzy();
        Controls { thrust: by_keys + by_gamepad, look: self.sticks.right, hurry: self.is_shift_held }
    }

    /// Takes the keys and the sticks as let go.
    pub(crate) fn release(&mut self) {
        self.held.clear();
        self.sticks = Sticks::default();
    }

    fn set_key(&mut self, position: Key, is_down: bool) {
        if is_down {
            self.held.insert(position);
        } else {
            self.held.remove(&position);
        }
    }
}

/// The way that the key at a position moves the eye: to the right, straight up, and backwards.
pub(crate) fn thrust_of(position: Key) -> Option<DVec3> {
    Some(match position {
        Key::Character('w') | Key::Up => DVec3::NEG_Z,
        Key::Character('s') | Key::Down => DVec3::Z,
        Key::Character('a') | Key::Left => DVec3::NEG_X,
        Key::Character('d') | Key::Right => DVec3::X,
        Key::Character('e') => DVec3::Y,
        Key::Character('q') => DVec3::NEG_Y,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use glam::DVec2;

    use super::*;

    fn after(events: &[Event]) -> Controls {
        let mut steering = Steering::default();
        for &event in events {
            steering.follow(event);
        }
        steering.controls()
    }

    #[test]
    fn a_gamepad_steers_as_the_keys_do_until_the_focus_is_lost() {
        let keys = ['w', 'e'].map(|letter| Event::KeyHeld(Key::Character(letter)));
        let sticks = Event::Sticks(Sticks { left: DVec2::NEG_Y, triggers: 1.0, ..Sticks::default() });
        assert_eq!(after(&keys).thrust, DVec3::new(0.0, 1.0, -1.0));
        assert_eq!(after(&[sticks]), after(&keys));
        assert_eq!(after(&[Event::Sticks(Sticks { right: DVec2::X, ..Sticks::default() })]).look, DVec2::X);
        assert!(!after(&[keys[0], sticks, Event::FocusLost]).is_steering());
    }
}
