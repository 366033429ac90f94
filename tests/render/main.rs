//! Tests that draw. They need EGL and a driver, and fail without them.

mod bench;
mod budget;
mod command_line;
mod culling;
mod embedding;
mod failures;
mod full_grid;
mod gaps;
mod lands;
mod levels;
mod likeness;
mod look;
mod oracle;
mod outputs;
mod promise;
mod remote;
mod sculpting;
mod stage;
mod streaming;
mod target_rate;
mod timed_flights;
