//! Sculpting, saving, and edits that outlive the program.

use std::fs;

use drumlin::formats::{HeightOptions, Heightmap};
use drumlin::glam::UVec2;

use crate::desktop::{Desktop, FROM_ABOVE, Process};

/// Pixels from the left, and the samples of `map.raw` under them.
const WEST: (u32, UVec2) = (150, UVec2::new(15, 32));
const MIDDLE: (u32, UVec2) = (200, UVec2::new(32, 32));
const EAST: (u32, UVec2) = (250, UVec2::new(48, 32));

fn open_with_brush(desktop: &Desktop, arguments: &str) -> Process {
    let viewer = desktop.open(arguments);
    desktop.press("b");
    viewer
}

fn stroke(desktop: &Desktop, (x, _): (u32, UVec2)) {
    desktop.click_at(x, 150);
    desktop.expect_edited(true);
}

fn save(desktop: &Desktop) {
    desktop.press("ctrl+s");
    desktop.expect_edited(false);
}

/// Whether each of west, middle and east is higher in a saved file than in `map.raw`.
fn raised(desktop: &Desktop, saved: &str) -> [bool; 3] {
    let before = desktop.read("map.raw");
    let after = desktop.read(saved);
    let height = |map: &Heightmap, at| map.scale(&HeightOptions::default()).0.world_height(map.samples[at]);
    [WEST, MIDDLE, EAST].map(|(_, at)| height(&after, at) > height(&before, at) + 1e-3)
}

#[test]
fn strokes_are_undone_redone_and_saved_beside_the_source_and_quitting_asks_first() {
    let desktop = Desktop::new();
    let source = fs::read(desktop.path("map.raw")).unwrap();
    let viewer = open_with_brush(&desktop, &format!("map.raw {FROM_ABOVE}"));
    [WEST, MIDDLE, EAST].into_iter().for_each(|place| stroke(&desktop, place));
    desktop.press("ctrl+z ctrl+z ctrl+z");
    desktop.expect_edited(false);
    desktop.press("ctrl+shift+z ctrl+y");
    desktop.expect_edited(true);
    desktop.press("Escape");
    save(&desktop);
    let said = desktop.quit(viewer);
    assert!(said.contains("unsaved edits") && said.contains("saved map-edited.tif"), "{said}");
    assert_eq!(fs::read(desktop.path("map.raw")).unwrap(), source);
    assert_eq!(raised(&desktop, "map-edited.tif"), [true, true, false]);
}

/// `RUNS=20` repeats each ending that many times.
#[test]
fn no_finished_stroke_is_lost_however_the_program_ends() {
    let runs = std::env::var("RUNS").map_or(1, |runs| runs.parse().unwrap());
    for ending in ["KILL", "TERM", "INT", "display"].repeat(runs) {
        let mut desktop = Desktop::new();
        let viewer = open_with_brush(&desktop, &format!("map.raw {FROM_ABOVE}"));
        stroke(&desktop, WEST);
        save(&desktop);
        stroke(&desktop, EAST);
        if ending == "display" {
            desktop.restart_server()
        } else {
            viewer.signal(ending)
        }
        let (_, said) = viewer.finish();
        assert!(!said.contains("panicked"), "{ending}: {said}");

        let viewer = desktop.open("./map.raw --save restored.tif");
        desktop.expect_panel("Enter restores");
        desktop.press("Return");
        desktop.expect_edited(true);
        save(&desktop);
        desktop.quit(viewer);
        assert_eq!(raised(&desktop, "restored.tif"), [true, false, true], "{ending}");
        assert_eq!(desktop.state_folder().join("drumlin").read_dir().unwrap().count(), 0);
    }
}

#[test]
fn with_no_state_folder_edits_are_kept_beside_the_save_until_they_are_discarded() {
    let desktop = Desktop::new();
    fs::write(desktop.state_folder(), "not a folder").unwrap();
    fs::create_dir(desktop.path("out")).unwrap();
    let arguments = format!("map.raw {FROM_ABOVE} --save out/a.tif");
    let kept = || desktop.path("out").read_dir().unwrap().count();
    let viewer = open_with_brush(&desktop, &arguments);
    stroke(&desktop, MIDDLE);
    viewer.signal("KILL");
    viewer.finish();

    let said = desktop.quit(desktop.open(&format!("{arguments} --flip")));
    assert!(said.contains("to restore them, run: drumlin /") && !said.contains("Enter"), "{said}");
    assert!(desktop.quit(desktop.open(&arguments)).contains("Enter restores") && kept() == 1);
    let viewer = desktop.open(&arguments);
    desktop.press("Delete");
    desktop.quit(viewer);
    assert_eq!(kept(), 0);
}

