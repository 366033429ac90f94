//! How far a task has got. Its owner, its thread and the queue all share this.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use web_time::Instant;

use crate::lock::unpoisoned;

/// A read that has taken this long is waiting for something, and is not using its core.
pub(crate) const SLOW_READ: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Stage {
    #[default]
    Waiting,
    /// It will never start.
    Withdrawn,
    Working,
    Reading {
        since: Instant,
    },
    /// Back from a slow read, and waiting for a turn.
    Returning,
}

impl Stage {
    pub fn is_stalled(self) -> bool {
        matches!(self, Self::Reading { since } if since.elapsed() >= SLOW_READ)
    }

    pub fn has_turn(self) -> bool {
        self != Self::Returning && !self.is_stalled()
    }
}

#[derive(Default)]
pub(crate) struct Ticket {
    stage: Mutex<Stage>,
    is_cancelled: AtomicBool,
}

impl Ticket {
    /// Keeps the task from starting. False if it is too late for that.
    pub fn withdraw(&self) -> bool {
        self.leave_queue_for(Stage::Withdrawn)
    }

    /// Asks the task to give up its reads.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }

    /// Whether the task is in a slow read.
    pub fn is_stalled(&self) -> bool {
        self.stage().is_stalled()
    }

    /// False if the task has been withdrawn.
    pub(super) fn start(&self) -> bool {
        self.leave_queue_for(Stage::Working)
    }

    pub(super) fn stage(&self) -> Stage {
        *unpoisoned(self.stage.lock())
    }

    pub(super) fn set_stage(&self, stage: Stage) {
        *unpoisoned(self.stage.lock()) = stage;
    }

    fn leave_queue_for(&self, next: Stage) -> bool {
        let mut stage = unpoisoned(self.stage.lock());
        let was_waiting = *stage == Stage::Waiting;
        if was_waiting {
            *stage = next;
        }
        was_waiting
    }
}
