//! What each key does, and the help that says so.

use winit::event::KeyEvent;
use winit::keyboard::{Key, KeyCode, NamedKey, PhysicalKey};

use crate::Mode;

#[derive(Clone, Copy)]
pub(super) enum Action {
    Choose(Mode),
    NextMode,
    NextShade,
    ScaleError(f64),
    ToggleInstancing,
    ToggleFocus,
    ToggleVsync,
    ToggleRecording,
    ToggleHelp,
    Overlook,
    Quit,
}

pub(super) const HELP: [(&str, &str); 15] = [
    ("1-7", "choose a mode"),
    ("Tab", "next mode; with Shift, the last"),
    ("WASD", "fly; with Shift, faster"),
    ("E Q", "rise, sink"),
    ("drag", "look around"),
    ("wheel", "change speed"),
    ("Home", "see the whole terrain"),
    ("L", "next shading"),
    ("- +", "halve, double the error"),
    ("I", "instancing in geomip"),
    ("F", "detach the focus; left-drag moves it"),
    ("V", "vsync"),
    ("R", "record a flight for --path"),
    ("H", "this help"),
    ("Esc", "quit"),
];

/// By place, since some layouts need Shift for the digits.
const MODE_KEYS: [[KeyCode; 2]; 7] = [
    [KeyCode::Digit1, KeyCode::Numpad1],
    [KeyCode::Digit2, KeyCode::Numpad2],
    [KeyCode::Digit3, KeyCode::Numpad3],
    [KeyCode::Digit4, KeyCode::Numpad4],
    [KeyCode::Digit5, KeyCode::Numpad5],
    [KeyCode::Digit6, KeyCode::Numpad6],
    [KeyCode::Digit7, KeyCode::Numpad7],
];

pub(super) fn action_of(event: &KeyEvent) -> Option<Action> {
    let is_pressed =
        |keys: &[KeyCode; 2]| keys.iter().any(|&key| event.physical_key == PhysicalKey::Code(key));
    if let Some((_, mode)) = MODE_KEYS.iter().zip(Mode::ALL).find(|(keys, _)| is_pressed(keys)) {
        return Some(Action::Choose(mode));
    }
    match &event.logical_key {
        Key::Named(NamedKey::Tab) => Some(Action::NextMode),
        Key::Named(NamedKey::Home) => Some(Action::Overlook),
        Key::Named(NamedKey::Escape) => Some(Action::Quit),
        Key::Character(text) => match text.to_lowercase().as_str() {
            "l" => Some(Action::NextShade),
            "-" => Some(Action::ScaleError(0.5)),
            "+" | "=" => Some(Action::ScaleError(2.0)),
            "i" => Some(Action::ToggleInstancing),
            "f" => Some(Action::ToggleFocus),
            "v" => Some(Action::ToggleVsync),
            "r" => Some(Action::ToggleRecording),
            "h" => Some(Action::ToggleHelp),
            _ => None,
        },
        _ => None,
    }
}
