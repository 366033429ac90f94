//! Reading heights at positions that lie between samples.

use glam::{DVec2, FloatExt, UVec2};

use super::grid::Grid;
use super::region::Region;
use super::source::{Source, SourceError};
use super::surface::Surface;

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
    let columns: Vec<_> = (0..count.x)
        .map(|x| locate(UVec2::X * x))
        .map(|(cell, within)| (cell.x as usize, within.x as f32))
        .collect();
    let mut values = Vec::with_capacity(count.element_product() as usize);
    for (cell, within) in (0..count.y).map(|y| locate(UVec2::Y * y)) {
        let (north, south) = (heights.row(cell.y), heights.row(cell.y + 1));
        let at = |column: usize| north[column].lerp(south[column], within.y as f32);
        values.extend(columns.iter().map(|&(column, across)| at(column).lerp(at(column + 1), across)));
    }
    Ok(Grid::new(count, values).expect("each row has a height for each column"))
}
