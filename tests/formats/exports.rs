//! Exports for engines, printers and web viewers.

use std::collections::HashMap;
use std::fs;
use std::process::Command;

use drumlin::Grid;
use drumlin::glam::{UVec2, Vec3};
use serde_json::{Value, json};

use crate::folder::Folder;
use crate::tiff_builder::{Field, Tiff};

/// `a.tif`: 61 by 41 samples, 10 m apart.
fn folder(height: impl FnMut(UVec2) -> f32) -> Folder {
    let tiff = Tiff::default().placed([499_695.0, 5e6], 10.0, &[(1024, 1), (3072, 32632)]);
    Folder::with("a.tif", tiff.build(&[&Grid::from_fn(UVec2::new(61, 41), height)]))
}

fn ramp(at: UVec2) -> f32 {
    (300 + 4 * at.x + at.y) as f32
}

fn stl(folder: &Folder, line: &str) -> Vec<[Vec3; 3]> {
    folder.run(format!("convert a.tif a.stl --force {line}").trim_end(), 0);
    let corner =
        |bytes: &[u8]| Vec3::from_array([0, 1, 2].map(|axis| f32::from_le_bytes(bytes.as_chunks().0[axis])));
    let file = fs::read(folder.path("a.stl")).unwrap();
    file[84..].chunks(50).map(|facet| [12, 24, 36].map(|at| corner(&facet[at..]))).collect()
}

fn glb_picture(folder: &Folder, line: &str) -> image::RgbImage {
    folder.run(line, 0);
    let file = fs::read(folder.path("a.glb")).unwrap();
    let length = u32::from_le_bytes(file[12..16].try_into().unwrap()) as usize;
    let gltf: Value = serde_json::from_slice(&file[20..][..length]).unwrap();
    assert_eq!(gltf["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["index"], 0);
    let view = &gltf["bufferViews"][gltf["images"][0]["bufferView"].as_u64().unwrap() as usize];
    image::load_from_memory(&file[28 + length + view["byteOffset"].as_u64().unwrap() as usize..])
        .unwrap()
        .into_rgb8()
}

#[test]
fn resizing_keeps_the_corners_and_the_ground() {
    let folder = folder(ramp);
    folder.run("convert a.tif b.tif --resize 25x161", 0);
    let [before, after] = ["a.tif", "b.tif --probe 24,160 --probe 1,1"].map(|line| folder.info(line));
    assert_eq!(after["probes"], json!([[24, 160, 580.0], [1, 1, 310.25]]));
    assert_eq!((&after["spacing"], &after["drawn"]), (&json!([25.0, 2.5]), &before["drawn"]));
    assert!((0..4).all(|edge| {
        (after["bounds"][edge].as_f64().unwrap() - before["bounds"][edge].as_f64().unwrap()).abs() < 1e-9
    }));
}

#[test]
fn an_output_range_fixes_the_levels_and_a_height_range_is_not_mistaken_for_it() {
    let folder = folder(ramp);
    folder.run("convert a.tif a.raw --output-range 0,1024", 0);
    assert_eq!(fs::read(folder.path("a.raw")).unwrap()[..2], 19_200_u16.to_le_bytes());
    folder.refuses("convert a.tif b.png --output-range 0,500", "300 to 580");
    folder.refuses("convert a.tif b.png --height-range 0,1024", "--output-range");
    folder.refuses("convert a.tif b.tif --output-range 0,1024", "16 bits");
}

#[test]
fn bounds_keep_the_samples_between_two_meridians() {
    // Column 30 lies on the zone's meridian of 9 degrees, where a thousandth of a degree is 78.6 m.
    let folder = folder(ramp);
    let report = folder.info("a.tif --bounds 9,40,9.001,50");
    assert_eq!([&report["width"], &report["height"], &report["min"]], [&json!(8), &json!(41), &json!(420.0)]);
    folder.refuses("info a.tif --bounds 10,45,11,46", "45.15");
    fs::write(folder.path("a.r16"), [0; 8]).unwrap();
    folder.refuses("info a.r16 --bounds 10,45,11,46", "--crop");
}

#[test]
fn prints_with_one_floor_meet_and_state_their_scale() {
    let folder = folder(ramp);
    let top_at = |line: &str, x: f32| {
        stl(&folder, line).into_iter().flatten().filter(|at| at.x == x).map(|at| at.z).fold(0.0, f32::max)
    };
    let west = top_at("--crop 0,0,21,41 --print-width 20 --floor 250", 20.0);
    let east = top_at("--crop 20,0,41,41 --print-width 40 --floor 250", 0.0);
    assert!((west - 19.0).abs() < 1e-4 && (east - 19.0).abs() < 1e-4, "{west} {east}");
    assert!(folder.run("convert a.tif b.stl", 0)[1].contains("1:6,000"));
    assert!(folder.run("convert a.tif c.stl --floor 301", 1)[1].contains("above the lowest land"));
}

#[test]
fn a_large_void_is_left_out_of_a_mesh_and_dropped_in_a_print_and_a_hole_is_filled() {
    let folder =
        folder(|at| if at.x > 40 + at.y % 3 || (at / 2 == UVec2::splat(5)) { f32::NAN } else { ramp(at) });
    for limit in ["--max-error 0.5", "--triangles 60"] {
        folder.run(&format!("convert a.tif a.obj --force {limit}"), 0);
        let obj = fs::read_to_string(folder.path("a.obj")).unwrap();
        let numbers = |start: &'static str| {
            obj.lines().filter_map(move |line| line.strip_prefix(start)).map(|line| {
                Vec3::from_slice(&Vec::from_iter(
                    line.split(' ').map(|word| word.split('/').next().unwrap().parse().unwrap()),
                ))
            })
        };
        let points = Vec::from_iter(numbers("v ").map(|point| point.with_y(0.0)));
        let corners = numbers("f ").map(|face| face.to_array().map(|index| points[index as usize - 1]));
        let area: f32 = corners.map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum();
        let allowed = if limit.contains("error") { 160_000.0..165_000.0 } else { 140_000.0..190_000.0 };
        assert!(allowed.contains(&area), "{area} with {limit}");
    }
    let solid = stl(&folder, "");
    let mut edges = HashMap::new();
    assert!(solid.iter().flatten().filter(|at| at.x > 72.0).all(|at| at.z < 2.001));
    for (from, to) in solid.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]) {
        *edges.entry([from, to].map(|at| at.to_array().map(f32::to_bits))).or_insert(0) += 1;
    }
    assert!(edges.iter().all(|(&[from, to], &count)| count == 1 && edges.contains_key(&[to, from])));
}

