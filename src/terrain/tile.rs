//! One tile of a land's heights.

use std::sync::Arc;

use glam::{DVec3, Vec3Swizzles};

use super::edits::EditLayer;
use super::grid::Grid;
use super::in_memory::Terrain;
use super::region::{HeightRange, Region, tile_count};
use super::sampling::Sampling;
use super::scale::Scale;
use super::surface::Surface;
use super::voids::VoidMask;

pub(super) struct Tile {
    pub sampling: Sampling,
    /// In the tile's own coordinates. The last cell of a coarse tile is at full size here, even if it is narrow.
    pub terrain: Arc<Terrain>,
}

impl Tile {
    /// `scale` is the land's.
    pub fn new(sampling: Sampling, heights: Grid<f32>, scale: Scale) -> Self {
        let scale = Scale { spacing: scale.spacing * f64::from(sampling.stride), ..scale };
        Self { sampling, terrain: Arc::new(Terrain::unchecked(heights, scale)) }
    }

    pub fn with_masks(self, voids: Option<VoidMask>, gaps: Option<VoidMask>) -> Self {
        let terrain = Arc::unwrap_or_clone(self.terrain).with_voids(voids).with_gaps(gaps);
        Self { terrain: terrain.into(), ..self }
    }

    /// What to subtract from a point of the land to have it in the tile's coordinates.
    pub fn corner(&self) -> DVec3 {
        let index = self.sampling.region.first / self.sampling.stride;
        (index.as_dvec2() * self.terrain.scale.spacing).extend(0.0).xzy()
    }

    /// The surface's positions count from the tile's first sample.
    pub fn surface(&self) -> Surface<'_> {
        Surface::new(&self.terrain.heights, self.sampling.stride, self.sampling.region.cells())
    }

    /// Copies what the tile has of the samples that are `wanted` into a grid of them.
    pub fn copy_to(&self, heights: &mut Grid<f32>, wanted: Sampling) {
        wanted.fill(heights, (&self.terrain.heights, self.sampling));
    }

    /// The heights that the tile's surface has at some finer samples, without the edits.
    pub fn enlarged(&self, finer: Sampling, edits: &EditLayer) -> Grid<f32> {
        let Sampling { region, stride } = self.sampling;
        let unedited = edits.removed_from(self.sampling, self.terrain.heights.clone());
        let surface = Surface::new(&unedited, stride, region.cells());
        Grid::from_fn(finer.size(), |at| {
            surface.height_at((finer.position(at) - region.first).as_dvec2()) as f32
        })
    }

    /// Applies the edits to a tile that has none yet.
    pub fn apply(&mut self, edits: &EditLayer) {
        if edits.rise_in(self.sampling.region) != HeightRange::ZERO {
            let terrain = Arc::make_mut(&mut self.terrain);
            edits.apply(self.sampling, &mut terrain.heights, terrain.voids.as_mut());
            terrain.update_ranges(terrain.region());
        }
    }

    /// Takes what it has of a region's new heights and voids.
    pub fn replace(&mut self, region: Region, heights: &Grid<f32>, voids: Option<&Grid<bool>>) {
        let Sampling { region: own, stride } = self.sampling;
        let terrain = Arc::make_mut(&mut self.terrain);
        self.sampling.fill(&mut terrain.heights, (heights, Sampling { region, stride: 1 }));
        if let Some((own_voids, voids)) = terrain.voids.as_mut().zip(voids) {
            for (index, at) in self.sampling.within(region) {
                own_voids.set(index, voids[at]);
            }
        }
        let offset = |corner: glam::UVec2| corner.clamp(own.first, own.last) - own.first;
        let changed =
            Region { first: offset(region.first) / stride, last: tile_count(offset(region.last), stride) };
        terrain.update_ranges(changed);
    }
}
