//! Finding the evenly spaced lines on which a list of coordinates lies.

use std::collections::HashSet;

/// How far from its line, in steps, a rounded coordinate may be.
const TOLERANCE: f64 = 0.2;

/// The distinct coordinates along one axis.
#[derive(Default)]
pub(super) struct Coordinates(HashSet<u64>);

impl Coordinates {
    pub fn insert(&mut self, coordinate: f64) {
        self.0.insert(coordinate.to_bits());
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// `None` if they are all the same.
    pub fn into_axis(self) -> Option<Axis> {
        let mut sorted: Vec<f64> = self.0.into_iter().map(f64::from_bits).collect();
        sorted.sort_by(f64::total_cmp);
        let first = *sorted.first()?;
        let span = sorted.last()? - sorted.first()?;
        // Far smaller gaps than any grid has are noise in the last digits.
        let gaps = sorted.windows(2).map(|pair| pair[1] - pair[0]);
        let mut gaps: Vec<f64> = gaps.filter(|&gap| gap > span * 1e-6).collect();
        gaps.sort_by(f64::total_cmp);
        // The median, so that one stray point is found out and does not set the step.
        let usual = *gaps.get(gaps.len().checked_sub(1)? / 2)?;
        let steps: f64 = gaps.iter().map(|gap| (gap / usual).round()).sum();
        Some(Axis { first, step: span / steps, count: steps as u32 + 1 })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub first: f64,
    pub step: f64,
    pub count: u32,
}

impl Axis {
    /// The line on which a coordinate lies, if any.
    pub fn index(&self, coordinate: f64) -> Option<u32> {
        let position = (coordinate - self.first) / self.step;
        ((position - position.round()).abs() <= TOLERANCE)
            .then(|| (position.round() as u32).min(self.count - 1))
    }
}
