//! Giving up detail until a frame rate holds.
//!
//! There are two levers. A larger error saves triangles, and a lower scale saves pixels. Nothing tells which of those a
//! device is short of, so the governor experiments. It changes one lever at a time, and measures while both stand still.
//!
//! | The rate | Then |
//! |---|---|
//! | is missed | One lever is pulled. If a fair pull has bought no time, the other takes its turn. |
//! | holds | A lever that was pulled in vain is released. Each is let back a little, now and then. |
//! | is out of reach | Each is released in turn, and is left alone if frames are no slower. |
//!
//! A release that proves costly is taken back after one measurement.

mod error_lever;
mod patience;
mod periods;
mod scale_lever;
#[cfg(test)]
mod tests;

use web_time::Instant;

use self::error_lever::ErrorLever;
use self::periods::Periods;
use self::scale_lever::ScaleLever;
use super::settings::Settings;
use crate::lod::Camera;

/// The seconds that the camera must be still for, to be at rest.
const RESTING_TIME: f64 = 0.3;
/// The load is a frame's time, as a share of the time that the rate allows. Up to this load, the rate holds.
const HEAVY_LOAD: f64 = 1.05;
/// A fair pull about doubles the error, or halves the pixels. Less than that could be lost in the noise.
const FAIR_PULL: f64 = 1.9;
/// The least factors by which a fair pull, and one rung of the scale, must change the load to count as buying time.
const PULL_GAIN: f64 = 1.15;
const RUNG_GAIN: f64 = 1.04;
/// The measurements for which a verdict stands, which is about a minute. Other land may have another limit.
const VERDICT_LIFE: u32 = 240;

pub(super) struct Governor {
    last_frame: Option<(Instant, Camera)>,
    still_for: f64,
    periods: Periods,
    error: ErrorLever,
    scale: ScaleLever,
    /// The lever to pull when the rate is next missed.
    favourite: Lever,
    /// Where the favourite's present pull started.
    pull: Option<Pull>,
    /// A lever whose last fair pull bought no time. Vsync may have hidden a gain, so only a release can tell.
    suspect: Option<Lever>,
    /// The change that the next measurement will judge.
    experiment: Option<Experiment>,
    /// Indexed by [`Lever`].
    verdicts: [Option<Verdict>; 2],
}

#[derive(Clone, Copy, PartialEq)]
enum Lever {
    Error,
    Scale,
}

#[derive(Clone, Copy)]
struct Pull {
    load: f64,
    coarseness: f64,
}

#[derive(Clone, Copy)]
enum Experiment {
    /// The rate held, and the scale has been raised by a rung.
    HigherScale { load_before: f64 },
    /// A lever has been put back to what was asked for.
    Release { lever: Lever, load_before: f64 },
}

/// What came of releasing a lever.
#[derive(Clone, Copy)]
struct Verdict {
    buys_time: bool,
    measurements_left: u32,
}

impl Governor {
    pub fn new() -> Self {
        Self {
            last_frame: None,
            still_for: 0.0,
            periods: Periods::default(),
            error: ErrorLever::new(),
            scale: ScaleLever::new(),
            favourite: Lever::Error,
            pull: None,
            suspect: None,
            experiment: None,
            verdicts: [None; 2],
        }
    }

    /// Does nothing unless the settings have a target rate.
    pub fn start_frame(&mut self, settings: &Settings, camera: &Camera, now: Instant) {
        let Some(fps) = settings.target_fps else { return };
        let (then, last_camera) = self.last_frame.replace((now, *camera)).unwrap_or((now, *camera));
        let period = (now - then).as_secs_f64();
        self.still_for = if last_camera == *camera { self.still_for + period } else { 0.0 };
        self.error.set_range(settings);
        self.scale.set_range(settings);

        if self.is_resting() || self.error.is_gliding() {
            self.periods = Periods::default();
        } else if let Some(mean) = self.periods.add(period) {
            self.respond_to(mean * fps);
        }
        self.error.glide(period, self.is_resting());
    }

    /// The error to draw with, where `error` was asked for.
    pub fn raised(&self, error: f64) -> f64 {
        self.error.raised(error)
    }

    /// The scale to draw at, where `scale` was asked for.
    pub fn lowered(&self, scale: f64) -> f64 {
        if self.is_resting() { scale } else { scale.min(self.scale.value()) }
    }

    fn is_resting(&self) -> bool {
        self.still_for > RESTING_TIME
    }

    fn respond_to(&mut self, load: f64) {
        self.age_verdicts();
        if let Some(experiment) = self.experiment.take() {
            self.judge(experiment, load);
        } else if load > HEAVY_LOAD {
            self.speed_up(load);
        } else {
            self.give_back(load);
        }
    }

