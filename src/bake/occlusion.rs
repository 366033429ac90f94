//! What the surrounding land keeps from a place: the sun, and some of the sky.
//!
//! Both are gathered in a cascade of grids, each twice as coarse as the last and looking twice as far. The grids
//! are the map's own, so that regions baked apart agree along their borders.

use glam::{DVec2, IVec2, UVec2, Vec2, Vec3Swizzles};

use super::look::Sun;
use crate::terrain::{Grid, Region, Source, SourceError};

/// Each grid looks this many of its cells towards the sun.
const STEPS: u32 = 16;
const COARSEST_STRIDE: u32 = 16;
/// Shadows are at most this many cells long.
const REACH: u32 = STEPS * COARSEST_STRIDE;
/// How far to each side, in a grid's cells, it looks for higher ground.
const HOLLOW_RADIUS: i32 = 2;

/// At each point of a grid: x is the slope up to the skyline towards the sun, and y how far the point lies
/// below its surroundings, as a sum of slopes.
pub(crate) struct Occlusion {
    values: Grid<Vec2>,
    first: UVec2,
    stride: u32,
}

/// The samples whose occlusion can depend on those of `changed`.
pub(crate) fn reached_from(changed: Region, sun: Sun, spacing: DVec2) -> Region {
    let shadow = (towards(sun, spacing) * -f64::from(REACH)).as_ivec2();
    let Region { first, last } = changed.grown((HOLLOW_RADIUS as u32 + 2) * COARSEST_STRIDE);
    Region {
        first: first.min(first.saturating_add_signed(shadow)),
        last: last.max(last.saturating_add_signed(shadow)),
    }
}

/// One step towards the sun, in samples: 1 along the faster axis.
fn towards(sun: Sun, spacing: DVec2) -> DVec2 {
    let way = Sun { elevation: 0.0, ..sun }.direction().xz() / spacing;
    way / way.abs().max_element()
}

impl Occlusion {
    /// The occlusion over a region, at every `stride`th sample, which is a power of two.
    pub fn gather(source: &dyn Source, region: Region, stride: u32, sun: Sun) -> Result<Self, SourceError> {
        Self::cascade(source, region, stride, 1, sun)
    }

    /// Looks from `nearest_step` on: a finer grid sees to what is nearer.
    fn cascade(
        source: &dyn Source,
        region: Region,
        stride: u32,
        nearest_step: u32,
        sun: Sun,
    ) -> Result<Self, SourceError> {
        let (first, last) = (region.first / stride, region.last.map(|last| last.div_ceil(stride)));
        let covered = Region { first: first * stride, last: last * stride };
        let coarser = (stride < COARSEST_STRIDE)
            .then(|| Self::cascade(source, covered, 2 * stride, STEPS / 2 + 1, sun))
            .transpose()?;

        let scale = source.scale();
        let (step, last_step) = (towards(sun, scale.spacing), STEPS.min(REACH / stride));
        let furthest = (step * f64::from(last_step)).as_ivec2();
        let (before, after) =
            (furthest.min(IVec2::ZERO) - HOLLOW_RADIUS - 1, furthest.max(IVec2::ZERO) + HOLLOW_RADIUS + 1);
        let heights = clamped_samples(source, first.as_ivec2() + before, last.as_ivec2() + after, stride)?;
        let size = last - first + 1;
        let row_at = |offset: IVec2, row: u32| {
            let start = (offset - before).as_uvec2();
            &heights.row(start.y + row)[start.x as usize..][..size.x as usize]
        };
        let slope_over =
            |cells: DVec2| (scale.height_unit / (cells * f64::from(stride) * scale.spacing).length()) as f32;

        let mut values = Vec::with_capacity(size.element_product() as usize);
        let mut skyline = vec![0.0_f32; size.x as usize];
        for row in 0..size.y {
            let own = row_at(IVec2::ZERO, row);
            skyline.fill(0.0);
            for offset in (nearest_step..=last_step).map(|steps| step * f64::from(steps)) {
                // One axis is whole, so two samples are enough to interpolate between.
                let (share, per_height) =
                    ((offset - offset.floor()).max_element() as f32, slope_over(offset));
                let (low, high) =
                    (row_at(offset.floor().as_ivec2(), row), row_at(offset.ceil().as_ivec2(), row));
                for (((steepest, low), high), own) in skyline.iter_mut().zip(low).zip(high).zip(own) {
                    let slope = (low + (high - low) * share - own) * per_height;
                    *steepest = if slope > *steepest { slope } else { *steepest };
                }
            }
            let [west, east, north, south] =
                [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y].map(|way| row_at(way * HOLLOW_RADIUS, row));
            let weight = if stride <= COARSEST_STRIDE { 0.25 } else { 0.0 };
            let [across, down] =
                [DVec2::X, DVec2::Y].map(|way| weight * slope_over(way * f64::from(HOLLOW_RADIUS)));
            values.extend((0..size.x as usize).map(|i| {
                let hollow =
                    (west[i] + east[i] - 2.0 * own[i]) * across + (north[i] + south[i] - 2.0 * own[i]) * down;
                let far = coarser.as_ref().map_or(Vec2::ZERO, |coarser| {
                    coarser.between((first + UVec2::new(i as u32, row)) * stride)
                });
                Vec2::new(skyline[i].max(far.x), hollow + far.y)
            }));
        }
        let values = Grid::new(size, values).expect("each row has a value for each column");
        Ok(Self { values, first: covered.first, stride })
    }

    /// The occlusion at a position in the region, in samples.
    pub fn at(&self, position: DVec2) -> Vec2 {
        self.values.interpolated(((position - self.first.as_dvec2()) / f64::from(self.stride)).as_vec2())
    }

    /// As [`at`](Self::at), for a point of the next finer grid.
    fn between(&self, sample: UVec2) -> Vec2 {
        let halves = (sample - self.first) >> (self.stride.trailing_zeros() - 1);
        let corners = Region { first: halves / 2, last: (halves + 1) / 2 }.corners();
        corners.iter().map(|&corner| self.values[corner]).sum::<Vec2>() / 4.0
    }
}

/// Every `stride`th sample between two indices, which may be off the map: its edge stands in there.
fn clamped_samples(
    source: &dyn Source,
    first: IVec2,
    last: IVec2,
    stride: u32,
) -> Result<Grid<f32>, SourceError> {
    let cells = source.cells();
    let start = first.max(IVec2::ZERO).as_uvec2().min((cells - 1) / stride);
    let read = source
        .samples(Region { first: start * stride, last: (last.as_uvec2() * stride).min(cells) }, stride)?;
    let (offset, most) = (first - start.as_ivec2(), read.size().as_ivec2() - 1);
    Ok(Grid::from_fn((last - first + 1).as_uvec2(), |at| {
        read[(at.as_ivec2() + offset).clamp(IVec2::ZERO, most).as_uvec2()]
    }))
}
