//! The context and the pixels that a window gets.

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::desktop::{Desktop, Process, eventually};

fn report(command: &mut Command) -> Value {
    let run = command.args(["--frames", "3", "--json"]).output().unwrap();
    assert!(run.status.success(), "{run:?}");
    serde_json::from_slice(&run.stdout).unwrap()
}

#[test]
fn a_window_has_the_api_asked_for_and_draws_what_headless_does() {
    let desktop = Desktop::new();
    for api in ["gles", "gl", "core"] {
        let [windowed, headless] = ["", "--headless"].map(|flag| {
            let report =
                report(&mut desktop.drumlin(&format!("map.raw --api {api} --screenshot last.png {flag}")));
            assert_eq!(report["gl_version"].as_str().unwrap().starts_with("OpenGL ES"), api == "gles");
            image::open(desktop.path("last.png")).unwrap().into_rgb8()
        });
        assert_eq!(windowed.dimensions(), (400, 300));
        let unlike = windowed.iter().zip(headless.iter()).filter(|(a, b)| a.abs_diff(**b) > 4).count();
        assert!(unlike < 500, "{unlike} channels differ on {api}");
    }
}

#[test]
fn a_driver_whose_desktop_gl_is_too_old_opens_a_window_with_es() {
    let desktop = Desktop::new();
    let report = report(desktop.drumlin("map.raw").env("MESA_GL_VERSION_OVERRIDE", "1.4"));
    assert!(report["gl_version"].as_str().unwrap().starts_with("OpenGL ES"));
}

#[test]
fn msaa_gives_at_least_the_samples_asked_for_and_says_how_many() {
    let desktop = Desktop::new();
    for flag in ["", "--headless"] {
        let run = desktop
            .drumlin(&format!("map.raw --msaa 3 --shade mask --screenshot a.png {flag}"))
            .output()
            .unwrap();
        assert!(String::from_utf8_lossy(&run.stderr).contains("--msaa is 4 here"), "{run:?}");
        report(&mut desktop.drumlin(&format!("map.raw --msaa 2 --shade mask --screenshot a.png {flag}")));
        assert!(
            image::open(desktop.path("a.png"))
                .unwrap()
                .into_luma8()
                .iter()
                .any(|grey| (1..255).contains(grey))
        );
    }
}

/// A compositor with no screen, and the command for a viewer on it.
fn under_weston(desktop: &Desktop, options: &str) -> (Process, Command) {
    let options = format!("--backend=headless-backend.so --no-config --socket=wayland-test {options}");
    let weston = desktop
        .command("weston", &options)
        .env("XDG_RUNTIME_DIR", desktop.path(""))
        .stderr(Stdio::null())
        .spawn();
    let weston = Process(weston.expect("this test needs Weston"));
    eventually("Weston's socket", || desktop.path("wayland-test").exists());
    let mut viewer = desktop.drumlin("map.raw");
    viewer
        .env("XDG_RUNTIME_DIR", desktop.path(""))
        .env("WAYLAND_DISPLAY", "wayland-test")
        .env_remove("DISPLAY");
    (weston, viewer)
}

#[test]
fn on_a_scaled_wayland_display_the_window_has_the_pixels_asked_for() {
    let desktop = Desktop::new();
    let (_weston, mut viewer) = under_weston(&desktop, "--scale=2");
    assert_eq!(report(viewer.args(["--warmup", "30"]))["window"], json!([400, 300]));
}

#[test]
fn a_run_on_the_full_screen_has_the_pixels_of_the_display() {
    let desktop = Desktop::new();
    assert_eq!(report(&mut desktop.drumlin("map.raw --fullscreen"))["window"], json!([800, 600]));
    let (_weston, mut viewer) = under_weston(&desktop, "--width=320 --height=240 --scale=2");
    assert_eq!(report(viewer.arg("--fullscreen"))["window"], json!([640, 480]));
}

#[test]
fn a_wayland_window_that_is_not_shown_stops_drawing_and_still_takes_events() {
    // A compositor that has gone to sleep asks for no frames, as for a hidden window.
    let desktop = Desktop::new();
    let (_weston, mut viewer) = under_weston(&desktop, "--idle-time=1");
    let log = std::fs::File::create(desktop.path("log")).unwrap();
    let viewer = Process(viewer.env("WAYLAND_DEBUG", "client").stderr(log).spawn().unwrap());
    let frames = || std::fs::read_to_string(desktop.path("log")).unwrap().matches(".attach(").count();
    let wakings = || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", viewer.0.id())).unwrap();
        status
            .lines()
            .find_map(|line| line.strip_prefix("voluntary_ctxt_switches:")?.trim().parse::<u64>().ok())
    };
    let mut drawn = 0;
    let mut woken = None;
    let mut idle_rounds = 0;
    eventually("the viewer waking without drawing", || {
        let frames = frames();
        let wakings = wakings();
        idle_rounds =
            if frames == drawn && frames > 0 { idle_rounds + u32::from(wakings != woken) } else { 0 };
        drawn = frames;
        woken = wakings;
        idle_rounds > 12
    });
}
