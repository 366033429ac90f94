//! Side files that are there before `convert` writes, and outputs that would change their own input.

use std::fs;

use serde_json::json;

use crate::folder::{Folder, GRID};

const WORLD_FILE: &str = "70\n0\n0\n-70\n500035\n4000035\n";
const RESCALING: &str =
    r#"<PAMDataset><PAMRasterBand band="1"><Scale>10</Scale></PAMRasterBand></PAMDataset>"#;

#[test]
fn the_side_files_of_a_map_go_when_it_is_replaced() {
    for (name, world_file) in
        [("b.png", "b.pgw"), ("b.png", "b.wld"), ("b.tif", "b.TFW"), ("b.r32", "b.r32w"), ("b.drum", "b.dmw")]
    {
        let folder = Folder::with("a.asc", GRID);
        let convert = format!("convert a.asc {name} --force");
        folder.run(&convert, 0);
        let options = if name == "b.r32" { "--size 3x2" } else { "--band 1" };
        let clean = folder.info(&format!("{name} {options}"));

        let side_files =
            [world_file, &format!("{name}.aux.xml"), &format!("{name}.ovr"), &format!("{name}.msk")];
        for (side_file, text) in side_files.iter().zip([WORLD_FILE, RESCALING, "old", "old"]) {
            fs::write(folder.path(side_file), text).unwrap();
        }
        let [_, said] = folder.run(&convert, 0);
        assert_eq!(folder.info(&format!("{name} {options}")), clean);
        for side_file in side_files {
            assert!(!folder.path(side_file).exists() && said.contains(side_file), "{side_file}: {said}");
        }
    }
}

#[test]
fn a_side_file_with_no_map_goes_only_with_force() {
    let folder = Folder::with("a.asc", GRID);
    fs::write(folder.path("b.pgw"), WORLD_FILE).unwrap();
    folder.refuses("convert a.asc b.png", "b.pgw");
    assert!(folder.path("b.pgw").exists() && !folder.path("b.png").exists());
    folder.run("convert a.asc b.png --force", 0);
    assert!(!folder.path("b.pgw").exists());
}

#[test]
fn another_maps_world_file_stays_and_no_output_is_misplaced_by_it() {
    let folder = Folder::with("a.wld", WORLD_FILE);
    image::GrayImage::from_fn(9, 9, |x, y| [(x * y) as u8].into()).save(folder.path("a.bmp")).unwrap();
    folder.refuses("convert a.bmp a.png --resize 5x5 --force", "a.wld");
    // A GeoTIFF has a place of its own, and a PNG of the same grid is placed rightly.
    folder.run("convert a.bmp a.tif --resize 5x5 --force", 0);
    folder.run("convert a.bmp a.png --force", 0);
    assert_eq!(folder.info("a.tif")["spacing"], json!([140.0, 140.0]));
    assert_eq!(folder.info("a.png")["spacing"], json!([70.0, 70.0]));
    assert_eq!(fs::read_to_string(folder.path("a.wld")).unwrap(), WORLD_FILE);
}

#[test]
fn a_headerless_file_is_not_written_beside_a_description_that_would_misread_it() {
    let header = "NROWS 2\nNCOLS 3\nNBITS 16\nBYTEORDER M\n";
    for (name, text) in [("b.hdr", header), ("b.json", r#"{"width": 2, "height": 3, "bbp": 16}"#)] {
        let folder = Folder::with("a.asc", GRID);
        fs::write(folder.path(name), text).unwrap();
        folder.refuses("convert a.asc b.r16 --force", name);
        assert!(folder.path(name).exists() && !folder.path("b.r16").exists());
    }
    let folder = Folder::with("a.asc", GRID);
    fs::write(folder.path("b.json"), r#"{"width": 3, "height": 2, "bbp": 16}"#).unwrap();
    folder.run("convert a.asc b.r16", 0);
}

#[test]
fn the_prj_of_a_picture_with_a_world_file_is_never_replaced() {
    let system = |name| format!(r#"LOCAL_CS["{name}",UNIT["Meter",1.0]]"#);
    let folder = Folder::with("a.asc", GRID);
    fs::write(folder.path("a.prj"), system("quarry")).unwrap();
    for (name, text) in
        [("b.asc", GRID), ("b.png", "a scan"), ("b.pgw", WORLD_FILE), ("b.prj", &system("town"))]
    {
        fs::write(folder.path(name), text).unwrap();
    }
    folder.refuses("convert a.asc b.asc --force", "b.prj");
    assert_eq!(fs::read_to_string(folder.path("b.prj")).unwrap(), system("town"));
}

#[test]
fn a_map_is_not_written_among_the_tiles_that_it_is_made_from() {
    let folder = Folder::with("readme.txt", "");
    fs::create_dir_all(folder.path("tiles/out")).unwrap();
    fs::write(folder.path("tiles/west.asc"), GRID).unwrap();
    fs::write(folder.path("tiles/east.asc"), GRID.replace("900", "915")).unwrap();
    for line in ["tiles tiles/all.tif", "./tiles/ tiles/out/all.drum"] {
        folder.refuses(&format!("convert {line} --resize 11x3"), "one of the tiles");
    }
    folder.run("convert tiles tiles/all.obj", 0);
    assert_eq!(folder.info("tiles")["width"], 6);
}

#[test]
fn a_sculpted_copy_joins_the_tiles_only_in_place_of_its_original() {
    let folder = Folder::with("west.asc", GRID);
    fs::write(folder.path("east.asc"), GRID.replace("900", "915")).unwrap();
    fs::write(folder.path("west-edited-2.asc"), GRID.replace("1.5", "80")).unwrap();
    for terrain in [".", "east.asc west-edited-2.asc west.asc"] {
        let report = folder.info(terrain);
        assert_eq!(report["max"], 5.0, "{terrain}");
        assert!(report["guesses"].to_string().contains("west-edited-2.asc is left out"), "{report}");
    }
    fs::remove_file(folder.path("west.asc")).unwrap();
    assert_eq!(folder.info(".")["max"], 80.0);
}
