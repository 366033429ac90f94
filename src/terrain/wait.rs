//! Whether to wait for land that is not ready.

/// Whether a frame or a query waits for land that is still being read or built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    /// Makes do with coarser land. For a user who is flying.
    Never,
    /// Waits for all that it needs. For pictures and benchmarks.
    ForDetail,
}
