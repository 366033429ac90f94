//! A read that failed, and when to try it again.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use web_time::Instant;

use crate::terrain::Region;

const FIRST_BACK_OFF: Duration = Duration::from_millis(250);
const MAX_BACK_OFF: Duration = Duration::from_secs(16);

/// Why a piece of land or of a picture could not be read.
pub type SourceError = Box<dyn std::error::Error + Send + Sync>;

/// A piece of streamed land, or of the imagery on it, that could not be read. It displays as one line, with the cause.
#[derive(Clone, Debug)]
pub struct TileFailure(Arc<Failure>);

#[derive(Debug)]
struct Failure {
    subject: Subject,
    cause: SourceError,
    time: Instant,
    back_off: Duration,
}

/// What a read was of.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Subject {
    Heights(Region),
    /// The imagery over some of the land's samples, or within a picture, some of its pixels.
    Imagery(Region),
}

impl Subject {
    pub fn region(self) -> Region {
        let (Self::Heights(region) | Self::Imagery(region)) = self;
        region
    }
}

impl TileFailure {
    /// The back-off is twice that of the `previous` failure of the same read.
    pub(super) fn new(subject: Subject, cause: SourceError, previous: Option<&Self>) -> Self {
        let back_off = previous.map_or(FIRST_BACK_OFF, |failure| MAX_BACK_OFF.min(2 * failure.0.back_off));
        Self(Arc::new(Failure { subject, cause, time: Instant::now(), back_off }))
    }

    /// Nobody hears of this one: the job that it is given to is thrown away.
    pub(super) fn cancelled(subject: Subject) -> Self {
        Self::new(subject, "the read was cancelled".into(), None)
    }

    /// The samples that were asked for.
    pub fn region(&self) -> Region {
        self.0.subject.region()
    }

    /// The source's own error, or the rule that its answer broke.
    pub fn cause(&self) -> &SourceError {
        &self.0.cause
    }

    /// Whether the read may be tried again at this time.
    pub(crate) fn has_backed_off_by(&self, time: Instant) -> bool {
        self.0.time + self.0.back_off <= time
    }

    pub(crate) fn happened_before(&self, time: Instant) -> bool {
        self.0.time < time
    }

    /// Whether nobody has wanted the read for a long time.
    pub(super) fn is_abandoned(&self) -> bool {
        self.0.time.elapsed() > 2 * MAX_BACK_OFF
    }
}

impl fmt::Display for TileFailure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Region { first, last } = self.region();
        let place = format!("columns {} to {}, rows {} to {}", first.x, last.x, first.y, last.y);
        match self.0.subject {
            Subject::Heights(_) => {
                write!(formatter, "{place}, cannot be read: {}", self.cause())
            }
            Subject::Imagery(_) => {
                write!(formatter, "the texture over {place}, cannot be read: {}", self.cause())
            }
        }
    }
}

impl std::error::Error for TileFailure {}
