//! Pictures that have a place of their own.

use std::fs;
use std::path::Path;

use drumlin::glam::{DVec2, UVec2};
use image::{RgbImage, RgbaImage};
use tempfile::TempDir;

use crate::command_line::{drumlin, folder, refusal};
use crate::maps::{Sheet, differing, picture, tool};

/// Of 5 m pixels. It reaches past the map's west, and covers neither its east nor its south.
const PHOTO: Sheet =
    Sheet { first: DVec2::new(496_000.0, 6_654_000.0), step: 5.0, size: UVec2::new(1101, 903), ..Sheet::UTM };
const MARKS: [[f64; 2]; 3] = [[300.0, 60.0], [1030.0, 420.0], [520.0, 840.0]];
/// Each pixel is 15 m, or half a cell.
const FROM_ABOVE: &str = "a.tif --ortho --shade texture --palette grey --window 400x400";

/// `a.tif` is a map, and `photo.tif` a blue photo with red marks.
fn scene() -> TempDir {
    let folder = folder();
    Sheet::UTM.write(folder.path(), "a.tif", |sample| 300.0 + 80.0 * (sample.x / 20.0).sin() + sample.y);
    let photo = RgbImage::from_fn(PHOTO.size.x, PHOTO.size.y, |x, y| {
        let is_marked = MARKS.iter().any(|&mark| UVec2::new(x, y).as_dvec2().distance(mark.into()) < 20.0);
        if is_marked { [250, 20, 20] } else { [20, 60, 200] }.into()
    });
    photo.save(folder.path().join("plain.png")).unwrap();
    tool(folder.path(), &format!("gdal_translate -q {} plain.png photo.tif", PHOTO.flags()));
    folder
}

fn draped(folder: &Path, options: &str) -> RgbImage {
    picture(folder, &format!("{FROM_ABOVE} --texture {options}"))
}

/// Of the red round each mark, in the picture's pixels.
fn centres(picture: &RgbImage) -> [DVec2; 3] {
    MARKS.map(|mark| {
        let about = (PHOTO.coordinates(mark.into()) - Sheet::UTM.first).abs() / 15.0;
        let red = picture.enumerate_pixels().filter(|(.., pixel)| pixel[0] > 135 && pixel[2] < 110);
        let red = Vec::from_iter(
            red.map(|(x, y, _)| UVec2::new(x, y).as_dvec2()).filter(|at| at.distance(about) < 40.0),
        );
        red.iter().sum::<DVec2>() / red.len() as f64
    })
}

#[test]
fn a_photo_in_any_system_lands_where_gdal_puts_it() {
    let folder = scene();
    let folder = folder.path();
    let corner = Sheet::UTM.first;
    let onto_map = format!(
        "-t_srs EPSG:32633 -te {} {} {} {} -ts 400 400",
        corner.x,
        corner.y - 6000.0,
        corner.x + 6000.0,
        corner.y
    );
    for (system, name, format) in [
        (3857, "mercator.tif", "-co COMPRESS=JPEG -co PHOTOMETRIC=YCBCR -co TILED=YES"),
        (4326, "degrees.tif", ""),
        (3035, "europe.jpg", "-of JPEG -co WORLDFILE=YES"),
        (4326, "unnamed.png", "-of PNG -co WORLDFILE=YES --config GDAL_PAM_ENABLED NO"),
        (3857, "web.png", "-of PNG -co WORLDFILE=YES --config GDAL_PAM_ENABLED NO"),
        (32633, "alike.png", "-of PNG -co WORLDFILE=YES --config GDAL_PAM_ENABLED NO"),
    ] {
        tool(folder, &format!("gdalwarp -q -overwrite -t_srs EPSG:{system} photo.tif warped.tif"));
        tool(folder, &format!("gdal_translate -q {format} warped.tif {name}"));
        tool(folder, &format!("gdalwarp -q -overwrite -r average {onto_map} warped.tif truth.tif"));
        tool(folder, "gdal_translate -q -of PNG truth.tif truth.png");
        let truth = centres(&image::open(folder.join("truth.png")).unwrap().into_rgb8());
        for mode in ["adaptive", "strip"] {
            let found = centres(&draped(folder, &format!("{name} --mode {mode}")));
            assert!(
                (0..3).all(|i| found[i].distance(truth[i]) < 0.5),
                "{name}, {mode}: {found:?} against {truth:?}"
            );
        }
    }
}

