//! Moving, and the ground under the cursor.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::desktop::{Desktop, Process, eventually};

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

#[test]
fn the_panel_gives_degrees_and_a_key_prints_the_command_for_the_view() {
    let desktop = Desktop::new();
    let rows = (0..65 * 65).map(|i: u32| format!("{} ", 500 + i % 65 * (i / 65) / 9));
    let header = "ncols 65\nnrows 65\nxllcenter 10\nyllcenter 46\ncellsize 0.001\n";
    desktop.write("a b.asc", header.to_owned() + &String::from_iter(rows));
    let mut command = desktop.drumlin("--at 46.032,10.032,1000 --look 30,-90");
    let mut viewer =
        Process(command.arg("a b.asc").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
    let mut printed = BufReader::new(viewer.0.stdout.take().unwrap()).lines();
    desktop.expect_mode("adaptive");
    desktop.xdotool("search --name ^drumlin windowfocus --sync mousemove 200 150");
    desktop.expect_panel("heading 30");
    desktop.expect_panel("46.03200,10.03200 height 613.0 m 1.00 km away");

    desktop.xdotool("mousemove 300 250 mousedown 1 mousemove 350 100 mouseup 1 keydown ctrl click 4 click 4 keyup ctrl key m");
    desktop.expect_panel("--palette alpine");
    desktop.press("c F12");
    let line = printed.next().unwrap().unwrap();
    assert!(line.contains("--at 46.0320000,10.0320000,1000.00") && line.contains("--fov "), "{line}");
    eventually("the screenshot", || desktop.path("screenshot-1.png").exists());
    desktop.quit(viewer);
    let again =
        line.replacen("drumlin", env!("CARGO_BIN_EXE_drumlin"), 1) + " --headless --screenshot again.png";
    assert!(desktop.command("sh", "-c").arg(again).status().unwrap().success());
    let [first, second] =
        ["screenshot-1.png", "again.png"].map(|name| image::open(desktop.path(name)).unwrap().into_rgb8());
    assert!(first.iter().zip(second.iter()).filter(|(a, b)| a.abs_diff(**b) > 6).count() < 300);
}
