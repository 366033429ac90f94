//! A quadtree's addresses: which samples a node covers, and which nodes lie inside it.

use glam::UVec2;

use super::region::{Region, coordinates, tile_count};
use super::sampling::Sampling;

/// A square of a quadtree. Level 0 is the finest, and each level's squares are twice as wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct NodeId {
    pub level: u32,
    /// Counted in squares of this level.
    pub at: UVec2,
}

impl NodeId {
    /// The samples from one of a tile's heights to the next.
    pub fn stride(self) -> u32 {
        1 << self.level
    }

    pub fn parent(self) -> Self {
        self.ancestor(self.level + 1)
    }

    pub fn ancestor(self, level: u32) -> Self {
        Self { level, at: self.at >> (level - self.level) }
    }
}

/// The quadtree over a map of any shape. Nodes are cut off at the map's edge, and those beyond it do not exist.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tree {
    pub cells: UVec2,
    leaf_side: u32,
}

impl Tree {
    pub fn new(cells: UVec2, leaf_side: u32) -> Self {
        Self { cells, leaf_side }
    }

    pub fn root(&self) -> NodeId {
        NodeId { level: self.level_spanning(self.cells), at: UVec2::ZERO }
    }

    /// The lowest level at which one node spans this many cells.
    pub fn level_spanning(&self, cells: UVec2) -> u32 {
        cells.max_element().div_ceil(self.leaf_side).next_power_of_two().ilog2()
    }

    /// The node that holds a sample, and each of its ancestors in turn.
    pub fn over(&self, sample: UVec2, level: u32) -> impl Iterator<Item = NodeId> + use<> {
        let leaf = NodeId { level: 0, at: sample.min(self.cells - 1) / self.leaf_side };
        (level..=self.root().level).map(move |level| leaf.ancestor(level))
    }

    /// The nodes of a level, across and down.
    pub fn count(&self, level: u32) -> UVec2 {
        tile_count(self.cells, self.side(level))
    }

    /// The nodes of a level that hold a region's cells, or its samples if it has no cells.
    pub fn covering(&self, region: Region, level: u32) -> impl Iterator<Item = NodeId> + use<> {
        let first = (region.first / self.side(level)).min(self.count(level) - 1);
        let end = tile_count(region.last, self.side(level)).max(first + 1);
        coordinates(end - first).map(move |step| NodeId { level, at: first + step })
    }

    /// A node's samples, at a stride that doubles with each level.
    pub fn sampling(&self, id: NodeId) -> Sampling {
        Sampling { region: self.region(id), stride: id.stride() }
    }

    /// Cells on the side of a whole node of this level.
    pub fn side(&self, level: u32) -> u32 {
        self.leaf_side << level
    }

    pub fn region(&self, id: NodeId) -> Region {
        Region::tile(id.at, self.side(id.level), self.cells)
    }

    /// The children of a node that is no leaf. The quarter `first` comes first, and the opposite one last.
    pub fn children(&self, id: NodeId, first: UVec2) -> impl Iterator<Item = NodeId> + Clone + use<> {
        let level = id.level - 1;
        let side = self.side(id.level - 1);
        let cells = self.cells;
        [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE]
            .into_iter()
            .map(move |quarter| NodeId { level, at: id.at * 2 + (quarter ^ first) })
            .filter(move |child| (child.at * side).cmplt(cells).all())
    }

    /// The children, so that none can be hidden by a later one from an eye over the sample position `eye`.
    pub fn children_from(
        &self,
        id: NodeId,
        eye: glam::DVec2,
    ) -> impl Iterator<Item = NodeId> + Clone + use<> {
        let middle = (id.at * 2 + 1) * self.side(id.level - 1);
        self.children(id, eye.cmpgt(middle.as_dvec2()).into())
    }
}
