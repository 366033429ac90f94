//! Neighbours meet exactly, at any mix of levels.

use glam::UVec2;
use proptest::prelude::*;

use super::{assert_watertight, true_error};
use crate::mesh::{BLOCK_LEVELS, BLOCK_SIDE, Side};
use crate::modes::geomip::BlockMesh;
use crate::modes::quadtree::{LeafBatch, LeafMesher, Square};
use crate::modes::tiles::TileShape;
use crate::terrain::{Grid, NodeId, Region, Tree, coordinates, land, scatter, seeded, tile_count};

/// Maps of up to three blocks a side, often a sample or two beyond a whole number of them.
fn map_cells() -> impl Strategy<Value = UVec2> {
    let side = || prop_oneof![1..300_u32, 127..131_u32, 255..259_u32];
    (side(), side()).prop_map(UVec2::from)
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn tiles_meet(cells in map_cells(), seed in any::<u32>()) {
        let tiles = coordinates(tile_count(cells, BLOCK_SIDE)).flat_map(|at| {
            let region = Region::tile(at, BLOCK_SIDE, cells);
let shape = TileShape::new(region.cells());
let level = (scatter(at, seed) * BLOCK_LEVELS as f32) as usize;
            let used = shape.levels[level].triangles.as_flattened().iter().max().unwrap() + 1;
            assert_eq!(usize::from(used), shape.levels[level].point_count, "coarse vertices come first");
            shape.triangles(level, region.first).collect::<Vec<_>>()
        });
        assert_watertight(Region { first: UVec2::ZERO, last: cells }, tiles);
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn geomip_blocks_meet(cells in map_cells(), finer in 0..BLOCK_LEVELS - 1, seed in any::<u32>()) {
        let levels = Grid::from_fn(tile_count(cells, BLOCK_SIDE), |at| finer + usize::from(scatter(at, seed) < 0.5));
        let blocks: Vec<_> = coordinates(levels.size()).map(|at| {
            let beside = |side: Side| at.checked_add_signed(side.outward()).filter(|at| at.cmplt(levels.size()).all());
            let stitched = Side::ALL.map(|side| beside(side).is_some_and(|other| levels[other] > levels[at]));
            BlockMesh { region: Region::tile(at, BLOCK_SIDE, cells), level: levels[at], stitched }
        }).collect();
        let count = assert_watertight(Region { first: UVec2::ZERO, last: cells }, blocks.iter().flat_map(BlockMesh::triangles));
        prop_assert_eq!(count, blocks.iter().map(BlockMesh::triangle_count).sum::<u64>());
    }

    #[test]
    fn quadtree_leaves_meet_and_keep_to_their_departure(terrain in land(70), seed in any::<u32>(), eagerness in 0.3_f32..1.0) {
        let tree = Tree::new(terrain.cells(), 1);
let mut open = vec![tree.root()];
let mut splits = Vec::new();
let mut leaves = Vec::new();
        while let Some(id) = open.pop() {
            if id.level > 0 && scatter(id.at, seed ^ id.level) < eagerness {
                open.extend(tree.children(id, UVec2::ZERO));
                splits.push(id);
            } else {
                leaves.push(id);
            }
        }
        let placed = |id: &NodeId| Square { level: id.level, region: tree.region(*id) };
        let mut mesher = LeafMesher::new(terrain.heights().size());
        let mut mesh = |leaves: &[NodeId]| -> Vec<_> {
            let batches = mesher.mesh(terrain.heights(), splits.iter().map(placed), leaves.iter().map(placed));
            let corner = |batch: &LeafBatch, i: u16| UVec2::from(batch.vertices[usize::from(i)].sample.map(u32::from));
            batches.iter().flat_map(|batch| batch.triangles.iter().map(|triangle| triangle.map(|i| corner(batch, i)))).collect()
        };
        assert_watertight(terrain.region(), mesh(&leaves));
        for leaf in leaves {
            let departure = crate::terrain::departure(terrain.heights(), tree.region(leaf));
            prop_assert!(true_error(&terrain, mesh(&[leaf])) <= f64::from(departure.high - departure.low) + 1e-4);
        }
    }
}
