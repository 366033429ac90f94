//! Whether to wait for land that is not ready.

/// Whether a frame waits for meshes that are still being built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    /// Draws coarser land in their place. For a user who is flying.
    Never,
    /// Draws only when the frame is complete. For pictures and benchmarks.
    ForDetail,
}
