//! On whose behalf tiles are read.

use std::sync::OnceLock;

use web_time::Instant;

use super::failure::TileFailure;
use crate::queue::Turn;

/// Goes with each read of a [`Source`](crate::Source) or an [`Imagery`](crate::Imagery), and stands for whatever
/// wants it. The default is never cancelled.
#[derive(Default)]
pub struct Request {
    /// Of the job that reads. `None` on a thread that is not the queue's.
    turn: Option<Turn>,
    /// Reads that failed before this are tried again, without waiting out their back-off.
    retry_before: Option<Instant>,
    failure: OnceLock<TileFailure>,
}

impl Request {
    pub(crate) fn new(turn: Option<Turn>, retry_before: Option<Instant>) -> Self {
        Self { turn, retry_before, failure: OnceLock::new() }
    }

    /// Whether the view has moved on, so that a slow read may stop with any error. That counts as no failure.
    pub fn is_cancelled(&self) -> bool {
        self.turn.as_ref().is_some_and(Turn::is_cancelled)
    }

    /// The first read that something had to stand in for. What was built from it must be built again.
    pub(crate) fn failure(&self) -> Option<&TileFailure> {
        self.failure.get()
    }

    pub(crate) fn note(&self, failure: TileFailure) {
        self.failure.get_or_init(|| failure);
    }

    pub(super) fn may_retry(&self, failure: &TileFailure) -> bool {
        failure.has_backed_off_by(Instant::now())
            || self.retry_before.is_some_and(|time| failure.happened_before(time))
    }

    /// Runs `wait`, which waits for a read that began at `since`. Only a source that `may_wait` frees the job's turn:
    /// any other read is using a core, however long it takes.
    pub(super) fn during_read<T>(&self, may_wait: bool, since: Instant, wait: impl FnOnce() -> T) -> T {
        match &self.turn {
            Some(turn) if may_wait => turn.during_read(since, wait),
            _ => wait(),
        }
    }
}
