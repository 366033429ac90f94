//! Raising the error, which saves triangles.
//!
//! The error glides, so that the land does not jump. It is changed by less than it seems to need, so it comes to the rate
//! from one side.

use super::patience::Patience;
use crate::render::settings::Settings;

/// Beyond this many pixels too few triangles are left for a larger error to gain anything.
pub(super) const MAX_ERROR: f64 = 16.0;
/// The error is scaled with this added, so that 0 can grow too.
const OFFSET: f64 = 0.25;
/// The seconds in which the error may double or halve.
const DOUBLING_TIME: f64 = 0.25;
/// However long a frame or a pause takes, the error changes by no more than this factor.
const LARGEST_STEP: f64 = 1.25;
/// Below this load, there is plainly time to spare.
const LIGHT_LOAD: f64 = 0.8;
/// The share of the error that a trial keeps.
const TRIAL: f64 = 0.93;

pub(super) struct ErrorLever {
    /// What the error is multiplied by now.
    factor: f64,
    /// What the factor should be while the camera moves.
    goal: f64,
    goal_before_release: f64,
    max_factor: f64,
    patience: Patience,
    /// Whether a trial is under way, which will be blamed if the rate is missed.
    is_trying: bool,
}

impl ErrorLever {
    pub fn new() -> Self {
        Self {
            factor: 1.0,
            goal: 1.0,
            goal_before_release: 1.0,
            max_factor: 1.0,
            patience: Patience::new(),
            is_trying: false,
        }
    }

    /// A mode with no levels leaves the lever no room.
    pub fn set_range(&mut self, settings: &Settings) {
        let room = (MAX_ERROR + OFFSET) / (settings.error + OFFSET);
        self.max_factor = if settings.mode.has_levels() { room.max(1.0) } else { 1.0 };
        self.set_goal(self.goal);
    }

    pub fn raised(&self, error: f64) -> f64 {
        error + (error + OFFSET) * (self.factor - 1.0)
    }

    pub fn coarseness(&self) -> f64 {
        self.goal
    }

    pub fn has_room(&self) -> bool {
        self.goal < self.max_factor
    }

    pub fn is_gliding(&self) -> bool {
        self.factor != self.goal
    }

    /// Moves towards the goal, or at rest towards the error that was asked for.
    pub fn glide(&mut self, seconds: f64, is_resting: bool) {
        let aim = if is_resting { 1.0 } else { self.goal };
        let step = (seconds / DOUBLING_TIME).exp2().min(LARGEST_STEP);
        self.factor = aim.clamp(self.factor / step, self.factor * step);
    }

    pub fn pull(&mut self, load: f64) {
        self.set_goal(self.goal * load.clamp(1.1, 2.0).powf(0.75));
    }

    pub fn release(&mut self) {
        self.goal_before_release = self.goal;
        self.goal = 1.0;
    }

    pub fn undo_release(&mut self) {
        self.set_goal(self.goal_before_release);
    }

    /// Lowers the error if there is time to spare, or as a trial when one is due.
    pub fn give_back(&mut self, load: f64) {
        if load < LIGHT_LOAD {
            self.patience.start_again();
            self.set_goal(self.goal * load.max(0.4).sqrt());
        } else if self.patience.count_towards_trial() {
            if self.is_trying {
                self.patience.note_success();
            }
            self.is_trying = true;
            self.set_goal(self.goal * TRIAL);
        }
    }

    /// Call this when the rate is missed. False if there was no trial to blame.
    pub fn undo_trial(&mut self) -> bool {
        self.patience.start_again();
        let was_trying = std::mem::take(&mut self.is_trying);
        if was_trying {
            self.patience.note_failure();
            self.set_goal(self.goal * TRIAL.recip());
        }
        was_trying
    }

    fn set_goal(&mut self, goal: f64) {
        self.goal = goal.clamp(1.0, self.max_factor);
    }
}
