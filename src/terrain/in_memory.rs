//! A heightmap that is in memory.

use glam::UVec2;

use super::error::{MOST_SAMPLES, TerrainError, WORLD_LIMIT};
use super::grid::Grid;
use super::pyramid::Pyramid;
use super::region::{HeightRange, Region};
use super::scale::{Bounds, Scale};
use super::surface::Surface;
use super::voids::VoidMask;

/// A heightmap in memory, placed in the world.
#[derive(Clone, Debug)]
pub struct Terrain {
    pub(super) heights: Grid<f32>,
    pub(super) scale: Scale,
    pub(super) pyramid: Pyramid,
    /// The samples that were filled in, and that no edit has moved.
    pub(super) voids: Option<VoidMask>,
}

impl Terrain {
    /// The most samples on a side: a vertex holds its column and row in 16 bits each.
    pub const MOST_SAMPLES: u32 = MOST_SAMPLES;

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
        let terrain = Self { pyramid: Pyramid::new(&heights), heights, scale, voids: None };
        scale.check(terrain.cells(), terrain.range())?;
        Ok(terrain)
    }

    pub(crate) fn with_voids(self, voids: Option<VoidMask>) -> Self {
        Self { voids, ..self }
    }

    pub(crate) fn is_void(&self, sample: UVec2) -> bool {
        self.voids.as_ref().is_some_and(|voids| voids.contains(sample))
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
        self.pyramid.root().range
    }

    /// The box in the world that the land fills.
    pub fn bounds(&self) -> Bounds {
        self.scale.bounds(self.region(), self.range())
    }

    /// A range that holds the heights of a region; exactly theirs if its corners are multiples of 8.
    pub(crate) fn range_of(&self, region: Region) -> HeightRange {
        self.pyramid.range(region)
    }

    pub(crate) fn surface(&self) -> Surface<'_> {
        Surface::new(&self.heights, 1, self.cells())
    }
}
