//! A real window under Xvfb, driven by xdotool.

#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// Ends with the test, whether that passes or not.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        // Asked politely, Xvfb removes its socket.
        if let Ok(None) = self.0.try_wait() {
            let _ = Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]).status();
        }
        let _ = self.0.wait();
    }
}

struct Desktop {
    display: String,
    folder: TempDir,
    _server: Running,
}

impl Desktop {
    fn new() -> Self {
        let arguments = ["-displayfd", "1", "-screen", "0", "800x600x24", "-nolisten", "tcp", "-noreset"];
        let mut server = Command::new("Xvfb")
            .args(arguments)
            .stdout(Stdio::piped())
            .spawn()
            .expect("this test needs Xvfb");
        let number = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let folder = TempDir::new().unwrap();
        let heights: Vec<u8> = (0..65 * 65).map(|i: u32| (i % 65 * (i / 65) / 17) as u8).collect();
        std::fs::write(folder.path().join("map.raw"), heights).unwrap();
        Self { display: format!(":{number}"), folder, _server: Running(server) }
    }

    fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split(' ')).env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY");
        command.current_dir(&self.folder);
        command
    }

    fn drumlin(&self, arguments: &str) -> Command {
        self.command(env!("CARGO_BIN_EXE_drumlin"), &format!("map.raw --window 400x300 {arguments}"))
    }

    fn xdotool(&self, arguments: &str) -> String {
        let output = self.command("xdotool", arguments).output().expect("this test needs xdotool");
        String::from_utf8_lossy(&output.stdout).trim().into()
    }

    /// Opens the viewer, and gives it the keyboard.
    fn open(&self, arguments: &str) -> Running {
        let viewer = Running(self.drumlin(arguments).stderr(Stdio::piped()).spawn().unwrap());
        self.expect_title("adaptive");
        self.xdotool("search --name ^drumlin windowfocus --sync");
        viewer
    }

    fn expect_title(&self, mode: &str) {
        let wanted = format!("drumlin - {mode} - map.raw");
        eventually(&wanted, || self.xdotool("search --name ^drumlin getwindowname") == wanted);
    }

    fn press(&self, key: &str, mode: &str) {
        self.xdotool(&format!("key {key}"));
        self.expect_title(mode);
    }

    /// Returns what the viewer wrote to standard error.
    fn quit(&self, mut viewer: Running) -> String {
        self.xdotool("key Escape");
        eventually("the exit", || viewer.0.try_wait().unwrap().is_some());
        assert!(viewer.0.wait().unwrap().success());
        std::io::read_to_string(viewer.0.stderr.take().unwrap()).unwrap()
    }

    /// The poses of the first recorded flight, so far.
    fn recorded(&self) -> Vec<String> {
        let text = std::fs::read_to_string(self.folder.path().join("flight-1.txt")).unwrap_or_default();
        text.split_inclusive('\n').filter(|line| line.ends_with('\n')).map(String::from).collect()
    }
}

