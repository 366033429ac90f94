//! `drumlin info` and `drumlin convert`, as a user runs them.

use std::fs;
use std::process::Stdio;

use drumlin::glam::UVec2;
use serde_json::{Value, json};

use crate::fixtures::*;
use crate::folder::{Folder, GRID};

#[test]
fn info_gives_the_files_own_values() {
    let folder = Folder::with("a.asc", GRID);
    let mut report =
        folder.info("a.asc --probe 1,0 --probe 2,1 --height-range -100,50 --exaggerate 3 --smooth");
    assert!(report["guesses"].take()[0].as_str().unwrap().contains("--spacing"));
    let expected = json!({
        "width": 3, "height": 2, "min": -6.5, "max": 5.0, "mean": 1.4, "nodata": 1, "spacing": [5.0, 5.0],
        "probes": [[1, 0, null], [2, 1, -6.5]], "guesses": null,
        "drawn": [10.0, 5175.0, 5.0], "crs": null, "bounds": null,
    });
    assert_eq!(report, expected);
    let report = folder.info("a.asc --nodata -6.5 --spacing 2,3");
    assert_eq!((&report["min"], &report["spacing"]), (&json!(1.5), &json!([2.0, 3.0])));

    let [text, _] = folder.run("info a.asc --probe 1,0", 0);
    assert!(
        ["ESRI ASCII", "3 x 2", "-6.5 to 5", "1,0: void", "--spacing"].iter().all(|part| text.contains(part)),
        "{text}"
    );
}

#[test]
fn the_built_in_sample_needs_no_guesses() {
    let folder = Folder::with("a.asc", GRID);
    let report = folder.info("--probe 1,1");
    assert_eq!((&report["spacing"], &report["guesses"]), (&json!([12.0, 12.0]), &json!([])));
    assert_eq!(folder.info("--spacing 3")["spacing"], json!([3.0, 3.0]));
}

#[test]
fn an_all_void_map_works_only_in_info() {
    let folder = Folder::with("a.r32", f32::NAN.to_le_bytes().repeat(9));
    let report = folder.info("a.r32");
    assert_eq!((&report["nodata"], &report["min"], &report["mean"]), (&json!(9), &Value::Null, &Value::Null));
    folder.refuses("convert a.r32 out.tif", "void");
    folder.refuses("convert a.r32 out.glb", "void");
}

#[test]
fn bad_input_exits_1_with_one_line_and_writes_nothing() {
    let folder = Folder::with("a.asc", GRID);
    folder.refuses("info missing.png", "missing.png");
    std::fs::create_dir(folder.path("empty")).unwrap();
    folder.refuses("info empty", "no heightmap");
    std::fs::remove_dir(folder.path("empty")).unwrap();
    folder.refuses("info a.asc --probe 3,0", "3x2");
    folder.refuses("info a.asc --size 3x2", "headerless");
    folder.refuses("info a.asc --encoding terrarium", "--encoding");
    folder.refuses("convert a.asc out.jpg", ".png");
    folder.refuses("convert a.asc nowhere/out.png", "folder");
    folder.refuses("convert a.asc out.png --triangles 9", "meshes");
    folder.refuses("convert a.asc out.r32 --exaggerate 1e300", "out of range");
    folder.refuses("convert a.asc out.obj --crop 0,0,1,2", "1x2");
    assert_eq!(folder.0.path().read_dir().unwrap().count(), 1);
}

#[test]
fn bad_option_values_exit_2() {
    let folder = Folder::with("a.asc", GRID);
    let options = [
        "--spacing 0",
        "--spacing 1,-2",
        "--spacing inf",
        "--spacing 1,2,3",
        "--height-range 5,5",
        "--height-range 0,nan",
        "--height-range 9",
        "--exaggerate -1",
        "--size 0x4",
        "--size 4",
        "--crop 0,0,0,2",
        "--crop 4294967295,0,2,2",
        "--band 0",
        "--format u24",
        "--z-unit yd",
        "--max-error -1",
        "--triangles 0",
        "--print-width nan",
    ];
    for option in options {
        let [_, error] = folder.run(&format!("convert a.asc out.stl {option}"), 2);
        assert!(error.contains(option.split(' ').next().unwrap()), "{error}");
    }
}

#[test]
fn a_file_is_replaced_only_with_force() {
    let folder = Folder::with("a.asc", GRID);
    fs::write(folder.0.path().join("out.TIF"), "precious").unwrap();
    folder.refuses("convert a.asc out.TIF", "--force");
    assert_eq!(fs::read(folder.0.path().join("out.TIF")).unwrap(), b"precious");
    folder.run("convert a.asc out.TIF --force", 0);
    assert_eq!(folder.info("out.TIF")["nodata"], 1);
}

#[test]
fn the_printed_command_reads_the_file_back() {
    let folder = Folder::with("a.asc", GRID);
    let [_, messages] = folder.run("convert a.asc out.r16", 0);
    assert!(
        messages.contains("largest error 0.0000") && messages.contains("1 samples were filled"),
        "{messages}"
    );
    let command = messages.split_once("with: drumlin ").unwrap().1.trim();
    folder.run(&format!("convert {command} back.tif"), 0);
    let report = folder.info("back.tif");
    assert_eq!(
        [&report["min"], &report["max"], &report["spacing"]],
        [&json!(-6.5), &json!(5.0), &json!([5.0, 5.0])]
    );
}

#[test]
fn smoothing_reaches_the_output() {
    let land = hills(UVec2::splat(40), 0.0, 4.0);
    let folder = Folder::with("a.raw", bytes(&land, |value| [value as u8]));
    folder.run("convert a.raw out.tif --smooth", 0);
    let smoothed = read("out.tif", fs::read(folder.0.path().join("out.tif")).unwrap()).samples;
    let moves = || smoothed.values().iter().zip(land.values()).map(|(after, before)| (after - before).abs());
    assert!(
        moves().all(|distance| distance <= 0.5) && moves().filter(|&distance| distance > 0.0).count() > 800
    );
}

#[test]
fn closed_pipes_are_no_error() {
    let folder = Folder::with("a.asc", GRID);
    for line in ["info a.asc --json", "convert a.asc out.png"] {
        let closed = || Stdio::from(std::io::pipe().unwrap().1);
        assert!(folder.command(line).stdout(closed()).stderr(closed()).status().unwrap().success());
    }
}
