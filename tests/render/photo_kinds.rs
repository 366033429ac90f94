//! Photos and splats as satellites, cameras and paint programs leave them.

use std::fs;
use std::path::Path;

use drumlin::glam::{DVec2, UVec2};
use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer, ImageEncoder, Rgb, RgbImage, RgbaImage};
use tempfile::TempDir;

use crate::command_line::{drumlin, folder};
use crate::maps::{Sheet, differing, notices, picture, tool};

const FROM_ABOVE: &str = "a.tif --ortho --shade texture --palette grey --window 300x300";
/// It covers the map, with a pixel for each of the picture's.
const PHOTO: Sheet =
    Sheet { first: DVec2::new(497_010.0, 6_654_401.19), step: 20.0, size: UVec2::splat(300), ..Sheet::UTM };

fn scene() -> TempDir {
    let folder = folder();
    Sheet::UTM.write(folder.path(), "a.tif", |sample| 300.0 + sample.y);
    folder
}

/// Squares whose channels are each 0 or 1.
fn fields(x: u32, y: u32) -> [u32; 3] {
    [x / 50 % 2, y / 50 % 2, (x / 100 + y / 150) % 2]
}

/// Saves a PNG, and makes a placed picture of it with these options of GDAL's.
fn place(folder: &Path, pixels: impl Into<DynamicImage>, options: &str, name: &str) {
    pixels.into().save(folder.join("plain.png")).unwrap();
    tool(folder, &format!("gdal_translate -q {} {options} plain.png {name}", PHOTO.flags()));
}

fn draped(folder: &Path, options: &str) -> RgbImage {
    picture(folder, &format!("{FROM_ABOVE} --texture {options}"))
}

#[test]
fn a_satellites_photo_is_stretched_past_its_clouds() {
    let folder = scene();
    let folder = folder.path();
    let is_cloud = |x, y| x < 30 && y < 30;
    let is_outside = |x| x >= 270;
    let eight_bits = RgbaImage::from_fn(300, 300, |x, y| {
        let [red, green, blue] = fields(x, y).map(|bit| if is_cloud(x, y) { 255 } else { 255 * bit as u8 });
        [red, green, blue, if is_outside(x) { 0 } else { 255 }].into()
    });
    place(folder, eight_bits, "", "twin.tif");
    let expected = draped(folder, "twin.tif");
    let sensed = ImageBuffer::from_fn(300, 300, |x, y| {
        let value = |bit| if is_cloud(x, y) { 4000 } else { 300 + 900 * bit as u16 };
        Rgb(if is_outside(x) { [0; 3] } else { fields(x, y).map(value) })
    });
    for options in [
        "",
        "-of COG -co BLOCKSIZE=128",
        "-co NBITS=12",
        "-ot Float32 -scale 0 10000 0 1",
        "-b 3 -b 2 -b 1 -b 2 -co PHOTOMETRIC=MINISBLACK -colorinterp blue,green,red,undefined -co INTERLEAVE=BAND",
    ] {
        place(folder, sensed.clone(), options, "deep.tif");
        assert!(differing(&draped(folder, "deep.tif"), &expected, 24) < 50, "{options}");
    }
    assert!(notices(folder, "a.tif --texture deep.tif").contains("values from 300 to 1200"));
}

#[test]
fn a_picture_that_uses_all_16_bits_keeps_its_tones_and_its_black() {
    let folder = scene();
    let folder = folder.path();
    let level = |x: u32, y: u32| if x.abs_diff(150).max(y.abs_diff(150)) < 20 { 0 } else { 60 + x / 2 };
    place(folder, RgbImage::from_fn(300, 300, |x, y| Rgb([level(x, y) as u8; 3])), "", "twin.tif");
    place(folder, ImageBuffer::from_fn(300, 300, |x, y| Rgb([257 * level(x, y) as u16; 3])), "", "deep.tif");
    assert_eq!(differing(&draped(folder, "deep.tif"), &draped(folder, "twin.tif"), 2), 0);
}

