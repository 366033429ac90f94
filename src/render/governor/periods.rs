//! Measuring the time from frame to frame.

/// The least that a measurement takes, in seconds and in frames.
const MIN_SECONDS: f64 = 0.25;
const MIN_FRAMES: u32 = 3;

/// The frames of the measurement under way, in seconds.
#[derive(Default)]
pub(super) struct Periods {
    count: u32,
    total: f64,
    longest: f64,
}

impl Periods {
    /// Returns the mean once there are enough, and starts again. The longest is left out, since it may be a pause and no
    /// frame's fault.
    pub fn add(&mut self, period: f64) -> Option<f64> {
        self.count += 1;
        self.total += period;
        self.longest = self.longest.max(period);
        let measured = self.total - self.longest;
        if self.count < MIN_FRAMES || measured < MIN_SECONDS {
            return None;
        }
        let mean = measured / f64::from(self.count - 1);
        *self = Self::default();
        Some(mean)
    }
}
