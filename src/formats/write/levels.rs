//! Fitting heights into the 65,536 levels of an unsigned 16-bit sample.

use super::error::WriteError;
use super::losses::ExportLosses;
use crate::formats::map::Heightmap;
use crate::terrain::HeightRange;

const TOP: f64 = u16::MAX as f64;

#[derive(Clone, Copy)]
pub(crate) struct Levels {
    /// The heights of the lowest and the highest level.
    low: f64,
    high: f64,
}

impl Levels {
    /// Refuses a range that would cut off any of the land.
    pub fn given([low, high]: [f64; 2], map: &Heightmap) -> Result<Self, WriteError> {
        let levels = Self { low, high };
        let held = map.range.ok_or(WriteError::AllVoid)?;
        let holds_all = f64::from(held.low) >= low - levels.step() / 2.0
            && f64::from(held.high) <= high + levels.step() / 2.0;
        holds_all.then_some(levels).ok_or(WriteError::BeyondRange(held.low, held.high))
    }

    /// Whole numbers keep a level each if they can, and their own if they can. Others use the range in full.
    pub fn fit(map: &Heightmap) -> Self {
        let HeightRange { low, high } = map.range.unwrap_or(HeightRange { low: 0.0, high: 0.0 });
        let whole_low = f64::from(low);
        let whole_high = f64::from(high);
        if whole_high - whole_low <= TOP && whole_low.abs() < 1e15 && map.holds_whole_numbers() {
            let low = if whole_low >= 0.0 && whole_high <= TOP { 0.0 } else { whole_low };
            return Self { low, high: low + TOP };
        }
        // Shades of grey keep their meaning, so that the samples which an edit missed stay as they were.
        let [black, white] = map.storable;
        if map.sample.is_grey_level() && !map.holds_heights() && black <= whole_low && whole_high <= white {
            return Self { low: black, high: white };
        }
        // These are the short decimals that the user will type to read the file back.
        let [low, high] = [low, high].map(|end| end.to_string().parse().unwrap_or(f64::from(end)));
        Self { low, high: if high > low { high } else { low + low.abs().max(1.0) } }
    }

    pub fn nearest(&self, height: f32) -> u16 {
        ((f64::from(height) - self.low) / self.step() + 0.5) as u16
    }

    /// Measures the error, leaving out voids.
    pub fn losses(&self, map: &Heightmap) -> ExportLosses {
        let error = |&height: &f32| {
            let restored = self.low + f64::from(self.nearest(height)) * self.step();
            let as_read = f64::from(restored as f32);
            let [exactly, as_read] = [restored, as_read].map(|restored| (restored - f64::from(height)).abs());
            if as_read == 0.0 { 0.0 } else { exactly.max(as_read) }
        };
        let range = [self.low, self.high];
        let would_be_assumed = !map.holds_heights() && range == map.storable;
        ExportLosses {
            largest_error: map.samples.values().iter().map(error).fold(0.0, f64::max),
            range: if would_be_assumed { None } else { Some(range) },
            ..ExportLosses::default()
        }
    }

    fn step(&self) -> f64 {
        (self.high - self.low) / TOP
    }
}
