//! Each mesh's error is what it says.

use glam::{UVec2, Vec3Swizzles};
use proptest::prelude::*;

use super::{Triangle, assert_watertight, true_error};
use crate::lod::LevelError;
use crate::mesh::{BLOCK_LEVELS, GreedyMesh, grid_triangles};
use crate::modes::adaptive::{Mesher, Parts};
use crate::modes::geomip::BlockMesh;
use crate::modes::tiles::TileShape;
use crate::terrain::{Grid, Region, Scale, Terrain, land, scatter, seeded, thinning_error, tile_count};

/// Errors are measured in `f32`, on heights of up to 50.
const ROUNDING: f64 = 1e-4;

fn triangles_of(mesh: &GreedyMesh) -> Vec<Triangle> {
    mesh.triangles().iter().map(|triangle| triangle.map(|point| mesh.points()[point as usize])).collect()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_greedy_mesh_meets_its_tolerance_and_knows_its_error(terrain in land(48), tolerance in 0.01_f32..8.0) {
        let mut mesh = GreedyMesh::new(terrain.surface(), None);
        let error = mesh.refine(tolerance, usize::MAX);
        assert_watertight(terrain.region(), triangles_of(&mesh));
        prop_assert!(error <= tolerance);
        prop_assert!((true_error(&terrain, triangles_of(&mesh)) - f64::from(error)).abs() < ROUNDING);
    }

    #[test]
    fn a_greedy_mesh_cut_short_knows_its_error(terrain in land(48), most in 2_usize..200) {
        let mut mesh = GreedyMesh::new(terrain.surface(), None);
        let error = mesh.refine(0.0, most);
        prop_assert!(mesh.triangles().len() <= most);
        prop_assert!((true_error(&terrain, triangles_of(&mesh)) - f64::from(error)).abs() < ROUNDING);
    }

    #[test]
    fn a_greedy_mesh_knows_its_error_at_each_stage(terrain in land(48)) {
        let mut mesh = GreedyMesh::new(terrain.surface(), None);
        // Close tolerances keep some flips from one stage to the next, and undo others.
        for tolerance in [9.0, 7.5, 6.0, 5.0, 1.0] {
            let error = mesh.refine(tolerance, usize::MAX);
            assert_watertight(terrain.region(), triangles_of(&mesh));
            prop_assert!(error <= tolerance);
            prop_assert!((true_error(&terrain, triangles_of(&mesh)) - f64::from(error)).abs() < ROUNDING);
        }
    }

    #[test]
    fn thinning_a_grid_has_a_known_error(step in 1..10_u32, across in 1..40_u32, down in 1..40_u32, seed in any::<u32>()) {
        let cells = UVec2::new(across, down);
        let heights = Grid::from_fn(cells + 1, |at| 50.0 * scatter(at, seed));
        let error = f64::from(thinning_error(&heights, step));
        let terrain = Terrain::new(heights, Scale::default()).unwrap();
        let triangles = grid_triangles(tile_count(cells, step)).map(|corners| corners.map(|corner| (corner * step).min(cells)));
        let spare = error - true_error(&terrain, triangles);
        // The crease of an oblong cell is only bounded.
        prop_assert!(spare > -ROUNDING && (spare < ROUNDING || cells % step != UVec2::ZERO));
    }

    #[test]
    fn every_grade_of_a_node_is_within_its_error_and_the_slack(terrain in land(48), thinning in 0..4_u32, west in 0..9_u32) {
        let region = Region { first: UVec2::new(west.min(terrain.cells().x - 1), 0), last: terrain.cells() };
        let patch = crate::terrain::Patch::measured(&terrain, region, 1 << thinning).unwrap();
        let mut mesher = Mesher::new(&patch, None, terrain.scale(), terrain.cells());
        mesher.add_grid(4);
        [6.0, 2.0, 0.5].into_iter().for_each(|error| _ = mesher.add_within(error));
        mesher.add_grid(48);
        let mesh = mesher.mesh;
        let last = region.cells().as_vec2();
        let samples = |corners: [u16; 3]| corners.map(|index| mesh.vertices[usize::from(index)].0.xz() * mesh.stride as f32);
        for grade in &mesh.grades {
            // Only the west side can be inside the map.
            let [west_skirt, others @ ..] = &grade.skirts;
            prop_assert!(others.iter().all(Vec::is_empty) && west_skirt.is_empty() == (region.first.x == 0));
            prop_assert!(west_skirt.iter().flat_map(|face| samples(face.corners)).all(|sample| sample.x <= 0.0 && sample.y <= last.y));
            let mut surface = Vec::new();
            for face in &grade.ground {
                let corners @ [a, b, c] = samples(face.corners).map(|sample| sample.as_uvec2());
                for (at, part) in Parts::new(region.cells()).regions() {
                    let overlaps = a.min(b).min(c).cmplt(part.last).all() && a.max(b).max(c).cmpgt(part.first).all();
                    prop_assert_eq!(face.parts >> (4 * at.y + at.x) & 1 == 1, overlaps);
                }
                surface.push(corners.map(|corner| region.first + corner));
            }
            assert_watertight(region, surface.iter().copied());
            prop_assert!(true_error(&terrain, surface) <= f64::from(grade.error) + ROUNDING);
        }
    }
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn each_level_of_a_tile_knows_its_error(terrain in land(129)) {
        let shape = TileShape::new(terrain.cells());
        for (level, error) in shape.errors(terrain.surface(), UVec2::ZERO).into_iter().enumerate() {
            prop_assert!((true_error(&terrain, shape.triangles(level, UVec2::ZERO)) - f64::from(error)).abs() < ROUNDING);
        }
    }

    #[test]
    fn a_block_is_within_its_error_however_it_is_stitched(terrain in land(200), sides in any::<[bool; 4]>()) {
        let region = Region::tile(UVec2::ZERO, 128, terrain.cells());
        let whole = region.cells().cmpeq(UVec2::splat(128));
        let stitched = [sides[0], sides[1], sides[2] && whole.x, sides[3] && whole.y];
        for level in 0..BLOCK_LEVELS - 1 {
            let LevelError { plain, stitched: any_mix } = BlockMesh::errors(terrain.surface(), region, level);
            let error = |stitched| true_error(&terrain, BlockMesh { region, level, stitched }.triangles());
            prop_assert!((error([false; 4]) - f64::from(plain)).abs() < ROUNDING);
            prop_assert!(error(stitched) <= f64::from(any_mix) + ROUNDING);
        }
    }
}

