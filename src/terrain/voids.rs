//! Samples with no data: filling them so that the land can be drawn, and remembering where they were.

use glam::{UVec2, Vec2};

use super::grid::Grid;
use super::region::{Region, coordinates};
use super::sampling::Sampling;

/// Passes of averaging at full size. Each coarser level, a quarter the size, gets twice as many.
const RELAXATIONS: usize = 8;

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
    pub(super) fn empty(size: UVec2) -> Self {
        Self { words: Grid::filled(size.with_x(size.x.div_ceil(64)), 0) }
    }

    pub(crate) fn from_flags(flags: &Grid<bool>) -> Self {
        Self::matching(flags, |&is_void| is_void)
    }

    fn matching<T>(values: &Grid<T>, is_void: impl Fn(&T) -> bool) -> Self {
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

    pub(super) fn set(&mut self, at: UVec2, is_void: bool) {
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
    pub fn count(&self) -> u64 {
        self.words.values().iter().map(|word| u64::from(word.count_ones())).sum()
    }

    pub(super) fn for_each(&self, mut visit: impl FnMut(UVec2)) {
        for (at, mut word) in coordinates(self.words.size()).zip(self.words.values().iter().copied()) {
            while word != 0 {
                visit(at.with_x(at.x * 64 + word.trailing_zeros()));
                word &= word - 1;
            }
        }
    }
}

/// Stretches a smooth membrane over each patch of NaN, within the range of the other heights. It starts
/// from a map of half the size, filled likewise, so the time is linear. A map that is all NaN stays so.
pub(crate) fn fill_voids(heights: &mut Grid<f32>) -> VoidMask {
    fill(heights, RELAXATIONS)
}

fn fill(heights: &mut Grid<f32>, relaxations: usize) -> VoidMask {
    let voids = VoidMask::matching(heights, |height| height.is_nan());
    let last = heights.size() - 1;
    if voids.count() == 0 || last == UVec2::ZERO {
        return voids;
    }
    let mut coarse = halved(heights);
    fill(&mut coarse, 2 * relaxations);
    voids.for_each(|at| heights[at] = interpolate(&coarse, (at.as_vec2() - 0.5) / 2.0));
    for _ in 0..relaxations {
        voids.for_each(|at| {
            let [across, down] = UVec2::AXES
                .map(|step| heights[at.saturating_sub(step)].midpoint(heights[(at + step).min(last)]));
            heights[at] = across.midpoint(down);
        });
    }
    voids
}

/// The mean of each block of four, leaving out NaN.
fn halved(heights: &Grid<f32>) -> Grid<f32> {
    let last = heights.size() - 1;
    Grid::from_fn(last / 2 + 1, |at| {
        let block =
            [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|corner| heights[(at * 2 + corner).min(last)]);
        let known = block.into_iter().filter(|height| !height.is_nan());
        (known.clone().map(f64::from).sum::<f64>() / known.count() as f64) as f32
    })
}

fn interpolate(heights: &Grid<f32>, position: Vec2) -> f32 {
    let last = heights.size() - 1;
    let position = position.clamp(Vec2::ZERO, last.as_vec2());
    let first = position.as_uvec2();
    let within = position.fract();
    let mix = |a: f32, b: f32, share: f32| a + (b - a) * share;
    let along = |west: UVec2| mix(heights[west], heights[(west + UVec2::X).min(last)], within.x);
    mix(along(first), along((first + UVec2::Y).min(last)), within.y)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hole_in_a_slope_is_filled_with_the_slope() {
        let slope = |at: UVec2| 1000.0 + 3.0 * at.x as f32 - 2.0 * at.y as f32;
        let in_hole = |at: UVec2| at.as_vec2().distance(Vec2::new(70.0, 45.0)) < 30.0;
        let size = UVec2::new(131, 100);
        let mut heights = Grid::from_fn(size, |at| if in_hole(at) { f32::NAN } else { slope(at) });
        let voids = fill_voids(&mut heights);
        for at in coordinates(size) {
            assert_eq!(voids.contains(at), in_hole(at));
            // The slope falls by 216 across the hole, and by 3.6 from one sample to the next.
            let tolerance = if in_hole(at) { 3.6 } else { 0.0 };
            assert!((heights[at] - slope(at)).abs() <= tolerance, "{} at {at}", heights[at] - slope(at));
        }
    }

    #[test]
    fn one_sample_fills_a_map_of_any_shape() {
        for size in [UVec2::new(2, 2), UVec2::new(3, 500), UVec2::new(65, 1)] {
            let mut heights = Grid::from_fn(size, |at| if at == size - 1 { 7.5 } else { f32::NAN });
            assert_eq!(fill_voids(&mut heights).count(), u64::from(size.element_product()) - 1);
            assert!(heights.values().iter().all(|&height| height == 7.5));
        }
    }
}
