//! One tile of a land, in memory and with the edits applied.

use std::sync::Arc;

use glam::{DVec3, Vec3Swizzles};

use super::checked::SourceTile;
use super::grid::Grid;
use super::in_memory::Terrain;
use super::region::{Region, tile_count};
use super::sampling::Sampling;
use super::scale::Scale;
use super::surface::Surface;

pub(super) struct Tile {
    pub sampling: Sampling,
    /// In the tile's own coordinates. The last cell of a coarse tile is at full size here, even if it is narrow.
    pub terrain: Arc<Terrain>,
}

impl Tile {
    pub fn new(sampling: Sampling, SourceTile { heights, voids, gaps }: SourceTile, scale: Scale) -> Self {
        let scale = Scale { spacing: scale.spacing * f64::from(sampling.stride), ..scale };
        Self {
            sampling,
            terrain: Arc::new(Terrain::unchecked(heights, scale).with_voids(voids).with_gaps(gaps)),
        }
    }

    /// What to subtract from a point of the land to have it in the tile's coordinates.
    pub fn corner(&self) -> DVec3 {
        let index = self.sampling.region.first / self.sampling.stride;
        (index.as_dvec2() * self.terrain.scale.spacing).extend(0.0).xzy()
    }

    /// Its positions count from the tile's first sample.
    pub fn surface(&self) -> Surface<'_> {
        Surface::new(&self.terrain.heights, self.sampling.stride, self.sampling.region.cells())
    }

    /// Takes the heights and voids that it has of a region.
    pub fn replace(&mut self, region: Region, heights: &Grid<f32>, voids: Option<&Grid<bool>>) {
        let sampling @ Sampling { region: own, stride } = self.sampling;
        let terrain = Arc::make_mut(&mut self.terrain);
        sampling.fill(&mut terrain.heights, (heights, Sampling { region, stride: 1 }));
        if let Some((own_voids, voids)) = terrain.voids.as_mut().zip(voids) {
            sampling.within(region).for_each(|(index, at)| own_voids.set(index, voids[at]));
        }
        let [first, last] =
            [region.first, region.last].map(|corner| corner.clamp(own.first, own.last) - own.first);
        terrain
            .pyramid
            .update(&terrain.heights, Region { first: first / stride, last: tile_count(last, stride) });
    }
}
