//! What the surrounding land keeps from a place: the sun, and some of the sky.
//!
//! Both are gathered in a cascade of grids, each twice as coarse as the last and looking twice as far. The grids
//! are the map's own, so that regions baked apart agree along their borders.
//!
//! The shadows are a horizon map for one direction (Max, "Horizon Mapping: Shadows for Bump-Mapped Surfaces", 1988).

use glam::{DVec2, IVec2, UVec2, Vec3Swizzles};

use super::look::Sun;
use super::texels::Texels;
use crate::fused::mix;
use crate::terrain::{Grid, Region, Scale, Source, SourceError, tile_count};

/// Each grid looks this many of its cells towards the sun.
const STEPS: u32 = 16;
/// Taking several steps in one pass over a grid saves loading and storing it for each.
const STEPS_AT_ONCE: usize = 4;
const COARSEST_STRIDE: u32 = 16;
/// Shadows are at most this many cells long.
const REACH: u32 = STEPS * COARSEST_STRIDE;
/// How far to each side, in a grid's cells, each grid looks for higher ground.
const HOLLOW_RADIUS: i32 = 2;

/// The occlusion at each point of a grid.
pub(super) struct Occlusion {
    /// The slope up to the skyline towards the sun.
    skylines: Grid<f32>,
    /// How far the point lies below its surroundings, as a sum of slopes.
    hollows: Grid<f32>,
    /// The sample at the grid's first point.
    first: UVec2,
    stride: u32,
}

/// The heights of one grid of the cascade, with a border that holds all that its points look at.
struct Surroundings {
    heights: Grid<f32>,
    /// If some heights are in a gap, a copy in which those are NaN, and so shade nothing.
    without_gaps: Option<Grid<f32>>,
    /// The index in `heights` of the grid's first point.
    border: IVec2,
    /// The points in a row of the grid.
    width: u32,
    stride: u32,
    scale: Scale,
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

    /// One grid, on top of all the coarser ones. It looks from `nearest_step` on, since a finer grid sees to what is
    /// nearer.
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

        let step = towards(sun, source.scale().spacing);
        let last_step = STEPS.min(REACH / stride);
        let furthest = (step * f64::from(last_step)).as_ivec2();
        let surroundings = Surroundings::read(source, Region { first, last }, furthest, stride)?;

        let size = last - first + 1;
        let [mut skylines, mut hollows] = match coarser {
            Some(Self { skylines, hollows, first: corner, .. }) => {
                [skylines, hollows].map(|far| doubled(&far, (covered.first - corner) / stride, size))
            }
            None => [(); 2].map(|()| Grid::filled(size, 0.0)),
        };
        for first_step in (nearest_step..=last_step).step_by(STEPS_AT_ONCE) {
            let offset = |later: usize| step * f64::from(last_step.min(first_step + later as u32));
            surroundings.raise_skylines(&mut skylines, std::array::from_fn(offset));
        }
        if stride <= COARSEST_STRIDE {
            surroundings.add_hollows(&mut hollows);
        }
        Ok(Self { skylines, hollows, first: covered.first, stride })
    }

    /// The skyline and the hollow at each of some texels in the region.
    pub fn at(&self, texels: Texels) -> [Grid<f32>; 2] {
        let place = |position, axis: usize| (position - f64::from(self.first[axis])) / f64::from(self.stride);
        [&self.skylines, &self.hollows].map(|grid| texels.read(grid, place))
    }
}

impl Surroundings {
    /// Reads every `stride`th sample round a rectangle of `points`, which look as far as `furthest` towards the sun.
    /// Beyond the map, its edge stands in.
    fn read(source: &dyn Source, points: Region, furthest: IVec2, stride: u32) -> Result<Self, SourceError> {
        let before = furthest.min(IVec2::ZERO) - HOLLOW_RADIUS - 1;
        let after = furthest.max(IVec2::ZERO) + HOLLOW_RADIUS + 1;
        let first = points.first.as_ivec2() + before;
        let last = points.last.as_ivec2() + after;

        let cells = source.cells();
        let start = first.max(IVec2::ZERO).as_uvec2().min((cells - 1) / stride);
        let on_map = Region { first: start * stride, last: (last.as_uvec2() * stride).min(cells) };
        let heights = source.samples(on_map, stride)?;
        let without_gaps = source
            .gaps(on_map, stride)?
            .map(|gaps| Grid::from_fn(gaps.size(), |at| if gaps[at] { f32::NAN } else { heights[at] }));

        let extend =
            |read: &Grid<f32>| extended(read, first - start.as_ivec2(), (last - first + 1).as_uvec2());
        Ok(Self {
            heights: extend(&heights),
            without_gaps: without_gaps.as_ref().map(extend),
            border: -before,
            width: points.cells().x + 1,
            stride,
            scale: source.scale(),
        })
    }

