//! What the user does, in terms that depend on no window system.

use glam::DVec2;

/// Something that the user did.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    /// Asked to close the window.
    Close,
    /// Gave the keyboard to another window, or unplugged a device. What was held may never be reported as let go.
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
    /// Let go of a mouse button.
    ButtonUp(Button),
    /// Moved the cursor to this pixel, counted from the top left.
    CursorMoved(DVec2),
    /// Moved the cursor out of the window.
    CursorLeft,
    /// Turned the wheel forwards by this many notches.
    Wheel(f64),
    /// Put the finger with this number on a pixel, or slid it there.
    FingerAt(u64, DVec2),
    /// Lifted the finger with this number.
    FingerLifted(u64),
    /// Pressed a gamepad's button.
    PadButton(PadButton),
    /// Moved a gamepad's sticks or triggers.
    Sticks(Sticks),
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
    F11,
    F12,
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
    /// Any other button.
    Secondary,
}

/// A gamepad's button. `South` and `East` are two of the four under the right thumb.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum PadButton {
    South,
    East,
    LeftShoulder,
    RightShoulder,
    Select,
    Start,
}

/// How far a gamepad's controls are pushed, from -1 to 1. At rest they are exactly 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sticks {
    /// The left stick or the direction pad: to the right, and towards the user.
    pub left: DVec2,
    /// The right stick: to the right, and towards the user.
    pub right: DVec2,
    /// The right trigger less the left.
    pub triggers: f64,
}
