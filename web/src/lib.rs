//! The Rust half of the example page. `site/worker.js` calls it.

#![cfg(target_arch = "wasm32")]

mod map;
mod scene;