#[test]
fn a_save_replaces_no_other_map_and_never_its_source() {
    let desktop = Desktop::new();
    let convert = desktop.command(env!("CARGO_BIN_EXE_drumlin"), "convert noise:1:9 other.tif").status();
    assert!(convert.unwrap().success());
    for (arguments, cause) in
        [("map.raw --save other.tif", "--force"), ("other.tif --save ./other.tif --force", "would be lost")]
    {
        let viewer =
            Process(desktop.drumlin(arguments).stderr(std::process::Stdio::piped()).spawn().unwrap());
        let (succeeded, said) = viewer.finish();
        assert!(!succeeded && said.contains(cause), "{said}");
    }
    for (options, saved) in
        [("--save late.tif", "late-edited.tif"), ("--save other.tif --force", "other.tif")]
    {
        let viewer = open_with_brush(&desktop, &format!("map.raw {FROM_ABOVE} {options}"));
        desktop.write("late.tif", "written meanwhile");
        stroke(&desktop, MIDDLE);
        save(&desktop);
        desktop.quit(viewer);
        assert_eq!(raised(&desktop, saved), [false, true, false]);
        assert_eq!(fs::read(desktop.path("late.tif")).unwrap(), b"written meanwhile");
    }
}

#[test]
fn a_save_keeps_the_files_own_values_and_its_shape_and_calls_a_guess_a_guess() {
    for (name, arguments) in
        [("a.tif", "--crop 0,0,60,50 --exaggerate 2"), ("b.tif", "--spacing 1.5"), ("c.png", "")]
    {
        let desktop = Desktop::new();
        desktop.write(
            "map.r16",
            Vec::from_iter((0..65 * 65).flat_map(|i: u16| (9000 + i % 65 * (i / 65) * 4).to_le_bytes())),
        );
        let viewer = open_with_brush(&desktop, &format!("map.r16 {FROM_ABOVE} {arguments} --save {name}"));
        stroke(&desktop, MIDDLE);
        save(&desktop);
        let said = desktop.quit(viewer);
        assert!(said.split_once("saved").unwrap().1.contains("heights have no unit"), "{said}");

        let saved = desktop.read(name);
        let (scale, guesses) = saved.scale(&HeightOptions::default());
        assert_eq!(saved.samples[UVec2::new(3, 2)], if name == "a.tif" { 18048.0 } else { 9024.0 });
        assert!((scale.world_height(65535.0) / scale.spacing.x - 16.0).abs() < 1e-9, "{name}: {scale:?}");
        assert!(guesses[0].assumed.contains("no unit"), "{name}: {guesses:?}");
    }
}

#[test]
fn a_save_fills_only_the_voids_that_were_moved_and_says_what_it_loses() {
    let desktop = Desktop::new();
    // Every fifth row and column has data, so that the voids are small enough to be filled.
    let is_void = |index: usize| !(index % 65).is_multiple_of(5) && !(index / 65).is_multiple_of(5);
    let rows = String::from_iter((0..65 * 65).map(|index| if is_void(index) { "-9999 " } else { "5 " }));
    desktop.write("a.asc", format!("ncols 65\nnrows 65\nxllcorner 9e5\nyllcorner 0\ncellsize 30\n{rows}"));
    let viewer = open_with_brush(&desktop, &format!("a.asc --spacing 1 {FROM_ABOVE}"));
    [WEST, MIDDLE].into_iter().for_each(|place| stroke(&desktop, place));
    desktop.press("ctrl+z ctrl+z");
    desktop.expect_edited(false);
    stroke(&desktop, MIDDLE);
    save(&desktop);
    let said = desktop.quit(viewer);
    assert!(said.contains("no position on Earth"), "{said}");
    let saved = desktop.read("a-edited.tif").samples;
    let inner =
        Vec::from_iter((0..65 * 65).filter(|&index| is_void(index)).map(|index| saved.values()[index]));
    assert!(inner.iter().all(|&height| height.is_nan() || height > 5.0));
    assert!(
        (16..=21).contains(&inner.iter().filter(|height| !height.is_nan()).count()),
        "the voids in a circle of radius 3"
    );
}

fn crash_after_a_stroke(desktop: &Desktop, arguments: &str) {
    let viewer = open_with_brush(desktop, arguments);
    stroke(desktop, MIDDLE);
    viewer.signal("KILL");
    viewer.finish();
}

