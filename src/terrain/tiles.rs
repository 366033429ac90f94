//! A land's heights: a [`Pyramid`] of tiles that are read from its source as they are wanted, with the edits applied.
//!
//! Land in memory is one tile that is always ready.

use std::sync::{Arc, RwLock, RwLockReadGuard};

use glam::UVec2;

use super::changes::{Change, ChangeLog};
use super::checked::CheckedSource;
use super::edits::{EditLayer, EditSquare};
use super::grid::Grid;
use super::in_memory::Terrain;
use super::region::{HeightRange, Region};
use super::sampling::Sampling;
use super::scale::Scale;
use super::source::{Patch, PatchPlan};
use super::tile::Tile;
use super::tree::{NodeId, Tree};
use crate::cache::{Cache, Footprint};
use crate::lock::unpoisoned;
use crate::pyramid::{Pyramid, Request, SourceError, Subject, TileFailure, TileSource};

/// Cells on the side of a streamed tile.
pub(super) const TILE_SIDE: u32 = 256;
/// 224 whole tiles, which is 59 MB. A surface texture reads the edges of eight tiles round its own, at each of several
/// strides, so a tile is wanted again long after its first use.
const MAX_TILE_BYTES: u64 = 224 * (TILE_SIDE as u64 + 1).pow(2) * size_of::<f32>() as u64;
const RANGE_BYTES: u64 = size_of::<(NodeId, HeightRange)>() as u64;
const MAX_RANGE_BYTES: u64 = 4096 * RANGE_BYTES;

pub(super) struct HeightTiles {
    pub tree: Tree,
    pub scale: Scale,
    /// `None` for land in memory.
    pub source: Option<CheckedSource>,
    pub pyramid: Pyramid<NodeId, Tile>,
    /// Whoever holds this must not go on to lock the pyramid.
    state: RwLock<LandState>,
}

/// All that edits change, but for the tiles themselves.
pub(super) struct LandState {
    pub edits: EditLayer,
    pub log: ChangeLog,
    /// Holds every height.
    pub range: HeightRange,
    /// The source's ranges of nodes that rays have crossed.
    node_ranges: Cache<NodeId, HeightRange>,
}

impl HeightTiles {
    pub fn streamed(source: CheckedSource) -> Self {
        Self::new(Tree::new(source.cells, TILE_SIDE), source.scale, source.range(), Some(source))
    }

    pub fn in_memory(terrain: Arc<Terrain>) -> Self {
        let tree = Tree::new(terrain.cells(), terrain.cells().max_element());
        let tiles = Self::new(tree, terrain.scale, terrain.range(), None);
        let whole = Tile { sampling: tree.sampling(tree.root()), terrain };
        tiles.pyramid.change_ready(|ready| _ = ready.insert(tree.root(), whole, Footprint::default()));
        tiles
    }

    fn new(tree: Tree, scale: Scale, range: HeightRange, source: Option<CheckedSource>) -> Self {
        let state = LandState {
            edits: EditLayer::default(),
            log: ChangeLog::default(),
            range,
            node_ranges: Cache::default(),
        };
        Self { tree, scale, source, pyramid: Pyramid::new(MAX_TILE_BYTES), state: state.into() }
    }