#[test]
fn every_layout_of_a_photo_gives_the_same_picture() {
    let folder = scene();
    let expected = draped(folder.path(), "photo.tif");
    for options in [
        "-co TILED=YES -co COMPRESS=LZW -co PREDICTOR=2",
        "-co TILED=YES -co BLOCKXSIZE=32 -co BLOCKYSIZE=48",
        "-co TILED=YES -co BLOCKXSIZE=1040 -co BLOCKYSIZE=400",
        "-co INTERLEAVE=BAND -co COMPRESS=DEFLATE",
        "-co BLOCKYSIZE=903 -co COMPRESS=PACKBITS",
        "-co COMPRESS=JPEG -co JPEG_QUALITY=95",
        "-co COMPRESS=JPEG -co JPEG_QUALITY=95 -co PHOTOMETRIC=YCBCR",
        "-co COMPRESS=WEBP -co WEBP_LOSSLESS=YES",
        "-of COG -co COMPRESS=JPEG -co QUALITY=95 -co BLOCKSIZE=128",
        "-b 1 -b 2 -b 3 -b 1 -co PHOTOMETRIC=RGB -colorinterp_4 undefined",
    ] {
        tool(folder.path(), &format!("gdal_translate -q {options} photo.tif other.tif"));
        assert!(differing(&draped(folder.path(), "other.tif"), &expected, 40) < 10, "{options}");
    }
}

#[test]
fn the_ground_shows_where_a_picture_is_absent_or_transparent() {
    let folder = scene();
    let (folder, bare) = (folder.path(), picture(folder.path(), FROM_ABOVE));
    let holed = RgbaImage::from_fn(PHOTO.size.x, PHOTO.size.y, |x, _| {
        if x > 700 { [0; 4] } else { [20, 60, 200, 255] }.into()
    });
    holed.save(folder.join("holed.png")).unwrap();
    let variants = [
        ("alpha.tif", ""),
        ("nodata.tif", "-b 1 -b 2 -b 3 -a_nodata 0"),
        ("masked.tif", "-b 1 -b 2 -b 3 -mask 4 -co COMPRESS=JPEG --config GDAL_TIFF_INTERNAL_MASK YES"),
        ("cog.tif", "-of COG -co COMPRESS=JPEG -co BLOCKSIZE=128"),
    ];
    for (name, options) in variants {
        tool(folder, &format!("gdal_translate -q {} {options} holed.png {name}", PHOTO.flags()));
    }
    for name in variants.map(|(name, _)| name).into_iter().chain(["holed.png", "holed.png --mode tiles"]) {
        let shown = draped(folder, name);
        assert!(shown.get_pixel(100, 100)[2] > 190 && shown.get_pixel(100, 100)[0] < 30, "{name}");
        assert!(
            [(280, 100), (390, 390)].iter().all(|&(x, y)| shown.get_pixel(x, y) == bare.get_pixel(x, y)),
            "{name}"
        );
    }
    let [under, over] = ["alpha.tif --texture photo.tif", "photo.tif --texture alpha.tif"]
        .map(|names| centres(&draped(folder, names)));
    assert!(
        under.iter().all(|centre| centre.is_finite()) && over.map(DVec2::is_finite) == [false, true, false]
    );
}

#[test]
fn a_photo_far_finer_than_the_map_is_sharp_close_up() {
    let folder = scene();
    // Stripes of 4 pixels, at 300 pixels to a cell.
    let fine = Sheet {
        first: Sheet::UTM.coordinates(DVec2::splat(97.0)),
        step: 0.1,
        size: UVec2::splat(2000),
        ..PHOTO
    };
    RgbImage::from_fn(2000, 2000, |x, _| [if x & 4 == 0 { 0 } else { 255 }; 3].into())
        .save(folder.path().join("fine.png"))
        .unwrap();
    tool(folder.path(), &format!("gdal_translate -q {} -co TILED=YES fine.png fine.tif", fine.flags()));
    let near = picture(
        folder.path(),
        "a.tif --texture fine.tif --at 60,15,8 --look 0,-90 --shade texture --emulate pi3 --window 320x180",
    );
    let count =
        |is_counted: fn(u8) -> bool| (0..320).filter(|&x| is_counted(near.get_pixel(x, 90)[0])).count();
    assert!(count(|red| red < 30) > 100 && count(|red| red > 225) > 100);
}

