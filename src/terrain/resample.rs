//! Reading heights at positions that lie between samples.

use glam::{DVec2, UVec2};

use super::grid::Grid;
use super::region::Region;
use super::source::Source;
use super::surface::Surface;
use crate::pyramid::SourceError;

/// The coarsest stride that is fine enough for points `step` samples apart. A step that is just short of a
/// power of two counts as that power, since the next finer stride would read four times as much.
pub(crate) fn stride_for(step: DVec2) -> u32 {
    1 << ((step.min_element() * 1.02) as u32).max(1).ilog2()
}

/// Smoothly interpolated heights at the positions `first + index * step`, for lighting.
/// Positions off the map take the height of its edge.
pub(crate) fn resample(
    source: &dyn Source,
    first: DVec2,
    step: DVec2,
    count: UVec2,
) -> Result<Grid<f32>, SourceError> {
    let cells = source.cells();
    let stride = stride_for(step);
    let last = first + (count - 1).as_dvec2() * step;
    let start = first.as_uvec2().min(cells - 1) / stride * stride;
    let region = Region { first: start, last: ((last.as_uvec2() / stride + 1) * stride).min(cells) };
    let heights = source.samples(region, stride)?;
    let surface = Surface::new(&heights, stride, region.cells());
    let locate = |index: UVec2| {
        let position = (first + index.as_dvec2() * step).clamp(start.as_dvec2(), region.last.as_dvec2());
        surface.locate(position - start.as_dvec2())
    };
    let columns = (0..count.x).map(|x| locate(UVec2::X * x)).map(|(cell, within)| (cell.x, within.x as f32));
    let rows = (0..count.y).map(|y| locate(UVec2::Y * y)).map(|(cell, within)| (cell.y, within.y as f32));
    Ok(interpolate(&heights, columns, rows))
}

/// A run of fewer columns than this is slower than taking them one by one.
const LONG_RUN: usize = 8;

/// A grid's values where some columns cross some rows. Each is an index, and the share of the way to the next.
pub(crate) fn interpolate(
    grid: &Grid<f32>,
    columns: impl Iterator<Item = (u32, f32)>,
    rows: impl ExactSizeIterator<Item = (u32, f32)>,
) -> Grid<f32> {
    let (columns, shares): (Vec<u32>, Vec<f32>) = columns.unzip();
    // At about one value to a cell, the columns come in long runs of neighbours, and a run is vectorised.
    let runs = Vec::from_iter(columns.chunk_by(|&west, &east| east == west + 1));
    let has_long_runs = LONG_RUN * runs.len() <= columns.len();
    let size = UVec2::new(columns.len() as u32, rows.len() as u32);
    let mut values = Vec::with_capacity(columns.len() * rows.len());
    let mut between = Vec::new();
    // Not the fused one: an overview's heights come from here, and must be the same on every processor.
    let mix = |from: f32, to: f32, share: f32| from + (to - from) * share;
    for (row, share) in rows {
        between.clear();
        between.extend(
            grid.row(row).iter().zip(grid.row(row + 1)).map(|(&north, &south)| mix(north, south, share)),
        );
        let pairs = between.len() - 1;
        let west = &between[..pairs];
        let east = &between[1..][..pairs];
        if has_long_runs {
            let mut done = 0;
            for run in &runs {
                let first = run[0] as usize;
                let pairs = west[first..].iter().zip(&east[first..]);
                values.extend(
                    pairs
                        .zip(&shares[done..][..run.len()])
                        .map(|((&west, &east), &share)| mix(west, east, share)),
                );
                done += run.len();
            }
        } else {
            values.extend(
                columns
                    .iter()
                    .zip(&shares)
                    .map(|(&column, &share)| mix(west[column as usize], east[column as usize], share)),
            );
        }
    }
    Grid::new(size, values).expect("each row has a value for each column")
}
