//! Random land for property tests, and the tests of the terrain's own queries.

use glam::{DVec2, DVec3, UVec2};
use proptest::array::uniform3;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::grid::Grid;
use super::in_memory::Terrain;
use super::region::coordinates;
use super::scale::Scale;

/// The same cases on every run.
pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// A number from 0 to 1 for each place and seed.
pub(crate) fn scatter(at: UVec2, seed: u32) -> f32 {
    let mixed = [at.x, at.y, seed].into_iter().fold(0_u32, |hash, word| {
        let hash = (hash ^ word).wrapping_mul(0x9e37_79b1);
        (hash ^ hash >> 15).wrapping_mul(0x85eb_ca6b).rotate_left(13)
    });
    (mixed >> 8) as f32 / (1 << 24) as f32
}

/// Hills, cliffs, lone spikes or white noise, from 2 to `most` samples on each side.
pub(crate) fn land(most: u32) -> impl Strategy<Value = Terrain> {
    (2..=most, 2..=most, 0..4, any::<u32>()).prop_map(|(columns, rows, kind, seed)| {
        let heights = Grid::from_fn(UVec2::new(columns, rows), |at| {
            let place = at.as_vec2() + 100.0 * scatter(UVec2::ZERO, seed);
            let hills = 6.0 * (place.x * 0.21).sin() * (place.y * 0.17 + place.x * 0.05).cos();
            match kind {
                0 => hills,
                1 => (hills / 4.0).floor() * 9.0,
                2 => hills / 8.0 + if scatter(at, seed) < 0.01 { 40.0 } else { 0.0 },
                _ => 10.0 * scatter(at, seed),
            }
        });
        Terrain::new(heights, Scale { spacing: DVec2::new(2.0, 3.0), height_unit: 1.5, height_offset: -7.0 })
            .unwrap()
    })
}

fn near(terrain: &Terrain, place: [f64; 3]) -> DVec3 {
    terrain.bounds().centre() + DVec3::from(place) * terrain.bounds().size().max(DVec3::ONE)
}

fn all_triangles(terrain: &Terrain) -> impl Iterator<Item = [DVec3; 3]> {
    coordinates(terrain.cells()).flat_map(|cell| terrain.cell_triangles(cell))
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_ray_meets_the_first_triangle_in_its_way(terrain in land(40), from in uniform3(-1.0..1.0), to in uniform3(-0.5..0.5)) {
let origin = near(&terrain, from);
let direction = (near(&terrain, to) - near(&terrain, from)).normalize();
        let hits = all_triangles(&terrain).filter_map(|[a, b, c]| {
            let normal = (b - a).cross(c - a);
            let distance = normal.dot(a - origin) / normal.dot(direction);
            let point = origin + direction * distance;
            let inside = [(a, b), (b, c), (c, a)].iter().all(|(p, q)| (q - p).cross(point - p).dot(normal) >= 0.0);
            (inside && distance >= 0.0).then_some(distance)
        });
        match (hits.reduce(f64::min), terrain.cast_ray(origin, direction)) {
            (Some(distance), Some(point)) => prop_assert!(point.distance(origin + direction * distance) < 1e-6),
            (expected, found) => prop_assert!(expected.is_none() && found.is_none()),
        }
    }

    #[test]
    fn no_ground_is_within_the_clearance(terrain in land(40), place in uniform3(-0.8..0.8)) {
        let point = near(&terrain, place);
        let on_ground = all_triangles(&terrain).flat_map(|[a, b, c]| [a, (a + b) / 2.0, (b + c) / 2.0, (a + b + c) / 3.0]);
        let nearest = on_ground.map(|ground| ground.distance(point)).fold(f64::MAX, f64::min);
        let clearance = terrain.clearance(point);
        prop_assert!(0.0 < clearance && clearance <= nearest + 1e-5, "{clearance} against {nearest}");
    }
}

#[test]
fn the_surface_is_split_from_north_east_to_south_west() {
    let terrain =
        Terrain::new(Grid::new(UVec2::splat(2), vec![0.0, 4.0, 4.0, 0.0]).unwrap(), Scale::default())
            .unwrap();
    assert_eq!(terrain.height_at(DVec2::splat(0.5)), Some(4.0));
    assert_eq!(terrain.height_at(DVec2::splat(0.75)), Some(2.0));
    assert_eq!(terrain.height_at(DVec2::new(1.01, 0.5)), None);
}

#[test]
fn heights_that_make_no_land_are_refused() {
    use super::TerrainError;
    let new = |columns, heights: &[f32], scale| {
        Terrain::new(
            Grid::new(UVec2::new(columns, heights.len() as u32 / columns), heights.to_vec()).unwrap(),
            scale,
        )
        .err()
    };
    assert_eq!(new(4, &[0.0; 4], Scale::default()), Some(TerrainError::Size(UVec2::new(4, 1))));
    assert_eq!(new(2, &[0.0, 0.0, f32::NAN, 0.0], Scale::default()), Some(TerrainError::NotFinite(UVec2::Y)));
    for spacing in [0.0, -1.0, f64::NAN, 1e300] {
        assert_eq!(
            new(2, &[0.0; 4], Scale { spacing: DVec2::splat(spacing), ..Scale::default() }),
            Some(TerrainError::Scale)
        );
    }
}
