//! The quadtree that a .drum file indexes.

use glam::UVec2;

use crate::Region;
use crate::terrain::{coordinates, tile_count};

/// Cells on the side of a tile.
pub(in crate::formats) const TILE: u32 = 256;

/// A square of [`TILE`] cells, each of which spans 2^`level` of the map's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Node {
    pub level: u32,
    pub at: UVec2,
}

impl Node {
    pub fn stride(self) -> u32 {
        1 << self.level
    }

    pub fn parent(self) -> Self {
        Self { level: self.level + 1, at: self.at / 2 }
    }

    /// Storing every level would add a third to the samples. Every other one adds a fifteenth.
    pub fn has_tile(self) -> bool {
        self.level.is_multiple_of(2)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub cells: UVec2,
}

impl Layout {
    pub fn root(self) -> Node {
        Node { level: level_spanning(self.cells), at: UVec2::ZERO }
    }

    pub fn region(self, node: Node) -> Region {
        Region::tile(node.at, TILE << node.level, self.cells)
    }

    /// The columns and rows of a node's samples.
    pub fn size(self, node: Node) -> UVec2 {
        tile_count(self.region(node).cells(), node.stride()) + 1
    }

    pub fn node_count(self) -> u64 {
        self.number(self.root()) + 1
    }

    /// A node's place in the index.
    pub fn number(self, Node { level, at }: Node) -> u64 {
        let finer: u64 = (0..level).map(|level| self.across(level).as_u64vec2().element_product()).sum();
        finer + u64::from(at.y) * u64::from(self.across(level).x) + u64::from(at.x)
    }

    /// The nodes of a level that hold a region's cells, or its samples if it has no cells.
    pub fn covering(self, region: Region, level: u32) -> impl Iterator<Item = Node> {
        let first = (region.first / (TILE << level)).min(self.across(level) - 1);
        let end = tile_count(region.last, TILE << level).max(first + 1);
        coordinates(end - first).map(move |step| Node { level, at: first + step })
    }

    fn across(self, level: u32) -> UVec2 {
        tile_count(self.cells, TILE << level)
    }
}

/// The lowest level at which one node spans this many cells.
pub(super) fn level_spanning(cells: UVec2) -> u32 {
    cells.max_element().div_ceil(TILE).next_power_of_two().ilog2()
}
