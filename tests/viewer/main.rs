//! The viewer in a real window: under Xvfb, driven by xdotool, and under Weston.

#![cfg(target_os = "linux")]

mod contexts;
mod desktop;
mod edits;
mod flying;
mod keys;
mod kms;
mod modes;
mod resting;
mod saving;
mod screen;
mod streamed;
mod timing;
mod tutorial;
mod whole_screen;
