//! The tiles of the shore that a view needs. Each is a job, and is kept as a texture.

use glam::UVec2;

use super::lid::{Lid, MAX_LID_BYTES};
use super::shore::Shore;
use crate::cache::{Cache, Footprint};
use crate::gl::{Gpu, Texture};
use crate::jobs::{Finished, Jobs, Progress, Schedule, Status};
use crate::lod::View;
use crate::render::context::ModeContext;
use crate::render::error::RenderError;
use crate::terrain::{Bounds, HeightRange, Land, LandReader, NodeId, Region, Source, Tree};

/// In cells of the tile's own stride.
pub(super) const TILE_SIDE: u32 = 256;
pub(super) const TILE_BYTES: u64 = 2 * (TILE_SIDE as u64 + 1).pow(2) + MAX_LID_BYTES;
/// For a frame that must not wait.
const MAX_UPLOADS_A_FRAME: usize = 4;

pub(super) struct Tile {
    /// `None` if all of the tile is dry.
    pub texture: Option<Texture>,
    /// `None` if none of its water is deep enough for a lid.
    pub lid: Option<Lid>,
    pub rim_deepness: Option<f32>,
    pub has_gaps: bool,
    status: Status,
}

pub(super) struct ShoreTiles {
    gpu: Gpu,
    pub tree: Tree,
    max_tiles: usize,
    /// The world height of the water that the tiles are for.
    pub level: f64,
    tiles: Cache<NodeId, Tile>,
    jobs: Jobs<NodeId, Shore>,
    /// The tiles in view.
    pub chosen: Vec<NodeId>,
    is_first_frame: bool,
}

impl ShoreTiles {
    pub fn new(gpu: &Gpu, land: &Land, max_tiles: usize) -> Self {
        Self {
            gpu: gpu.clone(),
            tree: Tree::new(land.cells(), TILE_SIDE),
            max_tiles,
            level: f64::NAN,
            tiles: Cache::default(),
            jobs: Jobs::default(),
            chosen: Vec::new(),
            is_first_frame: true,
        }
    }

    pub fn invalidate(&mut self, changed: Region) {
        self.jobs.note_change(changed);
        for (id, tile) in self.tiles.iter_mut() {
            tile.status.is_stale |= depends_on(self.tree, id, changed);
        }
    }

    /// The tile, or its nearest ancestor that has been made.
    pub fn at_hand(&self, id: NodeId) -> Option<(NodeId, &Tile)> {
        let mut ancestors = (id.level..=self.tree.root().level).map(|level| id.ancestor(level));
        ancestors.find_map(|id| Some((id, self.tiles.get(id)?)))
    }

    /// An ancestor's lid does not stand in: it could cover shallows that a finer neighbour has.
    pub fn lid(&self, id: NodeId) -> Option<&Lid> {
        self.tiles.get(id)?.lid.as_ref()
    }

    pub fn has_gaps(&self) -> bool {
        self.tiles.iter().any(|(_, tile)| tile.has_gaps)
    }

    /// The water over some samples, once it is bent.
    pub fn bounds(&self, land: &Land, view: &View, region: Region) -> Bounds {
        let Bounds { min, max } = land.scale().bounds(region, HeightRange::ZERO);
        view.bent(&Bounds { min: min.with_y(self.level), max: max.with_y(self.level) })
    }

    /// Chooses the tiles for a view, and has those made that are missing, stale or failed.
    pub fn select(
        &mut self,
        context: &ModeContext,
        view: &View,
        level: f64,
    ) -> Result<Progress, RenderError> {
        let ModeContext { land, schedule, settings, .. } = context;
        if std::mem::replace(&mut self.level, level) != level {
            self.invalidate(land.region());
        }
        self.choose(land, view, settings.error);
        // A mode that builds all the land at once has its first frame whole.
        let is_first_whole_frame =
            std::mem::take(&mut self.is_first_frame) && settings.mode.needs_whole_map();
        let schedule = if is_first_whole_frame { schedule.waiting() } else { schedule.clone() };

        let mut uploads = 0;
        while self.want_due_tiles(&schedule, land) {
            while (schedule.waits() || uploads < MAX_UPLOADS_A_FRAME)
                && let Some(finished) = self.jobs.take_or_wait(&schedule)?
            {
                self.store(finished)?;
                uploads += 1;
            }
            if !schedule.waits() {
                break;
            }
        }
        let progress = |id| self.tiles.get(id).map_or(Progress::BUILDING, |tile| tile.status.progress());
        Ok(needed(self.tree, &self.chosen).map(progress).fold(Progress::default(), Progress::and))
    }

