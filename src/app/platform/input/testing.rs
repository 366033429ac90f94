//! The kernel's events, written as text.

use evdev::{AbsoluteAxisCode, EventType, InputEvent, KeyCode, RelativeAxisCode};

/// Words such as `ABS_X=5`, and the event that ends a report.
pub(super) fn report(text: &str) -> Vec<InputEvent> {
    let event = |word: &str| {
        let (name, value) = word.split_once('=').unwrap();
        let (kind, code) = match &name[..3] {
            "ABS" => (EventType::ABSOLUTE, name.parse::<AbsoluteAxisCode>().unwrap().0),
            "REL" => (EventType::RELATIVE, name.parse::<RelativeAxisCode>().unwrap().0),
            _ => (EventType::KEY, name.parse::<KeyCode>().unwrap().0),
        };
        InputEvent::new(kind.0, code, value.parse().unwrap())
    };
    text.split_whitespace().map(event).chain([InputEvent::new(EventType::SYNCHRONIZATION.0, 0, 0)]).collect()
}
