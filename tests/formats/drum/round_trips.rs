//! What goes into a .drum file comes out of it.

use std::path::Path;

use drumlin::Grid;
use drumlin::formats::{self, HeightOptions, HeightmapFormat, LazyMap, Precision, ReadOptions, WriteError};
use drumlin::glam::UVec2;
use proptest::prelude::*;

use super::{Drum, KINDS, bits, land, map_of};
use crate::fixtures::{self, SIZE, cropped, flipped, hills, mapped, region, seeded};

fn largest_error(a: &Grid<f32>, b: &Grid<f32>) -> f64 {
    assert_eq!(bits(&mapped(a, |a| a * 0.0 + 1.0)), bits(&mapped(b, |b| b * 0.0 + 1.0)), "the voids differ");
    a.values().iter().zip(b.values()).map(|(&a, &b)| (f64::from(a) - f64::from(b)).abs()).fold(0.0, f64::max)
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn every_bit_is_kept_by_default(size in [2..600_u32, 2..400], kind in 0..KINDS, seed: u32) {
        let heights = land(size.into(), kind, seed);
        let drum = Drum::new(map_of(&heights), Precision::Exact);
        prop_assert!(bits(&drum.read().samples) == bits(&heights));
        prop_assert_eq!(drum.read().voids, map_of(&heights).voids);
        prop_assert_eq!(drum.largest_error, 0.0);
    }

    #[test]
    fn a_precision_is_kept_and_the_error_is_measured(kind in 0..KINDS, seed: u32, power in -6.0..4.0_f64) {
let heights = land(UVec2::new(270, 60), kind, seed);
let precision = 10_f64.powf(power);
        let drum = Drum::new(map_of(&heights), Precision::Within(precision));
        prop_assert_eq!(drum.largest_error, largest_error(&drum.read().samples, &heights));
        prop_assert!(drum.largest_error <= precision);
    }
}

#[test]
fn the_smallest_maps_and_those_that_end_at_a_tile_are_kept() {
    for size in [[2, 2], [3, 2], [2, 259], [257, 257], [258, 258], [1026, 3]] {
        let heights = land(size.into(), 1, 0);
        assert!(Drum::new(map_of(&heights), Precision::Exact).read().samples == heights, "{size:?}");
    }
}

#[test]
fn less_precision_takes_fewer_bits() {
    let heights = land(UVec2::splat(300), 1, 0);
    let [exact, u16, f16, coarse] =
        [Precision::Exact, Precision::U16, Precision::F16, Precision::Within(5.0)]
            .map(|precision| Drum::new(map_of(&heights), precision));
    assert!(exact.bits_a_sample() > u16.bits_a_sample() && u16.bits_a_sample() > coarse.bits_a_sample());
    for (drum, most_error) in [(u16, 0.013), (f16, 0.5)] {
        assert!(drum.bits_a_sample() < 16.0);
        assert_eq!(drum.largest_error, largest_error(&drum.read().samples, &heights));
        assert!((most_error / 2.0..=most_error).contains(&drum.largest_error), "{}", drum.largest_error);
    }
}

#[test]
fn heights_on_even_steps_take_no_more_bits_than_whole_numbers() {
    let whole = hills(UVec2::splat(200), 1.0, 250.0);
    let bits = |step: f64| {
        Drum::new(map_of(&mapped(&whole, |code| (f64::from(code) * step) as f32)), Precision::Exact)
            .bits_a_sample()
    };
    assert!(bits(1.0) < 3.0);
    assert_eq!([bits(0.1), bits(257.0)], [bits(1.0); 2]);
}

#[test]
fn a_file_that_is_converted_again_stays_as_small() {
    let heights = land(UVec2::splat(300), 1, 0);
    for precision in [Precision::Within(0.3), Precision::U16, Precision::F16] {
        let first = Drum::new(map_of(&heights), precision);
        let second = Drum::new(first.read(), Precision::Exact);
        assert!(bits(&second.read().samples) == bits(&first.read().samples));
        assert!(second.bits_a_sample() <= first.bits_a_sample() * 1.02, "{precision:?}");
    }
}

