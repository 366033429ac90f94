use glam::UVec2;
use proptest::prelude::*;

use super::GeneratedLand;
use super::shape::{BATCH, SPACING};
use crate::terrain::grid::Grid;
use crate::terrain::region::{HeightRange, Region, coordinates};
use crate::terrain::source::Source;
use crate::terrain::surface::Surface;
use crate::terrain::testing::seeded;

fn square(first: UVec2, cells: u32) -> Region {
    Region { first, last: first + cells }
}

fn vast(seed: u64) -> GeneratedLand {
    GeneratedLand::new(seed, GeneratedLand::MOST_SAMPLES).unwrap()
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_sample_is_the_same_by_every_route(seed: u64, first in [0..4000_u32, 0..4000], bits in 0..9_u32, cut in 0..9_u32) {
        let stride = 1 << bits;
        let first = UVec2::from(first) * stride;
        let last = first + UVec2::new(9, 5) * stride + cut;
        let samples = vast(seed).heights(Region { first, last }, stride);
        for at in coordinates(samples.size()) {
            let alone = vast(seed).heights(square((first + at * stride).min(last), 0), 1);
            prop_assert_eq!(alone.values(), [samples[at]]);
        }
    }

    /// Small regions at large strides, so that whole and narrow cells of every level are measured in full.
    #[test]
    fn the_slack_holds_at_every_stride(seed: u64, at in [0..3_u32, 0..3], bits in 1..9_u32, cut in [0..256_u32, 0..256], is_cut: bool) {
let land = vast(seed);
let stride = 1 << bits;
        let mut region = square(UVec2::from(at) * 256, 256);
        region.last -= UVec2::from(cut) * u32::from(is_cut);
let coarse = land.heights(region, stride);
let full = land.heights(region, 1);
        prop_assert!(furthest(&full, &coarse, stride) <= land.slack(region, stride));
    }
}

/// At the samples and the middles of cells, where a narrow cell's diagonal can be the furthest off.
fn furthest(full: &Grid<f32>, coarse: &Grid<f32>, stride: u32) -> f32 {
    let cells = full.size() - 1;
    let full = Surface::new(full, 1, cells);
    let coarse = Surface::new(coarse, stride, cells);
    let middles = coordinates(cells).map(|at| at.as_dvec2() + 0.5);
    let places = coordinates(cells + 1).map(|at| at.as_dvec2()).chain(middles);
    places.map(|place| (full.height_at(place) - coarse.height_at(place)).abs() as f32).fold(0.0, f32::max)
}

#[test]
fn a_patch_bounds_the_land_that_it_stands_for() {
    for (seed, samples) in [(1, 1025), (2, 700), (3, 257), (4, 2)] {
        let land = GeneratedLand::new(seed, samples).unwrap();
        let region = square(UVec2::ZERO, samples - 1);
        let patch = land.patch(region).unwrap();
        let full = land.heights(region, 1);
        assert!(furthest(&full, &patch.heights, patch.stride) <= patch.slack);
        assert_eq!(patch.range.union(HeightRange::of(full.values())), patch.range);
        assert_eq!(land.range().union(patch.range), land.range());
    }
}

/// A sample that a limit holds back shows as a pit or a pimple.
#[test]
fn the_limits_hold_but_seldom_need_to() {
    let land = vast(1);
    let region = square(UVec2::ZERO, 768);
    let heights = land.heights(region, 1);
    let places: Vec<UVec2> = coordinates(heights.size()).collect();
    let aimed = places.chunks(BATCH).flat_map(|places| land.shape.heights(places));
    let held = heights.values().iter().zip(aimed).filter(|&(&height, aimed)| height != aimed).count();
    assert!((1..places.len() / 5000).contains(&held), "{held}");
    assert!(furthest(&heights, &land.heights(region, 2), 2) <= land.slack(region, 2));
}

#[test]
fn a_small_map_has_mountains_whatever_the_seed() {
    for seed in [0, 1, 2, 3, 42, 1 << 32, u64::MAX] {
        let HeightRange { low, high } =
            HeightRange::of(vast(seed).heights(square(UVec2::ZERO, 1024), 32).values());
        assert!(high - low > 1000.0, "seed {seed}: {low} to {high}");
    }
}

/// Coordinates that ran out of precision would repeat heights, or step between them.
#[test]
fn the_far_corner_is_as_smooth_as_anywhere() {
    let land = vast(1);
    let heights = land.heights(square(land.cells - 64, 64), 1);
    let steps = |row| heights.row(row).windows(2).map(|pair| (pair[1] - pair[0]).abs());
    let steps: Vec<f32> = (0..=64).flat_map(steps).collect();
    assert!(steps.iter().filter(|&&step| step == 0.0).count() < 10);
    assert!(steps.iter().all(|&step| step < 3.0 * SPACING));
}

/// People share seeds, so a release must not change what one makes.
#[test]
fn a_seed_makes_the_land_that_it_always_has() {
    let heights = vast(1).heights(square(UVec2::ZERO, 1 << 20), 1 << 15);
    let near = vast(1).heights(square(UVec2::splat(400), 32), 1);
    let bytes: Vec<u8> =
        heights.values().iter().chain(near.values()).flat_map(|height| height.to_le_bytes()).collect();
    assert_eq!(crc32fast::hash(&bytes), 4_058_297_285);
}
