//! When the viewer draws, and how finely.

use std::time::Duration;

use crate::desktop::{Desktop, FROM_ABOVE, Process, eventually};

/// Whether the viewer draws in the next second, going by the processor time of Mesa's threads.
fn draws(viewer: &Process) -> bool {
    let time = || {
        let threads = std::fs::read_dir(format!("/proc/{}/task", viewer.0.id())).unwrap().flatten();
        let read = |thread: &std::fs::DirEntry, name| std::fs::read_to_string(thread.path().join(name));
        let drawing =
            threads.filter(|thread| read(thread, "comm").is_ok_and(|name| name.starts_with("llvmpipe")));
        Vec::from_iter(drawing.map(|thread| read(&thread, "schedstat").unwrap()))
    };
    let before = time();
    std::thread::sleep(Duration::from_secs(1));
    time() != before
}

#[test]
fn a_still_picture_is_drawn_again_only_to_measure_or_to_show_a_change() {
    let desktop = Desktop::new();
    let viewer = desktop.open(&format!("map.raw {FROM_ABOVE}"));
    eventually("a rest", || !draws(&viewer));
    assert!(!desktop.expect_panel(" FPS").contains("height"));
    desktop.point_at(200, 150);
    desktop.expect_panel("height");
    eventually("a rest", || !draws(&viewer));
    desktop.xdotool("search --name ^drumlin windowunmap --sync windowmap --sync windowfocus --sync");
    desktop.expect_panel("triangles");
    desktop.press("v");
    assert!((0..3).all(|_| draws(&viewer)));
    desktop.quit(viewer);
}

#[test]
fn a_view_that_was_timed_is_drawn_when_the_camera_returns_to_it() {
    let desktop = Desktop::new();
    let viewer = desktop.open("map.raw");
    desktop.xdotool("mousemove 390 10 key Home key p");
    eventually("a rest", || !draws(&viewer));
    let overlook = desktop.pixels();
    desktop.xdotool("mousedown 1 mousemove 330 10 mouseup 1 sleep 0.2 mousemove 390 10 key Home");
    eventually("a rest", || !draws(&viewer));
    assert!(desktop.pixels() == overlook);
    desktop.quit(viewer);
}

#[test]
fn the_panel_shows_the_error_that_a_rate_takes_and_names_its_key() {
    let desktop = Desktop::new();
    let viewer = desktop.open("map.raw --target-fps 100000 --min-scale 1");
    desktop.xdotool("mousemove 200 200 mousedown 1");
    let mut wiggle = [200, 201].into_iter().cycle();
    eventually("a larger error", || {
        desktop.point_at(wiggle.next().unwrap(), 200);
        desktop.panel().contains("error 16 px")
    });
    desktop.xdotool("mouseup 1");
    assert!(desktop.expect_panel("error 1 px").contains("K stops"));
    desktop.press("k");
    desktop.expect_panel("K gives up detail to hold 100000 FPS");
    desktop.quit(viewer);
}

#[test]
fn a_rate_lowers_the_scale_under_a_sharp_panel_until_the_view_rests() {
    let desktop = Desktop::new();
    let viewer = desktop.open("map.raw --target-fps 100000");
    desktop.press("3");
    desktop.expect_panel("strip");
    desktop.xdotool("mousemove 200 200 mousedown 1");
    let mut wiggle = [200, 201].into_iter().cycle();
    // The panel is read by matching its letters pixel for pixel.
    eventually("a lower scale", || {
        desktop.point_at(wiggle.next().unwrap(), 200);
        desktop.panel().contains("enlarged from scale 0.")
    });
    desktop.xdotool("mouseup 1");
    eventually("the full size", || {
        let panel = desktop.panel();
        panel.contains("K stops") && !panel.contains("enlarged")
    });
    desktop.press("k");
    desktop.expect_panel("K gives up detail to hold 100000 FPS");
    desktop.quit(viewer);
}