#[test]
fn a_map_keeps_its_place_its_unit_and_its_scale() {
    let heights = hills(SIZE, 100.0, 240.0);
    let srtm =
        fixtures::bytes(&hills(UVec2::splat(1201), 0.0, 900.0), |height| (height as i16).to_be_bytes());
    let files =
        [("N43E042.hgt", srtm), ("a.ter", fixtures::ter(&heights)), ("a.pgm", fixtures::pgm(&heights))];
    for (name, bytes) in files {
        let map = formats::read_bytes(name, &bytes, &Default::default()).unwrap();
        let drum = Drum::new(map.clone(), Precision::Exact);
        for options in
            [HeightOptions::default(), HeightOptions { range: Some([-5.0, 70.0]), ..Default::default() }]
        {
            assert_eq!(drum.read().scale(&options), map.scale(&options));
            let streamed = formats::stream(&drum.path, &Default::default(), &options).unwrap().unwrap();
            assert_eq!(streamed.source.scale(), map.scale(&options).0);
        }
        let [before, after] = [map, drum.read()].map(|map| {
            let path = drum.path.with_extension("tif");
            formats::write_heightmap(
                &path,
                HeightmapFormat::Tiff,
                map,
                &Default::default(),
                &Default::default(),
            )
            .unwrap();
            std::fs::read(path).unwrap()
        });
        assert!(before == after, "{name}");
    }
}

#[test]
fn a_part_can_be_read() {
    let heights = land(UVec2::new(600, 520), 2, 0);
    let drum = Drum::new(map_of(&heights), Precision::Exact);
    for part in
        [region(250, 250, 270, 9), region(256, 256, 1, 1), region(599, 0, 1, 520), region(256, 0, 257, 257)]
    {
        for (flip, whole) in [(false, &heights), (true, &flipped(&heights))] {
            let map =
                formats::read(&drum.path, &ReadOptions { crop: Some(part), flip, ..Default::default() })
                    .unwrap();
            assert!(bits(&map.samples) == bits(&cropped(whole, part)));
            assert_eq!(
                map.voids,
                map.samples.values().iter().filter(|height| height.is_nan()).count() as u64
            );
        }
    }
}

/// Wider than a map in memory can be, so it is read in several blocks.
#[test]
fn a_map_too_large_to_hold_is_converted_in_blocks() {
    let heights = land(UVec2::new(70_000, 5), 2, 0);
    let folder = tempfile::tempdir().unwrap();
    let raw = folder.path().join("wide.r32");
    let drum = folder.path().join("wide.drum");
    std::fs::write(&raw, fixtures::bytes(&heights, f32::to_le_bytes)).unwrap();
    let options = ReadOptions { size: Some(heights.size()), flip: true, ..Default::default() };
    let doubled = HeightOptions { exaggeration: Some(2.0), ..Default::default() };
    formats::write_drum(
        &drum,
        &LazyMap::open(&raw, &options).unwrap(),
        &doubled,
        Precision::Exact,
        &Default::default(),
    )
    .unwrap();

    let map = LazyMap::open(&drum, &Default::default()).unwrap();
    let expected = mapped(&flipped(&heights), |height| height * 2.0);
    for part in [region(0, 0, 40_000, 5), region(30_000, 0, 40_000, 5)] {
        assert!(bits(&map.read(part).unwrap()) == bits(&cropped(&expected, part)));
    }
    let known: Vec<f64> =
        expected.values().iter().filter(|height| !height.is_nan()).map(|&height| height.into()).collect();
    let overview = map.overview(&Default::default()).unwrap();
    assert_eq!(overview.outline.voids as usize, 350_000 - known.len());
    assert_eq!(overview.mean, Some(known.iter().sum::<f64>() / known.len() as f64));
}

#[test]
fn what_cannot_be_stored_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let write = |size: [u32; 2], height: f32, precision| {
        let map = map_of(&Grid::from_fn(size.into(), |_| height)).into();
        formats::write_drum(
            &folder.path().join("a.drum"),
            &map,
            &Default::default(),
            precision,
            &Default::default(),
        )
    };
    assert!(matches!(write([9, 1], 1.0, Precision::Exact), Err(WriteError::Size(_))));
    assert!(matches!(write([9, 9], f32::NAN, Precision::Exact), Err(WriteError::AllVoid)));
    assert!(matches!(write([9, 9], 70_000.0, Precision::F16), Err(WriteError::TooHighForF16)));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
#[ignore = "needs ../shared/heightmaps"]
fn real_files_are_kept_exactly_in_few_bits() {
    let folder = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/heightmaps"));
    for (name, most_bits) in
        [("grand_canyon_2049.tif", 4.3), ("sierra_nevada.tif", 3.6), ("st_helens_cog_nan.tif", 32.0)]
    {
        let map = formats::read(&folder.join(name), &Default::default()).unwrap();
        let drum = Drum::new(map.clone(), Precision::Exact);
        assert!(bits(&drum.read().samples) == bits(&map.samples), "{name}");
        assert!(drum.bits_a_sample() <= most_bits, "{name}: {}", drum.bits_a_sample());
    }
}
