//! Tests that draw. They need EGL and a driver, and fail without them.

mod budget;
mod command_line;
mod culling;
mod full_grid;
mod lands;
mod levels;
mod oracle;
mod promise;
mod stage;
mod window;
