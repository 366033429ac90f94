//! Maps that are too large for memory. One that is too wide counts as such, and is quick to make.

#![cfg(target_os = "linux")]

use std::fs;

use serde_json::json;

use crate::folder::Folder;

const VIEW: &str = "--headless --window 64x48 --shade mask --screenshot a.png";

/// Two tiles of 40,000 by 3 in `tiles`, the second of which has this height.
fn write_tiles(folder: &Folder, height: &str) {
    fs::create_dir_all(folder.path("tiles")).unwrap();
    for (name, west, height) in [("west", 500_000, "5"), ("east", 540_000, height)] {
        let header = format!("ncols 40000\nnrows 3\nxllcorner {west}\nyllcorner 9000\ncellsize 1\n");
        fs::write(folder.path(&format!("tiles/{name}.asc")), header + &format!("{height} ").repeat(120_000))
            .unwrap();
    }
}

fn copies(folder: &Folder) -> Vec<std::path::PathBuf> {
    let files = fs::read_dir(folder.path(".cache/drumlin/maps")).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().unwrap() == "drum").collect()
}

#[test]
fn a_mosaic_is_converted_once_and_again_when_it_changes_or_its_copy_is_incomplete() {
    let folder = Folder::with("readme.txt", "");
    let converts = |line: &str| folder.run(line, 0)[1].contains("converted once");
    write_tiles(&folder, "7");
    assert!(converts(&format!("tiles {VIEW}")));
    assert!(
        !converts(&format!("tiles --exaggerate 2 {VIEW}")) && !converts("info tiles/west.asc tiles/east.asc")
    );
    let report = folder.info("tiles --probe 79999,2");
    assert_eq!(
        [&report["mean"], &report["max"], &report["probes"][0][2]],
        [&json!(6.0), &json!(7.0), &json!(7.0)]
    );

    fs::remove_file(copies(&folder)[0].with_extension("json")).unwrap();
    assert!(converts("info tiles"));
    fs::File::options().write(true).open(&copies(&folder)[0]).unwrap().set_len(200).unwrap();
    assert!(converts("info tiles"));
    write_tiles(&folder, "11");
    assert_eq!(folder.info("tiles")["max"], 11.0);
    assert!(converts("info tiles --flip"));
}

#[test]
fn a_file_that_cannot_be_read_in_parts_opens_too_and_its_marker_is_void() {
    let row = ["-9999 ".repeat(30_000), "12.5 ".repeat(40_000)].concat() + "\n";
    let folder = Folder::with("wide.txt", row.repeat(3));
    assert!(folder.run(&format!("wide.txt {VIEW}"), 0)[1].contains("-9999 is far below"));
    let report = folder.info("wide.txt");
    assert_eq!((&report["min"], &report["nodata"]), (&json!(12.5), &json!(90_000)));
}

#[test]
fn the_copies_used_longest_ago_make_room_and_a_full_disk_is_refused_first() {
    let folder = Folder::with("vast.r32", "");
    write_tiles(&folder, "7");
    fs::create_dir_all(folder.path(".cache/drumlin/maps")).unwrap();
    for name in ["old", "new"] {
        fs::File::create(folder.path(&format!(".cache/drumlin/maps/{name}.drum")))
            .unwrap()
            .set_len(5 << 30)
            .unwrap();
    }
    fs::write(folder.path(".cache/drumlin/maps/new.json"), "").unwrap();
    fs::File::options().write(true).open(folder.path("vast.r32")).unwrap().set_len(4 << 40).unwrap();
    folder.refuses(&format!("vast.r32 --size 1048576x1048576 --format f32le {VIEW}"), "make room");
    assert_eq!(copies(&folder).len(), 2);
    folder.info("tiles");
    let names = Vec::from_iter(copies(&folder).iter().map(|path| path.file_stem().unwrap().to_owned()));
    assert!(names.len() == 2 && names.contains(&"new".into()), "{names:?}");
}
