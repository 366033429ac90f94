//! Keyboards, mice, touch screens and gamepads, read straight from Linux's evdev devices.

mod device;
mod devices;
mod gamepad;
mod keyboard;
mod listener;
mod seat;
mod state;
#[cfg(test)]
mod testing;
mod touch;

pub(super) use self::listener::Listener;
pub(super) use self::seat::Seat;