#[test]
fn restoring_moves_only_what_was_sculpted_even_if_the_map_has_changed() {
    let desktop = Desktop::new();
    crash_after_a_stroke(&desktop, &format!("map.raw {FROM_ABOVE}"));
    desktop.write("map.raw", [200; 65 * 65]);
    let viewer = desktop.open("map.raw");
    desktop.press("Return");
    desktop.expect_panel("changed since");
    save(&desktop);
    desktop.quit(viewer);
    let saved = desktop.read("map-edited.tif").samples;
    assert!(saved.values().iter().all(|&height| height >= 200.0));
    assert!((15..40).contains(&saved.values().iter().filter(|&&height| height > 200.0).count()));
}

#[test]
fn restored_edits_that_are_undone_are_offered_again_and_a_refused_start_says_so() {
    let desktop = Desktop::new();
    let arguments = format!("map.raw {FROM_ABOVE} --save out.tif");
    crash_after_a_stroke(&desktop, &arguments);
    let viewer = desktop.open(&arguments);
    desktop.press("Return");
    desktop.expect_edited(true);
    desktop.press("ctrl+z");
    desktop.expect_edited(false);
    desktop.quit(viewer);

    desktop.write("out.tif", "an earlier save");
    let refused = desktop.drumlin(&arguments).stderr(std::process::Stdio::piped()).spawn().unwrap();
    assert!(Process(refused).finish().1.contains("left unsaved edits"));
    let viewer = desktop.open(&format!("{arguments} --force"));
    desktop.press("Return");
    desktop.expect_edited(true);
    save(&desktop);
    desktop.quit(viewer);
    assert_eq!(raised(&desktop, "out.tif"), [false, true, false]);
}

#[test]
fn a_layer_is_painted_undone_kept_through_a_crash_and_saved() {
    let desktop = Desktop::new();
    image::RgbImage::from_pixel(4, 4, [200, 30, 30].into()).save(desktop.path("a.png")).unwrap();
    let arguments = format!("map.raw {FROM_ABOVE} --layer a.png --layer a.png");
    let paint = || {
        let viewer = open_with_brush(&desktop, &arguments);
        desktop.press("t t t t t");
        desktop.expect_panel("paints layer 2");
        stroke(&desktop, EAST);
        desktop.press("ctrl+z");
        desktop.expect_edited(false);
        stroke(&desktop, WEST);
        viewer
    };
    let painted = |path: std::path::PathBuf| {
        let weights = image::open(path).unwrap().into_rgb8();
        [WEST, EAST].map(|(_, at)| weights.get_pixel(at.x * 16, at.y * 16)[1] > 0)
    };
    let viewer = paint();
    let copy = || {
        let files = desktop.state_folder().join("drumlin").read_dir().ok()?;
        files.flatten().map(|file| file.path()).find(|path| path.extension() == Some("png".as_ref()))
    };
    crate::desktop::eventually("a copy", || copy().is_some());
    viewer.signal("KILL");
    viewer.finish();
    assert_eq!(painted(copy().unwrap()), [true, false]);

    let said = desktop.quit(desktop.open(&arguments));
    assert!(said.contains("unsaved paint") && said.contains("unsaved-splat-map-"), "{said}");

    let viewer = desktop.open(&format!("{arguments} --splat {}", copy().unwrap().display()));
    desktop.press("ctrl+s");
    crate::desktop::eventually("the copy to go", || copy().is_none());
    let said = desktop.quit(viewer);
    assert!(!said.contains("unsaved paint") && said.contains("--splat splat-edited.png"), "{said}");
    assert_eq!(painted(desktop.path("splat-edited.png")), [true, false]);
}

#[test]
fn paint_is_kept_with_no_state_folder_and_the_weights_of_absent_layers_are_saved() {
    let desktop = Desktop::new();
    fs::write(desktop.state_folder(), "not a folder").unwrap();
    image::RgbaImage::from_pixel(64, 64, [0, 0, 9, 77].into()).save(desktop.path("a.png")).unwrap();
    let viewer = open_with_brush(&desktop, &format!("map.raw {FROM_ABOVE} --layer a.png --splat a.png"));
    desktop.press("t t t t");
    stroke(&desktop, WEST);
    let is_copy = |file: fs::DirEntry| file.file_name().to_string_lossy().starts_with("unsaved-splat-");
    crate::desktop::eventually("a copy", || desktop.path(".").read_dir().unwrap().flatten().any(is_copy));
    save(&desktop);
    desktop.quit(viewer);
    assert_eq!(image::open(desktop.path("a-edited.png")).unwrap().into_rgba8()[(60, 60)].0, [0, 0, 9, 77]);
}
