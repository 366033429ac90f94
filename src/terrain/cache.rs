//! A land's tiles: read from its source as they are wanted, with the edits applied, and the latest kept.
//!
//! A tile is pending while one thread reads it, and then ready, or failed until its back-off ends. No lock is held
//! during a read. Land in memory is one tile that is always ready.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, RwLock};

use glam::UVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::changes::{Change, ChangeLog};
use super::checked::CheckedSource;
use super::edits::{EditLayer, EditSquare};
use super::failure::TileFailure;
use super::grid::Grid;
use super::in_memory::Terrain;
use super::region::{HeightRange, Region};
use super::sampling::Sampling;
use super::scale::Scale;
use super::source::Patch;
use super::tile::Tile;
use super::tree::{NodeId, Tree};
use crate::lock::unpoisoned;

/// Cells on the side of a streamed tile.
pub(super) const TILE_SIDE: u32 = 256;
/// 34 MB.
const MAX_TILES: usize = 128;
const MAX_RANGES: usize = 1 << 14;

pub(super) struct TileCache {
    pub tree: Tree,
    pub scale: Scale,
    pub source: Option<CheckedSource>,
    state: RwLock<CacheState>,
    /// Counts the uses of tiles.
    clock: AtomicU64,
    pending: Mutex<FxHashSet<NodeId>>,
    read_ended: Condvar,
}

pub(super) struct CacheState {
    /// With the time of their last use.
    tiles: FxHashMap<NodeId, (Tile, AtomicU64)>,
    /// The source's ranges of nodes that rays have crossed.
    ranges: FxHashMap<NodeId, HeightRange>,
    /// A read during which this grows may be out of date, and is not kept.
    invalidations: u64,
    pub edits: EditLayer,
    pub log: ChangeLog,
    /// Holds every height.
    pub range: HeightRange,
}

impl TileCache {
    pub fn streamed(source: CheckedSource) -> Self {
        Self::new(Tree::new(source.cells, TILE_SIDE), source.scale, source.range(), Some(source))
    }

    pub fn in_memory(terrain: Arc<Terrain>) -> Self {
        let tree = Tree::new(terrain.cells(), terrain.cells().max_element());
        let cache = Self::new(tree, terrain.scale, terrain.range(), None);
        cache
            .state_mut()
            .tiles
            .insert(tree.root(), (Tile { sampling: tree.sampling(tree.root()), terrain }, 0.into()));
        cache
    }

    fn new(tree: Tree, scale: Scale, range: HeightRange, source: Option<CheckedSource>) -> Self {
        let (tiles, ranges, edits, log) = Default::default();
        let state = CacheState { tiles, ranges, invalidations: 0, edits, log, range }.into();
        Self {
            tree,
            scale,
            source,
            state,
            clock: 0.into(),
            pending: Mutex::default(),
            read_ended: Condvar::new(),
        }
    }

