//! How fine a frame was.

use std::fmt;

/// How fine a frame was.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Detail {
    /// A full grid of every Nth sample.
    Step(u32),
    /// A full grid, resampled.
    Resampled,
    /// Within this many pixels of full resolution: [`Settings::error`](super::Settings::error), or more if the budget
    /// or a target rate needed it.
    Error(f64),
    /// Within some pixels of every Nth sample: the land is streamed, and the mode needs it whole.
    Thinned {
        /// N.
        step: u32,
        /// The pixels.
        error: f64,
    },
    /// Coarser in places than it will be when the meshes being built arrive, or a tile that failed is read.
    Refining,
}

impl Detail {
    /// The samples from one vertex to the next, where a mode has a step.
    pub fn step(self) -> Option<u32> {
        if let Self::Step(step) | Self::Thinned { step, .. } = self { Some(step) } else { None }
    }

    /// The pixels that a complete frame of a level-of-detail mode is within.
    pub fn error(self) -> Option<f64> {
        if let Self::Error(error) | Self::Thinned { error, .. } = self { Some(error) } else { None }
    }

    /// The same detail, with any error converted.
    pub(super) fn map_error(self, convert: impl FnOnce(f64) -> f64) -> Self {
        match self {
            Self::Error(error) => Self::Error(convert(error)),
            Self::Thinned { step, error } => Self::Thinned { step, error: convert(error) },
            Self::Step(_) | Self::Resampled | Self::Refining => self,
        }
    }
}

impl fmt::Display for Detail {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Step(step) => formatter.pad(&format!("step {step}")),
            Self::Resampled => formatter.pad("resampled"),
            Self::Error(pixels) => {
                formatter.pad(&format!("error {} px", (pixels * 100.0 - 1e-9).ceil().abs() / 100.0))
            }
            Self::Thinned { step, error } => {
                formatter.pad(&format!("{}, {}", Self::Step(*step), Self::Error(*error)))
            }
            Self::Refining => formatter.pad("refining"),
        }
    }
}
