//! What is assumed of voids, seas, tables and coordinate systems.

use drumlin::Grid;
use drumlin::formats::{Encoding, ReadOptions};
use drumlin::glam::UVec2;
use image::{ImageFormat, Rgb, RgbImage};
use serde_json::json;

use crate::fixtures::*;
use crate::folder::Folder;
use crate::tiff_builder::{Field, Tiff};

const UTM: &[(u16, u16)] = &[(1024, 1), (3072, 32632)];
const WIDE: UVec2 = UVec2::new(120, 90);

fn placed(grid: &Grid<f32>) -> Vec<u8> {
    Tiff::default().placed([5e5, 5e6], 10.0, UTM).build(&[grid])
}

/// A slope that starts at `foot` in column 30, with `outside` to the west of it.
fn slope(outside: f32, foot: f32) -> Grid<f32> {
    Grid::from_fn(WIDE, |at| if at.x < 30 { outside } else { foot + (at.x - 30) as f32 * 1.5 })
}

#[test]
fn markers_and_collars_are_void_but_trenches_and_coasts_are_not() {
    for (outside, foot, is_void) in [
        (-9999.0, 300.0, true),
        (-32767.0, -4000.0, true),
        (0.0, 2700.0, true),
        (-9999.0, -9990.0, false),
        (0.0, 3.0, false),
    ] {
        let folder = Folder::with("a.tif", placed(&slope(outside, foot)));
        let report = folder.info("a.tif");
        assert_eq!(report["nodata"], if is_void { 30 * 90 } else { 0 }, "{outside} beside {foot}");
        assert_eq!(report["guesses"].to_string().contains("--nodata none"), is_void);
        assert_eq!(folder.info("a.tif --nodata none")["nodata"], 0);
    }
}

#[test]
fn info_tells_a_sea_from_a_polder_and_a_crater() {
    let guess = |file: Vec<u8>| Folder::with("a.tif", file).info("a.tif")["guesses"].to_string();
    let sea_floor = Grid::from_fn(WIDE, |at| at.x as f32 * 30.0 - 2000.0);
    assert!(guess(placed(&slope(0.0, 1.0))).contains("flat at height 0 is drawn as sea"));
    assert!(guess(placed(&sea_floor)).contains("below height 0 is drawn as sea"));
    assert!(guess(placed(&Grid::from_fn(WIDE, |at| (at.x / 20) as f32 - 4.0))).contains("drawn dry"));
    assert_eq!(guess(on_mars(&[(1024, 2)], [0.0, 60.0], 0.01).build(&[&sea_floor])), "[]");
}

/// A key of 0 stands for the first of the numbers, which is the planet's radius, and so on.
fn on_mars(keys: &[(u16, u16)], corner: [f64; 2], step: f64) -> Tiff {
    let entries =
        keys.iter().map(|&(key, code)| [key, 0, 1, code]).chain([[2057, 34736, 1, 0], [3078, 34736, 1, 1]]);
    let directory = [1, 1, 0, keys.len() as u16 + 2].into_iter().chain(entries.flatten()).collect();
    Tiff::default()
        .placed(corner, step, keys)
        .with(34735, Field::Shorts(directory))
        .with(34736, Field::Doubles(vec![3_396_190.0, 30.0]))
}

#[test]
fn ground_distances_come_from_the_coordinate_system() {
    let coded = |code, north| Tiff::default().placed([0.0, north], 30.0, &[(1024, 1), (3072, code)]);
    for (tiff, expected) in [
        (on_mars(&[(1024, 2)], [0.0, 60.00105], 1e-4), [2.9637, 5.9275]),
        // Equirectangular, true at 30 degrees north, and seen at 60.
        (on_mars(&[(1024, 1), (3075, 17), (3076, 9001)], [0.0, 3_556_797.0], 30.0), [17.3205, 30.0]),
        (coded(3395, 8_363_013.0), [15.0378, 15.0378]),
        (coded(4087, 6_679_484.0), [15.0, 30.0]),
        // Polar stereographic, at the pole.
        (coded(3031, 315.0), [30.84, 30.84]),
        // UTM is taken at its word, and a system in feet needs no unit beside it.
        (Tiff::default().placed([5e5, 5e6], 30.0, UTM), [30.0, 30.0]),
        (Tiff::default().placed([6e6, 2e6], 30.0, &[(3072, 2227)]), [9.144, 9.144]),
    ] {
        let spacing = read("a.tif", tiff.build(&[&hills(SIZE, 0.0, 9.0)])).spacing().unwrap();
        assert!(spacing.abs_diff_eq(expected.into(), 2e-3), "{spacing} is not {expected:?}");
    }
}

