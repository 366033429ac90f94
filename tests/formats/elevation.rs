//! SRTM, Terragen and VTP files.

use drumlin::formats::HeightOptions;
use drumlin::glam::UVec2;

use crate::fixtures::*;

#[test]
fn an_srtm_tile_takes_its_latitude_from_its_name() {
    let mut land = hills(UVec2::splat(1201), -30.0, 5000.0);
    land[UVec2::new(9, 1000)] = -32768.0;
    let file = bytes(&land, |value| (value as i16).to_be_bytes());
    let map = read("N59E010.hgt", &file);
    assert_samples(&map, &mapped(&land, |value| if value == -32768.0 { f32::NAN } else { value }));
    // A degree at 59.5 degrees is 56,640 by 111,404 m.
    assert_spacing(&map, 47.2, 92.837);
    assert_spacing(&read("srtm_s60_w010.HGT", &file), 47.2, 92.837);

    let guesses = read("tile.hgt", &file).scale(&HeightOptions::default()).1;
    assert!(guesses[0].to_string().contains("equator"), "{guesses:?}");
    assert_refused("N59E010.hgt", &file[..2 * 1200 * 1200], &["2880000 bytes"]);
    assert_spacing(&read("N59E010.hgt", vec![0; 2 * 3601 * 3601]), 47.2 / 3.0, 92.837 / 3.0);
}

#[test]
fn terragen_rows_start_in_the_south() {
    let land = hills(SIZE, -2000.0, 9000.0);
    let map = read("map.ter", ter(&land));
    assert_samples(&map, &mapped(&land, |value| 40.0 + value / 2.0));
    assert_spacing(&map, 10.0, 20.0);
}

#[test]
fn binary_terrain_is_stored_in_columns() {
    let mut land = hills(SIZE, -2000.0, 9000.0);
    land[UVec2::new(1, 2)] = -32768.0;
    let map = read("map.bt", bt(&land, 1));
    assert_samples(&map, &mapped(&land, |value| if value == -32768.0 { f32::NAN } else { value / 2.0 }));
    assert_spacing(&map, 10.0, 20.0);

    let over_feet = read("map.bt", bt(&land, 2));
    assert_spacing(&over_feet, 3.048, 6.096);
    assert_eq!(over_feet.scale(&HeightOptions::default()).0.height_unit, 1.0);
}