    pub fn state(&self) -> RwLockReadGuard<'_, LandState> {
        unpoisoned(self.state.read())
    }

    /// Asks about a tile, after reading it if need be.
    pub fn with_tile<T>(
        &self,
        id: NodeId,
        request: &Request,
        ask: impl FnMut(&Tile) -> T,
    ) -> Result<T, TileFailure> {
        self.pyramid.with_tile(self, id, request, ask)
    }

    /// The coarsest stored tiles that have these samples.
    pub fn covering(&self, Sampling { region, stride }: Sampling) -> impl Iterator<Item = NodeId> + use<> {
        // Tiles of every level have the map's last row and column.
        let inner = |corner: UVec2| UVec2::select(corner.cmpeq(self.tree.cells), UVec2::ZERO, corner);
        let ends = inner(region.first) | inner(region.last);
        let positions = stride | ends.x | ends.y;
        let level = positions.trailing_zeros().min(self.tree.root().level);
        let stored_level = self.source.as_ref().map_or(level, |source| source.stored_levels[level as usize]);
        self.tree.covering(region, stored_level)
    }

    pub fn samples(&self, sampling: Sampling, request: &Request) -> Result<Grid<f32>, TileFailure> {
        let mut heights = Grid::filled(sampling.size(), 0.0);
        for id in self.covering(sampling) {
            self.with_tile(id, request, |tile| tile.copy_to(&mut heights, sampling))?;
        }
        Ok(heights)
    }

    pub fn voids(&self, region: Region, request: &Request) -> Result<Option<Grid<bool>>, TileFailure> {
        let mut flags = None;
        for id in self.tree.covering(region, 0) {
            self.with_tile(id, request, |tile| {
                let Some(voids) = &tile.terrain.voids else { return };
                let flags = flags.get_or_insert_with(|| Grid::filled(region.cells() + 1, false));
                for (index, at) in tile.sampling.within(region) {
                    flags[at] = voids.contains(index);
                }
            })?;
        }
        Ok(flags)
    }

    /// The source's patch with the edits applied.
    pub fn patch(
        &self,
        source: &CheckedSource,
        region: Region,
        request: &Request,
    ) -> Result<Patch, TileFailure> {
        let (plan, own_heights) = source.patch(region, request)?;
        let sampling = Sampling { region, stride: plan.stride };
        let heights = match own_heights {
            Some(mut heights) => {
                self.state().edits.apply(sampling, &mut heights, None);
                heights
            }
            None => self.samples(sampling, request)?,
        };
        Ok(self.edited_plan(plan, region).with_heights(region, heights))
    }

    /// Edits between a patch's samples count as slack.
    pub fn edited_plan(&self, PatchPlan { stride, range, slack }: PatchPlan, region: Region) -> PatchPlan {
        let rise = self.state().edits.rise_in(region);
        let slack = if stride > 1 { slack + rise.span() } else { slack };
        PatchPlan { stride, range: range.plus(rise), slack }
    }

    /// A range that holds the full-resolution heights under a tile, unless the source cannot tell.
    pub fn range_under(&self, id: NodeId, request: &Request) -> Option<HeightRange> {
        let region = self.tree.region(id);
        let revision = self.state().log.revision;
        let known = self.state().node_ranges.touch(id).copied();
        let range = known.or_else(|| Some(self.source.as_ref()?.patch(region, request).ok()?.0.range))?;
        let mut state = unpoisoned(self.state.write());
        if known.is_none() && state.log.revision == revision {
            state.node_ranges.evict_until(|held| held.cpu < MAX_RANGE_BYTES);
            state.node_ranges.insert(id, range, Footprint::on_cpu(RANGE_BYTES));
        }
        Some(range.plus(state.edits.rise_in(region)))
    }

    /// Makes some edits, after which the samples in `voids` are void.
    pub fn edit(&self, edits: &EditSquare, voids: Option<&Grid<bool>>) {
        let region = edits.region();
        let heights = Grid::from_fn(edits.edits.size(), |at| edits.edits[at].to);
        let largest = edits.edits.values().iter().map(|edit| (edit.to - edit.from).abs()).fold(0.0, f32::max);
        self.pyramid.change_ready(|ready| {
            let state = &mut *unpoisoned(self.state.write());
            state.log.add(Change { region, largest, range: HeightRange::of(heights.values()) });
            state.edits.add(edits, self.tree.cells, state.log.revision);
            for (_, tile) in ready.iter_mut().filter(|(_, tile)| tile.sampling.region.touches(region)) {
                tile.replace(region, &heights, voids);
            }
            state.range = match &self.source {
                Some(source) => self.edited_range(source, &state.edits),
                None => ready.get(self.tree.root()).map_or(state.range, |whole| whole.terrain.range()),
            };
        });
    }

    /// Forgets what was read of a region.
    pub fn invalidate(&self, source: &CheckedSource, region: Region) {
        self.pyramid.invalidate(self, region);
        let state = &mut *unpoisoned(self.state.write());
        state.node_ranges.remove_if(|id| self.tree.region(id).touches(region));
        let range = self.edited_range(source, &state.edits);
        state.log.add(Change { region, largest: range.union(state.range).span(), range });
        state.range = range;
    }

    fn edited_range(&self, source: &CheckedSource, edits: &EditLayer) -> HeightRange {
        source.range().plus(edits.rise_in(Region::whole(self.tree.cells)))
    }
}

impl TileSource<NodeId, Tile> for HeightTiles {
    fn subject(&self, id: NodeId) -> Subject {
        Subject::Heights(self.tree.region(id))
    }

    fn may_wait(&self) -> bool {
        self.source.as_ref().is_some_and(|source| source.may_wait)
    }

    fn read(&self, id: NodeId, request: &Request) -> Result<Option<Tile>, SourceError> {
        let source = self.source.as_ref().expect("land in memory is always ready");
        source.tile(self.tree.sampling(id), request)
    }

    fn parent(&self, id: NodeId) -> Option<NodeId> {
        (id != self.tree.root()).then(|| id.parent())
    }

    /// Level ground stands in for the root.
    fn stand_in(&self, id: NodeId, parent: Option<&Tile>) -> Tile {
        let sampling = self.tree.sampling(id);
        let state = self.state();
        let heights = match parent {
            // The new tile gets the edits for itself, at its own stride.
            Some(parent) => parent.enlarged(sampling, &state.edits),
            None => Grid::filled(sampling.size(), state.range.low),
        };
        Tile::new(sampling, heights, self.scale)
    }

    fn apply_edits(&self, tile: &mut Tile) {
        tile.apply(&self.state().edits);
    }

    fn bytes(&self, tile: &Tile) -> u64 {
        size_of_val(tile.terrain.heights.values()) as u64
    }
}