#[test]
fn depths_stay_below_zero_through_a_copy() {
    let tiff = Tiff::default().placed([5e5, 5e6], 10.0, &[(1024, 1), (3072, 32632), (4096, 5715)]);
    let folder = Folder::with("a.tif", tiff.build(&[&slope(5.0, 5.0)]));
    folder.run("convert a.tif b.tif", 0);
    assert_eq!(["a.tif", "b.tif"].map(|name| folder.info(name)["max"].clone()), [json!(-5.0), json!(-5.0)]);
}

#[test]
fn a_csvs_names_give_its_unit_and_its_direction() {
    let points = |names: &str| format!("{names}\n10,50,7\n10.5,50,8\n10,50.5,9\n10.5,50.5,6\n");
    let feet = read("a.csv", points("Lon,Lat,Elevation (ft)"));
    assert!(feet.scale(&Default::default()).0.height_unit == 0.3048 && feet.spacing().unwrap().y > 55_000.0);
    assert_eq!(read("a.csv", points("x,y,depth_m")).range.unwrap().low, -9.0);
    assert_eq!(read("a.csv", points("x,y,depth").replace(",50,", ",50,-9")).range.unwrap().low, -98.0);
    assert_refused("a.csv", points("id,lat,lon"), &["line 1", "heights"]);
}

#[test]
fn a_bare_table_is_a_map_with_or_without_its_labels() {
    let void = f32::NAN;
    let expected =
        Grid::new(UVec2::new(4, 3), vec![5.0, 2.5, void, void, void, void, void, void, 8.0, 7.0, 6.0, 5.0])
            .unwrap();
    for text in [
        "5,2.5,e,e\ne,e,e,e\n8,7,6,5",
        "Heights\r\n5;2,5;;\r\n;;;\r\n8;7;6;5\r\n;;;\r\n",
        "# numpy\n5e0 2.5 nan nan\nnan nan nan nan\n\n8 7 6 5\n",
        ",0,1,2,3\n0,5,2.5,,\n1,,,,\n2,8,7,6,5\n",
        ",500,530,560,590\n9060,5,2.5,,\n9030,,,,\n9000,8,7,6,5\n",
        "\"V1\" \"V2\" \"V3\" \"V4\"\n\"1\" 5 2.5 NA NA\n\"2\" NA NA NA NA\n\"3\" 8 7 6 5\n",
        "\"\",\"V1\",\"V2\",\"V3\",\"V4\"\n\"1\",5,2.5,NA,NA\n\"2\",NA,NA,NA,NA\n\"3\",8,7,6,5\n",
    ] {
        assert_samples(&read("a.csv", text), &expected);
    }
    assert_eq!(read("a.dem", crate::folder::GRID).size().x, 3);
    assert_eq!(read("a.csv", "0,1,2,3,4\n5,6,7,8,9").size().y, 2);
    assert_refused("a.csv", "about 5,2,3,4,5\n8,7,6,5,4\n1,2,3,4,5", &["line 1"]);
    assert_refused("a.csv", "5,2,3,4,5\n8,7,6,5,4\n1,2", &["line 3", "cut off"]);
    assert_refused("a.xyz", "1 1 5 255 0 0\n".repeat(99), &["names x, y and z"]);
}

#[test]
fn packed_heights_are_signed_in_gsi_and_a_wrong_encoding_names_the_right_one() {
    let pixels = [[0, 1, 44], [255, 255, 156], [128, 0, 0]];
    let file = encoded(RgbImage::from_fn(3, 1, |x, _| Rgb(pixels[x as usize])), ImageFormat::WebP);
    let with = |encoding| ReadOptions { encoding: Some(encoding), ..Default::default() };
    assert_samples(
        &read_with("a.webp", &file, with(Encoding::Gsi)),
        &Grid::new(UVec2::new(3, 1), vec![3.0, -1.0, f32::NAN]).unwrap(),
    );
    let terrain_rgb = encoded(RgbImage::from_pixel(2, 2, Rgb([1, 150, 0])), ImageFormat::Png);
    assert_refused_with("a.png", terrain_rgb, with(Encoding::Terrarium), &["`encoding` terrain-rgb"]);
}

#[test]
fn eight_bits_widened_keep_their_byte_order_and_mention_smoothing() {
    let land = mapped(&hills(UVec2::splat(40), 20.0, 250.0), |level| level.round() * 256.0);
    let map = read("a.r16", r16(&land));
    assert_samples(&map, &land);
    assert!(map.guesses.iter().any(|guess| guess.flag == "--smooth"));
}
