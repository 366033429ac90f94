//! The tiles of the shore that a view needs, read by workers and kept as textures.

use rustc_hash::FxHashMap;
use web_time::Instant;

use super::shore::Shore;
use crate::gl::{GlError, Gpu, Texture};
use crate::lod::View;
use crate::pool::Task;
use crate::render::context::ModeContext;
use crate::render::mode::Mode;
use crate::terrain::{Bounds, HeightRange, Land, NodeId, Region, Source, TileFailure, Tree, Wait};

/// In cells of its own stride.
pub(super) const TILE_SIDE: u32 = 256;
pub(super) const TILE_BYTES: u64 = 2 * (TILE_SIDE as u64 + 1).pow(2);
/// No more are read at a time, for a frame that must not wait.
const MAX_READS: usize = 4;

pub(super) struct Tile {
    /// `None` if all of it is dry.
    pub texture: Option<Texture>,
    pub rim_deepness: Option<f32>,
    pub has_gaps: bool,
    is_stale: bool,
    failure: Option<TileFailure>,
    last_used: u64,
}

pub(super) struct ShoreTiles {
    gpu: Gpu,
    pub tree: Tree,
    most: usize,
    /// The world height that they are for.
    pub level: f64,
    tiles: FxHashMap<NodeId, Tile>,
    /// Each with whether the land has changed under it since.
    reading: Vec<(NodeId, Task<Shore>, bool)>,
    /// Those in view.
    pub chosen: Vec<NodeId>,
    frames: u64,
}

impl ShoreTiles {
    pub fn new(gpu: &Gpu, land: &Land, most: usize) -> Self {
        let (tiles, reading, chosen) = Default::default();
        Self {
            gpu: gpu.clone(),
            tree: Tree::new(land.cells(), TILE_SIDE),
            most,
            level: f64::NAN,
            tiles,
            reading,
            chosen,
            frames: 0,
        }
    }

    pub fn invalidate(&mut self, changed: Region) {
        let is_touched = |id: NodeId| self.tree.region(id).grown(id.stride()).touches(changed);
        self.tiles.iter_mut().for_each(|(&id, tile)| tile.is_stale |= is_touched(id));
        self.reading.iter_mut().for_each(|(id, _, is_stale)| *is_stale |= is_touched(*id));
    }

    /// The tile, or the nearest that holds it.
    pub fn at_hand(&self, id: NodeId) -> Option<(NodeId, &Tile)> {
        let mut ancestors = (id.level..=self.tree.root().level).map(|level| id.ancestor(level));
        ancestors.find_map(|id| Some((id, self.tiles.get(&id)?)))
    }

    pub fn has_gaps(&self) -> bool {
        self.tiles.values().any(|tile| tile.has_gaps)
    }

    /// The water over some samples, once it is bent.
    pub fn bounds(&self, land: &Land, view: &View, region: Region) -> Bounds {
        let Bounds { min, max } = land.scale().bounds(region, HeightRange::ZERO);
        view.bent(&Bounds { min: min.with_y(self.level), max: max.with_y(self.level) })
    }

    /// False until all that the view needs is there.
    pub fn select(
        &mut self,
        context: &ModeContext,
        view: &View,
        level: f64,
        wait: Wait,
    ) -> Result<bool, GlError> {
        if std::mem::replace(&mut self.level, level) != level {
            self.invalidate(Region::whole(self.tree.cells));
        }
        self.frames += 1;
        self.choose(&context.land, view, context.settings.error);
        // A mode that builds all the land at once has its first frame whole.
        let is_first = self.frames == 1 && context.settings.mode != Mode::Adaptive;
        let must_wait = wait == Wait::ForDetail || is_first;
        let now = Instant::now();
        self.collect(must_wait)?;
        let mut is_complete = true;
        for id in [self.tree.root()].into_iter().chain(self.chosen.iter().copied()) {
            let tile = self.tiles.get(&id);
            if tile.is_some_and(|tile| {
                !tile.is_stale && !tile.failure.as_ref().is_some_and(|failure| failure.is_due(now))
            }) {
                continue;
            }
            is_complete = false;
            if (must_wait || self.reading.is_empty() || self.reading.len() < MAX_READS && context.may_build())
                && self.reading.iter().all(|(other, ..)| *other != id)
            {
                let land = context.land.clone();
                let tile = self.tree.sampling(id);
                self.reading.push((
                    id,
                    context.pool.spawn(move || Shore::read(&land, tile, land.scale().stored_height(level))),
                    false,
                ));
            }
        }
        self.collect(must_wait)?;
        Ok(is_complete || must_wait)
    }

    /// Splits the tile whose texels look largest, until they are within the error or there is room for no more.
    fn choose(&mut self, land: &Land, view: &View, error: f64) {
        let tree = self.tree;
        let cell = land.scale().spacing.max_element();
        let seen = |id: NodeId| {
            let bounds = self.bounds(land, view, tree.region(id));
            let pixels = f64::from(id.stride()) * cell / view.rough_pixel_scale(&bounds).pixel_length();
            view.sees(&bounds).then_some((id, if id.level == 0 { 0.0 } else { pixels }))
        };
        let mut open = Vec::from_iter(seen(tree.root()));
        while let Some(coarsest) = (0..open.len()).max_by(|&a, &b| open[a].1.total_cmp(&open[b].1)) {
            if open[coarsest].1 <= error || open.len() + 4 > self.most {
                break;
            }
            let (parent, _) = open.swap_remove(coarsest);
            open.extend(tree.children(parent, glam::UVec2::ZERO).filter_map(seen));
        }
        self.chosen = open.into_iter().map(|(id, _)| id).collect();
        for id in self.chosen.iter().chain([&tree.root()]) {
            self.tiles.get_mut(id).into_iter().for_each(|tile| tile.last_used = self.frames);
        }
    }

    fn collect(&mut self, block: bool) -> Result<(), GlError> {
        for (id, task, is_stale) in std::mem::take(&mut self.reading) {
            let Some(Shore { texels, rim_deepness, has_gaps, failure }) = task.take(block) else {
                self.reading.push((id, task, is_stale));
                continue;
            };
            self.tiles.remove(&id);
            let unused = self
                .tiles
                .iter()
                .filter(|(_, tile)| tile.last_used < self.frames && self.tiles.len() >= self.most);
            if let Some((&oldest, _)) = unused.min_by_key(|(_, tile)| tile.last_used) {
                self.tiles.remove(&oldest);
            }
            let texture = texels.map(|texels| Texture::byte_pairs(&self.gpu, &texels, true)).transpose()?;
            let last_used = self.frames - u64::from(id != self.tree.root() && !self.chosen.contains(&id));
            self.tiles.insert(id, Tile { texture, rim_deepness, has_gaps, is_stale, failure, last_used });
        }
        Ok(())
    }
}
