//! Tiles in awkward orders, places and folders, and parts of maps that lie across a seam.

#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;

use drumlin::Grid;
use drumlin::glam::UVec2;
use image::{ImageFormat, Rgb, RgbImage, Rgba, RgbaImage};
use serde_json::{Value, json};

use crate::fixtures::*;
use crate::folder::Folder;
use crate::systems::{gdal, numbers};
use crate::tiff_builder::{Field, Tiff};

const DEGREES: &[(u16, u16)] = &[(1024, 2), (2048, 4326)];
const UTM_32: &[(u16, u16)] = &[(1024, 1), (3072, 32632)];

fn write(folder: &Folder, name: &str, content: impl AsRef<[u8]>) {
    fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
    fs::write(folder.path(name), content).unwrap();
}

/// What `info` says of two by `rows` Terrarium tiles, with a transparent margin. `name` takes a column and a row.
fn web_tiles(rows: u32, margin: u32, resource: Option<&str>, name: impl Fn(u32, u32) -> String) -> Value {
    let folder = Folder::with("readme.txt", "");
    let land = hills(UVec2::new(128, 64 * rows), 10.0, 250.0);
    for (column, row) in (0..rows).flat_map(|row| [(0, row), (1, row)]) {
        let tile = RgbaImage::from_fn(64, 64, |x, y| {
            let at = UVec2::new(64 * column + x, 64 * row + y);
            let is_land = at.min_element() >= margin && (land.size() - at).min_element() > margin;
            Rgba([128, land[at] as u8, 0, if is_land { 255 } else { 0 }])
        });
        write(&folder, &name(column, row), encoded(tile, ImageFormat::Png));
    }
    if let Some(profile) = resource {
        write(
            &folder,
            "tilemapresource.xml",
            format!("<TileMap><TileSets profile=\"{profile}\"/></TileMap>"),
        );
    }
    let report = folder.info(". --encoding terrarium --probe 70,30");
    assert_eq!(report["probes"][0][2], land[UVec2::new(70, 30)]);
    report
}

#[test]
fn web_tiles_in_any_order_land_in_one_place() {
    for margin in [0, 9] {
        let bounds = |name: fn(u32, u32) -> String| web_tiles(2, margin, None, name)["bounds"].clone();
        let usual = bounds(|x, y| format!("10/{}/{}.png", 540 + x, 360 + y));
        assert_eq!(bounds(|x, y| format!("10/{}/{}.png", 540 + x, 663 - y)), usual);
        assert_eq!(bounds(|x, y| format!("10/{}/{}.png", 360 + y, 540 + x)), usual);
        assert_eq!(bounds(|x, y| format!("10_{}_{}.png", 663 - y, 540 + x)), usual);
        assert_eq!(bounds(|x, y| format!("z10_y{}_x{}.png", 360 + y, 540 + x)), usual);
    }
}

#[test]
fn one_row_of_web_tiles_goes_by_the_file_that_gdal2tiles_leaves() {
    let from_south = |x, _| format!("10/{}/663.png", 540 + x);
    let usual = web_tiles(1, 0, None, |x, _| format!("10/{}/360.png", 540 + x));
    assert_eq!(web_tiles(1, 0, Some("mercator"), from_south)["bounds"], usual["bounds"]);
    assert!(usual["guesses"].to_string().contains("tilemapresource.xml"));
    assert!(web_tiles(1, 0, Some("geodetic"), from_south)["bounds"].is_null());
}

#[test]
fn tiles_meet_across_the_180th_meridian() {
    let report = web_tiles(2, 0, None, |x, y| format!("10/{}/{}.png", (1023 + x) % 1024, 550 + y));
    let bounds = numbers(&report["bounds"]);
    assert!(report["width"] == 128 && bounds[0] > 179.6 && bounds[2] < 180.4, "{report}");

    let tile = |west, height| {
        Tiff::default().placed([west, 0.0], 1.0, DEGREES).build(&[&Grid::filled(UVec2::splat(50), height)])
    };
    let folder = Folder::with("a.tif", tile(-180.0, 7.0));
    write(&folder, "b.tif", tile(130.0, 5.0));
    let report = folder.info(". --at -20,-170 --at -20,170");
    assert_eq!((&report["width"], &report["probes"]), (&json!(100), &json!([[60, 20, 7.0], [40, 20, 5.0]])));
}

#[test]
fn bounds_may_lie_across_the_seam_of_a_whole_planet() {
    // Each sample is its own longitude, from 0 to 359.
    let world = |west: i32, width| {
        let land = Grid::from_fn(UVec2::new(width, 90), |at| (west + at.x as i32).rem_euclid(360) as f32);
        Tiff::default().placed([f64::from(west) - 0.5, 45.0], 1.0, DEGREES).build(&[&land])
    };
    for (west, width, edges, first, last) in [
        (0, 360, "-10,0,20,9", 350.0, 20.0),
        (0, 361, "-10,0,20,9", 350.0, 20.0),
        (-180, 360, "170,0,-160,9", 170.0, 200.0),
    ] {
        let folder = Folder::with("a.tif", world(west, width));
        folder.run("convert a.tif a.drum", 0);
        for name in ["a.tif", "a.drum"] {
            let report = folder.info(&format!("{name} --bounds={edges} --at 5,{first} --at 5,{last}"));
            let found =
                [&report["width"], &report["nodata"], &report["probes"][0][2], &report["probes"][1][2]];
            assert_eq!(found, [&json!(31), &json!(0), &json!(first), &json!(last)], "{name} from {west}");
        }
    }

    // A map that stops short is void in between.
    let folder = Folder::with("a.tif", world(0, 355));
    let report = folder.info("a.tif --bounds=-10,0,20,9");
    assert_eq!((&report["width"], &report["nodata"]), (&json!(31), &json!(5 * 9)));

    let folder = Folder::with("a.tif", world(-180, 361));
    let half = 20_037_508.342_789_244;
    gdal(&folder, &format!("gdalwarp -t_srs EPSG:3857 -te -{half} -2e6 {half} 2e6 -ts 360 36 a.tif b.tif"));
    assert_eq!(folder.info("b.tif --bounds=170,0,-160,9")["width"], 30);
}

