//! What each key and gamepad button does, and the help that says so.
//!
//! Movement goes by position, so that it has the same shape on every keyboard. Everything else goes by the symbol
//! on the key, or by position where that symbol means nothing here, as on a Russian keyboard.

use crate::app::platform::{Event, Key, Keystroke, Modifiers, PadButton, thrust_of};
use crate::render::Mode;

const SUN_STEP_DEGREES: f64 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Action {
    Choose(Mode),
    NextMode,
    PreviousMode,
    NextShade,
    NextPalette,
    PrintCommand,
    ChangeDetail(Fineness),
    ToggleTargetRate,
    MoveSun {
        round: f64,
        up: f64,
    },
    ToggleDetail,
    /// Instancing in `geomip`, and elsewhere indexed triangles.
    ToggleVariant,
    ToggleFocus,
    ToggleWalking,
    ToggleOrbit,
    ToggleBrush,
    NextTool,
    Undo,
    Redo,
    RestoreEdits,
    DiscardEdits,
    Save,
    ToggleVsync,
    ToggleRecording,
    ToggleHelp,
    TogglePanel,
    ToggleFullscreen,
    Screenshot,
    Overlook,
    Quit,
}

/// Halves or doubles the error, or in modes 1 to 3 the step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fineness {
    Finer,
    Coarser,
}

pub(super) const HELP: [(&str, &str); 21] = [
    ("1-7", "choose a mode"),
    ("Tab", "next mode; with Shift, the one before"),
    ("WASD", "move; with Shift, faster"),
    ("E Q", "rise, sink"),
    ("drag", "look around"),
    ("wheel", "speed or brush size; with Ctrl, the lens"),
    ("G O", "walk; orbit the point under the cursor"),
    ("Home", "see the whole terrain"),
    ("L M", "next shading; next palette"),
    ("[ ] , .", "move the sun round, down, up"),
    ("X C", "close-up detail; print this view"),
    ("- + K", "less, more step or error; hold the rate"),
    ("I", "indexed triangles; in geomip, instancing"),
    ("F", "detach the focus; left-drag moves it"),
    ("B T", "take up the brush, change its tool"),
    ("Ctrl+Z", "undo a stroke; with Shift, redo"),
    ("Ctrl+S", "save the edits"),
    ("V R", "vsync; record a flight for --path"),
    ("F11 F12", "full screen; save a screenshot"),
    ("H P Esc", "this help; hide the panel; quit"),
    ("", "if a key here moves you, add Ctrl"),
];

impl Action {
    pub fn of(event: Event) -> Option<Self> {
        match event {
            Event::Close => Some(Self::Quit),
            Event::KeyDown(keystroke) => Self::of_key(keystroke),
            Event::PadButton(button) => Some(match button {
                PadButton::RightShoulder => Self::NextMode,
                PadButton::LeftShoulder => Self::PreviousMode,
                PadButton::South => Self::ToggleWalking,
                PadButton::East => Self::ToggleOrbit,
                PadButton::Select => Self::NextShade,
                PadButton::Start => Self::Overlook,
            }),
            _ => None,
        }
    }

    fn of_key(Keystroke { position, symbol, modifiers }: Keystroke) -> Option<Self> {
        let is_latin = matches!(symbol, Key::Character(character) if character.is_ascii_alphanumeric());
        let by_symbol_or_position = |action: fn(Key, Modifiers) -> Option<Self>| {
            let by_symbol = action(symbol, modifiers);
            if is_latin { by_symbol } else { by_symbol.or(action(position, modifiers)) }
        };
        let is_movement_key = thrust_of(position).is_some();
        if !modifiers.control {
            return if is_movement_key { None } else { by_symbol_or_position(Self::plain) };
        }
        let command = by_symbol_or_position(Self::with_control);
        // Ctrl reaches a symbol that the layout has put on a movement key, such as Colemak's R.
        if is_movement_key { command.or(Self::plain(symbol, modifiers)) } else { command }
    }

    fn with_control(key: Key, modifiers: Modifiers) -> Option<Self> {
        match key {
            Key::Character('z') if !modifiers.shift => Some(Self::Undo),
            Key::Character('z' | 'y') => Some(Self::Redo),
            Key::Character('s') => Some(Self::Save),
            _ => None,
        }
    }

    fn plain(key: Key, modifiers: Modifiers) -> Option<Self> {
        let character = match key {
            Key::Character(character) => character,
            Key::Tab if modifiers.shift => return Some(Self::PreviousMode),
            Key::Tab => return Some(Self::NextMode),
            Key::Home => return Some(Self::Overlook),
            Key::F11 => return Some(Self::ToggleFullscreen),
            Key::F12 => return Some(Self::Screenshot),
            Key::Escape => return Some(Self::Quit),
            Key::Enter => return Some(Self::RestoreEdits),
            Key::Delete => return Some(Self::DiscardEdits),
            _ => return None,
        };
        Some(match character {
            '1'..='7' => Self::Choose(Mode::ALL[character as usize - '1' as usize]),
            'l' => Self::NextShade,
            'm' => Self::NextPalette,
            'c' => Self::PrintCommand,
            '-' => Self::ChangeDetail(Fineness::Finer),
            '+' | '=' => Self::ChangeDetail(Fineness::Coarser),
            '[' => Self::MoveSun { round: -SUN_STEP_DEGREES, up: 0.0 },
            ']' => Self::MoveSun { round: SUN_STEP_DEGREES, up: 0.0 },
            ',' => Self::MoveSun { round: 0.0, up: -SUN_STEP_DEGREES / 2.0 },
            '.' => Self::MoveSun { round: 0.0, up: SUN_STEP_DEGREES / 2.0 },
            'k' => Self::ToggleTargetRate,
            'x' => Self::ToggleDetail,
            'i' => Self::ToggleVariant,
            'f' => Self::ToggleFocus,
            'g' => Self::ToggleWalking,
            'o' => Self::ToggleOrbit,
            'b' => Self::ToggleBrush,
            't' => Self::NextTool,
            'v' => Self::ToggleVsync,
            'r' => Self::ToggleRecording,
            'p' => Self::TogglePanel,
            'h' => Self::ToggleHelp,
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::viewer::kiosk::Kiosk;

    #[test]
    fn a_gamepad_switches_modes_and_has_no_button_that_a_kiosk_must_refuse() {
        use PadButton::*;
        let actions = [RightShoulder, LeftShoulder, South, East, Select, Start]
            .map(|button| Action::of(Event::PadButton(button)));
        assert_eq!(actions[..2], [Some(Action::NextMode), Some(Action::PreviousMode)]);
        assert!(actions.into_iter().all(|action| action.is_some_and(Kiosk::allows)));
        assert!(!Action::of(Event::Close).is_some_and(Kiosk::allows));
    }
}
