//! Reading land for a frame, which must show something even where a tile cannot be read.

use glam::{DVec2, UVec2};

use super::grid::Grid;
use super::land::Land;
use super::query::Query;
use super::region::{HeightRange, Region};
use super::sampling::Sampling;
use super::scale::Scale;
use super::source::{Patch, PatchPlan, Source, stride_giving};
use super::tile::Tile;
use super::tiles::TILE_SIDE;
use super::tree::NodeId;
use super::wait::Wait;
use crate::pyramid::{Request, SourceError};

/// A rough patch has at least this many cells a side.
const MIN_ROUGH_SIDE: u32 = 64;

/// A region at the stride of its parent's patch. Four siblings then share one read, and none needs a finer tile.
pub(crate) struct RoughPatch {
    pub patch: Patch,
    /// The slack that the region's own patch would have.
    pub least_slack: f32,
}

/// The land as a job sees it. Its reads never fail: a coarser tile stands in, and the request notes the failure, so
/// that whatever was built from it is reported, and built again.
pub(crate) struct LandReader<'a> {
    pub land: &'a Land,
    pub request: &'a Request,
}

impl<'a> LandReader<'a> {
    pub fn new(land: &'a Land, request: &'a Request) -> Self {
        Self { land, request }
    }

    pub fn heights(&self, sampling: Sampling) -> Grid<f32> {
        let mut heights = Grid::filled(sampling.size(), 0.0);
        for id in self.land.tiles().covering(sampling) {
            self.with_tile(id, |tile| tile.copy_to(&mut heights, sampling));
        }
        heights
    }

    /// `None` if it would save nothing, or cannot be read. The region's own patch then serves, and notes any failure.
    pub fn rough_patch(&self, region: Region, parent: Region) -> Option<RoughPatch> {
        let tiles = self.land.tiles();
        let source = self.land.source_of_patch(region)?;
        let plan_of = |region| source.plan(region, self.request).ok().flatten();
        let own = plan_of(region)?;
        let rough = PatchPlan { range: own.range, ..plan_of(parent)? };
        if rough.stride <= own.stride || rough.stride > stride_giving(region, MIN_ROUGH_SIDE) {
            return None;
        }
        let heights = tiles.samples(Sampling { region, stride: rough.stride }, self.request).ok()?;
        let patch = tiles.edited_plan(rough, region).with_heights(region, heights);
        Some(RoughPatch { patch, least_slack: tiles.edited_plan(own, region).slack })
    }

    /// Gaps that cannot be read are land for now.
    pub fn gap_flags(&self, sampling: Sampling) -> Option<Grid<bool>> {
        self.land.read_gaps(sampling, self.request).unwrap_or_else(|failure| {
            self.request.note(failure);
            None
        })
    }

    /// The world height of the ground at a world (x, z). `None` off the map.
    pub fn height_at(&self, place: DVec2) -> Option<f64> {
        let scale = self.scale();
        scale.position_on(self.cells(), place)?;
        // Making a whole stand-in for each point of a track would be too slow.
        let exact = self.query(Wait::ForDetail).height_at(place);
        let coarse = || self.query(Wait::Never).height_at(place);
        Some(exact.or_else(coarse).unwrap_or_else(|| scale.world_height(self.range().low)))
    }

    /// A query whose failures the request notes.
    pub fn query(&self, wait: Wait) -> Query<'a> {
        Query { request: Some(self.request), ..self.land.query(wait) }
    }

    /// Has a tile read, so that it is at hand and ready for rays.
    pub fn fetch(&self, id: NodeId) {
        if let Err(failure) = self.land.tiles().with_tile(id, self.request, |tile| _ = tile.terrain.ranges())
        {
            self.request.note(failure);
        }
    }

    fn with_tile(&self, id: NodeId, mut ask: impl FnMut(&Tile)) {
        let tiles = self.land.tiles();
        tiles.pyramid.with_tile_or_stand_in(tiles, id, self.request, &mut ask);
    }

    /// The true slack of a stand-in is unknown. A cell's width is assumed, so that it is split like rough land.
    fn stand_in_patch(&self, region: Region) -> Patch {
        let stride = stride_giving(region, TILE_SIDE);
        let scale = self.scale();
        let slack = (f64::from(stride) * scale.spacing.max_element() / scale.height_unit) as f32;
        Patch {
            heights: self.heights(Sampling { region, stride }),
            stride,
            region,
            range: self.range(),
            slack,
        }
    }
}

impl Source for LandReader<'_> {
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

    fn patch(&self, region: Region) -> Result<Patch, SourceError> {
        let Some(source) = self.land.source_of_patch(region) else { return Patch::from_memory(self, region) };
        Ok(self.land.tiles().patch(source, region, self.request).unwrap_or_else(|failure| {
            self.request.note(failure);
            self.stand_in_patch(region)
        }))
    }
}