#[test]
fn bounds_may_lie_across_the_180th_meridian_or_round_a_pole_in_any_projection() {
    let land = hills(UVec2::splat(100), 1.0, 99.0);
    let placed =
        |corner, code| Tiff::default().placed(corner, 1000.0, &[(1024, 1), (3072, code)]).build(&[&land]);
    let folder = Folder::with("fiji.tif", placed([770_000.0, 8_200_000.0], 32760));
    let bounds = numbers(&folder.info("fiji.tif")["bounds"]);
    assert!(bounds[0] > 179.0 && bounds[2] < 181.0, "{bounds:?}");
    let width = folder.info("fiji.tif --bounds=179.9,-17,-179.9,-16.5")["width"].as_u64().unwrap();
    assert!((21..24).contains(&width), "{width}");

    write(&folder, "pole.tif", placed([-50_000.0, 50_000.0], 3031));
    assert_eq!(folder.info("pole.tif --bounds=-180,-90,180,-89.9")["width"], 22);
}

#[test]
fn a_tile_in_another_system_or_at_an_angle_is_resampled_into_place() {
    let ramp =
        |first: f32| Grid::from_fn(UVec2::splat(60), move |at| first + at.x as f32 + 100.0 * at.y as f32);
    let floats = Tiff { sample_format: 3, sample_bytes: 4, ..Tiff::default() };
    let folder =
        Folder::with("a.tif", floats.clone().placed([7.3e5, 5e6], 10.0, UTM_32).build(&[&ramp(1.0)]));
    write(&folder, "east.tif", floats.clone().placed([730_600.0, 5e6], 10.0, UTM_32).build(&[&ramp(61.0)]));
    for (system, name) in [(32633, "zone.tif"), (4326, "degrees.tif"), (23032, "datum.tif")] {
        gdal(&folder, &format!("gdalwarp -t_srs EPSG:{system} -r bilinear -dstnodata -1 east.tif {name}"));
    }
    // Its columns run south, and its rows west.
    let matrix = [[0.0, -10.0, 0.0, 731_200.0], [-10.0, 0.0, 0.0, 5e6], [0.0; 4], [0.0, 0.0, 0.0, 1.0]];
    let turned = floats.with(34264, Field::Doubles(matrix.concat())).keyed(UTM_32);
    write(&folder, "turned.tif", turned.build(&[&flipped(&transposed(&ramp(61.0)))]));

    let place = "45.1136,11.9357";
    let right = numbers(&folder.info(&format!("a.tif east.tif --at {place}"))["probes"][0]);
    assert!(right[0] > 65.0 && right[0] < 115.0, "{right:?}");
    for name in ["zone.tif", "degrees.tif", "datum.tif", "turned.tif"] {
        let report = folder.info(&format!("a.tif {name} --at {place}"));
        let found = numbers(&report["probes"][0])[2];
        // A row is worth 100.
        assert!((found - right[2]).abs() < 50.0, "{name}: {found} against {right:?}");
    }
}

/// Two engine's tiles, of 9x9 grey samples.
fn grey_tiles() -> Folder {
    let land = hills(UVec2::new(18, 9), 10.0, 250.0);
    let tile = |x: u32| encoded(grey(&cropped(&land, region(9 * x, 0, 9, 9))), ImageFormat::Png);
    let folder = Folder::with("land_0_0.png", tile(0));
    write(&folder, "land_1_0.png", tile(1));
    folder
}

#[test]
fn a_tile_is_found_at_any_depth_and_a_broken_link_is_named() {
    let folder = grey_tiles();
    let deep = "a/b/c/d/e/f/land_1_0.png";
    write(&folder, deep, fs::read(folder.path("land_1_0.png")).unwrap());
    fs::remove_file(folder.path("land_1_0.png")).unwrap();
    symlink(folder.path(""), folder.path("a/loop")).unwrap();
    symlink("nowhere.png", folder.path("land_2_0.png")).unwrap();
    let report = folder.info(".");
    assert_eq!(report["width"], 18);
    assert!(report["guesses"].to_string().contains("land_2_0.png is left out, as a link"), "{report}");
}

#[test]
fn a_screenshot_among_tiles_is_no_tile() {
    let picture = encoded(RgbImage::from_pixel(40, 30, Rgb([200, 30, 90])), ImageFormat::Png);
    for is_placed in [false, true] {
        let folder = grey_tiles();
        if is_placed {
            for x in 0..2 {
                write(
                    &folder,
                    &format!("land_{x}_0.pgw"),
                    format!("10\n0\n0\n-10\n{}\n5000\n", 1000 + 90 * x),
                );
            }
        }
        let before = folder.info(".");
        folder.run(". --headless --window 9x9 --ortho --screenshot land_0_1.png", 0);
        write(&folder, "Screenshot 2024-05-01 at 10.11.12.png", &picture);
        for names in [".", "land_0_0.png land_0_1.png land_1_0.png"] {
            let after = folder.info(names);
            assert_eq!((&after["height"], &after["mean"]), (&before["height"], &before["mean"]));
            assert!(after["guesses"].to_string().contains("land_0_1.png is left out"), "{after}");
        }
    }
}
