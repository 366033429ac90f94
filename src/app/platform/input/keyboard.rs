//! From the kernel's key codes to the program's events. With no desktop there is no layout, so it is the US one.

use evdev::KeyCode;

use crate::app::platform::events::{Event, Key, Keystroke, Modifiers};

const SHIFTS: [KeyCode; 2] = [KeyCode::KEY_LEFTSHIFT, KeyCode::KEY_RIGHTSHIFT];
const CONTROLS: [KeyCode; 2] = [KeyCode::KEY_LEFTCTRL, KeyCode::KEY_RIGHTCTRL];

/// All the keyboards, as one.
#[derive(Default)]
pub(super) struct Keyboard {
    held_modifiers: Vec<KeyCode>,
}

impl Keyboard {
    pub fn decode(&mut self, code: KeyCode, is_down: bool) -> Event {
        if SHIFTS.contains(&code) || CONTROLS.contains(&code) {
            self.held_modifiers.retain(|&held| held != code);
            self.held_modifiers.extend(is_down.then_some(code));
            return Event::Modifiers(self.modifiers());
        }
        match (key(code), is_down) {
            (key, true) => {
                Event::KeyDown(Keystroke { position: key, symbol: key, modifiers: self.modifiers() })
            }
            (key, false) => Event::KeyUp(key),
        }
    }

    fn modifiers(&self) -> Modifiers {
        let [shift, control] =
            [SHIFTS, CONTROLS].map(|pair| pair.iter().any(|key| self.held_modifiers.contains(key)));
        Modifiers { shift, control }
    }
}

fn key(code: KeyCode) -> Key {
    /// The codes of a row count up from that of its first key.
    const ROWS: [(KeyCode, &str); 5] = [
        (KeyCode::KEY_1, "1234567890-="),
        (KeyCode::KEY_Q, "qwertyuiop[]"),
        (KeyCode::KEY_A, "asdfghjkl"),
        (KeyCode::KEY_Z, "zxcvbnm,."),
        (KeyCode::KEY_KP7, "789-456+1230"),
    ];
    match code {
        KeyCode::KEY_TAB => Key::Tab,
        KeyCode::KEY_HOME => Key::Home,
        KeyCode::KEY_ESC => Key::Escape,
        KeyCode::KEY_ENTER | KeyCode::KEY_KPENTER => Key::Enter,
        KeyCode::KEY_DELETE => Key::Delete,
        KeyCode::KEY_UP => Key::Up,
        KeyCode::KEY_DOWN => Key::Down,
        KeyCode::KEY_LEFT => Key::Left,
        KeyCode::KEY_RIGHT => Key::Right,
        KeyCode::KEY_F11 => Key::F11,
        KeyCode::KEY_F12 => Key::F12,
        _ => ROWS
            .iter()
            .find_map(|(first, row)| row.chars().nth(code.0.checked_sub(first.0)?.into()))
            .map_or(Key::Other, Key::Character),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_character_is_on_the_key_that_the_kernel_names_for_it() {
        for character in ('a'..='z').chain('0'..='9') {
            let keypad = character.is_ascii_digit().then(|| format!("KEY_KP{character}"));
            for name in keypad.into_iter().chain([format!("KEY_{}", character.to_ascii_uppercase())]) {
                assert_eq!(key(name.parse().unwrap()), Key::Character(character));
            }
        }
        for (name, character) in ["MINUS", "EQUAL", "LEFTBRACE", "RIGHTBRACE", "COMMA", "DOT", "KPPLUS"]
            .iter()
            .zip("-=[],.+".chars())
        {
            assert_eq!(key(format!("KEY_{name}").parse().unwrap()), Key::Character(character));
        }
        assert_eq!(key(KeyCode::KEY_SPACE), Key::Other);
    }

    #[test]
    fn a_modifier_is_held_while_either_of_its_keys_is() {
        let mut keyboard = Keyboard::default();
        for (code, is_down) in [(CONTROLS[0], true), (CONTROLS[1], true), (CONTROLS[0], false)] {
            keyboard.decode(code, is_down);
        }
        let Event::KeyDown(keystroke) = keyboard.decode(KeyCode::KEY_S, true) else { panic!() };
        assert_eq!(keystroke.modifiers, Modifiers { shift: false, control: true });
        assert_eq!(keyboard.decode(CONTROLS[1], false), Event::Modifiers(Modifiers::default()));
    }
}
