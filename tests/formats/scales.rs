//! The scale that a map gets, from flags and from guesses.

use drumlin::Terrain;
use drumlin::formats::{HeightOptions, Heightmap, LengthUnit, ReadOptions};
use drumlin::glam::{DVec2, UVec2};

use crate::fixtures::*;

const SQUARE: UVec2 = UVec2::splat(41);

fn floats(low: f32, high: f32, options: ReadOptions) -> Heightmap {
    read_with(
        "a.r32",
        bytes(
            &mapped(&hills(SQUARE, 0.0, 1000.0), |value| low + value * (high - low) / 1000.0),
            f32::to_le_bytes,
        ),
        options,
    )
}

fn drawn(map: Heightmap, options: HeightOptions) -> Terrain {
    let scale = map.scale(&options).0;
    map.into_terrain(scale).unwrap().0
}

fn relief_share(terrain: &Terrain) -> f32 {
    (terrain.bounds().size().y / terrain.bounds().size().x) as f32
}

#[test]
fn with_no_units_a_map_that_uses_little_of_its_range_is_no_slab_even_when_cropped() {
    let file = r16(&hills(SQUARE, 32_000.0, 34_000.0));
    let map = read("a.r16", &file);
    let scale = map.scale(&HeightOptions::default()).0;
    let range = map.range.unwrap();
    assert!((scale.world_height(range.high) - scale.world_height(range.low) - 4.0).abs() < 1e-9);
    let part =
        read_with("a.r16", &file, ReadOptions { crop: Some(region(3, 3, 5, 5)), ..Default::default() });
    assert_eq!(part.scale(&HeightOptions::default()).0, scale);
}

#[test]
fn with_no_units_the_storable_range_is_a_quarter_of_the_side() {
    let spaced = ReadOptions { spacing: Some(DVec2::new(2.0, 5.0)), ..Default::default() };
    let shorts = r16(&hills(SQUARE, 0.0, 30_000.0));
    let cases = [
        (read("a.r16", &shorts), 65535.0, 10.0),
        (read_with("a.r16", &shorts, spaced), 65535.0, 50.0),
        (floats(0.1, 0.6, ReadOptions::default()), 1.0, 10.0),
    ];
    for (map, top, height) in cases {
        let (scale, guesses) = map.scale(&HeightOptions::default());
        assert!((scale.world_height(top) - height).abs() < 1e-9);
        assert!(guesses[0].flag.starts_with("--height-range"));
    }
}

#[test]
fn metres_with_no_spacing_get_a_relief_of_a_tenth() {
    let signed = read("a.r16", bytes(&hills(SQUARE, -50.0, 4000.0), |value| (value as i16).to_le_bytes()));
    for map in [signed, floats(0.0, 200.0, ReadOptions::default())] {
        let terrain = drawn(map.clone(), HeightOptions::default());
        assert_eq!((terrain.scale().height_unit, relief_share(&terrain)), (1.0, 0.1));
        let doubled = drawn(map, HeightOptions { exaggeration: Some(2.0), ..Default::default() });
        assert_eq!(relief_share(&doubled), 0.2);
    }
    assert_eq!(
        drawn(floats(7.0, 7.0, ReadOptions::default()), HeightOptions::default()).scale().spacing,
        DVec2::ONE
    );
}

#[test]
fn a_height_range_names_the_storable_ends() {
    let scale = |map: &Heightmap, range, unit| {
        map.scale(&HeightOptions { range: Some(range), unit, exaggeration: None }).0
    };
    let signed = read("a.r16", bytes(&hills(SQUARE, -50.0, 4000.0), |value| (value as i16).to_le_bytes()));
    let ends = [-32768.0, 32767.0].map(|end| scale(&signed, [-100.0, 50.0], None).world_height(end) as f32);
    assert_eq!(ends, [-100.0, 50.0]);

    let shares = floats(0.0, 1.0, ReadOptions::default());
    assert_eq!(scale(&shares, [0.0, 1000.0], Some(LengthUnit::Foot)).height_unit, 304.8);
    // Samples stay 1 apart unless that would make a needle.
    assert_eq!(scale(&shares, [0.0, 8.0], None).spacing, DVec2::ONE);
    assert_eq!(
        relief_share(&drawn(shares, HeightOptions { range: Some([0.0, 4000.0]), ..Default::default() })),
        0.1
    );
}

#[test]
fn a_crop_is_drawn_at_the_scale_of_the_whole() {
    let crop = ReadOptions { crop: Some(region(3, 14, 4, 3)), ..Default::default() };
    for high in [0.9, 1.5, 300.0] {
        let [whole, part] = [ReadOptions::default(), crop.clone()].map(|options| floats(0.0, high, options));
        assert!(part.range.unwrap().high < high / 1.5);
        assert_eq!(part.scale(&HeightOptions::default()).0, whole.scale(&HeightOptions::default()).0);
    }
}

#[test]
fn voids_stay_out_of_the_range_and_are_filled_within_it() {
    let mut land = hills(SQUARE, 100.0, 900.0);
    let range = read("a.r32", bytes(&land, f32::to_le_bytes)).range;
    for (column, void) in (0..).zip([f32::NAN, f32::INFINITY, f32::MIN, -9999.0]) {
        land[UVec2::new(column, 0)] = void;
    }
    let file = bytes(&land, f32::to_le_bytes);
    assert_eq!(read("a.r32", &file).voids, 4);

    let map = read_with("a.r32", &file, ReadOptions { nodata: Some(-9999.0), ..Default::default() });
    assert_eq!((map.voids, map.range), (4, range));
    assert_eq!(Some(drawn(map, HeightOptions::default()).range()), range);
}
