//! Why a renderer could not be made, or a frame not drawn.

use super::Mode;
use crate::MEGABYTE;
use crate::gl::GlError;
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
    #[error("the {mode} mode needs {} of GPU memory, and the budget is {}", megabytes(*needed), megabytes(*budget))]
    OverBudget {
        /// The mode asked for.
        mode: Mode,
        /// The bytes that it would take.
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
    Source(#[from] SourceError),
}

/// Rounded up, so that a budget of the size named is enough.
fn megabytes(bytes: u64) -> String {
    let hundredths = (bytes as f64 * 100.0 / MEGABYTE as f64).ceil();
    format!("{} MB", if bytes < 10 * MEGABYTE { hundredths / 100.0 } else { (hundredths / 100.0).ceil() })
}
