//! A window on X11, Wayland, Windows or macOS, through winit.

mod connection;
mod surface;
mod window;
mod winit_events;

pub(super) use self::window::DesktopWindow;
