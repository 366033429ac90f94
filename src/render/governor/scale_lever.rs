//! Lowering the scale, which saves pixels.
//!
//! Each scale needs a framebuffer of its own size, so the scale moves between a few rungs and does not glide.

use super::patience::Patience;
use crate::render::settings::Settings;

/// Enlarging reads a texel for every pixel of the window, which on a small GPU costs a good part of what the land does.
/// So a scale near 1 would be slower than 1 itself, and the first rung halves the pixels. Each of the rest saves a fifth.
const RUNGS: [f64; 10] = [0.7, 0.63, 0.56, 0.5, 0.45, 0.4, 0.35, 0.31, 0.28, 0.25];

pub(super) struct ScaleLever {
    /// The scale while the camera moves: `max`, or a rung.
    value: f64,
    value_before_release: f64,
    min: f64,
    /// The scale that was asked for.
    max: f64,
    patience: Patience,
}

impl ScaleLever {
    pub fn new() -> Self {
        Self { value: 1.0, value_before_release: 1.0, min: 1.0, max: 1.0, patience: Patience::new() }
    }

    pub fn set_range(&mut self, settings: &Settings) {
        self.min = settings.min_scale;
        self.max = settings.scale;
        self.value = self.value.clamp(self.lowest(), self.max);
    }

    pub fn value(&self) -> f64 {
        self.value
    }

    pub fn coarseness(&self) -> f64 {
        (self.max / self.value).powi(2)
    }

    pub fn has_rungs(&self) -> bool {
        self.lowest() < self.max
    }

    pub fn has_room(&self) -> bool {
        self.lowest() < self.value
    }

    /// Goes down a rung, if there is one.
    pub fn pull(&mut self) {
        let lower = self.rungs().find(|&rung| rung < self.value);
        self.value = lower.unwrap_or(self.value);
    }

    pub fn release(&mut self) {
        self.value_before_release = self.value;
        self.value = self.max;
    }

    pub fn undo_release(&mut self) {
        self.value = self.value_before_release;
    }

    pub fn note_miss(&mut self) {
        self.patience.start_again();
    }

    /// Goes up a rung if the rate is sure to hold there, or as a trial when one is due. False if nothing changed.
    pub fn try_rising(&mut self, load: f64) -> bool {
        if self.value == self.max {
            return false;
        }
        let higher = self.rungs().rfind(|&rung| rung > self.value).unwrap_or(self.max);
        // At worst, all of a frame's time goes on its pixels.
        let worst_load = load * (higher / self.value).powi(2);
        let rises = worst_load < 1.0 || self.patience.count_towards_trial();
        if rises {
            self.value = higher;
        }
        rises
    }

    pub fn keep_rise(&mut self) {
        self.patience.note_success();
    }

    pub fn undo_rise(&mut self) {
        self.patience.note_failure();
        self.pull();
    }

    /// The rungs that may be used, highest first.
    fn rungs(&self) -> impl DoubleEndedIterator<Item = f64> {
        RUNGS.into_iter().filter(|rung| (self.min..self.max).contains(rung))
    }

    fn lowest(&self) -> f64 {
        self.rungs().next_back().unwrap_or(self.max)
    }
}