#[test]
fn the_tiles_of_a_deep_photo_share_their_tones() {
    let folder = scene();
    let folder = folder.path();
    place(folder, ImageBuffer::from_fn(300, 300, |x, _| Rgb([500 + 10 * x as u16; 3])), "", "deep.tif");
    tool(folder, "gdal_translate -q -srcwin 0 0 150 300 deep.tif west.tif");
    tool(folder, "gdal_translate -q -srcwin 150 0 150 300 deep.tif east.tif");
    assert_eq!(differing(&draped(folder, "west.tif --texture east.tif"), &draped(folder, "deep.tif"), 8), 0);
}

#[test]
fn infrared_is_no_alpha_but_a_veil_is() {
    let folder = scene();
    let folder = folder.path();
    let with_fourth = |fourth: fn(u32, u32) -> u32| {
        let pixels = RgbaImage::from_fn(300, 300, |x, y| {
            let [red, green, blue] = fields(x, y).map(|bit| 30 + 200 * bit as u8);
            [red, green, blue, fourth(x, y) as u8].into()
        });
        place(folder, pixels, "", "four.tif");
        draped(folder, "four.tif")
    };
    let opaque = with_fourth(|_, _| 255);
    assert_eq!(differing(&with_fourth(|x, y| 40 + (x * 7 + y * 13) % 216), &opaque, 2), 0);
    assert!(notices(folder, "a.tif --texture four.tif").contains("infrared"));
    let over_snow = |x, y| if x < 100 { 255 } else { 40 + (x * 7 + y * 13) % 200 };
    assert_eq!(differing(&with_fourth(over_snow), &opaque, 2), 0);
    let soft_spot = |x: u32, y: u32| 250 / (1 + (x.abs_diff(150).pow(2) + y.abs_diff(150).pow(2)) / 300);
    assert!(differing(&with_fourth(soft_spot), &opaque, 24) > 80_000);
    assert!(differing(&with_fourth(|_, _| 128), &opaque, 24) > 80_000);
    assert!(differing(&with_fourth(|x, _| (2 * x).min(255)), &opaque, 24) > 20_000);
}

#[test]
fn a_collar_is_left_out_and_a_shadow_is_not() {
    let folder = scene();
    let folder = folder.path();
    // At 1,200 pixels it is drawn from a coarser level.
    for side in [300, 1200] {
        let photo = |filler: u8| {
            RgbaImage::from_fn(side, side, |x, y| {
                let at = UVec2::new(x, y).as_dvec2() / f64::from(side) - 0.5;
                if DVec2::from_angle(0.3).rotate(at).abs().max_element() > 0.39 {
                    [filler, filler, filler, 0].into()
                } else if at.length() < 0.1 {
                    [0, 0, 0, 255].into()
                } else {
                    [90, 120 + (x * 60 / side) as u8, 70, 255].into()
                }
            })
        };
        place(folder, photo(0), "", "twin.tif");
        let expected = draped(folder, "twin.tif");
        for (filler, options, name) in [
            (0, "", "plain.tif"),
            (0, "-of COG -co BLOCKSIZE=128", "cog.tif"),
            (0, "-of JPEG -co QUALITY=90", "a.jpg"),
            (0, "-co COMPRESS=JPEG -co PHOTOMETRIC=YCBCR -a_nodata 0", "black.tif"),
            (255, "-co COMPRESS=JPEG -co PHOTOMETRIC=YCBCR -a_nodata 255", "white.tif"),
        ] {
            place(folder, photo(filler), &format!("-b 1 -b 2 -b 3 {options}"), name);
            let shown = draped(folder, name);
            // The photo's outline is 900 pixels long, and a nodata of 0 takes the shadow too.
            let is_in_shadow =
                |x: u32, y: u32| UVec2::new(x, y).as_dvec2().distance(DVec2::splat(150.0)) < 40.0;
            let fringe = shown.enumerate_pixels().filter(|&(x, y, pixel)| {
                let is_filler = pixel.0.iter().all(|channel| channel.abs_diff(filler) < 45);
                is_filler && pixel != expected.get_pixel(x, y) && !is_in_shadow(x, y)
            });
            let fringe = fringe.count();
            assert!(fringe < 60, "{name} of {side}: {fringe}");
            assert!(name == "black.tif" || differing(&shown, &expected, 60) < 1200, "{name} of {side}");
        }
    }
    assert!(notices(folder, "a.tif --texture plain.tif").contains("collar"));
}

