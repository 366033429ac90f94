//! What each key does, and the help that says so.

use winit::event::KeyEvent;
use winit::keyboard::{Key, KeyCode, NamedKey, PhysicalKey};

use crate::Mode;

const SUN_STEP_DEGREES: f64 = 10.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Action {
    Choose(Mode),
    NextMode,
    NextShade,
    ScaleError(f64),
    MoveSun { round: f64, up: f64 },
    ToggleDetail,
    ToggleInstancing,
    ToggleFocus,
    ToggleWalking,
    ToggleOrbit,
    ToggleBrush,
    NextTool,
    Undo,
    Save,
    ToggleVsync,
    ToggleRecording,
    ToggleHelp,
    TogglePanel,
    Overlook,
    Quit,
}

pub(super) const HELP: [(&str, &str); 22] = [
    ("1-7", "choose a mode"),
    ("Tab", "next mode; with Shift, the one before"),
    ("WASD", "move; with Shift, faster"),
    ("E Q", "rise, sink"),
    ("drag", "look around"),
    ("wheel", "speed, zoom or brush size"),
    ("G", "walk on the ground"),
    ("O", "orbit the point under the cursor"),
    ("Home", "see the whole terrain"),
    ("L", "next shading"),
    ("[ ] , .", "move the sun round, down, up"),
    ("X", "close-up detail"),
    ("- +", "halve, double the error"),
    ("I", "instancing in geomip"),
    ("F", "detach the focus; left-drag moves it"),
    ("B T", "take up the brush, change its tool"),
    ("Ctrl+Z", "undo a stroke"),
    ("Ctrl+S", "save the edits"),
    ("V", "vsync"),
    ("R", "record a flight for --path"),
    ("H P", "this help; hide the panel"),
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

impl Action {
    pub fn of(event: &KeyEvent, with_control: bool) -> Option<Self> {
        let is_pressed =
            |keys: &[KeyCode; 2]| keys.iter().any(|&key| event.physical_key == PhysicalKey::Code(key));
        if let Some((_, mode)) = MODE_KEYS.iter().zip(Mode::ALL).find(|(keys, _)| is_pressed(keys)) {
            return Some(Self::Choose(mode));
        }
        let text = match &event.logical_key {
            Key::Named(NamedKey::Tab) => return Some(Self::NextMode),
            Key::Named(NamedKey::Home) => return Some(Self::Overlook),
            Key::Named(NamedKey::Escape) => return Some(Self::Quit),
            Key::Character(text) => text.to_lowercase(),
            _ => return None,
        };
        Some(match (with_control, text.as_str()) {
            (true, "z") => Self::Undo,
            (true, "s") => Self::Save,
            (true, _) => return None,
            (_, "l") => Self::NextShade,
            (_, "-") => Self::ScaleError(0.5),
            (_, "+" | "=") => Self::ScaleError(2.0),
            (_, "[") => Self::MoveSun { round: -SUN_STEP_DEGREES, up: 0.0 },
            (_, "]") => Self::MoveSun { round: SUN_STEP_DEGREES, up: 0.0 },
            (_, ",") => Self::MoveSun { round: 0.0, up: -SUN_STEP_DEGREES / 2.0 },
            (_, ".") => Self::MoveSun { round: 0.0, up: SUN_STEP_DEGREES / 2.0 },
            (_, "x") => Self::ToggleDetail,
            (_, "i") => Self::ToggleInstancing,
            (_, "f") => Self::ToggleFocus,
            (_, "g") => Self::ToggleWalking,
            (_, "o") => Self::ToggleOrbit,
            (_, "b") => Self::ToggleBrush,
            (_, "t") => Self::NextTool,
            (_, "v") => Self::ToggleVsync,
            (_, "r") => Self::ToggleRecording,
            (_, "p") => Self::TogglePanel,
            (_, "h") => Self::ToggleHelp,
            _ => return None,
        })
    }
}
