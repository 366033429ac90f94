//! What the user does, in terms that depend on no window system.

use glam::DVec2;

/// Something that the user did.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    /// Asked to close the window.
    Close,
    /// Gave the keyboard to another window. Keys that come up there are never reported.
    FocusLost,
    /// Pressed a key. Its repeats are not reported.
    KeyDown(Keystroke),
    /// Was holding the key at this position when the window got the keyboard.
    KeyHeld(Key),
    /// Let go of the key at this position.
    KeyUp(Key),
    /// Changed the modifiers that are held.
    Modifiers(Modifiers),
    /// Pressed a mouse button.
    ButtonDown(Button),
    /// Let go of it.
    ButtonUp(Button),
    /// Moved the cursor to this pixel, counted from the top left.
    CursorMoved(DVec2),
    /// Moved it out of the window.
    CursorLeft,
    /// Turned the wheel forwards by this many notches.
    Wheel(f64),
}

/// One press of a key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Keystroke {
    /// The key that a US keyboard has there.
    pub position: Key,
    /// What the user's layout makes of it.
    pub symbol: Key,
    /// What was held with it.
    pub modifiers: Modifiers,
}

/// The name of a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Key {
    /// In lower case.
    Character(char),
    Tab,
    Home,
    Escape,
    Enter,
    Delete,
    Up,
    Down,
    Left,
    Right,
    Other,
}

/// The modifier keys that are held.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Modifiers {
    /// Either Shift.
    pub shift: bool,
    /// Ctrl, or a Mac's Command.
    pub control: bool,
}

/// A mouse button.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Button {
    /// The left one, for most people.
    Primary,
    /// Any other.
    Secondary,
}