fn eventually(what: &str, mut happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !happened() {
        assert!(start.elapsed() < Duration::from_secs(60), "never saw {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn keys_change_the_mode_and_keep_the_camera() {
    let desktop = Desktop::new();
    let viewer = desktop.open("--no-vsync");
    desktop.xdotool("key r");
    let modes =
        ["arrays, step 1", "triangles, step 1", "strip, step 1", "tiles", "geomip", "quadtree", "adaptive"];
    for (key, mode) in (1..).zip(modes) {
        desktop.press(&key.to_string(), mode);
    }
    desktop.press("Tab", modes[0]);
    desktop.press("shift+Tab", "adaptive");
    desktop.press("5", "geomip");
    desktop.press("i", "geomip (no instancing)");
    desktop.xdotool("key h v l f plus");
    desktop.press("6", "quadtree");
    desktop.quit(viewer);
    let poses = desktop.recorded();
    assert!(poses.len() >= modes.len() && poses.iter().all(|pose| *pose == poses[0]));
}

#[test]
fn an_unsupported_mode_gives_its_reason_and_tab_passes_it() {
    let desktop = Desktop::new();
    let viewer = desktop.open("--emulate mali400");
    desktop.press("4", "tiles");
    desktop.xdotool("key 5");
    desktop.press("Tab", "quadtree");
    assert_eq!(desktop.quit(viewer).matches("geomip mode is unsupported").count(), 1);
}

#[test]
fn keys_and_mouse_fly_and_the_recording_plays_back() {
    let desktop = Desktop::new();
    let viewer = desktop.open("--camera 32,30,90,32,30,0");
    let pose = || -> Option<Vec<f64>> {
        Some(desktop.recorded().last()?.trim().split(',').map(|number| number.parse().unwrap()).collect())
    };
    desktop.xdotool("key r keydown w");
    eventually("a flight north", || pose().is_some_and(|pose| pose[2] < 85.0 && pose[0] == 32.0));
    desktop.xdotool("keyup w search --name ^drumlin windowsize --sync 500 200");
    desktop.xdotool("search --name ^drumlin mousemove --window %1 100 100 mousedown 1 mousemove --window %1 160 100 mouseup 1");
    eventually("a turn to the east", || pose().is_some_and(|pose| pose[3] > 40.0));
    desktop.quit(viewer);
    assert!(desktop.drumlin("--path flight-1.txt --frames 3").output().unwrap().status.success());
}

#[test]
fn sculpting_saves_beside_the_source_and_reloads_and_quitting_asks_first() {
    let desktop = Desktop::new();
    let (source, saved) =
        (desktop.folder.path().join("map.raw"), desktop.folder.path().join("map-edited.tif"));
    let original = std::fs::read(&source).unwrap();
    let expect_edited = |edited| {
        eventually("the title", || {
            desktop.xdotool("search --name ^drumlin getwindowname").ends_with("(edited)") == edited
        })
    };
    let click_at =
        |x: u32| desktop.xdotool(&format!("search --name ^drumlin mousemove --window %1 {x} 150 click 1"));

    let viewer = desktop.open("--camera 32,90,32,32,0,32");
    desktop.xdotool("key b");
    click_at(300);
    expect_edited(true);
    desktop.xdotool("key ctrl+z");
    expect_edited(false);
    click_at(200);
    expect_edited(true);
    desktop.xdotool("key Escape");
    desktop.xdotool("key ctrl+s");
    expect_edited(false);
    let said = desktop.quit(viewer);
    assert!(said.contains("unsaved edits") && said.contains("saved map-edited.tif"), "{said}");
    assert_eq!(std::fs::read(&source).unwrap(), original);

    let [before, after] = [source, saved].map(|path| {
        let map = drumlin::formats::read(&path, &Default::default()).unwrap();
        let scale = map.scale(&Default::default()).0;
        map.into_terrain(scale).unwrap().0
    });
    let rise = |x, z| after.height_at([x, z].into()).unwrap() - before.height_at([x, z].into()).unwrap();
    assert!(rise(32.0, 32.0) > 0.05, "the second click raised the middle");
    assert!((36..=64).all(|x| rise(f64::from(x), 32.0).abs() < 1e-5), "the first was undone");
    assert_eq!(before.bounds().max.x, after.bounds().max.x);
}

#[test]
fn edits_outlive_a_signal_and_the_display_and_never_replace_the_source() {
    for stop_the_display in [false, true] {
        let desktop = Desktop::new();
        let mut viewer = desktop.open("--camera 32,90,32,32,0,32");
        desktop.xdotool("key b search --name ^drumlin mousemove --window %1 200 150 click 1");
        eventually("the edit", || {
            desktop.xdotool("search --name ^drumlin getwindowname").ends_with("(edited)")
        });
        let Desktop { folder, _server: server, .. } = desktop;
        if stop_the_display {
            drop(server);
            eventually("the exit", || viewer.0.try_wait().unwrap().is_some());
        }
        drop(viewer);
        assert!(drumlin::formats::read(&folder.path().join("map-edited.tif"), &Default::default()).is_ok());
    }
    let desktop = Desktop::new();
    let refused = desktop.drumlin("--save ./map.raw").output().unwrap();
    assert!(String::from_utf8_lossy(&refused.stderr).contains("would be lost"));
}

#[test]
fn timed_frames_in_a_window_draw_what_headless_ones_do() {
    let desktop = Desktop::new();
    for api in ["gles", "gl", "core"] {
        let [windowed, headless] = ["--json", "--headless"].map(|flag| {
            let run = desktop
                .drumlin(&format!("--api {api} --frames 3 --screenshot last.png {flag}"))
                .output()
                .unwrap();
            assert!(run.status.success(), "{run:?}");
            image::open(desktop.folder.path().join("last.png")).unwrap().into_rgb8()
        });
        assert_eq!(windowed.dimensions(), (400, 300));
        let unlike = windowed.iter().zip(headless.iter()).filter(|(a, b)| a.abs_diff(**b) > 4).count();
        assert!(unlike < 500, "{unlike} channels differ on {api}");
    }
}
