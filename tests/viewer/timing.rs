//! The drawing times on the panel. Each check allows a wide margin, and chooses its modes again if the machine was busy.

use std::process::Stdio;
use std::thread::sleep;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::desktop::{Desktop, FROM_ABOVE, Process, eventually};

/// The number before some words on the panel.
fn number_before(panel: &str, words: &str) -> Option<f64> {
    panel.split_once(words)?.0.rsplit(' ').next()?.parse().ok()
}

/// The milliseconds on the panel, once it shows this mode and has finished timing it.
fn finished_time(desktop: &Desktop, mode: &str) -> Option<f64> {
    let panel = desktop.panel();
    let is_finished = panel.starts_with(mode) && panel.contains(" to draw ") && !panel.contains("timing");
    if is_finished { number_before(&panel, " ms ±") } else { None }
}

/// The key must choose another mode than the present one.
fn time_of(desktop: &Desktop, key: &str, mode: &str) -> f64 {
    desktop.press(key);
    let mut time = None;
    eventually(&format!("the time of {mode}"), || {
        time = finished_time(desktop, mode);
        time.is_some()
    });
    time.unwrap()
}

#[test]
fn a_mode_whose_first_timing_was_disturbed_reads_true_when_it_is_chosen_again() {
    let desktop = Desktop::new();
    let viewer = desktop.open("noise:1:385 --shade mask");
    let process = Pid::from_child(&viewer.0);
    desktop.press("3");
    desktop.expect_panel("strip, step 1");
    // The viewer gets a twentieth of the time, in slices that are shorter than a frame.
    let mut disturbed = None;
    eventually("the end of a disturbed timing", || {
        kill_process(process, Signal::STOP).unwrap();
        sleep(Duration::from_millis(100));
        disturbed = finished_time(&desktop, "strip");
        kill_process(process, Signal::CONT).unwrap();
        sleep(Duration::from_millis(5));
        disturbed.is_some()
    });
    let triangles = time_of(&desktop, "2", "triangles");
    assert!(disturbed.unwrap() > 3.0 * triangles, "{disturbed:?} ms is no disturbance beside {triangles}");

    let strip = time_of(&desktop, "3", "strip");
    assert!(strip < 2.5 * triangles && strip < disturbed.unwrap() / 3.0, "{strip} ms beside {triangles}");
    let panel = desktop.panel();
    let row_of = |name| panel.split_once(name).and_then(|(_, row)| number_before(row, " ms ±"));
    assert_eq!([row_of(" 2 triangles "), row_of(" 3 strip ")], [Some(triangles), Some(strip)], "{panel}");
    desktop.quit(viewer);
}

#[test]
fn under_a_cap_on_the_frame_rate_a_light_mode_is_told_from_a_heavy_one() {
    // Xvfb has no vsync, so a compositor runs on it. This repaint window lowers its rate to under 60.
    let desktop = Desktop::new();
    desktop.write("weston.ini", "[core]\nrepaint-window=-10\n");
    let config = desktop.path("weston.ini");
    let options = "--backend=x11-backend.so --use-pixman --shell=kiosk-shell.so --width=400 --height=300";
    let mut weston =
        desktop.command("weston", &format!("{options} --socket=capped --config={}", config.display()));
    let _weston =
        Process(weston.env("XDG_RUNTIME_DIR", desktop.path("")).stderr(Stdio::null()).spawn().unwrap());
    eventually("Weston's socket", || desktop.path("capped").exists());
    let mut viewer = desktop.drumlin("noise:1:97 --shade mask --error 16");
    viewer.env("XDG_RUNTIME_DIR", desktop.path("")).env("WAYLAND_DISPLAY", "capped").env_remove("DISPLAY");
    let _viewer = Process(viewer.spawn().unwrap());
    desktop.expect_panel("adaptive");
    // With no window manager, the keys go to what is under the pointer.
    desktop.point_at(395, 295);

    let time_and_period = |key, mode| {
        let time = time_of(&desktop, key, mode);
        (time, 1e3 / number_before(&desktop.panel(), " FPS").unwrap())
    };
    eventually("two times that are apart, and under the cap", || {
        let (heavy, heavy_period) = time_and_period("2", "triangles");
        let (light, light_period) = time_and_period("7", "adaptive");
        println!("{light} ms of {light_period}, and {heavy} ms of {heavy_period}");
        let is_capped = heavy_period < 1.5 * light_period && heavy < light_period;
        is_capped && heavy > 2.0 * light
    });
}

#[test]
fn client_arrays_are_shown_apart_and_i_indexes_the_triangles() {
    let desktop = Desktop::new();
    let viewer = desktop.open(&format!("map.raw --shade mask {FROM_ABOVE}"));
    for (key, words) in [
        ("1", "0.0 MB on the GPU 0.5 MB in client memory"),
        ("2", "0.5 MB on the GPU heading"),
        ("i", "0.1 MB on the GPU heading"),
    ] {
        desktop.press(key);
        desktop.expect_panel(words);
    }
    desktop.expect_mode("triangles (indexed), step 1");
    for (keys, mode) in
        [("i", "triangles"), ("3", "strip"), ("i", "triangles (indexed)"), ("3 2", "triangles")]
    {
        desktop.press(keys);
        desktop.expect_mode(&format!("{mode}, step 1"));
    }
    desktop.quit(viewer);
}