#[test]
fn a_glb_carries_the_viewers_colours_or_a_picture() {
    let folder = folder(|at| (at.x as f32 - 20.0).max(0.0));
    let picture = |line| glb_picture(&folder, line);
    let colours = picture("convert a.tif a.glb");
    let [[red, _, sea], [_, grass, blue]] = [10, 70].map(|x| colours.get_pixel(x, 60).0);
    assert!(sea > 2 * red && grass > blue, "{red} {sea} {grass} {blue}");
    let photo = image::RgbImage::from_fn(5, 4, |x, y| image::Rgb([x as u8, y as u8, 9]));
    photo.save(folder.path("photo.png")).unwrap();
    assert_eq!(picture("convert a.tif a.glb --force --texture photo.png"), photo);
}

#[test]
fn a_geotiff_photo_lands_where_it_belongs_from_any_system() {
    let folder = folder(ramp);
    // Its 5 m pixels start 100 m north-west of the map's first sample, and count themselves in red and green.
    let bands = [|at: UVec2| at.x as f32, |at: UVec2| at.y as f32, |_| 9.0]
        .map(|band| Grid::from_fn(UVec2::new(200, 150), band));
    let tiff =
        Tiff { sample_format: 1, sample_bytes: 1, ..Tiff::default() }.with(262, Field::Shorts(vec![2]));
    let photo =
        |corner| tiff.clone().placed(corner, 5.0, &[(1024, 1), (3072, 32632)]).build(&bands.each_ref());
    fs::write(folder.path("utm.tif"), photo([499_600.0, 5_000_095.0])).unwrap();
    let warp = Command::new("gdalwarp")
        .args("-q -t_srs EPSG:4326 utm.tif degrees.tif".split(' '))
        .current_dir(&folder.0)
        .status();
    assert!(warp.expect("this test needs gdalwarp").success());
    for name in ["utm.tif", "degrees.tif"] {
        let picture = glb_picture(&folder, &format!("convert a.tif a.glb --force --texture {name}"));
        for (x, y, expected) in
            [(0, 0, [20, 20, 9]), (picture.width() - 1, picture.height() - 1, [139, 99, 9])]
        {
            let found = picture.get_pixel(x, y).0;
            assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1), "{name}: {found:?}");
        }
    }
    fs::write(folder.path("far.tif"), photo([400_000.0, 5e6])).unwrap();
    assert!(folder.run("convert a.tif b.glb --texture far.tif", 1)[1].contains("none of the map"));
}