#[test]
fn with_every_sample_the_triangulation_is_the_reference_surface() {
    let terrain =
        Terrain::new(Grid::from_fn(UVec2::new(23, 17), |at| scatter(at, 1)), Scale::default()).unwrap();
    let mut mesh = GreedyMesh::new(terrain.surface(), None);
    mesh.refine(0.0, usize::MAX);
    let sorted = |triangles: Vec<Triangle>| {
        let mut triangles: Vec<_> =
            triangles.into_iter().map(|corners| corners.map(|corner| corner.to_array())).collect();
        triangles.iter_mut().for_each(|corners| corners.sort_unstable());
        triangles.sort_unstable();
        triangles
    };
    assert_eq!(sorted(triangles_of(&mesh)), sorted(grid_triangles(terrain.cells()).collect()));
}

#[test]
fn an_edge_across_a_ridge_is_flipped_to_spare_a_point() {
    // The ridge joins the two corners that the first two triangles do not share.
    let heights = Grid::from_fn(UVec2::splat(3), |at| 2.0 - at.x.abs_diff(at.y) as f32);
    let terrain = Terrain::new(heights, Scale::default()).unwrap();
    let mut mesh = GreedyMesh::new(terrain.surface(), None);
    assert_eq!(mesh.refine(1.5, usize::MAX), 1.0);
    assert_eq!(mesh.triangles().len(), 2);
}
