//! Raising the error until a frame rate holds.
//!
//! It measures only while the error stands still, and changes it by less than it expects to need, so it comes to the
//! rate from one side.

use web_time::Instant;

use crate::lod::Camera;

/// Beyond this many pixels too few triangles are left for it to gain anything.
const MAX_ERROR: f64 = 16.0;
/// The error is scaled with this added, so that 0 can grow too.
const OFFSET: f64 = 0.25;
/// In seconds: the time in which the error may double or halve, the least that a measurement takes, and how long the
/// camera must be still to be at rest.
const DOUBLING_TIME: f64 = 0.25;
const MEASURING_TIME: f64 = 0.25;
const RESTING_TIME: f64 = 0.3;
/// However long a frame or a pause takes, the error changes by no more than this factor.
const LARGEST_STEP: f64 = 1.25;
/// Between these shares of the time allowed for a frame, the rate holds.
const LIGHT_LOAD: f64 = 0.8;
const HEAVY_LOAD: f64 = 1.05;
/// Vsync hides any time to spare, so this share of the error is tried after the rate has held for some measurements.
const TRIAL: f64 = 0.93;
const MIN_PATIENCE: u32 = 2;
const MAX_PATIENCE: u32 = 240;

pub(super) struct Governor {
    last: Option<(Instant, Camera)>,
    still_for: f64,
    /// What the error is multiplied by now, and what it should be while the camera moves.
    factor: f64,
    goal: f64,
    periods: Periods,
    held: u32,
    patience: u32,
    is_trying: bool,
}

/// The times from frame to frame.
#[derive(Default)]
struct Periods {
    count: u32,
    total: f64,
    longest: f64,
}

impl Governor {
    pub fn new() -> Self {
        let periods = Periods::default();
        Self {
            last: None,
            still_for: 0.0,
            factor: 1.0,
            goal: 1.0,
            periods,
            held: 0,
            patience: 8,
            is_trying: false,
        }
    }

    /// `error` is the one that was asked for.
    pub fn start_frame(&mut self, error: f64, fps: f64, camera: &Camera, now: Instant) {
        let (then, last_camera) = self.last.replace((now, *camera)).unwrap_or((now, *camera));
        let period = (now - then).as_secs_f64();
        self.still_for = if last_camera == *camera { self.still_for + period } else { 0.0 };
        let is_resting = self.still_for > RESTING_TIME;
        if is_resting || self.factor != self.goal {
            self.periods = Periods::default();
        } else if let Some(mean) = self.periods.add(period) {
            self.goal *= self.correction(mean * fps);
        }
        self.goal = self.goal.min((MAX_ERROR + OFFSET) / (error + OFFSET)).max(1.0);
        let aim = if is_resting { 1.0 } else { self.goal };
        let step = (period / DOUBLING_TIME).exp2().min(LARGEST_STEP);
        self.factor = aim.clamp(self.factor / step, self.factor * step);
    }

    pub fn raised(&self, error: f64) -> f64 {
        error + (error + OFFSET) * (self.factor - 1.0)
    }

    fn correction(&mut self, load: f64) -> f64 {
        let held = std::mem::take(&mut self.held) + 1;
        if load > HEAVY_LOAD && std::mem::take(&mut self.is_trying) {
            self.patience = (8 * self.patience).min(MAX_PATIENCE);
            TRIAL.recip()
        } else if load > HEAVY_LOAD {
            load.clamp(1.1, 2.0).powf(0.75)
        } else if load < LIGHT_LOAD {
            load.max(0.4).sqrt()
        } else if held >= self.patience {
            if std::mem::replace(&mut self.is_trying, true) {
                self.patience = (self.patience / 2).max(MIN_PATIENCE);
            }
            TRIAL
        } else {
            self.held = held;
            1.0
        }
    }
}

