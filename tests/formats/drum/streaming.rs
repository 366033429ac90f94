//! A .drum file as a source for the renderer.

use drumlin::formats::{self, Precision, ReadOptions};
use drumlin::glam::{DVec2, UVec2};
use drumlin::{Grid, Patch, Region, Source};
use proptest::prelude::*;

use super::{Drum, KINDS, land, map_of, stream};
use crate::fixtures::seeded;

fn whole(source: &dyn Source) -> Grid<f32> {
    source.samples(Region { first: UVec2::ZERO, last: source.cells() }, 1).unwrap()
}

fn places(size: UVec2) -> impl Iterator<Item = UVec2> {
    (0..size.y).flat_map(move |row| (0..size.x).map(move |column| UVec2::new(column, row)))
}

/// The regions of all a map's nodes from a side of 128 up.
fn nodes(cells: UVec2) -> impl Iterator<Item = Region> {
    (7..=cells.max_element().next_power_of_two().ilog2().max(7)).flat_map(move |bits| {
        let side = 1 << bits;
        places((cells + side - 1) / side)
            .map(move |at| Region { first: at * side, last: ((at + 1) * side).min(cells) })
    })
}

/// The surface through every `stride`th sample of `cells`, at a position.
fn surface(heights: &Grid<f32>, stride: u32, cells: UVec2, position: DVec2) -> f64 {
    let cell = (position.as_uvec2() / stride).min(heights.size() - 2);
    let first = (cell * stride).as_dvec2();
    let last = ((cell + 1) * stride).min(cells).as_dvec2();
    let DVec2 { x, y } = (position - first) / (last - first);
    let [nw, ne, sw, se] =
        [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|step| f64::from(heights[cell + step]));
    if x + y <= 1.0 {
        nw + (ne - nw) * x + (sw - nw) * y
    } else {
        se + (sw - se) * (1.0 - x) + (ne - se) * (1.0 - y)
    }
}

/// How far a patch is from the full surface, at the samples and at a place within each cell.
fn furthest(patch: &Patch, full: &Grid<f32>) -> f64 {
    let Region { first, .. } = patch.region;
    let cells = patch.region.cells();
    let within = places(cells).map(|at| at.as_dvec2() + 0.5);
    let gaps = places(cells + 1).map(|at| at.as_dvec2()).chain(within).map(|position| {
        surface(&patch.heights, patch.stride, cells, position)
            - surface(full, 1, full.size() - 1, first.as_dvec2() + position)
    });
    gaps.map(f64::abs).fold(0.0, f64::max)
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn patches_hold_the_true_samples_and_bound_the_rest(long in 258..4500_u32, is_wide: bool, kind in 0..KINDS, seed: u32) {
        let short = 2 + seed % (250_000 / long);
        let size = if is_wide { UVec2::new(long, short) } else { UVec2::new(short, long) };
        let drum = Drum::new(map_of(&land(size, kind, seed)), Precision::Within(0.3));
let source = stream(&drum.path).unwrap();
let stored = drum.read().samples;
        let full = whole(&*source);
        prop_assert!(full.values().iter().zip(stored.values()).all(|(drawn, stored)| drawn == stored || stored.is_nan()));
        for region in nodes(size - 1) {
            let patch = source.patch(region).unwrap();
            for (stride, heights) in [(patch.stride, &patch.heights), (16, &source.samples(region, 16).unwrap())] {
                prop_assert!(places(heights.size()).all(|at| heights[at] == full[(region.first + at * stride).min(region.last)]));
            }
            let heights = places(region.cells() + 1).map(|at| full[region.first + at]);
            let (low, high) = heights.fold((f32::MAX, f32::MIN), |(low, high), height| (low.min(height), high.max(height)));
            prop_assert_eq!((patch.range.low, patch.range.high), (low, high));
            if patch.stride > 1 {
                prop_assert!(furthest(&patch, &full) <= f64::from(patch.slack) + 1e-9, "{region:?}");
            }
        }
    }
}

#[test]
fn the_slack_is_tight() {
    // So far apart, the samples are thinned as far as they ever are.
    let options = ReadOptions { spacing: Some(DVec2::splat(100.0)), ..Default::default() };
    let drum = Drum::new(formats::read("noise:1:1025".as_ref(), &options).unwrap(), Precision::Exact);
    let source = stream(&drum.path).unwrap();
    let patch = source.patch(Region { first: UVec2::ZERO, last: source.cells() }).unwrap();
    assert_eq!(patch.stride, 8);
    assert!(f64::from(patch.slack) < 1.5 * furthest(&patch, &whole(&*source)));
}

#[test]
fn voids_are_drawn_as_land_with_no_step_between_tiles() {
    let slope = |at: UVec2| (1000 + at.x + 2 * at.y) as f32;
    let is_void = |at: UVec2| at.as_vec2().distance([250.0, 270.0].into()) < 90.0;
    let heights = Grid::from_fn(UVec2::splat(520), |at| if is_void(at) { f32::NAN } else { slope(at) });
    let drum = Drum::new(map_of(&heights), Precision::Exact);
    let source = stream(&drum.path).unwrap();
    let full = whole(&*source);
    for at in places(source.cells()) {
        assert!(
            [UVec2::X, UVec2::Y].iter().all(|step| (full[at + step] - full[at]).abs() <= 10.0),
            "at {at}"
        );
    }
    for region in nodes(source.cells()).filter(|region| region.cells().max_element() <= 256) {
        let heights = source.samples(region, 1).unwrap();
        assert!(places(heights.size()).all(|at| heights[at] == full[region.first + at]));
    }
}
