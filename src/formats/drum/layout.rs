//! The quadtree that a .drum file indexes. A node has [`TILE`] cells, each of which spans 2^level of the map's.

use glam::UVec2;

use crate::formats::map::BLOCK_STEP;
use crate::terrain::{NodeId, Tree};

pub(crate) const TILE: u32 = 256;
const _: () = assert!(BLOCK_STEP.is_multiple_of(TILE));

pub(super) fn tile_tree(size: UVec2) -> Tree {
    Tree::new(size - 1, TILE)
}

/// Storing every level would add a third to the samples. Every other one adds a fifteenth.
pub(super) fn has_tile(node: NodeId) -> bool {
    node.level.is_multiple_of(2)
}

/// A node's place in the index.
pub(super) fn entry_number(tree: Tree, NodeId { level, at }: NodeId) -> u64 {
    let finer: u64 = (0..level).map(|level| tree.count(level).as_u64vec2().element_product()).sum();
    finer + u64::from(at.y) * u64::from(tree.count(level).x) + u64::from(at.x)
}

pub(super) fn entry_count(tree: Tree) -> u64 {
    entry_number(tree, tree.root()) + 1
}
