//! A map cut into equal blocks, and the level that each needs: the selection of `tiles` and `geomip`.

use glam::UVec2;

use super::view::{PixelScale, View};
use crate::mesh::{BLOCK_LEVELS, BLOCK_SIDE, Cutter, Side};
use crate::pool::Pool;
use crate::terrain::{Bounds, Coverage, Grid, Region, Scale, Terrain, coordinates, tile_count};

/// The errors of a block at each level.
#[derive(Clone, Copy)]
pub(crate) struct BlockErrors {
    /// How far the block is from the full-resolution surface, in stored heights.
    pub height: [LevelError<f32>; BLOCK_LEVELS],
    /// How far the outline of its gaps is from the true one, in world units. `None` unless a gap cuts the block.
    pub outline: Option<[LevelError<f64>; BLOCK_LEVELS]>,
}

/// The error of a block at one level.
#[derive(Clone, Copy)]
pub(crate) struct LevelError<T> {
    pub plain: T,
    /// With any of the block's sides stitched to a neighbour of the next level.
    pub stitched: T,
}

impl<T: Copy> LevelError<T> {
    /// For a mode that never stitches.
    pub fn unstitched(error: T) -> Self {
        Self { plain: error, stitched: error }
    }

    fn get(self, is_stitched: bool) -> T {
        if is_stitched { self.stitched } else { self.plain }
    }
}

struct Block {
    region: Region,
    bounds: Bounds,
    errors: BlockErrors,
}

/// A block in view.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SeenBlock {
    pub at: UVec2,
    pub region: Region,
    pub level: usize,
    /// For each [`Side`], whether the neighbour there is one level coarser and must be met halfway.
    pub stitched: [bool; 4],
    pixel_scale: PixelScale,
    /// The pixel scale for the error of an outline. `None` unless a gap cuts the block.
    outline_scale: Option<PixelScale>,
}

impl SeenBlock {
    /// Whether the block is partly in a gap, and so cannot be drawn with the triangles that blocks share.
    pub fn is_cut(&self) -> bool {
        self.outline_scale.is_some()
    }
}

pub(crate) struct Blocks {
    /// A block that is wholly in a gap is `None`.
    blocks: Grid<Option<Block>>,
    scale: Scale,
    /// What to add to the error of every mesh but the full grid.
    pub added_error: f32,
    /// The blocks in view, from near to far.
    pub seen: Vec<SeenBlock>,
    /// The level of each block in view.
    levels: Grid<Option<usize>>,
}

impl Blocks {
    /// No block is seen until it has been measured.
    pub fn new(terrain: &Terrain) -> Self {
        let count = tile_count(terrain.cells(), BLOCK_SIDE);
        let blocks = Grid::from_fn(count, |_| None);
        let levels = Grid::from_fn(count, |_| None);
        Self { blocks, scale: terrain.scale(), added_error: 0.0, seen: Vec::new(), levels }
    }

    /// Measures every block that holds any of these samples. `errors` is given a cutter if a gap cuts the block.
    pub fn measure(
        &mut self,
        terrain: &Terrain,
        samples: Region,
        pool: &Pool,
        errors: impl Fn(Region, Option<Cutter>) -> BlockErrors + Sync,
    ) {
        let places: Vec<_> = samples.tiles(BLOCK_SIDE, terrain.cells()).collect();
        let cutter = Cutter::of_map(terrain);
        let blocks = pool.map(&places, |&at| {
            let region = Region::tile(at, BLOCK_SIDE, terrain.cells());
            let bounds = terrain.scale().bounds(region, terrain.range_of(region));
            match cutter.map_or(Coverage::Land, |cutter| cutter.coverage(region)) {
                Coverage::Land => Some(Block { region, bounds, errors: errors(region, None) }),
                Coverage::Mixed => Some(Block {
                    region,
                    bounds: bounds.with_walls(&terrain.bounds()),
                    errors: errors(region, cutter),
                }),
                Coverage::Void => None,
            }
        });
        for (at, block) in places.into_iter().zip(blocks) {
            self.blocks[at] = block;
        }
    }

    pub fn count(&self) -> UVec2 {
        self.blocks.size()
    }

    /// Finds the blocks in view.
    pub fn cull(&mut self, view: &View) {
        self.seen.clear();
        self.seen.extend(coordinates(self.count()).filter_map(|at| {
            let Block { region, bounds, errors } = self.blocks[at].as_ref()?;
            let bounds = &view.bent(bounds);
            if !view.sees(bounds) {
                return None;
            }
            let pixel_scale = view.pixel_scale(bounds);
            let outline_scale = errors.outline.is_some().then(|| view.in_any_direction(pixel_scale));
            Some(SeenBlock {
                at,
                region: *region,
                level: 0,
                stitched: [false; 4],
                pixel_scale,
                outline_scale,
            })
        }));
        self.seen
            .sort_unstable_by(|a, b| a.pixel_scale.pixel_length().total_cmp(&b.pixel_scale.pixel_length()));
    }

    /// Gives each block in view the coarsest level up to which every level is within `pixels`, but none finer than
    /// `finest`.
    pub fn choose_levels(&mut self, pixels: f64, finest: usize) {
        for i in 0..self.seen.len() {
            let good = (finest..BLOCK_LEVELS)
                .take_while(|&level| self.pixels(&self.seen[i], level, false) <= pixels);
            self.seen[i].level = good.last().unwrap_or(finest);
        }
    }

    /// Refines blocks until each is at most one level coarser than its neighbours, and only where the finer can
    /// be stitched to it within `pixels`. Then marks the sides to stitch.
    pub fn stitch(&mut self, pixels: f64) {
        self.levels.values_mut().fill(None);
        for block in &self.seen {
            self.levels[block.at] = Some(block.level);
        }
        let mut unsettled = true;
        while unsettled {
            unsettled = false;
            for i in 0..self.seen.len() {
                let mut block = self.seen[i];
                block.level = self.levels[block.at].unwrap_or(block.level);
                let may_stitch = self.pixels(&block, block.level, true) <= pixels;
                let coarsest_neighbour = block.level + usize::from(may_stitch);
                for side in Side::ALL {
                    let beside =
                        block.at.checked_add_signed(side.outward()).filter(|at| at.cmplt(self.count()).all());
                    if let Some(level) = beside.and_then(|at| self.levels[at].as_mut()) {
                        unsettled |= *level > coarsest_neighbour;
                        *level = coarsest_neighbour.min(*level);
                        block.stitched[side as usize] = *level > block.level;
                    }
                }
                self.seen[i] = block;
            }
        }
    }

    /// The most pixels that a block in view can be off by.
    pub fn error(&self) -> f64 {
        self.seen
            .iter()
            .map(|block| self.pixels(block, block.level, block.stitched.contains(&true)))
            .fold(0.0, f64::max)
    }

    /// The most pixels that a block can be off by at a level.
    fn pixels(&self, block: &SeenBlock, level: usize, stitched: bool) -> f64 {
        if level == 0 && !stitched {
            return 0.0;
        }
        let Some(Block { errors, .. }) = &self.blocks[block.at] else { return 0.0 };
        let error = self.added_error + errors.height[level].get(stitched);
        // Along a border, a triangle can span two of the level's cells.
        let sag = block.pixel_scale.sag((self.scale.spacing * f64::from(2 << level)).length_squared());
        let in_height = block.pixel_scale.error_pixels(f64::from(error) * self.scale.height_unit + sag);
        let Some(outline) = &errors.outline else { return in_height };
        let Some(outline_scale) = block.outline_scale else { return in_height };
        in_height.max(outline_scale.error_pixels(outline[level].get(stitched)))
    }
}
