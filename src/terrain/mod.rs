//! Heights, their scale, and questions about them. No files and no GL.

mod generated;
mod grid;
mod land;
mod pyramid;
mod query;
mod ray;
mod region;
mod scale;
mod sculpt;
mod source;
mod streamed;
mod surface;
mod terraces;
#[cfg(test)]
pub(crate) mod testing;
mod voids;

use glam::UVec2;

pub use generated::GeneratedLand;
pub use grid::Grid;
pub(crate) use grid::coordinates;
pub use land::Land;
use pyramid::Pyramid;
pub(crate) use region::tile_count;
pub use region::{HeightRange, Region};
pub use scale::{Bounds, Scale};
pub(crate) use sculpt::Change;
pub use sculpt::{Brush, SculptError, Tool, Undo};
pub use source::{Patch, Source, SourceError};
pub(crate) use source::{stride_for, survey};
pub(crate) use surface::{Surface, height_in_cell};
pub(crate) use terraces::remove_terraces;
pub use voids::VoidMask;
pub(crate) use voids::fill_voids;

/// A heightmap in memory, placed in the world.
#[derive(Clone, Debug)]
pub struct Terrain {
    heights: Grid<f32>,
    scale: Scale,
    pyramid: Pyramid,
    /// The samples that were filled in, and that no edit has moved.
    voids: Option<VoidMask>,
}

/// Why some heights make no terrain.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TerrainError {
    /// Too few samples, or too many.
    #[error("a map needs from 2 to {} samples on each side, and this one is {}x{}", Terrain::MOST_SAMPLES, .0.x, .0.y)]
    Size(UVec2),
    /// A height that is NaN or infinite.
    #[error("the height at column {}, row {} is not a finite number", .0.x, .0.y)]
    NotFinite(UVec2),
    /// A spacing or height unit that is not positive, or a world too large or too small to draw.
    #[error(
        "the spacing and the height unit must be at least {:e}, and heights and distances at most {:e}",
        Terrain::WORLD_LIMIT.recip(), Terrain::WORLD_LIMIT
    )]
    Scale,
}

impl Terrain {
    /// The most samples on a side: a vertex holds its column and row in 16 bits each.
    pub const MOST_SAMPLES: u32 = 65_535;

    /// The largest world coordinate or stored height. Shaders multiply such numbers in `f32`.
    pub const WORLD_LIMIT: f64 = 1e15;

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