#[test]
fn dark_land_at_the_rim_is_no_collar() {
    let folder = scene();
    let folder = folder.path();
    let forest = [10, 20, 8];
    for (corner, options, name) in
        [(8, "", "speck.tif"), (300, "", "corner.tif"), (300, "-of JPEG", "corner.jpg")]
    {
        let photo = RgbImage::from_fn(1200, 1200, |x, y| if x + y < corner { [0; 3] } else { forest }.into());
        place(folder, photo, options, name);
        let ground = draped(folder, name)
            .enumerate_pixels()
            .filter(|(x, y, pixel)| pixel[1] > 60 && x + y > 80)
            .count();
        assert_eq!(ground, 0, "{name}");
    }
    assert!(!notices(folder, "a.tif --texture speck.tif").contains("collar"));
}

#[test]
fn snow_leaves_the_rest_of_a_satellites_photo_to_be_seen() {
    let folder = scene();
    let scene =
        ImageBuffer::from_fn(300, 300, |x, y| Rgb([if y < 40 { 45_000 } else { 8000 + 15 * x as u16 }; 3]));
    place(folder.path(), scene, "", "deep.tif");
    let shown = draped(folder.path(), "deep.tif");
    assert!(shown.get_pixel(280, 200)[0] > shown.get_pixel(20, 200)[0] + 50);
}

