//! Land read a piece at a time, which is all that the adaptive mode needs.

use glam::{DVec2, FloatExt, UVec2};

use super::grid::Grid;
use super::in_memory::Terrain;
use super::region::{HeightRange, Region, coordinates};
use super::scale::Scale;
use super::surface::Surface;

/// Why a piece of land could not be read.
pub type SourceError = Box<dyn std::error::Error + Send + Sync>;

/// Land that worker threads read a piece at a time, so that it need never be in memory whole.
/// Reads may be slow, or fail.
pub trait Source: Send + Sync {
    /// Cells across and down the whole map: one fewer than samples.
    fn cells(&self) -> UVec2;

    /// Where the heights lie in the world.
    fn scale(&self) -> Scale;

    /// A range that holds every height.
    fn range(&self) -> HeightRange;

    /// Every `stride`th sample of a region, and its last row and column. The stride is a power of two. The
    /// region starts at a multiple of it, and ends at one or at the map's edge.
    fn samples(&self, region: Region, stride: u32) -> Result<Grid<f32>, SourceError>;

    /// The heights of a quadtree's node, at a stride of the source's choosing. The region is a square whose
    /// side is a power of two from 16 up, at a multiple of that side, cut off at the map's edge.
    fn patch(&self, region: Region) -> Result<Patch, SourceError>;

    /// Whether a sample's height only stands in for missing data. By default none does.
    fn is_void(&self, _sample: UVec2) -> Result<bool, SourceError> {
        Ok(false)
    }
}

/// The heights of one region.
pub struct Patch {
    /// As [`Source::samples`] gives them.
    pub heights: Grid<f32>,
    /// A power of two.
    pub stride: u32,
    /// The samples that it spans.
    pub region: Region,
    /// Holds the full-resolution heights of the region.
    pub range: HeightRange,
    /// The full-resolution surface is nowhere further than this above or below the one through `heights`.
    pub slack: f32,
}

impl Patch {
    pub(crate) fn surface(&self) -> Surface<'_> {
        Surface::new(&self.heights, self.stride, self.region.cells())
    }

    /// The slack, and what a mesh's measure can miss: it follows the diagonals of whole cells only, so the
    /// crease of a narrow one at the map's edge counts here.
    pub(crate) fn unmeasured_error(&self) -> f32 {
        let (surface, last) = (self.surface(), self.heights.size() - 2);
        let edge =
            (0..=last.x).map(|column| last.with_x(column)).chain((0..=last.y).map(|row| last.with_y(row)));
        let narrow = edge.filter(|&cell| surface.position(cell + 1) != (cell + 1) * self.stride);
        let creases = narrow.map(|first| {
            let [nw, ne, sw, se] =
                Region { first, last: first + 1 }.corners().map(|corner| self.heights[corner]);
            (nw + se - ne - sw).abs() / 2.0
        });
        self.slack + creases.fold(0.0, f32::max)
    }
}

/// Slack costs triangles, so only regions too large to be drawn for long are thinned.
const MOST_PATCH_CELLS: u32 = 1024;

impl Source for Terrain {
    fn cells(&self) -> UVec2 {
        self.cells()
    }

    fn scale(&self) -> Scale {
        self.scale
    }

    fn range(&self) -> HeightRange {
        self.range()
    }

    fn samples(&self, region: Region, stride: u32) -> Result<Grid<f32>, SourceError> {
        Ok(self.heights.thinned(region, stride))
    }

    fn patch(&self, region: Region) -> Result<Patch, SourceError> {
        let stride = region.cells().max_element().div_ceil(MOST_PATCH_CELLS).next_power_of_two();
        Ok(self.thinned(region, stride))
    }

    fn is_void(&self, sample: UVec2) -> Result<bool, SourceError> {
        Ok(self.is_void(sample))
    }
}

impl Terrain {
    /// A patch at this stride, with the slack measured.
    pub(crate) fn thinned(&self, region: Region, stride: u32) -> Patch {
        let heights = self.heights.thinned(region, stride);
        let slack_in = |cell: UVec2| {
            let first = region.first + cell * stride;
            let HeightRange { low, high } =
                self.departure(Region { first, last: (first + stride).min(region.last) });
            high.max(-low)
        };
        let slack =
            if stride > 1 { coordinates(heights.size() - 1).map(slack_in).fold(0.0, f32::max) } else { 0.0 };
        Patch { heights, stride, region, range: self.range_of(region), slack }
    }
}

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