    pub fn state(&self) -> std::sync::RwLockReadGuard<'_, CacheState> {
        unpoisoned(self.state.read())
    }

    fn state_mut(&self) -> std::sync::RwLockWriteGuard<'_, CacheState> {
        unpoisoned(self.state.write())
    }

    /// Asks about a tile if it is ready. Edits wait while `ask` runs, so it must be quick.
    pub fn with_ready<T>(&self, id: NodeId, ask: impl FnOnce(&Tile) -> T) -> Option<T> {
        let state = self.state();
        let (tile, last_used) = state.tiles.get(&id)?;
        last_used.store(self.clock.fetch_add(1, Ordering::Relaxed), Ordering::Relaxed);
        Some(ask(tile))
    }

    /// Whether any finer tile inside this one is ready.
    pub fn has_ready_below(&self, id: NodeId) -> bool {
        self.state().tiles.keys().any(|other| other.level < id.level && other.ancestor(id.level) == id)
    }

    /// Asks about a tile, after reading it if need be.
    pub fn with_tile<T>(&self, id: NodeId, mut ask: impl FnMut(&Tile) -> T) -> Result<T, TileFailure> {
        if let Some(answer) = self.with_ready(id, &mut ask) {
            return Ok(answer);
        }
        let pending = unpoisoned(self.pending.lock());
        unpoisoned(self.read_ended.wait_while(pending, |pending| pending.contains(&id))).insert(id);
        let answer = self.with_ready(id, &mut ask).map_or_else(|| self.read(id, ask), Ok);
        unpoisoned(self.pending.lock()).remove(&id);
        self.read_ended.notify_all();
        answer
    }

    fn read<T>(&self, id: NodeId, ask: impl FnOnce(&Tile) -> T) -> Result<T, TileFailure> {
        let source = self.source.as_ref().expect("land in memory is always ready");
        let sampling = self.tree.sampling(id);
        let invalidations = self.state().invalidations;
        let mut read = source.tile(sampling)?;
        let mut state = self.state_mut();
        state.edits.apply(sampling, &mut read.heights, read.voids.as_mut());
        let tile = Tile::new(sampling, read, self.scale);
        let answer = ask(&tile);
        if state.invalidations == invalidations {
            let oldest =
                state.tiles.iter().min_by_key(|(_, (_, last_used))| last_used.load(Ordering::Relaxed));
            if let Some((&oldest, _)) = oldest.filter(|_| state.tiles.len() == MAX_TILES) {
                state.tiles.remove(&oldest);
            }
            state.tiles.insert(id, (tile, self.clock.load(Ordering::Relaxed).into()));
        }
        Ok(answer)
    }

    /// The coarsest stored tiles that have these samples.
    pub fn covering(&self, Sampling { region, stride }: Sampling) -> impl Iterator<Item = NodeId> + use<> {
        // Tiles of every level have the map's last row and column.
        let inner = |corner: UVec2| UVec2::select(corner.cmpeq(self.tree.cells), UVec2::ZERO, corner);
        let ends = inner(region.first) | inner(region.last);
        let positions = stride | ends.x | ends.y;
        let level = positions.trailing_zeros().min(self.tree.root().level);
        self.tree.covering(
            region,
            self.source.as_ref().map_or(level, |source| source.stored_levels[level as usize]),
        )
    }

    pub fn samples(&self, sampling: Sampling) -> Result<Grid<f32>, TileFailure> {
        let mut heights = Grid::filled(sampling.size(), 0.0);
        for id in self.covering(sampling) {
            self.with_tile(id, |tile| sampling.fill(&mut heights, (&tile.terrain.heights, tile.sampling)))?;
        }
        Ok(heights)
    }

    pub fn voids(&self, region: Region) -> Result<Option<Grid<bool>>, TileFailure> {
        let mut flags = None;
        for id in self.tree.covering(region, 0) {
            self.with_tile(id, |tile| {
                let Some(voids) = &tile.terrain.voids else { return };
                let flags = flags.get_or_insert_with(|| Grid::filled(region.cells() + 1, false));
                tile.sampling.within(region).for_each(|(index, at)| flags[at] = voids.contains(index));
            })?;
        }
        Ok(flags)
    }

    /// The source's patch with the edits applied. Those between its samples count as slack.
    pub fn patch(&self, source: &CheckedSource, region: Region) -> Result<Patch, TileFailure> {
        let (plan, heights) = source.patch(region)?;
        let sampling = Sampling { region, stride: plan.stride };
        let edited = heights.map(|mut heights| {
            self.state().edits.apply(sampling, &mut heights, None);
            heights
        });
        let mut patch = plan.with_heights(region, edited.map_or_else(|| self.samples(sampling), Ok)?);
        let rise = self.state().edits.rise_in(region);
        patch.range = patch.range.plus(rise);
        patch.slack += if patch.stride > 1 { rise.span() } else { 0.0 };
        Ok(patch)
    }

    /// Holds the full-resolution heights under a tile, unless the source cannot tell.
    pub fn range_under(&self, id: NodeId) -> Option<HeightRange> {
        let region = self.tree.region(id);
        let invalidations = self.state().invalidations;
        let known = self.state().ranges.get(&id).copied();
        let range = known.or_else(|| Some(self.source.as_ref()?.patch(region).ok()?.0.range))?;
        let mut state = self.state_mut();
        if state.ranges.len() == MAX_RANGES {
            state.ranges.clear();
        }
        if state.invalidations == invalidations {
            state.ranges.insert(id, range);
        }
        Some(range.plus(state.edits.rise_in(region)))
    }

    /// Makes some edits, after which these samples are void.
    pub fn edit(&self, edits: &EditSquare, voids: Option<&Grid<bool>>) {
        let region = edits.region();
        let heights = Grid::from_fn(edits.edits.size(), |at| edits.edits[at].to);
        let largest = edits.edits.values().iter().map(|edit| (edit.to - edit.from).abs()).fold(0.0, f32::max);
        let state = &mut *self.state_mut();
        state.log.add(Change { region, largest, range: HeightRange::of(heights.values()) });
        state.edits.add(edits, self.tree.cells, state.log.revision);
        for (tile, _) in state.tiles.values_mut().filter(|(tile, _)| tile.sampling.region.touches(region)) {
            tile.replace(region, &heights, voids);
        }
        state.range = self.range_of_all(state);
    }

    /// Forgets what was read of a region.
    pub fn invalidate(&self, region: Region) {
        let state = &mut *self.state_mut();
        state.tiles.retain(|_, (tile, _)| !tile.sampling.region.touches(region));
        state.ranges.retain(|&id, _| !self.tree.region(id).touches(region));
        state.invalidations += 1;
        let range = self.range_of_all(state);
        state.log.add(Change { region, largest: range.union(state.range).span(), range });
        state.range = range;
    }

    fn range_of_all(&self, state: &CacheState) -> HeightRange {
        match &self.source {
            Some(source) => source.range().plus(state.edits.rise_in(Region::whole(self.tree.cells))),
            None => state.tiles[&self.tree.root()].0.terrain.range(),
        }
    }
}
