use std::num::NonZeroU16;

use drumlin::formats::{HeightOptions, LengthUnit, ReadOptions};
use drumlin::glam::UVec2;
use proptest::prelude::*;
use proptest::sample::select;

use crate::fixtures::*;
use crate::tiff_builder::Field::{Doubles, Longs, Shorts, Text};
use crate::tiff_builder::*;

pub const UTM: &[(u16, u16)] = &[(1024, 1), (3072, 32611)];
pub const WGS84: &[(u16, u16)] = &[(1024, 2), (2048, 4326)];
pub const STATE_PLANE_FEET: &[(u16, u16)] = &[(1024, 1), (3072, 2227)];

pub fn layouts() -> impl Strategy<Value = Tiff> {
    let samples = select(vec![(1, 1), (1, 2), (1, 4), (2, 1), (2, 2), (2, 4), (3, 4), (3, 8)]);
    let codecs = select(vec![(UNCOMPRESSED, 1), (PACK_BITS, 1), (LZW, 3), (DEFLATE, 3)]);
    (samples, codecs, 1..=3_u16, any::<[bool; 4]>()).prop_map(|(sample, codec, predictor, switches)| {
        let (sample_format, sample_bytes) = sample;
        let [big_endian, big_tiff, tiled, planar] = switches;
        let compression = codec.0;
        let tags = Vec::new();
        let predictor = predictor.min(codec.1).min(sample_format.max(2));
        Tiff {
            big_endian,
            big_tiff,
            sample_format,
            sample_bytes,
            compression,
            predictor,
            tiled,
            planar,
            tags,
        }
    })
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn every_layout_gives_the_same_samples(
        tiff in layouts(), count in 1..=3_usize, band in 0..3_usize, crop in (0..30_u32, 0..18_u32),
    ) {
        let low = if tiff.sample_format == 1 { 0.0 } else { -100.0 };
        let high = if tiff.sample_bytes == 1 { 120.0 } else { 30_000.0 };
        let bands = [hills(SIZE, low, high), hills(SIZE, high, low), hills(SIZE, 5.0, 50.0)];
        let file = tiff.build(&bands.each_ref()[..count]);
        assert_samples(&read("map.TIF", &file), &bands[0]);

let band = band % count;
let crop = region(crop.0, crop.1, 7, 3);
        let options = ReadOptions { band: NonZeroU16::new(band as u16 + 1), crop: Some(crop), ..Default::default() };
        assert_samples(&read_with("map.tif", &file, options), &cropped(&bands[band], crop));
    }
}

#[test]
fn spacing_is_in_metres_whatever_the_ground_is_in() {
    let land = hills(SIZE, 0.0, 900.0);
    let map =
        |corner, step, keys| read("map.tif", Tiff::default().placed(corner, step, keys).build(&[&land]));
    assert_spacing(&map([5e5, 4e6], 30.0, UTM), 30.0, 30.0);
    // At 60 degrees, a degree is 55,800 m along the parallel and 111,412 m along the meridian.
    assert_spacing(&map([10.0, 60.0105], 0.001, WGS84), 55.8, 111.412);
    assert_spacing(&map([0.0, 8_399_738.0], 30.0, &[(1024, 1), (3072, 3857)]), 15.0, 15.0);
    assert_spacing(&map([6e6, 2e6], 10.0, STATE_PLANE_FEET), 3.048, 3.048);
    assert_spacing(&map([6e6, 2e6], 10.0, &[(1024, 1), (3072, 32767), (3076, 9002)]), 3.048, 3.048);
    assert_spacing(&map([10.0, 60.0105], 0.001, &[]), 55.8, 111.412);
}

#[test]
fn heights_follow_the_ground_into_feet_unless_something_says_otherwise() {
    let unit = |vertical: &[(u16, u16)], unit| {
        let tiff = Tiff::default().placed([6e6, 2e6], 10.0, &[STATE_PLANE_FEET, vertical].concat());
        let map = read("map.tif", tiff.build(&[&hills(SIZE, 0.0, 900.0)]));
        let (scale, guesses) = map.scale(&HeightOptions { unit, ..Default::default() });
        (scale.height_unit, guesses.iter().any(|guess| guess.flag.contains("--z-unit")))
    };
    assert_eq!(unit(&[], None), (0.3048, true));
    assert_eq!(unit(&[], Some(LengthUnit::Metre)), (1.0, false));
    assert_eq!(unit(&[(4096, 5703)], None), (1.0, false));
    assert_eq!(unit(&[(4096, 8228)], None), (0.3048, false));
    assert_eq!(unit(&[(4099, 9002)], None), (0.3048, false));
}

