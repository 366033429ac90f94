//! A map cut into equal blocks, and the level that each needs: the selection of `tiles` and `geomip`.

use glam::UVec2;

use super::view::{PixelScale, View};
use crate::mesh::{BLOCK_LEVELS, BLOCK_SIDE, Cutter, Side};
use crate::pool::Pool;
use crate::terrain::{Bounds, Coverage, Grid, Region, Scale, Terrain, coordinates, tile_count};

/// For each level, how far a block is from the full-resolution surface, in stored height.
#[derive(Clone, Copy)]
pub(crate) struct BlockErrors {
    pub plain: [f32; BLOCK_LEVELS],
    /// With any of its sides stitched to a neighbour of the next level.
    pub stitched: [f32; BLOCK_LEVELS],
    /// Only a block that a gap cuts has these.
    pub outline: Option<OutlineErrors>,
}

/// For each level, how far the outline of a block's gaps is from the true one, in world units.
#[derive(Clone, Copy)]
pub(crate) struct OutlineErrors {
    pub plain: [f64; BLOCK_LEVELS],
    pub stitched: [f64; BLOCK_LEVELS],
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
    /// Only a block that a gap cuts has one.
    outline_scale: Option<PixelScale>,
}

impl SeenBlock {
    /// Whether it is partly in a gap, and so cannot be drawn with the triangles that blocks share.
    pub fn is_cut(&self) -> bool {
        self.outline_scale.is_some()
    }
}

pub(crate) struct Blocks {
    /// One that is wholly in a gap is `None`.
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
        places.into_iter().zip(blocks).for_each(|(at, block)| self.blocks[at] = block);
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
            view.sees(bounds).then(|| SeenBlock {
                at,
                region: *region,
                level: 0,
                stitched: [false; 4],
                pixel_scale: view.pixel_scale(bounds),
                outline_scale: errors
                    .outline
                    .is_some()
                    .then(|| view.in_any_direction(view.pixel_scale(bounds))),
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
        let in_height = block.pixel_scale.error_pixels(f64::from(error) * self.scale.height_unit + sag);
        let (Some(outline), Some(outline_scale)) = (&errors.outline, block.outline_scale) else {
            return in_height;
        };
        let outline_error = if stitched { outline.stitched[level] } else { outline.plain[level] };
        in_height.max(outline_scale.error_pixels(outline_error))
    }
}
