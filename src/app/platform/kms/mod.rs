//! A whole display with no display server, through the kernel's mode setting (KMS), GBM and EGL.

mod card;
mod choice;
mod egl;
mod gbm;
mod orientation;
mod scanout;
mod screen;

pub(super) use self::screen::KmsScreen;
