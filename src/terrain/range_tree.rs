//! Height ranges of ever larger blocks of a map, so that a search can pass over most of it.

use glam::UVec2;

use super::grid::Grid;
use super::region::{HeightRange, Region, coordinates, tile_count};

/// Cells on the side of the smallest block. At 8, the tree adds 4% to the heights' memory.
const FINEST_SIDE: u32 = 8;

#[derive(Clone, Debug)]
pub(super) struct RangeTree {
    map_cells: UVec2,
    /// The finest first; the last is a single block.
    levels: Vec<Grid<HeightRange>>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct RangeBlock {
    level: usize,
    at: UVec2,
    pub region: Region,
    pub range: HeightRange,
}

impl RangeBlock {
    pub fn is_finest(&self) -> bool {
        self.level == 0
    }
}

impl RangeTree {
    pub fn new(heights: &Grid<f32>) -> Self {
        let map_cells = heights.size() - 1;
        let finest = Grid::from_fn(tile_count(map_cells, FINEST_SIDE), |at| {
            heights.range_of(Region::tile(at, FINEST_SIDE, map_cells))
        });
        let levels = std::iter::successors(Some(finest), |finer| {
            (finer.size() != UVec2::ONE)
                .then(|| Grid::from_fn(tile_count(finer.size(), 2), |at| join(finer, at)))
        });
        Self { map_cells, levels: levels.collect() }
    }

    /// Catches up with new heights in a region.
    pub fn update(&mut self, heights: &Grid<f32>, changed: Region) {
        for level in 0..self.levels.len() {
            for at in changed.tiles(FINEST_SIDE << level, self.map_cells) {
                self.levels[level][at] = match level.checked_sub(1) {
                    None => heights.range_of(Region::tile(at, FINEST_SIDE, self.map_cells)),
                    Some(finer) => join(&self.levels[finer], at),
                };
            }
        }
    }

    pub fn root(&self) -> RangeBlock {
        self.block(self.levels.len() - 1, UVec2::ZERO)
    }

    /// The up to four blocks inside one that is not the finest.
    pub fn children(&self, block: RangeBlock) -> impl Iterator<Item = RangeBlock> {
        let level = block.level - 1;
        quarters(block.at, self.levels[level].size()).map(move |at| self.block(level, at))
    }

    /// The range of the finest blocks that hold the cells of `region`.
    pub fn range(&self, region: Region) -> HeightRange {
        self.range_within(self.root(), region)
    }

    fn range_within(&self, block: RangeBlock, region: Region) -> HeightRange {
        let Region { first, last } = block.region;
        if first.cmpge(region.last).any() || last.cmple(region.first).any() {
            HeightRange::EMPTY
        } else if block.is_finest() || (first.cmpge(region.first) & last.cmple(region.last)).all() {
            block.range
        } else {
            let ranges = self.children(block).map(|child| self.range_within(child, region));
            ranges.fold(HeightRange::EMPTY, HeightRange::union)
        }
    }

    fn block(&self, level: usize, at: UVec2) -> RangeBlock {
        let region = Region::tile(at, FINEST_SIDE << level, self.map_cells);
        RangeBlock { level, at, region, range: self.levels[level][at] }
    }
}

fn quarters(at: UVec2, finer_size: UVec2) -> impl Iterator<Item = UVec2> {
    coordinates(UVec2::splat(2))
        .map(move |quarter| at * 2 + quarter)
        .filter(move |at| at.cmplt(finer_size).all())
}

fn join(finer: &Grid<HeightRange>, at: UVec2) -> HeightRange {
    quarters(at, finer.size()).fold(HeightRange::EMPTY, |range, at| range.union(finer[at]))
}