    /// Takes a change back if the rate is missed, and the change is to blame.
    fn judge(&mut self, experiment: Experiment, load: f64) {
        match experiment {
            Experiment::HigherScale { load_before } => {
                let is_to_blame = load > HEAVY_LOAD.max(load_before * RUNG_GAIN);
                if is_to_blame {
                    self.scale.undo_rise();
                } else {
                    self.scale.keep_rise();
                }
            }
            Experiment::Release { lever, load_before } => {
                let buys_time = load > HEAVY_LOAD.max(load_before * PULL_GAIN);
                // If the rate holds without the lever, that does not show that it would be of no use.
                if load > HEAVY_LOAD {
                    self.verdicts[lever as usize] =
                        Some(Verdict { buys_time, measurements_left: VERDICT_LIFE });
                }
                match lever {
                    Lever::Error if buys_time => self.error.undo_release(),
                    Lever::Scale if buys_time => self.scale.undo_release(),
                    Lever::Error | Lever::Scale => {}
                }
            }
        }
    }

    fn speed_up(&mut self, load: f64) {
        self.scale.note_miss();
        let is_error_raised = self.error.coarseness() > 1.0;
        if self.error.undo_trial() {
            // Otherwise the scale would pay, a rung at a time, for what the error's trials have taken.
            if is_error_raised {
                self.favourite = Lever::Error;
            }
            return;
        }
        match self.choose_lever(load) {
            Some(Lever::Error) => self.error.pull(load),
            Some(Lever::Scale) => self.scale.pull(),
            None => self.doubt_both(load),
        }
    }

    /// `None` if neither can be pulled any further.
    fn choose_lever(&mut self, load: f64) -> Option<Lever> {
        let mut is_in_vain = false;
        if let Some(start) = self.pull
            && self.coarseness(self.favourite) >= start.coarseness * FAIR_PULL
        {
            is_in_vain = load * PULL_GAIN > start.load;
            self.pull = None;
        }
        if is_in_vain {
            self.suspect = Some(self.favourite);
        }
        let other = self.favourite.other();
        if (is_in_vain || !self.can_pull(self.favourite)) && self.can_pull(other) {
            self.favourite = other;
            self.pull = None;
        }
        if !self.can_pull(self.favourite) {
            self.pull = None;
            return None;
        }
        self.pull.get_or_insert(Pull { load, coarseness: self.coarseness(self.favourite) });
        Some(self.favourite)
    }

    /// Releases one of the levers that have not reached the rate together. With no scale, the error stays at its limit.
    fn doubt_both(&mut self, load: f64) {
        if self.scale.has_rungs()
            && let Some(lever) =
                [Lever::Scale, Lever::Error].into_iter().find(|&lever| self.may_release(lever))
        {
            self.release(lever, load);
        }
    }

    fn give_back(&mut self, load: f64) {
        self.pull = None;
        if let Some(suspect) = self.suspect.take()
            && suspect != self.favourite
            && self.may_release(suspect)
        {
            self.release(suspect, load);
        } else if self.scale.try_rising(load) {
            self.experiment = Some(Experiment::HigherScale { load_before: load });
        } else {
            self.error.give_back(load);
        }
    }

    fn may_release(&self, lever: Lever) -> bool {
        self.coarseness(lever) > 1.0 && self.verdicts[lever as usize].is_none()
    }

    fn release(&mut self, lever: Lever, load: f64) {
        match lever {
            Lever::Error => self.error.release(),
            Lever::Scale => self.scale.release(),
        }
        self.experiment = Some(Experiment::Release { lever, load_before: load });
    }

    fn can_pull(&self, lever: Lever) -> bool {
        let is_useless = self.verdicts[lever as usize].is_some_and(|verdict| !verdict.buys_time);
        let has_room = match lever {
            Lever::Error => self.error.has_room(),
            Lever::Scale => self.scale.has_room(),
        };
        has_room && !is_useless
    }

    /// How far a lever is pulled: 1 if not at all, and 2 for twice the error or half the pixels.
    fn coarseness(&self, lever: Lever) -> f64 {
        match lever {
            Lever::Error => self.error.coarseness(),
            Lever::Scale => self.scale.coarseness(),
        }
    }

    fn age_verdicts(&mut self) {
        for slot in &mut self.verdicts {
            match slot {
                Some(verdict) if verdict.measurements_left > 0 => verdict.measurements_left -= 1,
                _ => *slot = None,
            }
        }
    }
}

impl Lever {
    fn other(self) -> Self {
        match self {
            Self::Error => Self::Scale,
            Self::Scale => Self::Error,
        }
    }
}
