//! Which files a picture, a table or a chart may replace, and what becomes of the files beside them.

use std::fs;
use std::path::Path;

use image::{GrayImage, RgbImage, RgbaImage};

use crate::command_line::{drumlin, folder, refusal};

const QUICK: &str = "--shade mask --headless --window 64x48 --frames 1";
const BENCH: &str = "bench map.raw --mode strip --rounds 1";
const WORLD_FILE: &str = "30\n0\n0\n-30\n500015\n4000015\n";

#[track_caller]
fn run(folder: &Path, arguments: &str) {
    drumlin(folder, &format!("{arguments} {QUICK}")).assert().success();
}

/// The run must be refused, name the file, and leave it as it was.
#[track_caller]
fn assert_spares(folder: &Path, arguments: &str, name: &str) {
    let before = fs::read(folder.join(name)).unwrap();
    let message = refusal(&mut drumlin(folder, &format!("{arguments} {QUICK}")), 1);
    assert!(message.contains(name), "{message}");
    assert_eq!(fs::read(folder.join(name)).unwrap(), before);
}

#[test]
fn without_force_an_output_replaces_only_its_own_kind() {
    let folder = folder();
    let folder = folder.path();
    let paint = RgbaImage::from_fn(8, 8, |x, _| [255 - 30 * x as u8, 30 * x as u8, 0, 9].into());
    paint.save(folder.join("splat-edited.png")).unwrap();
    RgbImage::from_pixel(8, 8, [200, 30, 90].into()).save(folder.join("holiday.png")).unwrap();
    fs::write(folder.join("rent.csv"), "month,rent\nMay,900\n").unwrap();
    fs::write(folder.join("logo.svg"), r#"<svg xmlns="http://www.w3.org/2000/svg"/>"#).unwrap();
    run(folder, &format!("{BENCH} --csv table --chart chart"));
    let table = fs::read_to_string(folder.join("table")).unwrap();
    fs::write(folder.join("annotated.csv"), table.replace('\n', ",note\n")).unwrap();

    for (command, name) in [
        ("map.raw --screenshot".into(), "splat-edited.png"),
        ("map.raw --screenshot".into(), "holiday.png"),
        ("map.raw --screenshot".into(), "chart"),
        (format!("{BENCH} --csv"), "rent.csv"),
        (format!("{BENCH} --csv"), "annotated.csv"),
        (format!("{BENCH} --chart"), "logo.svg"),
        (format!("{BENCH} --chart"), "table"),
    ] {
        let command: String = command + " " + name;
        assert_spares(folder, &command, name);
        run(folder, &format!("{command} --force"));
        run(folder, &command);
    }
}

#[test]
fn an_empty_file_and_the_table_and_chart_of_an_earlier_version_are_replaced() {
    let folder = folder();
    let folder = folder.path();
    let table =
        "mode,instancing,round,frame,ms,select_ms,triangles,draw_calls,gpu_bytes\nstrip,,1,0,2,0,8,1,9\n";
    let chart = r#"<svg font-family="sans-serif" font-size="13" viewBox="0 0 820 120"></svg>"#;
    for (name, text) in [("a.csv", table), ("a.svg", chart), ("a.png", "")] {
        fs::write(folder.join(name), text).unwrap();
    }
    run(folder, &format!("{BENCH} --csv a.csv --chart a.svg"));
    run(folder, "map.raw --screenshot a.png");
    assert!(fs::read_to_string(folder.join("a.csv")).unwrap().contains("client_bytes"));
    assert!(fs::read_to_string(folder.join("a.svg")).unwrap().contains("Frames a second"));
    assert_eq!(image::open(folder.join("a.png")).unwrap().width(), 64);
}

#[test]
fn even_with_force_a_screenshot_leaves_the_world_file_of_another_picture() {
    let folder = folder();
    let folder = folder.path();
    GrayImage::from_fn(9, 9, |x, y| [(x * y) as u8].into()).save(folder.join("dem.png")).unwrap();
    fs::write(folder.join("dem.pgw"), WORLD_FILE).unwrap();
    for terrain in ["dem.png", "map.raw"] {
        run(folder, &format!("{terrain} --screenshot dem --force"));
        assert_eq!(fs::read_to_string(folder.join("dem.pgw")).unwrap(), WORLD_FILE);
        assert_spares(folder, &format!("{terrain} --ortho --screenshot dem --force"), "dem.pgw");
    }
}

#[test]
fn a_screenshot_drops_what_a_gis_derived_from_the_last_and_spares_a_place_that_was_given_to_it() {
    let folder = folder();
    let folder = folder.path();
    let shot = "map.raw --screenshot a.png";
    run(folder, shot);
    fs::write(folder.join("a.png.ovr"), "smaller copies").unwrap();
    fs::write(folder.join("a.png.aux.xml"), "<PAMDataset><PAMRasterBand/></PAMDataset>").unwrap();
    run(folder, shot);
    assert!(!folder.join("a.png.ovr").exists() && !folder.join("a.png.aux.xml").exists());

    let placed = "<PAMDataset><GeoTransform>0,1,0,0,0,-1</GeoTransform></PAMDataset>";
    for (name, text) in [("a.wld", WORLD_FILE), ("a.PGW", WORLD_FILE), ("a.png.aux.xml", placed)] {
        fs::write(folder.join(name), text).unwrap();
        assert_spares(folder, shot, name);
        run(folder, &format!("{shot} --force"));
        assert!(!folder.join(name).exists(), "{name}");
    }
}

#[test]
fn a_name_from_a_web_address_is_no_frame_pattern() {
    let folder = folder();
    for name in ["Mont%20du%20Chat.png", "%d0%ad%d0%bb.png", "a%5b1%5d.png", "100%done.png"] {
        run(folder.path(), &format!("map.raw --screenshot {name}"));
        assert!(folder.path().join(name).exists(), "{name}");
    }
    run(folder.path(), "map.raw --screenshot Mont%20du%20Chat-%02d.png");
    run(folder.path(), "map.raw --screenshot f%d_left.png");
    assert!(folder.path().join("Mont%20du%20Chat-00.png").exists());
    assert!(folder.path().join("f0_left.png").exists());
}
