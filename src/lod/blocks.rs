//! A map cut into equal blocks, and the level that each needs: the selection of `tiles` and `geomip`.

use glam::UVec2;

use super::view::{PixelScale, View};
use crate::mesh::{BLOCK_LEVELS, BLOCK_SIDE, Side};
use crate::pool::Pool;
use crate::terrain::{Bounds, Grid, Region, Scale, Terrain, coordinates, tile_count};

/// For each level, how far a block is from the full-resolution surface, in stored height.
#[derive(Clone, Copy)]
pub(crate) struct BlockErrors {
    pub plain: [f32; BLOCK_LEVELS],
    /// With any of its sides stitched to a neighbour of the next level.
    pub stitched: [f32; BLOCK_LEVELS],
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
}

pub(crate) struct Blocks {
    blocks: Grid<Option<Block>>,
    scale: Scale,
    /// What to add to the error of every mesh but the full grid.
    pub added_error: f32,
    /// Near to far.
    pub seen: Vec<SeenBlock>,
    /// The level of each block in view.
    levels: Grid<Option<usize>>,
}

impl Blocks {
    /// No block is seen until it has been measured.
    pub fn new(terrain: &Terrain) -> Self {
        let count = tile_count(terrain.cells(), BLOCK_SIDE);
        let (blocks, levels) = (Grid::from_fn(count, |_| None), Grid::from_fn(count, |_| None));
        Self { blocks, scale: terrain.scale(), added_error: 0.0, seen: Vec::new(), levels }
    }

    /// Measures every block that holds any of these samples.
    pub fn measure(
        &mut self,
        terrain: &Terrain,
        samples: Region,
        pool: &Pool,
        errors: impl Fn(Region) -> BlockErrors + Sync,
    ) {
        let places: Vec<_> = samples.tiles(BLOCK_SIDE, terrain.cells()).collect();
        let blocks = pool.map(&places, |&at| {
            let region = Region::tile(at, BLOCK_SIDE, terrain.cells());
            Block {
                region,
                bounds: terrain.scale().bounds(region, terrain.range_of(region)),
                errors: errors(region),
            }
        });
        places.into_iter().zip(blocks).for_each(|(at, block)| self.blocks[at] = Some(block));
    }

    pub fn count(&self) -> UVec2 {
        self.blocks.size()
    }

    /// Finds the blocks in view.
    pub fn cull(&mut self, view: &View) {
        self.seen.clear();
        self.seen.extend(coordinates(self.count()).filter_map(|at| {
            let Block { region, bounds, .. } = self.blocks[at].as_ref()?;
            let bounds = &view.bent(bounds);
            view.sees(bounds).then(|| SeenBlock {
                at,
                region: *region,
                level: 0,
                stitched: [false; 4],
                pixel_scale: view.pixel_scale(bounds),
            })
        }));
        self.seen
            .sort_unstable_by(|a, b| a.pixel_scale.pixel_length().total_cmp(&b.pixel_scale.pixel_length()));
    }

    /// Gives each the coarsest level up to which all are within `pixels`, but none finer than `finest`.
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
        self.seen.iter().for_each(|block| self.levels[block.at] = Some(block.level));
        let mut unsettled = true;
        while std::mem::take(&mut unsettled) {
            for i in 0..self.seen.len() {
                let mut block = self.seen[i];
                block.level = self.levels[block.at].unwrap_or(block.level);
                let coarsest = block.level + usize::from(self.pixels(&block, block.level, true) <= pixels);
                for side in Side::ALL {
                    let beside =
                        block.at.checked_add_signed(side.outward()).filter(|at| at.cmplt(self.count()).all());
                    if let Some(level) = beside.and_then(|at| self.levels[at].as_mut()) {
                        unsettled |= *level > coarsest;
                        *level = coarsest.min(*level);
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

    fn pixels(&self, block: &SeenBlock, level: usize, stitched: bool) -> f64 {
        let Some(Block { errors, .. }) = self.blocks[block.at].as_ref().filter(|_| stitched || level > 0)
        else {
            return 0.0;
        };
        let error = self.added_error + if stitched { errors.stitched[level] } else { errors.plain[level] };
        // Along a border, a triangle can span two of the level's cells.
        let sag = block.pixel_scale.sag((self.scale.spacing * f64::from(2 << level)).length_squared());
        block.pixel_scale.error_pixels(f64::from(error) * self.scale.height_unit + sag)
    }
}
