//! What a user can say about a file that the file does not.

use std::num::NonZeroU16;
use std::sync::Arc;

use glam::{DVec2, UVec2};

use super::{Encoding, RawFormat};
use crate::Region;

/// How to read a file. The default reads all of it, and guesses what it leaves unsaid.
#[derive(Clone, Default)]
pub struct ReadOptions {
    /// The columns and rows of a headerless file.
    pub size: Option<UVec2>,
    /// The samples of a headerless file.
    pub format: Option<RawFormat>,
    /// How the colours of an image pack heights.
    pub encoding: Option<Encoding>,
    /// The band or channel that holds the heights, from 1.
    pub band: Option<NonZeroU16>,
    /// A height that marks a void, besides any that the file declares.
    pub nodata: Option<f32>,
    /// Metres between columns and between rows. It replaces the file's spacing and position.
    pub spacing: Option<DVec2>,
    /// Swap columns and rows.
    pub transpose: bool,
    /// Mirror the rows, after any transposing.
    pub flip: bool,
    /// The part to keep, counted after any transposing and flipping.
    pub crop: Option<Region>,
    /// Hears how far the reading has got.
    pub progress: Progress,
}

/// A listener for how much of a long job is done, from 0 to 1. The default is none.
#[derive(Clone, Default)]
pub struct Progress(Option<Arc<dyn Fn(f64) + Send + Sync>>);

impl Progress {
    /// Calls `listener` as the job goes on, about once a row.
    pub fn new(listener: impl Fn(f64) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(listener)))
    }

    pub(crate) fn report(&self, share: f64) {
        if let Some(listener) = &self.0 {
            listener(share);
        }
    }
}