impl Periods {
    /// The mean, once there are enough. The longest is left out, since it may be a pause and no frame's fault.
    fn add(&mut self, period: f64) -> Option<f64> {
        *self = Self { count: self.count + 1, total: self.total + period, longest: self.longest.max(period) };
        let is_enough = self.count >= 3 && self.total - self.longest >= MEASURING_TIME;
        let Self { count, total, longest } = is_enough.then(|| std::mem::take(self))?;
        Some((total - longest) / f64::from(count - 1))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use glam::{DVec3, UVec2};

    use super::*;

    /// A governor asked for 1 pixel at 60 frames a second, and a made-up clock.
    struct Flight(Governor, Instant, f64);

    impl Flight {
        fn new() -> Self {
            Self(Governor::new(), Instant::now(), 1.0)
        }

        /// The error of each frame. `milliseconds` gives a frame's time from its error.
        fn fly(&mut self, seconds: u64, speed: f64, milliseconds: impl Fn(f64) -> f64) -> Vec<f64> {
            let Self(governor, now, x) = self;
            let mut errors = Vec::new();
            let end = *now + Duration::from_secs(seconds);
            while *now < end {
                *x += speed;
                governor.start_frame(
                    1.0,
                    60.0,
                    &Camera::looking_at(DVec3::X * *x, DVec3::ZERO, UVec2::ONE),
                    *now,
                );
                let error = governor.raised(1.0);
                *now += Duration::from_secs_f64(milliseconds(error) / 1e3);
                errors.push(error);
            }
            errors
        }
    }

    /// Holds the rate from an error of 3 on.
    fn heavy(error: f64) -> f64 {
        6.667 + 30.0 / error
    }

    fn vsynced(milliseconds: f64) -> f64 {
        (milliseconds / 16.667).ceil() * 16.667
    }

    #[test]
    fn the_error_rises_smoothly_to_what_the_rate_needs_and_stays_there() {
        for cost in [heavy, |error| vsynced(heavy(error))] {
            let mut flight = Flight::new();
            let rise = flight.fly(4, 1.0, cost);
            assert!(rise.windows(2).all(|pair| pair[1] < 1.2 * pair[0]));
            assert!(cost(rise[rise.len() - 1]) < 18.0);
            flight.fly(60, 1.0, cost);
            let steady = flight.fly(120, 1.0, cost);
            assert!(steady.len() > 57 * 120, "{} frames", steady.len());
            assert!(steady.iter().all(|error| (2.4..4.8).contains(error)));
            let rises = steady.windows(3).filter(|errors| errors[0] >= errors[1] && errors[1] < errors[2]);
            assert!(rises.count() <= 3, "it hunts");
        }
    }

    #[test]
    fn it_returns_at_rest_and_picks_up_where_it_was() {
        let mut flight = Flight::new();
        flight.fly(5, 1.0, heavy);
        assert_eq!(flight.fly(1, 0.0, heavy).pop(), Some(1.0));
        assert_eq!(flight.fly(30, 0.0, heavy).pop(), Some(1.0));
        assert!(flight.fly(1, 1.0, heavy).len() > 45);
    }

    #[test]
    fn it_returns_over_easy_land_even_under_vsync() {
        for easy in [5.0, vsynced(5.0)] {
            let mut flight = Flight::new();
            flight.fly(3, 1.0, heavy);
            assert_eq!(flight.fly(20, 1.0, |_| easy).pop(), Some(1.0));
        }
    }

    #[test]
    fn a_pause_raises_nothing_and_a_hopeless_rate_meets_the_limit() {
        let mut flight = Flight::new();
        flight.fly(1, 1.0, |_| 16.0);
        flight.fly(1, 1.0, |_| 5000.0);
        assert!(flight.fly(2, 1.0, |_| 16.0).iter().all(|&error| error == 1.0));
        assert_eq!(flight.fly(10, 1.0, |_| 50.0).pop(), Some(MAX_ERROR));
    }
}
