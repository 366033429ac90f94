//! Choosing the coding that stores a map in the fewest bits, as exactly as the user asks.

use half::f16;

use crate::formats::map::{Coding, MapInfo, Rescaling, Steps};
use crate::formats::write::WriteError;
use crate::terrain::{Grid, HeightRange};

/// How exactly a .drum file keeps heights.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Precision {
    /// Every bit.
    #[default]
    Exact,
    /// To within this many metres, or this many of the map's own units if it has no scale.
    Within(f64),
    /// As 65,536 levels from the lowest height to the highest.
    U16,
    /// As half-precision floats.
    F16,
}

const WHOLE_NUMBERS: Coding = Coding::Steps(Steps { offset: 0.0, step: 1.0 });

/// Looks for a coding that keeps all of a map's heights. Even steps compress far better than floats do.
#[derive(Default)]
pub(super) struct CodingSearch(Vec<Coding>);

impl CodingSearch {
    pub fn new(map: &MapInfo) -> Self {
        let [bottom, top] = map.sample.storable();
        let [low, high] = map.storable;
        let step = (high - low) / (top - bottom);
        let declared = Steps { offset: low - bottom * step, step };
        // Eight bits stretched over sixteen, whole numbers, decimals in text, and Terrarium's fractions.
        let usual = [257.0, 1.0, 0.1, 0.01, 1.0 / 256.0, 0.001].map(|step| Steps { offset: 0.0, step });
        let mut candidates = Vec::from_iter(usual.into_iter().chain([declared]).map(Coding::Steps));
        candidates.extend(map.coding);
        let step_of = |coding: &Coding| coding.steps().map_or(0.0, |steps| steps.step);
        candidates.sort_by(|a, b| step_of(b).total_cmp(&step_of(a)));
        candidates.dedup();
        Self(candidates)
    }

    pub fn add(&mut self, heights: &Grid<f32>) {
        self.0.retain(|coding| coding.keeps(heights.values()));
    }

    /// The coding with the largest steps that keeps the heights, once they have been rescaled.
    pub fn finish(self, rescaling: Rescaling) -> Coding {
        if !rescaling.changes_values() {
            self.0.first().copied().unwrap_or(Coding::Single)
        } else if self.0.contains(&WHOLE_NUMBERS) {
            Coding::Steps(Steps { offset: rescaling.offset, step: rescaling.factor })
        } else {
            Coding::Single
        }
    }
}

impl Precision {
    /// What is left after the heights have already moved by this many metres.
    pub(super) fn less(self, metres: f64) -> Self {
        if let Self::Within(error) = self { Self::Within((error - metres).max(0.0)) } else { self }
    }

    /// The coding for heights in `range` that `exact` keeps. One of their units is `metres` long.
    pub(super) fn coding(self, range: HeightRange, exact: Coding, metres: f64) -> Result<Coding, WriteError> {
        let found = exact.steps();
        let low = f64::from(range.low);
        let high = f64::from(range.high);
        let largest = range.high.max(-range.low);
        Ok(match self {
            Self::Exact => exact,
            Self::Within(error) => steps_within(error / metres, largest, found).map_or(exact, Coding::Steps),
            Self::U16 if low == high || found.is_some_and(|steps| high - low <= steps.step * 65535.0) => {
                exact
            }
            Self::U16 => Coding::Steps(Steps { offset: low, step: (high - low) / 65535.0 }),
            Self::F16 if f16::from_f32(largest).is_finite() => Coding::Half,
            Self::F16 => return Err(WriteError::TooHighForF16),
        })
    }
}

/// The largest steps that move no height by more than `error`, or `None` if none would save anything.
fn steps_within(error: f64, largest: f32, found: Option<Steps>) -> Option<Steps> {
    let error = error.min(largest.into());
    let reach = largest + error as f32;
    // Decoding rounds to `f32` once more, except where every height is a small whole number.
    let last_place = f64::from(reach.next_up() - reach);
    let is_whole = found.is_some_and(|steps| steps.offset.fract() == 0.0 && steps.step.fract() == 0.0);
    let error = if is_whole && last_place <= 1.0 { error } else { error - last_place };
    (error >= last_place).then(|| match found {
        // An odd multiple reaches as many of the old steps on either side.
        Some(Steps { offset, step }) => Steps { offset, step: step * (2.0 * (error / step).floor() + 1.0) },
        None => Steps { offset: 0.0, step: 2.0 * error },
    })
}
