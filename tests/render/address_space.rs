//! The program with little address space, as on a 32-bit board or under `ulimit -v`.

#![cfg(target_os = "linux")]

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use image::RgbaImage;

use crate::command_line::folder;
use crate::maps::Sheet;

fn run_within(megabytes: u32, folder: &Path, arguments: &str) -> Output {
    let line = format!("ulimit -v {}; exec \"$0\" {arguments}", megabytes << 10);
    let mut shell = Command::new("sh");
    shell.current_dir(folder).args(["-c", &line, env!("CARGO_BIN_EXE_drumlin")]);
    // llvmpipe would start two threads for each of this machine's cores. A Pi has four cores.
    shell.env("LP_NUM_THREADS", "4").env("XDG_CACHE_HOME", folder.join("cache"));
    shell.output().unwrap()
}

fn said(run: &Output) -> String {
    String::from_utf8_lossy(&run.stderr).into_owned()
}

fn assert_drawn_within_700_megabytes(folder: &Path, arguments: &str, output: &str) {
    let run = run_within(700, folder, &format!("--headless {arguments} {output}"));
    assert!(run.status.success(), "{}: {}", run.status, said(&run));
    assert!(fs::metadata(folder.join(output)).unwrap().len() > 1000);
}

#[test]
fn contours_fit() {
    assert_drawn_within_700_megabytes(folder().path(), "--contours 100 --screenshot", "a.png");
}

#[test]
fn a_film_fits() {
    assert_drawn_within_700_megabytes(folder().path(), "map.raw --frames 30 --video", "a.mp4");
}

#[test]
fn a_small_photo_fits() {
    let folder = folder();
    let photo = RgbaImage::from_fn(256, 256, |x, y| [x as u8, y as u8, 0, 200].into());
    photo.save(folder.path().join("photo.png")).unwrap();
    assert_drawn_within_700_megabytes(folder.path(), "map.raw --texture photo.png --screenshot", "a.png");
}

#[test]
fn the_default_gpu_budget_follows_the_room() {
    // With every sample, its triangles would take over 500 MB.
    assert_drawn_within_700_megabytes(folder().path(), "noise:1:1900 --mode triangles --screenshot", "a.png");
}

#[test]
fn a_map_that_would_leave_no_room_to_draw_is_streamed() {
    // As floats it takes 381 MB.
    let folder = folder();
    let row = Vec::from_iter((0..10_000).map(|column: u32| (column / 50) as u8));
    fs::write(folder.path().join("large.raw"), row.repeat(10_000)).unwrap();
    assert_drawn_within_700_megabytes(folder.path(), "large.raw --window 320x180 --screenshot", "a.png");
}

#[test]
fn a_poster_that_leaves_no_room_for_a_copy_fits() {
    // It takes 168 MB.
    assert_drawn_within_700_megabytes(folder().path(), "map.raw --window 7000x6000 --screenshot", "a.png");
}

#[test]
fn geojson_with_many_properties_fits() {
    let folder = folder();
    Sheet::UTM.write(folder.path(), "a.tif", |_| 5.0);
    let properties = Vec::from_iter((0..12).map(|key| format!(r#""k{key}":{key}"#))).join(",");
    let feature = |place: &str| {
        let geometry = format!(r#"{{"type":"Point","coordinates":[{place}]}}"#);
        format!(r#"{{"type":"Feature","properties":{{{properties}}},"geometry":{geometry}}}"#)
    };
    // As one tree of values, these would take about 700 MB.
    let off_the_map = vec![feature("10,10"); 200_000].join(",");
    let on_the_map = feature("15,60");
    let text = format!(r#"{{"type":"FeatureCollection","features":[{off_the_map},{on_the_map}]}}"#);
    fs::write(folder.path().join("a.json"), text).unwrap();
    assert_drawn_within_700_megabytes(folder.path(), "a.tif --track a.json --screenshot", "a.png");
}

#[test]
fn a_poster_that_would_leave_no_room_to_draw_is_refused_at_once() {
    let run = run_within(700, folder().path(), "--headless --window 12000x9000 --screenshot a.png");
    assert_eq!(run.status.code(), Some(1));
    assert!(said(&run).contains("a 12000x9000 picture needs"), "{}", said(&run));
}

#[test]
fn with_too_little_it_says_so_and_does_not_crash() {
    let folder = folder();
    let mut refusals = 0;
    for megabytes in (100..).step_by(12).take_while(|&megabytes| megabytes < 700) {
        let run = run_within(megabytes, folder.path(), "map.raw --headless --screenshot a.png");
        if run.status.success() {
            break;
        }
        let said = said(&run);
        assert_eq!(run.status.code(), Some(1), "in {megabytes} MB, {}: {said}", run.status);
        assert!(said.contains("memory") && said.contains("drumlin: "), "in {megabytes} MB: {said}");
        assert!(!folder.path().join("a.png").exists());
        refusals += 1;
    }
    assert!(refusals > 0 && folder.path().join("a.png").exists());
}
