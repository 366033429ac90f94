//! Somewhere to draw, for a program that has no GL context of its own: a window, the whole screen of a Linux
//! machine with no desktop, or a framebuffer with no display.

#![allow(unsafe_code)]

pub(crate) mod address_space;
mod canvas;
mod context;
mod desktop;
mod events;
mod headless;
#[cfg(target_os = "linux")]
mod input;
#[cfg(target_os = "linux")]
mod kms;
mod open;
mod poster;
mod rotation;
mod screen;
mod steering;

pub use self::canvas::Canvas;
pub(crate) use self::canvas::draw_first_land;
pub use self::context::Driver;
pub(crate) use self::context::SOFTWARE_WARNING;
pub use self::events::{Button, Event, Key, Keystroke, Modifiers, PadButton, Sticks};
pub use self::headless::Headless;
pub(crate) use self::open::has_display_server;
pub use self::open::open_screen;
pub use self::poster::Poster;
pub use self::rotation::Rotation;
pub use self::screen::{Screen, ScreenOptions, WindowSize};
pub use self::steering::Steering;
pub(crate) use self::steering::thrust_of;
