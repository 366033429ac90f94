//! Land read a piece at a time, which is all that the adaptive mode needs.

use glam::{DVec2, UVec2};

use super::{Grid, HeightRange, Region, Scale, Surface, Terrain, coordinates, tile_count};

/// Why a piece of land could not be read.
pub type SourceError = Box<dyn std::error::Error + Send + Sync>;

/// Land that worker threads read a piece at a time. Reads may be slow, or fail.
pub(crate) trait Source: Send + Sync {
    /// Cells across and down the whole map.
    fn cells(&self) -> UVec2;

    fn scale(&self) -> Scale;

    /// A range that holds every height.
    fn range(&self) -> HeightRange;

    /// The heights of a region, at a stride of the source's choosing.
    fn patch(&self, region: Region) -> Result<Patch, SourceError>;

    /// Smoothly interpolated heights at the positions `first + index * step`, for lighting.
    /// Positions off the map take the height of its edge.
    fn survey(&self, first: DVec2, step: DVec2, count: UVec2) -> Result<Grid<f32>, SourceError>;
}

/// The heights of one region.
pub(crate) struct Patch {
    pub heights: Grid<f32>,
    pub stride: u32,
    pub region: Region,
    /// Holds the full-resolution heights of the region.
    pub range: HeightRange,
    /// The full-resolution surface is nowhere further than this above or below the patch's.
    pub slack: f32,
}

impl Patch {
    pub fn surface(&self) -> Surface<'_> {
        Surface { heights: &self.heights, stride: self.stride, extent: self.region.cells() }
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

    fn patch(&self, region: Region) -> Result<Patch, SourceError> {
        let stride = region.cells().max_element().div_ceil(MOST_PATCH_CELLS).next_power_of_two();
        Ok(self.thinned(region, stride))
    }

    fn survey(&self, first: DVec2, step: DVec2, count: UVec2) -> Result<Grid<f32>, SourceError> {
        let cells = self.cells();
        Ok(Grid::from_fn(count, |index| {
            let position = (first + index.as_dvec2() * step).clamp(DVec2::ZERO, cells.as_dvec2());
            let cell = position.as_uvec2().min(cells - 1);
            let within = (position - cell.as_dvec2()).as_vec2();
            let along = |west: UVec2| {
                self.heights[west] + (self.heights[west + UVec2::X] - self.heights[west]) * within.x
            };
            let (north, south) = (along(cell), along(cell + UVec2::Y));
            north + (south - north) * within.y
        }))
    }
}

impl Terrain {
    /// Every `stride`th sample of a region, and the last, with the slack measured.
    pub(crate) fn thinned(&self, region: Region, stride: u32) -> Patch {
        let size = tile_count(region.cells(), stride) + 1;
        let heights =
            Grid::from_fn(size, |index| self.heights[(region.first + index * stride).min(region.last)]);
        let slack_in = |cell: UVec2| {
            let first = region.first + cell * stride;
            let HeightRange { low, high } =
                self.departure(Region { first, last: (first + stride).min(region.last) });
            high.max(-low)
        };
        let slack = if stride > 1 { coordinates(size - 1).map(slack_in).fold(0.0, f32::max) } else { 0.0 };
        Patch { heights, stride, region, range: self.range_of(region), slack }
    }
}
