//! Land to draw, query and sculpt: a source, a pyramid of its tiles, and a layer of edits.

use std::sync::{Arc, Mutex, MutexGuard};

use glam::{DVec2, DVec3, UVec2};

use super::changes::Change;
use super::checked::CheckedSource;
use super::edits::{Edit, EditSquare};
use super::error::TerrainError;
use super::geography::Geography;
use super::grid::Grid;
use super::in_memory::Terrain;
use super::overview::{overview_step, read_overview};
use super::query::Query;
use super::region::{HeightRange, Region};
use super::sampling::Sampling;
use super::scale::{Bounds, Scale};
use super::source::{Patch, Source};
use super::tiles::{HeightTiles, TILE_SIDE};
use super::voids::VoidMask;
use super::wait::Wait;
use crate::lock::unpoisoned;
use crate::pyramid::{Request, SourceError, TileFailure};

/// A handle to some land. Clones share it, on any thread, and every renderer of it shows an edit to it.
#[derive(Clone)]
pub struct Land {
    shared: Arc<SharedLand>,
    geography: Geography,
}

struct SharedLand {
    tiles: HeightTiles,
    /// Of land in memory. Edits do not change them.
    gaps: Option<Arc<VoidMask>>,
    /// Held from reading the heights under an edit until they are replaced.
    editing: Mutex<()>,
}

impl From<Terrain> for Land {
    fn from(terrain: Terrain) -> Self {
        Arc::new(terrain).into()
    }
}

impl From<Arc<Terrain>> for Land {
    fn from(terrain: Arc<Terrain>) -> Self {
        Self::new(terrain.gaps.clone(), HeightTiles::in_memory(terrain))
    }
}

impl Land {
    /// Land that is read a piece at a time, as it comes into view.
    pub fn streamed(source: Arc<dyn Source>) -> Result<Self, TerrainError> {
        Ok(Self::new(None, HeightTiles::streamed(CheckedSource::new(source)?)))
    }

    fn new(gaps: Option<Arc<VoidMask>>, tiles: HeightTiles) -> Self {
        Self {
            shared: Arc::new(SharedLand { tiles, gaps, editing: Mutex::default() }),
            geography: Geography::default(),
        }
    }

    /// A handle to the same land as another place. An exaggeration that is not above 0 counts as 1.
    #[must_use]
    pub fn with_geography(self, geography: Geography) -> Self {
        let exaggeration = Some(geography.exaggeration).filter(|&factor| factor > 0.0 && factor.is_normal());
        Self { geography: Geography { exaggeration: exaggeration.unwrap_or(1.0), ..geography }, ..self }
    }

    /// What is known of it as a real place.
    pub fn geography(&self) -> &Geography {
        &self.geography
    }

    /// Whether it is read a piece at a time.
    pub fn is_streamed(&self) -> bool {
        self.tiles().source.is_some()
    }

    /// The box in the world that the land fills.
    pub fn bounds(&self) -> Bounds {
        self.scale().bounds(self.region(), self.range())
    }

    /// All of its samples.
    pub(crate) fn region(&self) -> Region {
        Region::whole(self.cells())
    }

    /// The world length that counts as a metre. On a tiny map, a person would otherwise be the size of a mountain.
    pub(crate) fn metre(&self) -> f64 {
        ((self.cells().as_dvec2() * self.scale().spacing).max_element() / 170.0).min(1.0)
    }