#[test]
fn a_photo_that_misses_the_map_or_is_damaged_is_refused_with_the_cause() {
    let folder = scene();
    let folder = folder.path();
    let far = Sheet { first: DVec2::new(400_000.0, 5_000_000.0), ..PHOTO };
    tool(folder, &format!("gdal_translate -q {} plain.png far.tif", far.flags()));
    tool(folder, "gdal_translate -q -of PNG -co WORLDFILE=YES --config GDAL_PAM_ENABLED NO far.tif far.png");
    tool(folder, "gdal_translate -q -of COG -co COMPRESS=DEFLATE -co BLOCKSIZE=128 photo.tif spoilt.tif");
    let mut bytes = fs::read(folder.join("spoilt.tif")).unwrap();
    fs::write(folder.join("cut.tif"), &bytes[..bytes.len() / 2]).unwrap();
    let half = bytes.len() / 2;
    bytes[half..].fill(7);
    fs::write(folder.join("spoilt.tif"), bytes).unwrap();
    for (name, words) in [
        ("far.tif", "shows none of the map: its west, south, east and north are 13.7"),
        ("far.png", "put a .prj file beside it"),
        ("cut.tif", "damaged or cut off"),
        ("spoilt.tif --at 60,15,100 --look 0,-50", "damaged or cut off"),
        ("map.raw", "not JPEG, PNG, WebP or TIFF"),
    ] {
        let message = refusal(&mut drumlin(folder, &format!("a.tif --headless --texture {name}")), 1);
        assert!(message.contains(words) && message.contains(&name[..5]), "{name}: {message}");
    }
    let run = drumlin(folder, "a.tif --headless --texture far.tif --texture photo.tif").assert().success();
    assert!(String::from_utf8_lossy(&run.get_output().stderr).contains("far.tif: left out"));
}

#[test]
fn a_picture_that_needs_gdal_keeps_its_colours_and_one_with_control_points_is_refused() {
    let folder = scene();
    let folder = folder.path();
    let plain = draped(folder, "photo.tif");
    tool(folder, "gdal_translate -q -of GPKG -co TILE_FORMAT=PNG photo.tif photo.gpkg");
    assert!(differing(&draped(folder, "photo.gpkg"), &plain, 40) < 50);
    tool(folder, "gdal_translate -q -b 1 -scale 20 250 0 15 -co NBITS=4 photo.tif grey.tif");
    let grey = draped(folder, "grey.tif");
    assert!(grey.pixels().any(|pixel| pixel.0 == [255; 3]) && grey.get_pixel(100, 100).0 == [0; 3]);

    let points = "-a_srs EPSG:4326 -gcp 0 0 14.99 60.01 -gcp 900 0 15 60.01 -gcp 0 900 14.99 60";
    for (format, name) in [("GTiff", "scan.tif"), ("PNG", "scan.png")] {
        tool(folder, &format!("gdal_translate -q -of {format} {points} plain.png {name}"));
        let message = refusal(&mut drumlin(folder, &format!("a.tif --headless --texture {name}")), 1);
        assert!(message.contains("control points") && message.contains("gdalwarp"), "{message}");
    }
}

#[test]
fn a_picture_of_the_whole_world_has_no_seam() {
    let folder = folder();
    let folder = folder.path();
    let fiji = Sheet { epsg: 4326, first: DVec2::new(179.0, -16.0), step: 0.01, ..Sheet::UTM };
    fiji.write(folder, "a.tif", |sample| sample.x);
    let world = RgbImage::from_fn(720, 360, |x, _| {
        if x.abs_diff(360) < 300 { [255, 0, 0] } else { [0, 0, 255] }.into()
    });
    world.save(folder.join("world.png")).unwrap();
    tool(folder, "gdal_translate -q -a_srs EPSG:4326 -a_ullr -180 90 180 -90 world.png world.tif");
    let middle = image::imageops::crop_imm(&draped(folder, "world.tif"), 100, 100, 200, 200).to_image();
    assert!(middle.pixels().all(|pixel| pixel.0 == [0, 0, 255]));
}