    /// Splits the tile whose texels look largest, until they are within the error or there is room for no more.
    fn choose(&mut self, land: &Land, view: &View, error: f64) {
        struct Candidate {
            id: NodeId,
            texel_pixels: f64,
        }
        let cell = land.scale().spacing.max_element();
        let in_view = |id: NodeId| {
            let bounds = self.bounds(land, view, self.tree.region(id));
            let pixels = f64::from(id.stride()) * cell / view.rough_pixel_scale(&bounds).pixel_length();
            // A leaf is as fine as can be.
            view.sees(&bounds)
                .then_some(Candidate { id, texel_pixels: if id.level == 0 { 0.0 } else { pixels } })
        };
        let mut open = Vec::from_iter(in_view(self.tree.root()));
        while let Some(coarsest) =
            (0..open.len()).max_by(|&a, &b| open[a].texel_pixels.total_cmp(&open[b].texel_pixels))
        {
            if open[coarsest].texel_pixels <= error || open.len() + 4 > self.max_tiles {
                break;
            }
            let parent = open.swap_remove(coarsest).id;
            open.extend(self.tree.children(parent, UVec2::ZERO).filter_map(in_view));
        }
        self.chosen = open.into_iter().map(|candidate| candidate.id).collect();
    }

    /// False if none is due.
    fn want_due_tiles(&mut self, schedule: &Schedule, land: &Land) -> bool {
        let tree = self.tree;
        let level = land.scale().stored_height(self.level);
        let is_due = |&id: &NodeId| self.tiles.get(id).is_none_or(|tile| tile.status.is_due(schedule));
        let read = move |id, land: &LandReader| Ok(Shore::read(land, tree.sampling(id), level));
        self.jobs.want(schedule, land, needed(tree, &self.chosen).filter(is_due), read);
        needed(tree, &self.chosen).any(|id| is_due(&id))
    }

    fn store(&mut self, finished: Finished<NodeId, Shore>) -> Result<(), RenderError> {
        let Finished { key: id, made, failure, missed } = finished;
        let Shore { texels, rim_deepness, has_gaps, lid } = made;
        self.tiles.remove(id);
        self.tiles.pin_only(needed(self.tree, &self.chosen));
        // Only a tile that is no longer needed can find no room.
        if self.tiles.evict_until(|held| held.gpu < self.max_tiles as u64 * TILE_BYTES) {
            let texture = texels.map(|texels| Texture::byte_pairs(&self.gpu, &texels, true)).transpose()?;
            let lid = if lid.is_empty() { None } else { Some(Lid::new(&self.gpu, lid)?) };
            let is_stale = missed.iter().any(|&changed| depends_on(self.tree, id, changed));
            let tile = Tile { texture, lid, rim_deepness, has_gaps, status: Status { is_stale, failure } };
            self.tiles.insert(id, tile, Footprint::on_gpu(TILE_BYTES));
        }
        Ok(())
    }
}

/// The root is always needed, for the open sea and as the last resort.
fn needed(tree: Tree, chosen: &[NodeId]) -> impl Iterator<Item = NodeId> {
    [tree.root()].into_iter().chain(chosen.iter().copied())
}

/// A tile is made from its own samples and those round it.
fn depends_on(tree: Tree, id: NodeId, samples: Region) -> bool {
    tree.region(id).grown(id.stride()).touches(samples)
}
