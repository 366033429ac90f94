//! Working out samples from coarse to fine, each held within a limit of the coarser surface.
//!
//! The limits are wide enough to leave nearly every sample at the height that it aims for. What they buy is a
//! true bound on how far the finest surface is from any coarser one, without looking at it.

use glam::UVec2;

use super::shape::{BATCH, Shape};
use crate::terrain::grid::Grid;
use crate::terrain::region::coordinates;

/// How many metres a sample that first appears at stride 1, 2, 4 and so on can be from the surface at twice
/// that stride. Coarser samples are free.
const LIMITS: [f32; 8] = [7.5, 19.0, 46.0, 110.0, 230.0, 460.0, 850.0, 1500.0];

/// Far more than `f32` loses in one level's sums.
const ROUNDING: f32 = 0.002;

/// How far the full-resolution surface can be from the one at a stride. Infinite if nothing holds it.
pub(super) fn slack(stride: u32) -> f32 {
    let limits = LIMITS.get(..stride.ilog2() as usize);
    limits.map_or(f32::INFINITY, |limits| limits.iter().map(|limit| limit + ROUNDING).sum())
}

/// The heights where some columns cross some rows. Each list must be in order.
pub(super) fn heights(shape: &Shape, columns: &[u32], rows: &[u32]) -> Grid<f32> {
    let size = UVec2::new(columns.len() as u32, rows.len() as u32);
    let place = |at: UVec2| UVec2::new(columns[at.x as usize], rows[at.y as usize]);
    let level = columns.iter().chain(rows).fold(0, |bits, position| bits | position).trailing_zeros();
    let Some(&limit) = LIMITS.get(level as usize) else {
        let mut heights = Grid::filled(size, 0.0);
        aim(shape, coordinates(size), place, |at, aimed| heights[at] = aimed);
        return heights;
    };
    let [across, down] = [columns, rows].map(|positions| Coarser::new(positions, 2 << level));
    let coarse = heights(shape, &across.positions, &down.positions);
    let between = |at: UVec2| (across.between[at.x as usize], down.between[at.y as usize]);
    // The middle of a cell is on its diagonal, from north-east to south-west.
    let mut heights = Grid::from_fn(size, |at| {
        let ([west, east], [north, south]) = between(at);
        (coarse[UVec2::new(east, north)] + coarse[UVec2::new(west, south)]) / 2.0
    });
    let new = coordinates(size).filter(|&at| (place(at).x | place(at).y) >> level & 1 == 1);
    aim(shape, new, place, |at, aimed| heights[at] = aimed.clamp(heights[at] - limit, heights[at] + limit));
    heights
}

/// Hands `take` the height aimed for at the place of each index.
fn aim(
    shape: &Shape,
    mut indices: impl Iterator<Item = UVec2>,
    place: impl Fn(UVec2) -> UVec2,
    mut take: impl FnMut(UVec2, f32),
) {
    let mut batch = Vec::with_capacity(BATCH);
    let mut places = Vec::with_capacity(BATCH);
    while let Some(first) = indices.next() {
        batch.push(first);
        batch.extend(indices.by_ref().take(BATCH - 1));
        places.clear();
        places.extend(batch.iter().map(|&at| place(at)));
        batch.drain(..).zip(shape.heights(&places)).for_each(|(at, aimed)| take(at, aimed));
    }
}

/// The multiples of a stride that some positions along an axis lie on or between.
struct Coarser {
    positions: Vec<u32>,
    /// For each fine position, the index of the coarse one before it and after it.
    between: Vec<[u32; 2]>,
}

impl Coarser {
    fn new(fine: &[u32], stride: u32) -> Self {
        let mut positions = Vec::with_capacity(fine.len() + 2);
        let mut index = |position| {
            if positions.last() != Some(&position) {
                positions.push(position);
            }
            positions.len() as u32 - 1
        };
        let between = fine.iter().map(|at| [index(at / stride * stride), index(at.next_multiple_of(stride))]);
        Self { between: between.collect(), positions }
    }
}
