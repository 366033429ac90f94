//! Why a renderer could not be made, or a frame not drawn.

use super::mode::Mode;
use crate::gl::GlError;
use crate::memory::MEGABYTE;
use crate::terrain::SourceError;

/// Why a renderer could not be made, or a frame not drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// The device lacks something that the mode needs.
    #[error("the {mode} mode is unsupported here: {reason}")]
    Unsupported {
        /// The mode asked for.
        mode: Mode,
        /// What is lacking.
        reason: &'static str,
    },
    /// What was asked for cannot be held within the budget.
    #[error("the {mode} mode needs {} of GPU memory, and the budget is {}", megabytes(*needed, f64::ceil), megabytes(*budget, f64::floor))]
    OverBudget {
        /// The mode asked for.
        mode: Mode,
        /// The least budget that is enough.
        needed: u64,
        /// The bytes allowed.
        budget: u64,
    },
    /// A camera, setting or picture that means nothing, named.
    #[error("{0}")]
    Invalid(&'static str),
    /// The GPU or its driver failed.
    #[error(transparent)]
    Gl(#[from] GlError),
    /// A piece of the land could not be read or meshed.
    #[error("part of the terrain could not be built: {0}")]
    Source(SourceError),
    /// The draped picture's smaller copies need this many bytes of the program's own memory.
    #[error("draping the texture needs {} more memory, which is not available; use a smaller picture", megabytes(*.0, f64::ceil))]
    OutOfMemory(u64),
    /// The caller of [`Renderer::set_settings_until`](super::Renderer::set_settings_until) gave up.
    #[error("the building was cancelled")]
    Cancelled,
}

// The message includes its cause, so that is not given as a source too: it would be printed twice.
impl From<SourceError> for RenderError {
    fn from(error: SourceError) -> Self {
        Self::Source(error)
    }
}

fn megabytes(bytes: u64, round: fn(f64) -> f64) -> String {
    let steps = if bytes < 10 * MEGABYTE { 100.0 } else { 1.0 };
    format!("{} MB", round(bytes as f64 * steps / MEGABYTE as f64) / steps)
}
