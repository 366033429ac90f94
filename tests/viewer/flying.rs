//! Moving, and the ground under the cursor.

use crate::desktop::{Desktop, eventually};

#[test]
fn keys_and_mouse_fly_and_the_recording_plays_back() {
    let desktop = Desktop::new();
    let viewer = desktop.open("map.raw --camera 32,30,90,32,30,0");
    let pose = || desktop.recorded().pop();
    desktop.xdotool("key r keydown w");
    eventually("a flight north", || pose().is_some_and(|pose| pose[2] < 85.0 && pose[0] == 32.0));
    desktop.xdotool("keyup w search --name ^drumlin windowsize --sync 500 200");
    desktop.xdotool("mousemove 100 100 mousedown 1 mousemove 160 100 mouseup 1");
    eventually("a turn to the east", || pose().is_some_and(|pose| pose[3] > 40.0));
    desktop.quit(viewer);
    assert!(desktop.drumlin("map.raw --path flight-1.txt --frames 3").output().unwrap().status.success());
}

#[test]
fn rising_comes_to_an_end_with_the_land_in_view() {
    let desktop = Desktop::new();
    let viewer = desktop.open("map.raw --camera 32,20,60,32,20,0");
    desktop.xdotool("key r keydown shift keydown e");
    eventually("the top", || {
        let heights: Vec<f64> = desktop.recorded().iter().map(|pose| pose[1]).collect();
        assert!(heights.iter().all(|&height| height < 130.0));
        matches!(heights[..], [.., before, now] if now > 64.0 && now - before < 1e-9)
    });
    desktop.xdotool("keyup e keyup shift mousemove 200 250");
    desktop.expect_panel("height");
    desktop.quit(viewer);
}

#[test]
fn the_cursor_gives_the_true_height_with_its_unit_or_no_data() {
    let desktop = Desktop::new();
    let row = ["1234.5 ".repeat(20), "-9999 ".repeat(13)].concat() + "\n";
    desktop.write(
        "a.asc",
        format!("ncols 33\nnrows 33\nxllcorner 9e5\nyllcorner 0\ncellsize 400\n{}", row.repeat(33)),
    );
    assert!(
        desktop.command(env!("CARGO_BIN_EXE_drumlin"), "convert a.asc a.drum").status().unwrap().success()
    );
    for (arguments, height) in [("a.asc --exaggerate 3", "1234.5 m"), ("a.drum --z-unit ft", "1234.5 ft")] {
        let viewer = desktop.open(&format!("{arguments} --camera 6400,20000,6400,6400,0,6400"));
        desktop.point_at(170, 150);
        desktop.expect_panel(&format!("height {height}"));
        desktop.point_at(260, 150);
        desktop.expect_panel("no data");
        desktop.quit(viewer);
    }
}
