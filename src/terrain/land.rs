//! Land to draw, query and sculpt, whether it is in memory or streamed.

use std::collections::VecDeque;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use glam::{DVec2, DVec3, UVec2};

use super::error::TerrainError;
use super::grid::Grid;
use super::in_memory::Terrain;
use super::region::{HeightRange, Region};
use super::scale::{Bounds, Scale};
use super::sculpt::{Brush, Change, SculptError, Undo};
use super::source::{Patch, Source, SourceError};
use super::streamed::Streamed;

/// A renderer that has missed more changes than this starts afresh.
const REMEMBERED_CHANGES: usize = 1024;

/// A handle to some land. Clones share it, on any thread, and every renderer of it shows an edit to it.
#[derive(Clone)]
pub struct Land(Arc<Store>);

enum Store {
    InMemory(RwLock<Edited>),
    Streamed(Streamed),
}

struct Edited {
    terrain: Arc<Terrain>,
    /// The number of changes ever made.
    revision: u64,
    /// The newest last.
    changes: VecDeque<Change>,
}

impl From<Terrain> for Land {
    fn from(terrain: Terrain) -> Self {
        Arc::new(terrain).into()
    }
}

impl From<Arc<Terrain>> for Land {
    fn from(terrain: Arc<Terrain>) -> Self {
        Self(Arc::new(Store::InMemory(RwLock::new(Edited {
            terrain,
            revision: 0,
            changes: VecDeque::new(),
        }))))
    }
}

impl Land {
    /// Land that is read a piece at a time, as it comes into view.
    pub fn streamed(source: Arc<dyn Source>) -> Result<Self, TerrainError> {
        Ok(Self(Arc::new(Store::Streamed(Streamed::new(source)?))))
    }

    /// Whether it is streamed, and so cannot be sculpted.
    pub fn is_streamed(&self) -> bool {
        matches!(*self.0, Store::Streamed(_))
    }

    /// The box in the world that the land fills.
    pub fn bounds(&self) -> Bounds {
        self.scale().bounds(Region::whole(self.cells()), self.range())
    }

    /// The world height of the ground at a world (x, z). `None` off the map, or where it cannot be read.
    pub fn height_at(&self, place: DVec2) -> Option<f64> {
        self.either(|terrain| terrain.height_at(place), |streamed| streamed.height_at(place))
    }

    /// The ground's upward normal there, of length 1.
    pub fn normal_at(&self, place: DVec2) -> Option<DVec3> {
        self.either(|terrain| terrain.normal_at(place), |streamed| streamed.normal_at(place))
    }

    /// The first point at which a ray meets the ground. On streamed land the point is on the ground, but the
    /// ray can pass through features narrower than a hundredth of their distance.
    pub fn cast_ray(&self, origin: DVec3, direction: DVec3) -> Option<DVec3> {
        self.either(
            |terrain| terrain.cast_ray(origin, direction),
            |streamed| streamed.cast_ray(origin, direction),
        )
    }

    /// A distance from `point` within which there is no ground.
    pub fn clearance(&self, point: DVec3) -> f64 {
        self.either(|terrain| terrain.clearance(point), |streamed| streamed.clearance(point))
    }

    /// The whole map as it is now, at every [`overview_step`](Self::overview_step)th sample. Sculpting while
    /// this is held has to copy the map.
    pub fn overview(&self) -> Result<Arc<Terrain>, SourceError> {
        match &*self.0 {
            Store::InMemory(edited) => Ok(Arc::clone(&read(edited).terrain)),
            Store::Streamed(streamed) => streamed.overview(),
        }
    }

    /// 1, unless the land is streamed and has more samples than a map of 2049 by 2049.
    pub fn overview_step(&self) -> u32 {
        self.either(|_| 1, Streamed::overview_step)
    }

    /// Changes the ground under a brush, in a time that depends on the brush and not on the map.
    pub fn sculpt(&self, brush: &Brush) -> Result<Undo, SculptError> {
        self.replace(|terrain| brush.applied_to(terrain))
    }

    /// Puts back the heights that an edit replaced, and returns what would redo it. Undo the newest first.
    pub fn undo(&self, undo: Undo) -> Result<Undo, SculptError> {
        self.replace(|terrain| undo.fitted_to(terrain))
    }

    /// Gives the samples from `first` on these stored heights, as one edit.
    pub(crate) fn set_heights(&self, first: UVec2, heights: Grid<f32>) -> Result<Undo, SculptError> {
        self.replace(|terrain| Undo::setting(terrain, first, heights))
    }

    /// The heights of a region as they are now, to [`undo`](Self::undo) any number of edits to it at once.
    pub fn remember(&self, region: Region) -> Result<Undo, SculptError> {
        self.either(|terrain| Ok(Undo::of(terrain, region)), |_| Err(SculptError::Streamed))
    }

    /// The number of edits made so far.
    pub fn revision(&self) -> u64 {
        if let Store::InMemory(edited) = &*self.0 { read(edited).revision } else { 0 }
    }

    /// The changes after `revision`, and the revision that they lead to. `None` if they are forgotten.
    pub(crate) fn changes_since(&self, revision: u64) -> Option<(Vec<Change>, u64)> {
        let Store::InMemory(edited) = &*self.0 else { return Some((Vec::new(), revision)) };
        let edited = read(edited);
        let known = edited.changes.len().checked_sub(usize::try_from(edited.revision - revision).ok()?)?;
        Some((edited.changes.range(known..).copied().collect(), edited.revision))
    }

    fn replace(
        &self,
        new_heights: impl FnOnce(&Terrain) -> Result<Undo, SculptError>,
    ) -> Result<Undo, SculptError> {
        let Store::InMemory(edited) = &*self.0 else { return Err(SculptError::Streamed) };
        let Edited { terrain, revision, changes } =
            &mut *edited.write().unwrap_or_else(PoisonError::into_inner);
        let mut heights = new_heights(terrain)?;
        if let Some(change) = heights.exchange_with(terrain) {
            changes.drain(..changes.len().saturating_sub(REMEMBERED_CHANGES - 1));
            changes.push_back(change);
            *revision += 1;
        }
        Ok(heights)
    }

    fn either<T>(&self, in_memory: impl FnOnce(&Terrain) -> T, streamed: impl FnOnce(&Streamed) -> T) -> T {
        match &*self.0 {
            Store::InMemory(edited) => in_memory(&read(edited).terrain),
            Store::Streamed(land) => streamed(land),
        }
    }

    fn source<T>(&self, ask: impl Fn(&dyn Source) -> T) -> T {
        self.either(|terrain| ask(terrain), |streamed| ask(&*streamed.source))
    }
}

fn read(edited: &RwLock<Edited>) -> RwLockReadGuard<'_, Edited> {
    edited.read().unwrap_or_else(PoisonError::into_inner)
}

impl Source for Land {
    fn cells(&self) -> UVec2 {
        self.source(|source| source.cells())
    }

    fn scale(&self) -> Scale {
        self.source(|source| source.scale())
    }

    fn range(&self) -> HeightRange {
        self.source(|source| source.range())
    }

    fn samples(&self, region: Region, stride: u32) -> Result<Grid<f32>, SourceError> {
        self.source(|source| source.samples(region, stride))
    }

    fn patch(&self, region: Region) -> Result<Patch, SourceError> {
        self.source(|source| source.patch(region))
    }

    fn is_void(&self, sample: UVec2) -> Result<bool, SourceError> {
        self.source(|source| source.is_void(sample))
    }
}
