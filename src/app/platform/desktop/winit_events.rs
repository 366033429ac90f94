//! From winit's events to the program's own.

use glam::DVec2;
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, Touch, TouchPhase, WindowEvent};
use winit::keyboard::{self, KeyCode, NamedKey, PhysicalKey};

use crate::app::platform::events::{Button, Event, Key, Keystroke, Modifiers};

const PIXELS_A_NOTCH: f64 = 40.0;

/// `modifiers` is kept up to date from one event to the next.
pub(super) fn translate(event: &WindowEvent, modifiers: &mut Modifiers) -> Option<Event> {
    Some(match *event {
        WindowEvent::CloseRequested => Event::Close,
        WindowEvent::Focused(false) => Event::FocusLost,
        WindowEvent::ModifiersChanged(held) => {
            let held = held.state();
            // Windows reports AltGr as Ctrl and Alt.
            let control = (held.control_key() && !held.alt_key()) || held.super_key();
            *modifiers = Modifiers { shift: held.shift_key(), control };
            Event::Modifiers(*modifiers)
        }
        WindowEvent::KeyboardInput { ref event, is_synthetic, .. } if !event.repeat => {
            let position = position(event);
            match (event.state.is_pressed(), is_synthetic) {
                (true, false) => {
                    Event::KeyDown(Keystroke { position, symbol: symbol(event), modifiers: *modifiers })
                }
                (true, true) => Event::KeyHeld(position),
                (false, _) => Event::KeyUp(position),
            }
        }
        WindowEvent::MouseInput { state, button, .. } => {
            let button = if button == MouseButton::Left { Button::Primary } else { Button::Secondary };
            if state.is_pressed() { Event::ButtonDown(button) } else { Event::ButtonUp(button) }
        }
        WindowEvent::CursorMoved { position, .. } => Event::CursorMoved(DVec2::new(position.x, position.y)),
        WindowEvent::CursorLeft { .. } => Event::CursorLeft,
        WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, notches), .. } => {
            Event::Wheel(notches.into())
        }
        WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
            Event::Wheel(pixels.y / PIXELS_A_NOTCH)
        }
        WindowEvent::Touch(Touch { id, location, phase, .. }) => match phase {
            TouchPhase::Started | TouchPhase::Moved => {
                Event::FingerAt(id, DVec2::new(location.x, location.y))
            }
            TouchPhase::Ended | TouchPhase::Cancelled => Event::FingerLifted(id),
        },
        _ => return None,
    })
}

fn position(event: &KeyEvent) -> Key {
    use KeyCode::*;
    const ROWS: [(&str, &[KeyCode]); 5] = [
        ("1234567-=", &[Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Minus, Equal]),
        (
            "qwertyuiop[]",
            &[KeyQ, KeyW, KeyE, KeyR, KeyT, KeyY, KeyU, KeyI, KeyO, KeyP, BracketLeft, BracketRight],
        ),
        ("asdfghjkl", &[KeyA, KeyS, KeyD, KeyF, KeyG, KeyH, KeyJ, KeyK, KeyL]),
        ("zxcvbnm,.", &[KeyZ, KeyX, KeyC, KeyV, KeyB, KeyN, KeyM, Comma, Period]),
        ("1234567", &[Numpad1, Numpad2, Numpad3, Numpad4, Numpad5, Numpad6, Numpad7]),
    ];
    match event.physical_key {
        PhysicalKey::Code(ArrowUp) => Key::Up,
        PhysicalKey::Code(ArrowDown) => Key::Down,
        PhysicalKey::Code(ArrowLeft) => Key::Left,
        PhysicalKey::Code(ArrowRight) => Key::Right,
        pressed => {
            let mut keys = ROWS.iter().flat_map(|(characters, codes)| characters.chars().zip(*codes));
            keys.find(|&(_, &code)| pressed == code)
                .map_or(Key::Other, |(character, _)| Key::Character(character))
        }
    }
}

fn symbol(event: &KeyEvent) -> Key {
    match &event.logical_key {
        keyboard::Key::Character(text) => text.to_lowercase().parse().map_or(Key::Other, Key::Character),
        // Without Num Lock the keypad's 7 is Home, and it must still choose a mode.
        _ if event.physical_key == KeyCode::Numpad7 => Key::Other,
        keyboard::Key::Named(NamedKey::Tab) => Key::Tab,
        keyboard::Key::Named(NamedKey::Home) => Key::Home,
        keyboard::Key::Named(NamedKey::Escape) => Key::Escape,
        keyboard::Key::Named(NamedKey::Enter) => Key::Enter,
        keyboard::Key::Named(NamedKey::Delete) => Key::Delete,
        keyboard::Key::Named(NamedKey::F11) => Key::F11,
        keyboard::Key::Named(NamedKey::F12) => Key::F12,
        _ => Key::Other,
    }
}
