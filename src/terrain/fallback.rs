//! Reading land for a frame, which must show something even where a tile cannot be read.

use std::sync::OnceLock;

use glam::UVec2;

use super::cache::TILE_SIDE;
use super::failure::TileFailure;
use super::grid::Grid;
use super::land::Land;
use super::region::{HeightRange, Region};
use super::sampling::Sampling;
use super::scale::Scale;
use super::source::{Patch, Source, SourceError, stride_giving};
use super::surface::Surface;
use super::tree::NodeId;

/// A land whose reads never fail: a tile's parent stands in for it, and level ground for the root. It notes the
/// first failure, so that whatever was built from it can be built again.
pub(crate) struct FallbackLand {
    land: Land,
    failure: OnceLock<TileFailure>,
}

impl FallbackLand {
    pub fn new(land: &Land) -> Self {
        Self { land: land.clone(), failure: OnceLock::new() }
    }

    pub fn failure(&self) -> Option<&TileFailure> {
        self.failure.get()
    }

    pub fn heights(&self, sampling: Sampling) -> Grid<f32> {
        let cache = self.land.cache();
        cache.samples(sampling).unwrap_or_else(|_| {
            let mut heights = Grid::filled(sampling.size(), 0.0);
            cache
                .covering(sampling)
                .for_each(|id| sampling.fill(&mut heights, (&self.tile(id), cache.tree.sampling(id))));
            heights
        })
    }

    /// Gaps that cannot be read are land for now.
    pub fn gap_flags(&self, Sampling { region, stride }: Sampling) -> Option<Grid<bool>> {
        self.land.gaps(region, stride).unwrap_or_else(|error| {
            if let Ok(failure) = error.downcast::<TileFailure>() {
                self.failure.get_or_init(|| *failure);
            }
            None
        })
    }

    fn tile(&self, id: NodeId) -> Grid<f32> {
        let cache = self.land.cache();
        cache.with_tile(id, |tile| tile.terrain.heights.clone()).unwrap_or_else(|failure| {
            self.failure.get_or_init(|| failure);
            let sampling = cache.tree.sampling(id);
            let lowest = self.range().low;
            if id == cache.tree.root() {
                return Grid::filled(sampling.size(), lowest);
            }
            let heights = self.tile(id.parent());
            let Sampling { region, stride } = cache.tree.sampling(id.parent());
            let parent = Surface::new(&heights, stride, region.cells());
            Grid::from_fn(sampling.size(), |at| {
                parent.height_at((sampling.position(at) - region.first).as_dvec2()) as f32
            })
        })
    }
}

impl Source for FallbackLand {
    fn cells(&self) -> UVec2 {
        self.land.cells()
    }

    fn scale(&self) -> Scale {
        self.land.scale()
    }

    fn range(&self) -> HeightRange {
        self.land.range()
    }

    fn samples(&self, region: Region, stride: u32) -> Result<Grid<f32>, SourceError> {
        Ok(self.heights(Sampling { region, stride }))
    }

    fn gaps(&self, region: Region, stride: u32) -> Result<Option<Grid<bool>>, SourceError> {
        Ok(self.gap_flags(Sampling { region, stride }))
    }

    /// The true slack of a stand-in is unknown. A cell's width is assumed, so that it is split like rough land.
    fn patch(&self, region: Region) -> Result<Patch, SourceError> {
        self.land.patch(region).or_else(|error| {
            let failure = *error.downcast::<TileFailure>()?;
            self.failure.get_or_init(|| failure);
            let stride = stride_giving(region, TILE_SIDE);
            let scale = self.scale();
            let slack = (f64::from(stride) * scale.spacing.max_element() / scale.height_unit) as f32;
            Ok(Patch {
                heights: self.heights(Sampling { region, stride }),
                stride,
                region,
                range: self.range(),
                slack,
            })
        })
    }
}
