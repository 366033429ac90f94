//! Somewhere to draw, for a program that has no GL context of its own: a window, or a framebuffer with no display.

#![allow(unsafe_code)]

mod canvas;
mod connection;
mod context;
mod events;
mod headless;
mod sky;
mod window;
mod winit_events;

pub use self::canvas::Canvas;
pub(crate) use self::canvas::draw_first_land;
pub use self::context::Driver;
pub use self::events::{Button, Event, Key, Keystroke, Modifiers};
pub use self::headless::Headless;
pub use self::sky::Sky;
pub use self::window::{DesktopWindow, WindowSize};
