//! Land made from a seed, a piece at a time. A sample's height depends on the seed and its place alone.

mod noise;
mod refine;
mod shape;
#[cfg(test)]
mod tests;

use glam::{DVec2, UVec2};

use self::shape::{HIGHEST, SPACING, Shape};
use super::grid::Grid;
use super::region::{HeightRange, Region, coordinates};
use super::scale::Scale;
use super::source::{PatchPlan, Source};
use super::surface::deepest_crease;
use crate::pyramid::SourceError;

/// A patch's range is planned from this many cells a side, which costs a fiftieth of its heights.
const RANGE_SIDE: u32 = 32;

/// Mountain ranges, valleys and plains, made as they are asked for. A smaller map is the north-west corner of
/// a larger one with the same seed.
#[derive(Clone, Debug)]
pub struct GeneratedLand {
    shape: Shape,
    cells: UVec2,
    scale: Scale,
}

impl GeneratedLand {
    /// The most samples on a side.
    pub const MOST_SAMPLES: u32 = (1 << 20) + 1;

    /// A square with heights in metres, 12 m apart. `None` unless `samples` is from 2 to the most.
    pub fn new(seed: u64, samples: u32) -> Option<Self> {
        let scale = Scale { spacing: DVec2::splat(SPACING.into()), ..Scale::default() };
        (2..=Self::MOST_SAMPLES).contains(&samples).then(|| Self {
            shape: Shape::new(seed),
            cells: UVec2::splat(samples - 1),
            scale,
        })
    }

    /// The same heights, placed otherwise in the world.
    pub fn with_scale(self, scale: Scale) -> Self {
        Self { scale, ..self }
    }

    /// [`Source::samples`], which here cannot fail.
    pub(crate) fn heights(&self, Region { first, last }: Region, stride: u32) -> Grid<f32> {
        let [columns, rows] = [0, 1].map(|axis| {
            Vec::from_iter((first[axis]..last[axis]).step_by(stride as usize).chain([last[axis]]))
        });
        refine::heights(&self.shape, &columns, &rows)
    }

    /// A range that holds the heights of a region, from those at a stride.
    fn rough_range(&self, region: Region, stride: u32) -> HeightRange {
        let slack = self.slack(region, stride);
        if slack >= HIGHEST {
            return self.range();
        }
        HeightRange::of(self.heights(region, stride).values()).widened(slack).intersection(self.range())
    }

    /// A narrow cell at the map's edge is part of a whole one. Its corners can be off that one's surface by the
    /// slack again, and its diagonal misses that one's crease.
    fn slack(&self, region: Region, stride: u32) -> f32 {
        let whole = Region { last: region.last.map(|last| last.next_multiple_of(stride)), ..region };
        if whole == region {
            return refine::slack(stride);
        }
        let strips = [whole.first.with_x(whole.last.x - stride), whole.first.with_y(whole.last.y - stride)];
        let creases = strips.map(|first| {
            let strip = self.heights(Region { first, ..whole }, stride);
            deepest_crease(&strip, coordinates(strip.size() - 1))
        });
        2.0 * refine::slack(stride) + creases[0].max(creases[1])
    }
}

impl Source for GeneratedLand {
    fn cells(&self) -> UVec2 {
        self.cells
    }

    fn scale(&self) -> Scale {
        self.scale
    }

    fn range(&self) -> HeightRange {
        HeightRange { low: 0.0, high: HIGHEST }
    }

    fn may_wait(&self) -> bool {
        false
    }

    fn samples(&self, region: Region, stride: u32) -> Result<Grid<f32>, SourceError> {
        Ok(self.heights(region, stride))
    }

    fn plan_patch(&self, region: Region) -> Result<Option<PatchPlan>, SourceError> {
        let side = region.cells().max_element().next_power_of_two();
        let coarse = (side / 128).max(1);
        let fine = (side / 256).max(1);
        let width = f64::from(side) * self.scale.spacing.element_product().sqrt() / self.scale.height_unit;
        // Slack costs triangles in every frame, and samples cost time only once.
        let stride =
            if f64::from(refine::slack(coarse).min(HIGHEST)) <= width / 400.0 { coarse } else { fine };
        let range = self.rough_range(region, (side / RANGE_SIDE).max(1));
        Ok(Some(PatchPlan { stride, range, slack: self.slack(region, stride).min(HIGHEST) }))
    }
}
