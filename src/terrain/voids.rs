//! Remembering which samples had no data.

use glam::UVec2;

use super::grid::Grid;
use super::region::Region;
use super::sampling::Sampling;

/// Which samples of a map had no data, at a bit each.
#[derive(Clone, Debug, PartialEq)]
pub struct VoidMask {
    /// Each holds 64 samples of a row.
    words: Grid<u64>,
}

/// What the samples of a region are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Coverage {
    Land,
    Void,
    Mixed,
}

impl VoidMask {
    #[cfg(feature = "formats")]
    pub(crate) fn empty(size: UVec2) -> Self {
        Self { words: Grid::filled(size.with_x(size.x.div_ceil(64)), 0) }
    }

    pub(crate) fn from_flags(flags: &Grid<bool>) -> Self {
        Self::matching(flags, |&is_void| is_void)
    }

    pub(crate) fn matching<T>(values: &Grid<T>, is_void: impl Fn(&T) -> bool) -> Self {
        let size = values.size();
        let words = Grid::from_fn(size.with_x(size.x.div_ceil(64)), |at| {
            let run = values.row(at.y)[at.x as usize * 64..].iter().take(64);
            run.enumerate().fold(0, |word, (bit, value)| word | u64::from(is_void(value)) << bit)
        });
        Self { words }
    }

    /// Whether the sample at a (column, row) of the map had no data.
    pub fn contains(&self, at: UVec2) -> bool {
        self.words[at.with_x(at.x / 64)] >> (at.x % 64) & 1 == 1
    }

    pub(crate) fn set(&mut self, at: UVec2, is_void: bool) {
        let word = &mut self.words[at.with_x(at.x / 64)];
        *word = *word & !(1 << (at.x % 64)) | u64::from(is_void) << (at.x % 64);
    }

    /// Every `stride`th flag of a region. `None` if all of its samples are land, those between included.
    pub(super) fn sampled(&self, region: Region, stride: u32) -> Option<Grid<bool>> {
        if self.coverage(region) == Coverage::Land {
            return None;
        }
        let sampling = Sampling { region, stride };
        Some(Grid::from_fn(sampling.size(), |at| self.contains(sampling.position(at))))
    }

    pub(crate) fn coverage(&self, Region { first, last }: Region) -> Coverage {
        let starts_void = self.contains(first);
        let expected = if starts_void { u64::MAX } else { 0 };
        for word in first.x / 64..=last.x / 64 {
            let from_first = u64::MAX << first.x.saturating_sub(word * 64);
            let to_last = u64::MAX >> (word * 64 + 63).saturating_sub(last.x);
            let differs = |row| (self.words[UVec2::new(word, row)] ^ expected) & from_first & to_last != 0;
            if (first.y..=last.y).any(differs) {
                return Coverage::Mixed;
            }
        }
        if starts_void { Coverage::Void } else { Coverage::Land }
    }

    /// How many samples had no data.
    #[cfg(feature = "formats")]
    pub fn count(&self) -> u64 {
        self.words.values().iter().map(|word| u64::from(word.count_ones())).sum()
    }

    #[cfg(feature = "formats")]
    pub(crate) fn for_each(&self, mut visit: impl FnMut(UVec2)) {
        for at in super::coordinates(self.words.size()) {
            let mut word = self.words[at];
            while word != 0 {
                visit(at.with_x(at.x * 64 + word.trailing_zeros()));
                word &= word - 1;
            }
        }
    }
}
