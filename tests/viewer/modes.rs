//! Switching modes, and what the panel says of them.

use crate::desktop::{Desktop, eventually};

#[test]
fn keys_change_the_mode_and_keep_the_camera() {
    let desktop = Desktop::new();
    let viewer = desktop.open("map.raw --no-vsync");
    let switch = |keys: &str, mode| {
        desktop.press(keys);
        desktop.expect_mode(mode);
    };
    desktop.press("r");
    let modes =
        ["arrays, step 1", "triangles, step 1", "strip, step 1", "tiles", "geomip", "quadtree", "adaptive"];
    (1..).zip(modes).for_each(|(key, mode)| switch(&key.to_string(), mode));
    switch("Tab", modes[0]);
    switch("shift+Tab", "adaptive");
    switch("5", "geomip");
    switch("i", "geomip (no instancing)");
    switch("h v l f plus 6", "quadtree");
    desktop.quit(viewer);
    let poses = desktop.recorded();
    assert!(poses.len() >= modes.len() && poses.iter().all(|pose| *pose == poses[0]));
}

#[test]
fn minus_and_plus_change_the_step_of_all_three_grids() {
    let desktop = Desktop::new();
    let viewer = desktop.open("map.raw --shade mask");
    for (keys, mode) in
        [("2 plus plus", "triangles, step 4"), ("3", "strip, step 4"), ("1 minus", "arrays, step 2")]
    {
        desktop.press(keys);
        desktop.expect_mode(mode);
    }
    desktop.press("minus minus");
    assert!(desktop.expect_panel("finest step").contains("arrays"));
    desktop.expect_mode("arrays, step 1");
    desktop.press(&["plus"; 9].join(" "));
    desktop.expect_panel("arrays, step 64");
    desktop.quit(viewer);
}

#[test]
fn the_keys_come_back_to_the_step_that_fits_and_never_shut_a_mode_out() {
    let desktop = Desktop::new();
    let viewer = desktop.open("noise:1:513 --shade mask --gpu-budget 4");
    for (keys, mode) in [("3", "strip, step 3"), ("plus", "strip, step 6"), ("minus", "strip, step 3")] {
        desktop.press(keys);
        desktop.expect_mode(mode);
    }
    desktop.press("minus");
    desktop.expect_panel("all fit");
    desktop.press("2");
    desktop.expect_mode("triangles, step 3");
    desktop.quit(viewer);
}

#[test]
fn the_wire_view_opens_with_gaps_between_its_lines_and_gives_the_old_step_back() {
    let desktop = Desktop::new();
    let viewer = desktop.open("noise:1:513");
    desktop.press("3 plus");
    desktop.expect_mode("strip, step 2");
    desktop.press("p l l");
    let count = |colour: [u8; 3]| {
        let is_near = |pixel: &&image::Rgb<u8>| (0..3).all(|part| pixel[part].abs_diff(colour[part]) < 3);
        desktop.picture().pixels().filter(is_near).count()
    };
    let line = [240, 89, 84];
    let fill = [18, 23, 31];
    eventually("more gaps than lines", || count(line) > 1000 && count(fill) > count(line));
    desktop.expect_mode("strip, step 32");
    desktop.press("minus");
    desktop.expect_mode("strip, step 16");
    desktop.press("l");
    desktop.expect_mode("strip, step 2");
    desktop.quit(viewer);
}

#[test]
fn a_mode_that_cannot_run_gives_its_reason_and_tab_passes_it() {
    let desktop = Desktop::new();
    let viewer = desktop.open("map.raw --emulate mali400 --step 1 --gpu-budget 0.4");
    for (keys, mode) in [("Tab", "strip, step 1"), ("4", "tiles"), ("5 Tab", "quadtree")] {
        desktop.press(keys);
        desktop.expect_mode(mode);
    }
    desktop.press("2");
    desktop.expect_panel("triangles mode needs");
    desktop.expect_mode("quadtree");
    assert_eq!(desktop.quit(viewer).matches("geomip mode is unsupported").count(), 1);
}

#[test]
fn a_heavy_mode_is_announced_and_a_later_key_wins() {
    // `triangles` bakes for seconds, and would then be refused.
    let desktop = Desktop::new();
    let viewer = desktop.open("noise:1:2049 --step 1 --gpu-budget 200");
    desktop.press("2");
    desktop.expect_panel("building triangles");
    desktop.press("7");
    desktop.expect_panel("adaptive, ");
    assert!(!desktop.quit(viewer).contains("needs"));
}

#[test]
fn a_slow_mode_is_not_said_to_be_held_back_by_vsync() {
    let desktop = Desktop::new();
    let viewer = desktop.open("noise:1:2049 --shade mask");
    desktop.press("3");
    let panel = loop {
        let panel = desktop.expect_panel("strip, step 1");
        if !panel.contains("measuring") {
            break panel;
        }
    };
    let (rate, mark) = panel.split_once("step 1 ").unwrap().1.split_once(" FPS").unwrap();
    assert!(rate.parse::<f64>().unwrap() > 14.0 || !mark.starts_with(", held back"), "{panel}");
    desktop.quit(viewer);
}
