//! A heightmap that is in memory.

use std::sync::{Arc, OnceLock};

use glam::{DVec2, DVec3, UVec2};

use super::error::{MAX_SAMPLES, TerrainError, WORLD_LIMIT};
use super::grid::Grid;
use super::range_tree::RangeTree;
use super::region::{HeightRange, Region};
use super::scale::{Bounds, Scale};
use super::source::{Patch, Source};
use super::surface::Surface;
use super::voids::VoidMask;
use crate::pyramid::SourceError;

/// A heightmap in memory, placed in the world.
#[derive(Clone, Debug)]
pub struct Terrain {
    pub(super) heights: Grid<f32>,
    pub(super) scale: Scale,
    /// Made when it is first wanted. Most streamed tiles are only copied from, and never need it.
    ranges: OnceLock<RangeTree>,
    /// The samples that were filled in, and that no edit has moved.
    pub(super) voids: Option<VoidMask>,
    /// The large ones.
    pub(crate) gaps: Option<Arc<VoidMask>>,
}

impl Terrain {
    /// The most samples on a side: a vertex holds its column and row in 16 bits each.
    pub const MOST_SAMPLES: u32 = MAX_SAMPLES;

    /// The largest world coordinate or stored height. Shaders multiply such numbers in `f32`.
    pub const WORLD_LIMIT: f64 = WORLD_LIMIT;

    /// Takes heights in any unit, and the scale that places them in the world.
    pub fn new(heights: Grid<f32>, scale: Scale) -> Result<Self, TerrainError> {
        let size = heights.size();
        if size.min_element() < 2 || size.max_element() > Self::MOST_SAMPLES {
            return Err(TerrainError::Size(size));
        }
        if let Some(index) = heights.values().iter().position(|height| !height.is_finite()) {
            let width = size.x as usize;
            return Err(TerrainError::NotFinite(UVec2::new((index % width) as u32, (index / width) as u32)));
        }
        let terrain = Self::unchecked(heights, scale);
        scale.check(terrain.cells(), terrain.range())?;
        Ok(terrain)
    }

    pub(super) fn unchecked(heights: Grid<f32>, scale: Scale) -> Self {
        Self { ranges: OnceLock::new(), heights, scale, voids: None, gaps: None }
    }

    pub(super) fn ranges(&self) -> &RangeTree {
        self.ranges.get_or_init(|| RangeTree::new(&self.heights))
    }

    /// Catches up with new heights in a region.
    pub(super) fn update_ranges(&mut self, changed: Region) {
        if let Some(ranges) = self.ranges.get_mut() {
            ranges.update(&self.heights, changed);
        }
    }

    pub(crate) fn with_voids(self, voids: Option<VoidMask>) -> Self {
        Self { voids, ..self }
    }

    pub(crate) fn with_gaps(self, gaps: Option<VoidMask>) -> Self {
        Self { gaps: gaps.map(Arc::new), ..self }
    }

    pub(crate) fn is_void(&self, sample: UVec2) -> bool {
        self.voids.as_ref().is_some_and(|voids| voids.contains(sample))
    }

    /// Whether the triangle at a world (x, z) is cut out of the land. Past the map's edge, it is the nearest.
    pub(super) fn is_cut_out_at(&self, place: DVec2) -> bool {
        let position = (place / self.scale.spacing).clamp(DVec2::ZERO, self.cells().as_dvec2());
        let (cell, within) = self.surface().locate(position);
        self.cut_out_halves(cell)[usize::from(within.element_sum() > 1.0)]
    }

    /// For the north-west and the south-east triangle of a cell, whether it has a corner in a gap.
    pub(super) fn cut_out_halves(&self, cell: UVec2) -> [bool; 2] {
        let Some(gaps) = &self.gaps else { return [false; 2] };
        let [nw, ne, sw, se] = Region { first: cell, last: cell + 1 }.corners().map(|at| gaps.contains(at));
        [nw || ne || sw, se || ne || sw]
    }

    /// The heights as they were given.
    pub fn heights(&self) -> &Grid<f32> {
        &self.heights
    }

    /// Where the heights lie in the world.
    pub fn scale(&self) -> Scale {
        self.scale
    }

    /// Cells across and down: one fewer than samples.
    pub fn cells(&self) -> UVec2 {
        self.heights.size() - 1
    }

    /// The whole map.
    pub fn region(&self) -> Region {
        Region::whole(self.cells())
    }

    /// The lowest and highest stored height.
    pub fn range(&self) -> HeightRange {
        self.ranges().root().range
    }

    /// The box in the world that the land fills.
    pub fn bounds(&self) -> Bounds {
        self.scale.bounds(self.region(), self.range())
    }

    /// The world height of the ground at a world (x, z), or `None` off the map.
    pub fn height_at(&self, place: DVec2) -> Option<f64> {
        let position = self.scale.position_on(self.cells(), place)?;
        Some(self.scale.height_offset + self.scale.height_unit * self.surface().height_at(position))
    }

    /// The upward normal of the triangle at a world (x, z), or `None` off the map.
    pub fn normal_at(&self, place: DVec2) -> Option<DVec3> {
        Some(self.scale.normal(self.surface().slope_at(self.scale.position_on(self.cells(), place)?)))
    }

    /// A range that holds the heights of a region; exactly theirs if its corners are multiples of 8.
    pub(crate) fn range_of(&self, region: Region) -> HeightRange {
        self.ranges().range(region)
    }

    pub(crate) fn surface(&self) -> Surface<'_> {
        Surface::new(&self.heights, 1, self.cells())
    }
}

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

    fn may_wait(&self) -> bool {
        false
    }

    fn samples(&self, region: Region, stride: u32) -> Result<Grid<f32>, SourceError> {
        Ok(self.heights.thinned(region, stride))
    }

    fn patch(&self, region: Region) -> Result<Patch, SourceError> {
        Patch::from_memory(self, region)
    }

    fn gaps(&self, region: Region, stride: u32) -> Result<Option<Grid<bool>>, SourceError> {
        Ok(self.gaps.as_ref().and_then(|gaps| gaps.sampled(region, stride)))
    }

    fn voids(&self, region: Region) -> Result<Option<Grid<bool>>, SourceError> {
        let in_region =
            |voids: &VoidMask| Grid::from_fn(region.cells() + 1, |at| voids.contains(region.first + at));
        Ok(self.voids.as_ref().map(in_region))
    }
}
