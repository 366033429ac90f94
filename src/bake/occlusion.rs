//! What the surrounding land keeps from a place: the sun, and some of the sky.
//!
//! Both are gathered in a cascade of grids, each twice as coarse as the last and looking twice as far. The grids
//! are the map's own, so that regions baked apart agree along their borders.

use glam::{DVec2, IVec2, UVec2, Vec3Swizzles};

use super::look::Sun;
use super::texels::Texels;
use crate::terrain::{Grid, Region, Source, SourceError, tile_count};

/// Each grid looks this many of its cells towards the sun.
const STEPS: u32 = 16;
const COARSEST_STRIDE: u32 = 16;
/// Shadows are at most this many cells long.
const REACH: u32 = STEPS * COARSEST_STRIDE;
/// How far to each side, in a grid's cells, it looks for higher ground.
const HOLLOW_RADIUS: i32 = 2;

/// At each point of a grid.
pub(super) struct Occlusion {
    /// The slope up to the skyline towards the sun.
    skylines: Grid<f32>,
    /// How far the point lies below its surroundings, as a sum of slopes.
    hollows: Grid<f32>,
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
        let first = region.first / stride;
        let last = tile_count(region.last, stride).max(first + 1);
        let covered = Region { first: first * stride, last: last * stride };
        let coarser = (stride < COARSEST_STRIDE)
            .then(|| Self::cascade(source, covered, 2 * stride, STEPS / 2 + 1, sun))
            .transpose()?;

        let scale = source.scale();
        let step = towards(sun, scale.spacing);
        let last_step = STEPS.min(REACH / stride);
        let furthest = (step * f64::from(last_step)).as_ivec2();
        let before = furthest.min(IVec2::ZERO) - HOLLOW_RADIUS - 1;
        let after = furthest.max(IVec2::ZERO) + HOLLOW_RADIUS + 1;
        let (heights, without_gaps) =
            read(source, first.as_ivec2() + before, last.as_ivec2() + after, stride)?;
        let land = without_gaps.as_ref().unwrap_or(&heights);
        let size = last - first + 1;
        let row_at = |offset: IVec2, row: u32| part_of_row(land, offset - before, row, size.x);
        let own_row = |row: u32| part_of_row(&heights, -before, row, size.x);
        let slope_over =
            |cells: DVec2| (scale.height_unit / (cells * f64::from(stride) * scale.spacing).length()) as f32;

        let [mut skylines, mut hollows] = match coarser {
            Some(Self { skylines, hollows, first: corner, .. }) => {
                [skylines, hollows].map(|far| doubled(&far, (covered.first - corner) / stride, size))
            }
            None => [(); 2].map(|()| Grid::filled(size, 0.0)),
        };
        for offset in (nearest_step..=last_step).map(|steps| step * f64::from(steps)) {
            // One axis is whole, so two samples are enough to interpolate between.
            let share = (offset - offset.floor()).max_element() as f32;
            let per_height = slope_over(offset);
            let offsets = [offset.floor().as_ivec2(), offset.ceil().as_ivec2()];
            for row in 0..size.y {
                let [low, high] = offsets.map(|offset| row_at(offset, row));
                let own = own_row(row);
                for (((steepest, low), high), own) in
                    skylines.row_mut(row).iter_mut().zip(low).zip(high).zip(own)
                {
                    *steepest = steepest.max((low + (high - low) * share - own) * per_height);
                }
            }
        }
        let [across, down] =
            [DVec2::X, DVec2::Y].map(|way| 0.25 * slope_over(way * f64::from(HOLLOW_RADIUS)));
        for row in (0..size.y).filter(|_| stride <= COARSEST_STRIDE) {
            let ways = [IVec2::ZERO, IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y];
            let [own, west, east, north, south] = ways.map(|way| row_at(way * HOLLOW_RADIUS, row));
            for (i, hollow) in hollows.row_mut(row)[..size.x as usize].iter_mut().enumerate() {
                let bend =
                    (west[i] + east[i] - 2.0 * own[i]) * across + (north[i] + south[i] - 2.0 * own[i]) * down;
                *hollow += if bend.is_nan() { 0.0 } else { bend };
            }
        }
        Ok(Self { skylines, hollows, first: covered.first, stride })
    }

    /// The skyline and the hollow at each of some texels in the region.
    pub fn at(&self, texels: Texels) -> [Grid<f32>; 2] {
        let place = |position, axis: usize| (position - f64::from(self.first[axis])) / f64::from(self.stride);
        [&self.skylines, &self.hollows].map(|grid| texels.read(grid, place))
    }
}