    /// Raises each point's skyline to the land at some offsets, which are in cells of the grid.
    #[inline(never)]
    fn raise_skylines(&self, skylines: &mut Grid<f32>, offsets: [DVec2; STEPS_AT_ONCE]) {
        // One axis is whole, so two samples are enough to interpolate between.
        let shares = offsets.map(|offset| (offset - offset.floor()).max_element() as f32);
        let slopes_per_rise = offsets.map(|offset| self.slope_per_rise(offset));
        let land = self.without_gaps.as_ref().unwrap_or(&self.heights);
        let [low_corners, high_corners] = [DVec2::floor, DVec2::ceil]
            .map(|round| offsets.map(|offset| self.border + round(offset).as_ivec2()));
        let width = self.width as usize;
        for row in 0..skylines.size().y {
            let lows = low_corners.map(|corner| part_of_row(land, corner, row, self.width));
            let highs = high_corners.map(|corner| part_of_row(land, corner, row, self.width));
            let own = part_of_row(&self.heights, self.border, row, self.width);
            let steepest = &mut skylines.row_mut(row)[..width];
            raise_row(steepest, own, lows, highs, shares, slopes_per_rise);
        }
    }

    /// Adds to each point the mean slope up to its four neighbours.
    fn add_hollows(&self, hollows: &mut Grid<f32>) {
        let [across, down] =
            [DVec2::X, DVec2::Y].map(|way| 0.25 * self.slope_per_rise(way * f64::from(HOLLOW_RADIUS)));
        for row in 0..hollows.size().y {
            let ways = [IVec2::ZERO, IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y];
            let [own, west, east, north, south] = ways.map(|way| self.land_row(row, way * HOLLOW_RADIUS));
            for (i, hollow) in hollows.row_mut(row)[..self.width as usize].iter_mut().enumerate() {
                let bend =
                    (west[i] + east[i] - 2.0 * own[i]) * across + (north[i] + south[i] - 2.0 * own[i]) * down;
                *hollow += if bend.is_nan() { 0.0 } else { bend };
            }
        }
    }

    /// The height at `offset` from each point of a row, or NaN if that is in a gap.
    #[inline]
    fn land_row(&self, row: u32, offset: IVec2) -> &[f32] {
        let land = self.without_gaps.as_ref().unwrap_or(&self.heights);
        part_of_row(land, self.border + offset, row, self.width)
    }

    /// The slope that a stored height of 1 makes, over a run of so many of the grid's cells.
    fn slope_per_rise(&self, cells: DVec2) -> f32 {
        (self.scale.height_unit / (cells * f64::from(self.stride) * self.scale.spacing).length()) as f32
    }
}

/// Every slice is cut to one length, so that the loop has no bounds to check and is vectorised.
#[inline(never)]
fn raise_row(
    skylines: &mut [f32],
    own: &[f32],
    lows: [&[f32]; STEPS_AT_ONCE],
    highs: [&[f32]; STEPS_AT_ONCE],
    shares: [f32; STEPS_AT_ONCE],
    slopes_per_rise: [f32; STEPS_AT_ONCE],
) {
    let count = skylines.len();
    let own = &own[..count];
    let lows = lows.map(|row| &row[..count]);
    let highs = highs.map(|row| &row[..count]);
    for i in 0..count {
        let mut steepest = skylines[i];
        for step in 0..STEPS_AT_ONCE {
            let height = mix(lows[step][i], highs[step][i], shares[step]);
            steepest = steepest.max((height - own[i]) * slopes_per_rise[step]);
        }
        skylines[i] = steepest;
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
        for ((mean, north), south) in coarse.iter_mut().zip(north).zip(south) {
            *mean = (north + south) / 2.0;
        }
        for ((two, &west), east) in fine.iter_mut().zip(&coarse).zip(&coarse[1..]) {
            *two = [west, (west + east) / 2.0];
        }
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
