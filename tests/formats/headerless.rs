use drumlin::Grid;
use drumlin::formats::{RawFormat, ReadOptions};
use drumlin::glam::UVec2;

use crate::fixtures::*;

const SQUARE: UVec2 = UVec2::splat(50);

#[test]
fn width_order_and_sign_are_found_unaided() {
    let [small, unsigned, signed] =
        [(0.0, 255.0), (0.0, 65535.0), (-3000.0, 4000.0)].map(|(low, high)| hills(SQUARE, low, high));
    let mut fractions = mapped(&signed, |value| value / 7.0);
    fractions[UVec2::new(5, 6)] = f32::NAN;
    let cases = [
        ("raw", &small, bytes(&small, |value| [value as u8])),
        ("r16", &unsigned, r16(&unsigned)),
        ("R16", &unsigned, bytes(&unsigned, |value| (value as u16).to_be_bytes())),
        ("r16", &signed, bytes(&signed, |value| (value as i16).to_le_bytes())),
        ("r16", &signed, bytes(&signed, |value| (value as i16).to_be_bytes())),
        ("r32", &fractions, bytes(&fractions, f32::to_le_bytes)),
        ("r32", &fractions, bytes(&fractions, f32::to_be_bytes)),
        // In the wrong order, whole numbers make tiny floats, which differ less than the right ones.
        ("r32", &small, bytes(&small, f32::to_le_bytes)),
        ("r32", &small, bytes(&small, f32::to_be_bytes)),
    ];
    for (extension, expected, file) in cases {
        assert_samples(&read(&format!("map.{extension}"), &file), expected);
        assert_samples(&read("map.raw", &file), expected);
    }
}

#[test]
fn a_tie_is_little_endian() {
    assert_samples(&read("map.r16", [1, 2].repeat(16)), &Grid::from_fn(UVec2::splat(4), |_| 513.0));
}

#[test]
fn a_few_samples_are_enough_to_settle_sign_and_order() {
    let mut land = hills(UVec2::splat(400), 1.0, 900.0);
    land[UVec2::new(200, 1)] = -3.0;
    assert_samples(&read("map.r16", bytes(&land, |value| (value as i16).to_le_bytes())), &land);

    let islet = Grid::from_fn(land.size(), |at| f32::from(at == UVec2::new(200, 1)));
    assert_samples(&read("map.r16", bytes(&islet, |value| (value as u16).to_be_bytes())), &islet);
}

#[test]
fn an_oblong_is_refused_with_its_layout_and_opens_with_that() {
    // The second has the length of a square.
    for (width, height) in [(60, 35), (96, 24)] {
        let size = UVec2::new(width, height);
        let land = Grid::from_fn(size, |at| (at.x * 300 + at.y * 310) as f32);
        let flags = format!("`size` {width}x{height} `format` u16le");
        assert_refused("map.raw", r16(&land), &[&format!("{} bytes", 2 * width * height), &flags]);
        assert_samples(
            &read_with("map.bin", r16(&land), ReadOptions { size: Some(size), ..Default::default() }),
            &land,
        );
    }
}

#[test]
fn flags_are_obeyed_or_refused() {
    let file = r16(&hills(SQUARE, 0.0, 255.0));
    let swapped =
        read_with("map.r16", &file, ReadOptions { format: Some(RawFormat::U16be), ..Default::default() });
    assert_samples(&swapped, &mapped(&hills(SQUARE, 0.0, 255.0), |value| value * 256.0));
    for size in [UVec2::new(50, 49), UVec2::MAX] {
        assert_refused_with(
            "map.r16",
            &file,
            ReadOptions { size: Some(size), ..Default::default() },
            &["5000 bytes"],
        );
    }
}

#[test]
fn a_crop_counts_after_transposing_and_flipping() {
    let land = hills(SIZE, 0.0, 9000.0);
    let crop = region(2, 25, 9, 11);
    let options = ReadOptions { transpose: true, flip: true, crop: Some(crop), ..Default::default() };
    let expected = cropped(&flipped(&transposed(&land)), crop);
    assert_samples(
        &read_with("map.r16", r16(&land), ReadOptions { size: Some(SIZE), ..options.clone() }),
        &expected,
    );

    let map = read_with("map.bt", bt(&land, 1), options.clone());
    assert_samples(&map, &mapped(&expected, |value| value / 2.0));
    assert_spacing(&map, 20.0, 10.0);
    assert_refused_with(
        "map.bt",
        bt(&land, 1),
        ReadOptions { transpose: false, ..options },
        &["`crop`", "37x21"],
    );
}