/// Part of a grid with a point put between each two, from the index `first` of the result on.
fn doubled(grid: &Grid<f32>, first: UVec2, size: UVec2) -> Grid<f32> {
    let mut doubled = Grid::filled(size, 0.0);
    let width = grid.size().x as usize;
    let mut coarse = vec![0.0; width];
    let mut fine = vec![[0.0; 2]; width];
    for row in 0..size.y {
        let north = grid.row((first.y + row) / 2);
        let south = grid.row((first.y + row).div_ceil(2));
        coarse
            .iter_mut()
            .zip(north)
            .zip(south)
            .for_each(|((mean, north), south)| *mean = (north + south) / 2.0);
        fine.iter_mut()
            .zip(&coarse)
            .zip(&coarse[1..])
            .for_each(|((two, &west), east)| *two = [west, (west + east) / 2.0]);
        fine[width - 1][0] = coarse[width - 1];
        doubled.row_mut(row).copy_from_slice(&fine.as_flattened()[first.x as usize..][..size.x as usize]);
    }
    doubled
}

/// `length` values of a row, where rows and columns count from `corner`.
#[inline]
fn part_of_row(grid: &Grid<f32>, corner: IVec2, row: u32, length: u32) -> &[f32] {
    &grid.row(corner.y as u32 + row)[corner.x as usize..][..length as usize]
}

/// Every `stride`th sample between two indices, which may be off the map: its edge stands in there. If some are in a gap,
/// it also gives a copy in which those are NaN, and so shade nothing.
fn read(
    source: &dyn Source,
    first: IVec2,
    last: IVec2,
    stride: u32,
) -> Result<(Grid<f32>, Option<Grid<f32>>), SourceError> {
    let cells = source.cells();
    let start = first.max(IVec2::ZERO).as_uvec2().min((cells - 1) / stride);
    let region = Region { first: start * stride, last: (last.as_uvec2() * stride).min(cells) };
    let heights = source.samples(region, stride)?;
    let without_gaps = source
        .gaps(region, stride)?
        .map(|gaps| Grid::from_fn(gaps.size(), |at| if gaps[at] { f32::NAN } else { heights[at] }));
    let extend = |read: &Grid<f32>| extended(read, first - start.as_ivec2(), (last - first + 1).as_uvec2());
    Ok((extend(&heights), without_gaps.as_ref().map(extend)))
}

/// The values of a grid from `offset` on. Its edge stands in for those that it lacks.
fn extended(read: &Grid<f32>, offset: IVec2, size: UVec2) -> Grid<f32> {
    let most = read.size().as_ivec2() - 1;
    let mut heights = Grid::filled(size, 0.0);
    for row in 0..heights.size().y {
        let from = read.row((row as i32 + offset.y).clamp(0, most.y) as u32);
        let to = heights.row_mut(row);
        let (before, on_map) = to.split_at_mut(offset.x.min(0).unsigned_abs() as usize);
        let from = &from[offset.x.clamp(0, most.x) as usize..];
        let (on_map, after) = on_map.split_at_mut(from.len().min(on_map.len()));
        before.fill(from[0]);
        on_map.copy_from_slice(&from[..on_map.len()]);
        after.fill(from[from.len() - 1]);
    }
    heights
}