#[test]
fn a_picture_with_no_place_is_turned_as_its_exif_tags_say() {
    let folder = scene();
    let folder = folder.path();
    let stored = RgbImage::from_fn(300, 200, |x, y| fields(x, y).map(|bit| 30 + 200 * bit as u8).into());
    for code in 2..=8 {
        let mut jpeg = image::codecs::jpeg::JpegEncoder::new_with_quality(
            fs::File::create(folder.join("a.jpg")).unwrap(),
            100,
        );
        // A TIFF header, and a directory whose one entry is the orientation.
        jpeg.set_exif_metadata(
            [b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0", &[code][..], &[0; 7]].concat(),
        )
        .unwrap();
        jpeg.encode_image(&stored).unwrap();
        let mut turned = DynamicImage::from(stored.clone());
        turned.apply_orientation(Orientation::from_exif(code).unwrap());
        turned.save(folder.join("turned.png")).unwrap();
        // Two pictures take another route than one.
        for more in ["", " --texture {}"] {
            let [shown, expected] = ["a.jpg", "turned.png"]
                .map(|name| draped(folder, &format!("{name}{}", more.replace("{}", name))));
            assert_eq!(differing(&shown, &expected, 24), 0, "{code}{more}");
        }
    }
}

#[test]
fn a_photo_in_degrees_has_no_smear_on_a_map_of_the_pole() {
    let folder = folder();
    let folder = folder.path();
    let pole = Sheet { epsg: 3413, first: DVec2::new(-60_000.0, 60_000.0), step: 600.0, ..Sheet::UTM };
    pole.write(folder, "a.tif", |_| 10.0);
    let wave = |x: u32| (128.0 + 120.0 * (f64::from(x) / 720.0 * 8.0 * std::f64::consts::TAU).cos()) as u8;
    RgbImage::from_fn(720, 90, |x, _| [wave(x), 0, 255 - wave(x)].into())
        .save(folder.join("cap.png"))
        .unwrap();
    tool(folder, "gdal_translate -q -a_srs EPSG:4326 -a_ullr -180 90 180 89 cap.png cap.tif");
    tool(
        folder,
        "gdalwarp -q -t_srs EPSG:3413 -te -61000 -61000 61000 61000 -ts 600 600 -et 0 cap.tif twin.tif",
    );
    let wrong = differing(&draped(folder, "cap.tif"), &draped(folder, "twin.tif"), 50);
    assert!(wrong < 200, "{wrong}");
}

#[test]
fn a_splat_may_be_a_tga_and_an_opaque_alpha_is_no_weight() {
    let folder = scene();
    let folder = folder.path();
    for (index, colour) in [[200, 0, 0], [0, 200, 0], [0, 0, 200], [200, 200, 0]].into_iter().enumerate() {
        RgbImage::from_pixel(2, 2, Rgb(colour)).save(folder.join(format!("{index}.png"))).unwrap();
    }
    let stripes = |name: &str, weights: [[u8; 4]; 2]| {
        RgbaImage::from_fn(8, 8, |x, _| weights[x as usize / 4].into()).save(folder.join(name)).unwrap();
        let layers = "--layer 0.png --layer 1.png --layer 2.png --layer 3.png";
        let map = picture(folder, &format!("{FROM_ABOVE} {layers} --splat {name}"));
        [50, 250].map(|x| map.get_pixel(x, 150).0.map(|channel| channel / 150))
    };
    assert_eq!(stripes("opaque.png", [[255, 0, 0, 255], [0, 0, 255, 255]]), [[1, 0, 0], [0, 0, 1]]);
    assert_eq!(stripes("fourth.png", [[0, 0, 0, 255]; 2]), [[1, 1, 0]; 2]);
    assert_eq!(stripes("a.tga", [[0, 255, 0, 0], [0, 0, 0, 255]]), [[0, 1, 0], [1, 1, 0]]);
}

#[test]
fn a_picture_of_the_whole_planet_goes_on_past_the_seam() {
    let folder = folder();
    let folder = folder.path();
    let planet = Sheet { epsg: 4326, first: DVec2::new(-179.5, 44.5), step: 1.0, size: UVec2::new(360, 90) };
    planet.write(folder, "a.tif", |sample| 100.0 + sample.y);
    let halves = RgbImage::from_fn(720, 180, |x, _| if x < 360 { [255, 0, 0] } else { [0, 0, 255] }.into());
    halves.save(folder.join("halves.png")).unwrap();
    let shot = draped(folder, "halves.png --flat --water none --bounds=160,-20,-160,20");
    assert_eq!([shot[(75, 150)], shot[(225, 150)]], [Rgb([0, 0, 255]), Rgb([255, 0, 0])]);
}

#[test]
fn a_small_photo_is_found_anywhere_on_a_map_of_the_world() {
    let folder = folder();
    let folder = folder.path();
    let planet = Sheet { epsg: 4326, first: DVec2::new(-180.0, 90.0), step: 1.0, size: UVec2::new(361, 181) };
    planet.write(folder, "a.tif", |_| 100.0);
    RgbImage::from_pixel(64, 64, Rgb([255, 0, 0])).save(folder.join("red.png")).unwrap();
    for [latitude, longitude] in [[0.0, 0.0], [45.0, -90.0], [13.7, 21.3]] {
        let corners = [longitude - 0.01, latitude + 0.01, longitude + 0.01, latitude - 0.01]
            .map(|edge: f64| edge.to_string());
        tool(
            folder,
            &format!("gdal_translate -q -a_srs EPSG:4326 -a_ullr {} red.png red.tif", corners.join(" ")),
        );
        let view = format!("--at {latitude},{longitude},1000 --look 0,-90 --window 64x64 --shade texture");
        let [red, green, _] = picture(folder, &format!("a.tif --texture red.tif {view}"))[(32, 32)].0;
        assert!(red > 240 && green < 20, "{latitude},{longitude}: {red} {green}");
    }
}

#[test]
fn the_same_pixels_give_the_same_picture_in_the_same_memory_from_any_file() {
    let folder = scene();
    let folder = folder.path();
    RgbImage::from_fn(1024, 1024, |x, y| fields(x, y).map(|bit| 200 * bit as u8).into())
        .save(folder.join("b.png"))
        .unwrap();
    tool(folder, "gdal_translate -q -co TILED=YES b.png b.tif");
    for options in ["--shade relief", "--mode strip", "--shade texture"] {
        let [png, tiff] = ["b.png", "b.tif"].map(|name| {
            let arguments = format!("a.tif --window 200x150 --texture {name} {options}");
            let run =
                drumlin(folder, &format!("{arguments} --headless --frames 1 --json")).assert().success();
            let report: serde_json::Value = serde_json::from_slice(&run.get_output().stdout).unwrap();
            (report["gpu_bytes"].as_u64().unwrap(), picture(folder, &arguments))
        });
        assert_eq!(png.0, tiff.0, "{options}");
        assert_eq!(differing(&png.1, &tiff.1, 0), 0, "{options}");
    }
}
