//! The statistics of some frames' times.

use std::time::Duration;

/// In milliseconds, shortest first. There must be at least one before any statistic is asked for.
#[derive(Default)]
pub(super) struct Times(Vec<f64>);

impl Times {
    pub fn add(&mut self, time: Duration) {
        let time = milliseconds(time);
        let place = self.0.partition_point(|&earlier| earlier < time);
        self.0.insert(place, time);
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn mean(&self) -> f64 {
        self.0.iter().sum::<f64>() / self.0.len() as f64
    }

    /// By nearest rank, so it is the time of a real frame.
    pub fn percentile(&self, percent: usize) -> f64 {
        self.0[(self.0.len() * percent).div_ceil(100) - 1]
    }

    pub fn median(&self) -> f64 {
        self.percentile(50)
    }

    /// Half of the interquartile range, as a share of the median. Like the median, it ignores a few odd frames.
    pub fn spread(&self) -> f64 {
        (self.percentile(75) - self.percentile(25)) / 2.0 / self.median()
    }
}

impl FromIterator<Duration> for Times {
    fn from_iter<I: IntoIterator<Item = Duration>>(times: I) -> Self {
        let mut sorted: Vec<f64> = times.into_iter().map(milliseconds).collect();
        sorted.sort_by(f64::total_cmp);
        Self(sorted)
    }
}

/// Whether so many frames make a percentile more than another name for the slowest of them.
pub(super) fn has_percentile(frames: usize, percent: usize) -> bool {
    frames * (100 - percent) >= 100
}

pub(super) fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let times: Times = (1..=200).rev().map(Duration::from_secs).collect();
        assert_eq!(
            [50, 95, 99, 100].map(|percent| times.percentile(percent) / 1e3),
            [100.0, 190.0, 198.0, 200.0]
        );
        assert_eq!(times.mean(), 100_500.0);
    }

    #[test]
    fn one_stalled_frame_moves_neither_the_median_nor_the_spread() {
        let mut times = Times::default();
        for seconds in [11, 900, 9, 10, 8] {
            times.add(Duration::from_secs(seconds));
        }
        assert_eq!((times.median(), times.spread()), (10_000.0, 0.1));
    }

    #[test]
    fn a_percentile_needs_a_frame_above_it() {
        let has = [(19, 95), (20, 95), (99, 99), (100, 99)]
            .map(|(frames, percent)| has_percentile(frames, percent));
        assert_eq!(has, [false, true, false, true]);
    }
}
