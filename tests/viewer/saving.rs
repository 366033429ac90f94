//! Ctrl+S changes no map that is there, and loses no other program's file.

use std::fs;

use crate::desktop::{Desktop, FROM_ABOVE};

fn stroke_and_save(desktop: &Desktop) {
    desktop.click_at(170, 150);
    desktop.expect_edited(true);
    desktop.press("ctrl+s");
    desktop.expect_edited(false);
}

/// Two level tiles in `tiles`, which together are as large as `map.raw`.
fn write_tiles(desktop: &Desktop) {
    fs::create_dir(desktop.path("tiles")).unwrap();
    for (name, south) in [("n1", 9032), ("n2", 9000)] {
        let header = format!("ncols 65\nnrows 32\nxllcorner 500000\nyllcorner {south}\ncellsize 1\n");
        desktop.write(&format!("tiles/{name}.asc"), header + &"5 ".repeat(65 * 32));
    }
}

#[test]
fn sculpted_tiles_are_saved_outside_their_folder() {
    for terrain in ["tiles/n1.asc tiles/n2.asc", "tiles/."] {
        let desktop = Desktop::new();
        write_tiles(&desktop);
        let viewer = desktop.open(&format!("{terrain} {FROM_ABOVE}"));
        desktop.press("b");
        stroke_and_save(&desktop);
        desktop.quit(viewer);
        assert_eq!(desktop.path("tiles").read_dir().unwrap().count(), 2, "{terrain}");
        assert!(desktop.read("tiles-edited.tif").range.unwrap().high > 5.0);
    }
}

#[test]
fn a_sculpted_tile_that_is_saved_beside_its_source_stays_out_of_the_folders_map() {
    let desktop = Desktop::new();
    write_tiles(&desktop);
    let viewer = desktop.open("tiles/n1.asc --camera 32,90,16,32,0,16");
    desktop.press("b");
    stroke_and_save(&desktop);
    desktop.quit(viewer);
    assert!(desktop.read("tiles/n1-edited.tif").range.unwrap().high > 5.0);
    assert_eq!(desktop.read("tiles").range.unwrap().high, 5.0);
}

#[test]
fn a_later_save_replaces_its_own_file_but_not_what_another_program_put_there() {
    for (options, keys, first, second) in [
        ("", "b", "map-edited.tif", "map-edited-2.tif"),
        ("--save out.tif --force", "b", "out.tif", "out-edited.tif"),
        ("--layer a.png --layer a.png", "b t t t t t", "splat-edited.png", "splat-edited-2.png"),
    ] {
        let desktop = Desktop::new();
        image::RgbImage::from_pixel(4, 4, [200, 30, 30].into()).save(desktop.path("a.png")).unwrap();
        let viewer = desktop.open(&format!("map.raw {FROM_ABOVE} {options}"));
        desktop.press(keys);
        stroke_and_save(&desktop);
        stroke_and_save(&desktop);
        assert!(desktop.path(first).exists() && !desktop.path(second).exists());
        desktop.write(first, "another program's work");
        stroke_and_save(&desktop);
        let said = desktop.quit(viewer);
        assert!(fs::read(desktop.path(first)).unwrap() == b"another program's work", "{first} was replaced");
        assert!(desktop.path(second).exists() && said.contains(second), "{said}");
    }
}

#[test]
fn a_new_file_takes_no_name_that_has_a_side_file() {
    let desktop = Desktop::new();
    desktop.write("map-edited.tif.aux.xml", "left over");
    desktop.write("screenshot-1.pgw", "left over");
    let viewer = desktop.open(&format!("map.raw {FROM_ABOVE}"));
    desktop.press("b");
    stroke_and_save(&desktop);
    desktop.press("F12");
    desktop.expect_panel("saved screenshot");
    desktop.quit(viewer);
    assert!(desktop.path("map-edited-2.tif").exists() && desktop.path("screenshot-2.png").exists());
}
