//! When to try a finer picture.
//!
//! Vsync hides any time to spare, so only a trial can find some. A trial that fails drops frames, so the next waits longer.

/// In measurements.
const FIRST_WAIT: u32 = 8;
const MIN_WAIT: u32 = 2;
const MAX_WAIT: u32 = 240;

pub(super) struct Patience {
    /// The measurements in a row in which the rate has held.
    held: u32,
    /// How many of those come before a trial.
    wait: u32,
}

impl Patience {
    pub fn new() -> Self {
        Self { held: 0, wait: FIRST_WAIT }
    }

    /// Counts a measurement in which the rate held. True if a trial is now due.
    pub fn count_towards_trial(&mut self) -> bool {
        self.held += 1;
        let is_due = self.held >= self.wait;
        if is_due {
            self.start_again();
        }
        is_due
    }

    pub fn start_again(&mut self) {
        self.held = 0;
    }

    pub fn note_success(&mut self) {
        self.wait = (self.wait / 2).max(MIN_WAIT);
    }

    pub fn note_failure(&mut self) {
        self.wait = (self.wait * 8).min(MAX_WAIT);
    }
}