#[test]
fn south_up_is_turned_and_rotated_keeps_its_axes() {
    let land = hills(SIZE, 0.0, 900.0);
    let map = |[a, b, c, d]: [f64; 4]| {
        let matrix = [[a, b, 0.0, 5e5], [c, d, 0.0, 4e6], [0.0; 4], [0.0, 0.0, 0.0, 1.0]].concat();
        read("map.tif", Tiff::default().with(34264, Doubles(matrix)).keyed(UTM).build(&[&land]))
    };
    assert_samples(&map([30.0, 0.0, 0.0, 30.0]), &flipped(&land));
    assert_samples(&map([-30.0, 0.0, 0.0, -30.0]), &transposed(&flipped(&transposed(&land))));
    let rotated = map([8.0, 12.0, 6.0, -16.0]);
    assert_samples(&rotated, &land);
    assert_spacing(&rotated, 10.0, 20.0);
}

#[test]
fn nodata_is_found_before_scale_and_offset_apply() {
    let mut land = hills(SIZE, 0.0, 900.0);
    land[UVec2::new(3, 4)] = -9999.0;
    let metadata = r#"<GDALMetadata>
        <Item name="OFFSET" sample="0" role="offset">100</Item>
        <Item name="SCALE" sample="0" role="scale">0.25</Item>
        <Item name="SCALE" sample="1" role="scale">7</Item></GDALMetadata>"#;
    let file =
        Tiff::default().with(42112, Text(metadata.into())).with(42113, Text("-9999".into())).build(&[&land]);
    let expected = mapped(&land, |value| if value < 0.0 { f32::NAN } else { 100.0 + value / 4.0 });
    assert_samples(&read("map.tif", file), &expected);
}

#[test]
fn with_no_georeferencing_it_is_an_image() {
    let land = hills(SIZE, 0.0, 255.0);
    let other = hills(SIZE, 255.0, 0.0);
    let bytes = Tiff { sample_format: 1, sample_bytes: 1, ..Tiff::default() };
    let map = read("map.tif", bytes.build(&[&land]));
    assert_eq!((map.spacing(), map.scale(&HeightOptions::default()).0.height_unit), (None, 9.0 / 255.0));

    assert_samples(
        &read("map.tif", bytes.clone().with(274, Shorts(vec![4])).build(&[&land])),
        &flipped(&land),
    );
    let rgb = bytes.clone().with(262, Shorts(vec![2]));
    assert_samples(&read("map.tif", rgb.build(&[&land; 3])), &land);
    assert_refused("map.tif", rgb.build(&[&land, &other, &land]), &["`encoding`"]);
    let reversed = (0..=255).rev().map(|level| level * 257).cycle().take(768).collect();
    let paletted = bytes.with(262, Shorts(vec![3])).with(320, Shorts(reversed)).build(&[&land]);
    assert_samples(&read("map.tif", paletted), &mapped(&land, |index| 255.0 - index));
}

#[test]
fn an_unsupported_compression_is_named() {
    let file = Tiff { compression: 50001, ..Tiff::default() }.build(&[&hills(SIZE, 0.0, 9.0)]);
    assert_refused("my map.tif", file, &["WebP compression", "path of a file"]);
}

#[test]
fn a_map_past_the_limit_opens_only_in_part() {
    // One strip, left out as sparse files do.
    let tags = [(256, 60_000), (257, 60_000), (278, 60_000), (273, 0), (279, 0)];
    let tiff = Tiff { tags: tags.map(|(tag, value)| (tag, Longs(vec![value]))).into(), ..Tiff::default() };
    let file =
        tiff.placed([5e5, 4e6], 1.0, UTM).with(42113, Text("-1".into())).build(&[&hills(SIZE, 0.0, 9.0)]);
    assert_refused("map.tif", &file, &["60000x60000", "limit", "`crop`"]);
    let options = ReadOptions { crop: Some(region(50_000, 5, 8, 8)), ..Default::default() };
    assert_eq!(read_with("map.tif", &file, options).voids, 64);
}
