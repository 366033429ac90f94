//! Streamed land in the viewer: sculpted, saved, and damaged.

use std::fs;

use crate::desktop::{Desktop, Process, eventually};

fn run(desktop: &Desktop, arguments: &str) {
    assert!(
        desktop.command(env!("CARGO_BIN_EXE_drumlin"), arguments).status().unwrap().success(),
        "{arguments}"
    );
}

/// Digs a crater in the middle of the window, and saves it.
fn dig_and_save(desktop: &Desktop, viewer: Process) -> String {
    desktop.point_at(200, 150);
    desktop.expect_panel(" m ");
    desktop.press("b t t t");
    desktop.click_at(200, 150);
    desktop.expect_edited(true);
    desktop.press("ctrl+s");
    desktop.expect_edited(false);
    desktop.quit(viewer)
}

#[test]
fn an_edited_drum_file_is_saved_and_opens_with_the_edit() {
    let desktop = Desktop::new();
    run(&desktop, "convert noise:1:600 a.drum");
    dig_and_save(&desktop, desktop.open("a.drum --camera 3072,5000,3072,3072,0,3072 --save b.drum"));
    let [before, after] = ["a.drum", "b.drum"].map(|name| desktop.read(name));
    assert!(after.samples[[256, 256].into()] < before.samples[[256, 256].into()] - 50.0);
    let moved = before.samples.values().iter().zip(after.samples.values()).filter(|(old, new)| old != new);
    assert!((1500..2100).contains(&moved.count()), "a circle of radius 25");
    assert_eq!(after.spacing(), before.spacing());
}

#[test]
fn a_vast_land_is_saved_as_its_edits_alone() {
    let desktop = Desktop::new();
    let land = "noise:1:1048577 --camera 5e6,4000,5e6,5e6,0,5e6";
    let said = dig_and_save(&desktop, desktop.open(land));
    assert!(said.contains("drumlin noise:1:1048577 --edits terrain-edited.drumlin-edits"), "{said}");
    let pictures = ["", "--edits terrain-edited.drumlin-edits"].map(|edits| {
        run(&desktop, &format!("{land} {edits} --headless --window 80x60 --screenshot a.png"));
        image::open(desktop.path("a.png")).unwrap().into_rgb8()
    });
    let differing = pictures[0].pixels().zip(pictures[1].pixels()).filter(|(a, b)| a[1].abs_diff(b[1]) > 12);
    assert!((100..1500).contains(&differing.count()));

    let edits = fs::read(desktop.path("terrain-edited.drumlin-edits")).unwrap();
    desktop.write("cut.drumlin-edits", &edits[..edits.len() - 1]);
    for (arguments, cause) in
        [(format!("{land} --edits cut"), "cut off"), ("map.raw --edits terrain-edited".into(), "another map")]
    {
        let viewer = desktop
            .drumlin(&format!("{arguments}.drumlin-edits"))
            .stderr(std::process::Stdio::piped())
            .spawn();
        assert!(Process(viewer.unwrap()).finish().1.contains(cause));
    }
}

#[test]
fn a_damaged_tile_is_named_once_and_the_viewer_goes_on() {
    let desktop = Desktop::new();
    run(&desktop, "convert noise:1:513 a.drum");
    let mut bytes = fs::read(desktop.path("a.drum")).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    desktop.write("a.drum", bytes);
    let viewer = desktop.open("a.drum");
    desktop.expect_panel("no error promise");
    desktop.press("l");
    let shows_land = |panel: String| panel.contains("no error promise") && !panel.contains(" 0 triangles");
    eventually("the land", || shows_land(desktop.panel()));
    assert_eq!(desktop.quit(viewer).matches("fails its checksum").count(), 1);
}

#[test]
fn land_that_cannot_be_read_whole_is_saved_as_its_edits() {
    let desktop = Desktop::new();
    run(&desktop, "convert noise:1:2049 a.drum");
    let mut bytes = fs::read(desktop.path("a.drum")).unwrap();
    let in_a_far_tile = bytes.len() * 3 / 4;
    bytes[in_a_far_tile] ^= 1;
    desktop.write("a.drum", bytes);
    let said = dig_and_save(&desktop, desktop.open("a.drum --camera 1500,3500,1500,1500,0,1500"));
    assert!(said.contains("checksum") && said.contains("--edits a-edited.drumlin-edits"), "{said}");
}
