//! Whether what a job made is still good, and what that means for a frame.

use super::schedule::Schedule;
use crate::pyramid::TileFailure;

/// Of one thing that a job made. Whatever this says, the thing is good to draw until it has been made again.
#[derive(Clone, Default)]
pub(crate) struct Status {
    /// The land or its light has changed since.
    pub is_stale: bool,
    /// Why it was made from a stand-in, if it was.
    pub failure: Option<TileFailure>,
}

impl Status {
    pub const STALE: Self = Self { is_stale: true, failure: None };

    /// Whether the thing should be made again in this frame.
    pub fn is_due(&self, schedule: &Schedule) -> bool {
        self.is_stale || self.failure.as_ref().is_some_and(|failure| schedule.should_retry(failure))
    }

    pub fn progress(&self) -> Progress {
        Progress { is_building: self.is_stale, failure: self.failure.clone() }
    }
}

/// How far some part of a frame is from its final picture. The default is final.
#[derive(Clone, Default)]
#[must_use]
pub(crate) struct Progress {
    /// A later frame will show more.
    pub is_building: bool,
    /// Why some of it only stands in for the land, if it does.
    pub failure: Option<TileFailure>,
}

impl Progress {
    pub const BUILDING: Self = Self { is_building: true, failure: None };

    /// Of two parts together.
    pub fn and(self, other: Self) -> Self {
        Self { is_building: self.is_building || other.is_building, failure: self.failure.or(other.failure) }
    }

    pub fn is_final(&self) -> bool {
        !self.is_building && self.failure.is_none()
    }
}
