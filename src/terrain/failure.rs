//! A read that failed, and when to try it again.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use web_time::Instant;

use super::region::Region;
use super::source::SourceError;

const FIRST_BACK_OFF: Duration = Duration::from_millis(250);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(16);

/// A piece of streamed land that could not be read. It displays as one line, with the cause.
#[derive(Clone, Debug)]
pub struct TileFailure(Arc<Attempt>);

#[derive(Debug)]
struct Attempt {
    region: Region,
    cause: SourceError,
    time: Instant,
    back_off: Duration,
    is_expired: AtomicBool,
}

impl TileFailure {
    /// The back-off is twice that of the `previous` failure of the same read.
    pub(super) fn new(region: Region, cause: SourceError, previous: Option<&Self>) -> Self {
        let back_off =
            previous.map_or(FIRST_BACK_OFF, |failure| LONGEST_BACK_OFF.min(2 * failure.0.back_off));
        Self(Arc::new(Attempt { region, cause, time: Instant::now(), back_off, is_expired: false.into() }))
    }

    /// The samples that were asked for.
    pub fn region(&self) -> Region {
        self.0.region
    }

    /// The source's own error, or the rule that its answer broke.
    pub fn cause(&self) -> &SourceError {
        &self.0.cause
    }

    /// Whether the read may be tried again at this time.
    pub(crate) fn is_due(&self, now: Instant) -> bool {
        self.0.is_expired.load(Ordering::Relaxed) || self.0.time + self.0.back_off <= now
    }

    /// Ends the back-off.
    pub(crate) fn expire(&self) {
        self.0.is_expired.store(true, Ordering::Relaxed);
    }

    /// Whether nobody has wanted the read for a long time.
    pub(super) fn is_abandoned(&self) -> bool {
        self.0.time.elapsed() > 2 * LONGEST_BACK_OFF
    }
}

impl fmt::Display for TileFailure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Region { first, last } = self.region();
        let cause = self.cause();
        write!(
            formatter,
            "columns {} to {}, rows {} to {}, cannot be read: {cause}",
            first.x, last.x, first.y, last.y
        )
    }
}

impl std::error::Error for TileFailure {}
