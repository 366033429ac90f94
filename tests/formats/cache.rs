//! Maps that are too large for memory. One that is too wide counts as such, and is quick to make.

#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;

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

/// Changes a file as `cp -p` of one with the same size and time would.
fn keeping_time(path: &Path, change: impl FnOnce(&fs::File)) {
    let file = fs::File::options().write(true).open(path).unwrap();
    let time = file.metadata().unwrap().modified().unwrap();
    change(&file);
    file.set_modified(time).unwrap();
}

/// Overwrites the last third of a copy, which is past its header and its index.
fn damage_tiles(copy: &fs::File) {
    let third = copy.metadata().unwrap().len() / 3;
    copy.write_all_at(&vec![0x55; third as usize], 2 * third).unwrap();
}

#[test]
fn new_heights_are_seen_in_a_file_of_the_same_size_and_time() {
    let folder = Folder::with("readme.txt", "");
    write_tiles(&folder, "7");
    assert_eq!(folder.info("tiles")["max"], 7.0);
    keeping_time(&folder.path("tiles/east.asc"), |_| {
        let east = fs::read_to_string(folder.path("tiles/east.asc")).unwrap();
        fs::write(folder.path("tiles/east.asc"), east.replace("7 ", "8 ")).unwrap();
    });
    assert_eq!(folder.info("tiles")["max"], 8.0);
}

#[test]
fn a_copy_whose_tiles_or_record_were_changed_is_made_again() {
    let folder = Folder::with("readme.txt", "");
    write_tiles(&folder, "7");
    let report = folder.info("tiles --probe 79999,2");
    keeping_time(&copies(&folder)[0], damage_tiles);
    assert!(folder.run(&format!("tiles {VIEW}"), 0)[1].contains("damaged"));
    assert_eq!(folder.info("tiles --probe 79999,2"), report);

    let record = copies(&folder)[0].with_extension("json");
    let text = fs::read_to_string(&record).unwrap();
    fs::write(&record, text.replace(r#""mean":6"#, r#""mean":9"#)).unwrap();
    assert_eq!(folder.info("tiles --probe 79999,2"), report);
}

#[test]
fn a_copy_that_decays_unseen_takes_the_blame_and_is_made_again() {
    let folder = Folder::with("readme.txt", "");
    write_tiles(&folder, "7");
    folder.info("tiles");
    let copy = &copies(&folder)[0];
    for line in [&format!("tiles {VIEW}"), "info tiles --probe 79999,2"] {
        // A failing disk changes no time, so the record is given the times that the copy has now.
        keeping_time(copy, damage_tiles);
        let text = fs::read_to_string(copy.with_extension("json")).unwrap();
        let mut record: serde_json::Value = serde_json::from_str(text.lines().next().unwrap()).unwrap();
        let now = copy.metadata().unwrap();
        record["stamp"]["changed"] = json!([now.ctime(), now.ctime_nsec()]);
        let text = record.to_string();
        fs::write(copy.with_extension("json"), format!("{text}\n{}", crc32fast::hash(text.as_bytes())))
            .unwrap();

        let [_, said] = folder.run(line, 1);
        assert!(said.contains("copy in the cache is damaged") && !said.contains("download"), "{said}");
        assert!(folder.run(line, 0)[1].contains("converted once"));
    }
}

#[test]
fn files_among_the_tiles_that_are_not_read_cost_no_conversion() {
    let folder = Folder::with("readme.txt", "");
    write_tiles(&folder, "7");
    let converts = |line: &str| folder.run(line, 0)[1].contains("converted once");
    let shot = format!("tiles {} --ortho", VIEW.replace("a.png", "tiles/a.png"));
    assert!(converts(&shot));
    fs::write(folder.path("tiles/notes.txt"), "from the survey of May").unwrap();
    assert!(!converts(&shot) && !converts("info tiles"));
    assert!(!converts("info tiles/a.png tiles/east.asc tiles/west.asc"));
    fs::write(folder.path("tiles/east.asc.aux.xml"), "<PAMDataset/>").unwrap();
    assert!(converts("info tiles"));
}

#[test]
fn the_side_file_of_a_gzipped_tile_is_a_source_too() {
    let folder = Folder::with("readme.txt", "");
    write_tiles(&folder, "7");
    let east = fs::File::create(folder.path("east.asc.gz")).unwrap();
    let mut packed = flate2::write::GzEncoder::new(east, flate2::Compression::fast());
    std::io::copy(&mut fs::File::open(folder.path("tiles/east.asc")).unwrap(), &mut packed).unwrap();
    packed.finish().unwrap();
    assert_eq!(folder.info("east.asc.gz tiles/west.asc")["max"], 7.0);
    let doubled = r#"<PAMDataset><PAMRasterBand band="1"><Scale>2</Scale></PAMRasterBand></PAMDataset>"#;
    fs::write(folder.path("east.asc.aux.xml"), doubled).unwrap();
    assert_eq!(folder.info("east.asc.gz tiles/west.asc")["max"], 14.0);
}