    /// Asks about the ground, either exactly or without waiting.
    pub fn query(&self, wait: Wait) -> Query<'_> {
        Query { tiles: self.tiles(), wait, request: None }
    }

    /// The exact [`Query::height_at`].
    pub fn height_at(&self, place: DVec2) -> Option<f64> {
        self.query(Wait::ForDetail).height_at(place)
    }

    /// The exact [`Query::normal_at`].
    pub fn normal_at(&self, place: DVec2) -> Option<DVec3> {
        self.query(Wait::ForDetail).normal_at(place)
    }

    /// The exact [`Query::cast_ray`].
    pub fn cast_ray(&self, origin: DVec3, direction: DVec3) -> Option<DVec3> {
        self.query(Wait::ForDetail).cast_ray(origin, direction)
    }

    /// [`Query::clearance`], after waiting for the tiles round the point.
    pub fn clearance(&self, point: DVec3) -> f64 {
        self.query(Wait::ForDetail).clearance(point)
    }

    /// The whole map as it is now. Streamed land is read afresh, and resampled to one sample in about
    /// [`overview_step`](Self::overview_step). Sculpting land in memory while this is held has to copy the map.
    pub fn overview(&self) -> Result<Arc<Terrain>, SourceError> {
        if self.is_streamed() {
            return Ok(Arc::new(read_overview(self)?));
        }
        Ok(self
            .tiles()
            .with_tile(self.tiles().tree.root(), &Request::default(), |tile| Arc::clone(&tile.terrain))?)
    }

    /// 1, unless the land is streamed and has more samples than a map of 2049 by 2049.
    pub fn overview_step(&self) -> u32 {
        if self.is_streamed() { overview_step(self.cells()) } else { 1 }
    }

    /// Says that the source's heights have changed in a region, and perhaps its range too. They are read again as
    /// they are wanted, and edits move with the ground under them. Land in memory has no source, and ignores this.
    pub fn invalidate(&self, region: Region) -> Result<(), TerrainError> {
        let region = region.within(self.cells());
        let _turn = self.turn_to_edit();
        if let Some(source) = &self.tiles().source
            && region.first.cmple(region.last).all()
        {
            source.refresh(region)?;
            self.tiles().invalidate(source, region);
        }
        Ok(())
    }

    /// The number of edits and invalidations so far.
    pub fn revision(&self) -> u64 {
        self.tiles().state().log.revision
    }

    /// The changes after `revision`, and the revision that they lead to.
    pub(crate) fn changes_since(&self, revision: u64) -> (Vec<Change>, u64) {
        let log = &self.tiles().state().log;
        (log.since(revision), log.revision)
    }

    /// Maps each square of edits, and the revision at which it last changed.
    #[cfg(feature = "app")]
    pub(crate) fn edits<T>(&self, map: impl Fn(&EditSquare, u64) -> T) -> Vec<T> {
        self.tiles().state().edits.squares().map(|(square, revision)| map(square, revision)).collect()
    }

    pub(super) fn tiles(&self) -> &HeightTiles {
        &self.shared.tiles
    }

    pub(super) fn turn_to_edit(&self) -> MutexGuard<'_, ()> {
        unpoisoned(self.shared.editing.lock())
    }

    /// Gives the samples of land in memory new heights, from `first` on.
    pub(crate) fn overwrite(&self, first: UVec2, heights: &Grid<f32>) -> Result<(), SourceError> {
        let _turn = self.turn_to_edit();
        let old = self.samples(Region { first, last: first + heights.size() - 1 }, 1)?;
        if old != *heights {
            let edits = Grid::from_fn(old.size(), |at| Edit { from: old[at], to: heights[at] });
            self.tiles().edit(&EditSquare { first, edits }, None);
        }
        Ok(())
    }

    /// The source to ask for a region's patch. `None` if the patch is measured from tiles, as a small one is.
    pub(super) fn source_of_patch(&self, region: Region) -> Option<&CheckedSource> {
        if region.cells().max_element() > TILE_SIDE / 2 { self.tiles().source.as_ref() } else { None }
    }

    pub(super) fn read_gaps(
        &self,
        sampling: Sampling,
        request: &Request,
    ) -> Result<Option<Grid<bool>>, TileFailure> {
        match &self.tiles().source {
            Some(source) => source.gaps(sampling, request),
            None => {
                Ok(self.shared.gaps.as_ref().and_then(|gaps| gaps.sampled(sampling.region, sampling.stride)))
            }
        }
    }

    fn check_region(&self, region: Region, stride: u32) -> Result<(), SourceError> {
        let is_on_map = region.first.cmple(region.last).all() && region.last.cmple(self.cells()).all();
        if is_on_map && stride > 0 {
            Ok(())
        } else {
            Err("the region must be on the map, and the stride above 0".into())
        }
    }
}

impl Source for Land {
    fn cells(&self) -> UVec2 {
        self.tiles().tree.cells
    }

    fn scale(&self) -> Scale {
        self.tiles().scale
    }

    fn range(&self) -> HeightRange {
        self.tiles().state().range
    }

    fn may_wait(&self) -> bool {
        self.tiles().source.as_ref().is_some_and(|source| source.may_wait)
    }

    fn samples(&self, region: Region, stride: u32) -> Result<Grid<f32>, SourceError> {
        self.check_region(region, stride)?;
        Ok(self.tiles().samples(Sampling { region, stride }, &Request::default())?)
    }

    fn patch(&self, region: Region) -> Result<Patch, SourceError> {
        self.check_region(region, 1)?;
        match self.source_of_patch(region) {
            Some(source) => Ok(self.tiles().patch(source, region, &Request::default())?),
            None => Patch::from_memory(self, region),
        }
    }

    fn gaps(&self, region: Region, stride: u32) -> Result<Option<Grid<bool>>, SourceError> {
        self.check_region(region, stride)?;
        Ok(self.read_gaps(Sampling { region, stride }, &Request::default())?)
    }

    fn voids(&self, region: Region) -> Result<Option<Grid<bool>>, SourceError> {
        self.check_region(region, 1)?;
        Ok(self.tiles().voids(region, &Request::default())?)
    }
}
