//! The terms on which one frame's jobs are done.

use std::rc::Rc;

use web_time::Instant;

use crate::pyramid::TileFailure;
use crate::queue::Queue;
use crate::terrain::Wait;

#[derive(Clone)]
pub(crate) struct Schedule {
    pub queue: Rc<Queue>,
    pub wait: Wait,
    /// When the frame began.
    pub start: Instant,
}

impl Schedule {
    pub fn starting_now(queue: &Rc<Queue>, wait: Wait) -> Self {
        Self { queue: queue.clone(), wait, start: Instant::now() }
    }

    pub fn waits(&self) -> bool {
        self.wait == Wait::ForDetail
    }

    /// The same frame, for a part of it that is always waited for.
    pub fn waiting(&self) -> Self {
        Self { wait: Wait::ForDetail, ..self.clone() }
    }

    /// A frame that waits tries each failed read once, at once. Any other waits out the back-off.
    pub fn should_retry(&self, failure: &TileFailure) -> bool {
        failure.has_backed_off_by(self.start) || self.waits() && failure.happened_before(self.start)
    }

    /// What a [`Request`](crate::Request) needs to follow that same rule.
    pub fn retry_before(&self) -> Option<Instant> {
        self.waits().then_some(self.start)
    }
}
