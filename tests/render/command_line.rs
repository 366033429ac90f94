//! The program, run as a user would.

use std::fs;
use std::path::Path;

use assert_cmd::Command;
use serde_json::{Value, json};
use tempfile::TempDir;

/// An empty folder but for `map.raw`: 33x33, with a hill in the north-west.
pub fn folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    let heights: Vec<u8> =
        (0..33 * 33).map(|i: u32| 200_u32.saturating_sub(9 * (i % 33 + i / 33)) as u8).collect();
    fs::write(folder.path().join("map.raw"), heights).unwrap();
    folder
}

pub fn drumlin(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_drumlin"));
    command
        .current_dir(folder)
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .args(arguments.split(' '));
    command
}

/// The standard output of a run that must succeed.
pub fn printed(folder: &Path, arguments: &str) -> String {
    let run = drumlin(folder, arguments).assert().success();
    String::from_utf8(run.get_output().stdout.clone()).unwrap()
}

pub fn report(folder: &Path, arguments: &str) -> Value {
    serde_json::from_str(&printed(folder, &format!("{arguments} --headless --window 160x90 --json"))).unwrap()
}

/// The last line on standard error, of a run that must print no result.
pub fn refusal(command: &mut Command, code: i32) -> String {
    let run = command.assert().code(code).stdout("");
    let errors = String::from_utf8_lossy(&run.get_output().stderr).into_owned();
    assert!(!errors.contains("panicked"), "{errors}");
    if code == 1 { errors.lines().last().unwrap().into() } else { errors }
}

#[test]
fn the_report_has_the_fields_of_the_contract() {
    let report = report(folder().path(), "map.raw --mode strip --step 2 --frames 5 --warmup 2");
    let mut fields: Vec<&str> = report.as_object().unwrap().keys().map(String::as_str).collect();
    fields.sort_unstable();
    let expected = "client_bytes conditions draw_calls error fps frame_ms frames gl_version gpu_bytes indexed load_s \
                    mode renderer step triangles window";
    assert_eq!(fields.join(" "), expected);
    let known =
        ["mode", "window", "frames", "step", "triangles", "draw_calls"].map(|field| report[field].clone());
    assert_eq!(known, [json!("strip"), json!([160, 90]), json!(5), json!(2), json!(512), json!(1.0)]);
    let [p50, p95, p99, max, mean] =
        ["p50", "p95", "p99", "max", "mean"].map(|key| report["frame_ms"][key].as_f64().unwrap());
    assert!(0.0 < p50 && p50 <= p95 && p95 <= p99 && p99 <= max);
    assert!((report["fps"].as_f64().unwrap() * mean - 1000.0).abs() < 1e-6);
}

#[test]
fn the_sample_opens_from_an_empty_folder() {
    let empty = TempDir::new().unwrap();
    let report = report(empty.path(), "--screenshot first.png");
    assert_eq!(
        (&report["mode"], &report["error"], &report["frames"]),
        (&json!("adaptive"), &json!(1.0), &json!(1))
    );
    let picture = image::open(empty.path().join("first.png")).unwrap().into_rgb8();
    assert_eq!(picture.dimensions(), (160, 90));
    assert!(picture[(80, 45)][2] < picture[(0, 0)][2] / 4 * 3, "land in the middle, and sky in the corner");

    self::report(empty.path(), "--screenshot first.png --shade mask");
    let mask = image::open(empty.path().join("first.png")).unwrap().into_luma8();
    assert!(
        mask.enumerate_pixels().all(|(x, y, pixel)| pixel[0] == 0 || x % 159 != 0 && y % 89 != 0),
        "all is in view"
    );
}

#[test]
fn frame_i_shows_pose_i_and_the_path_wraps() {
    let folder = folder();
    let poses = ["16,40,60,16,0,16", "-20 9 16 16 0 16", "16, 30, 16, 16, 0, 16"];
    fs::write(
        folder.path().join("path.txt"),
        format!("\u{feff}# three views\r\n{}\r\n\r\n", poses.join("\r\n")),
    )
    .unwrap();
    let picture = |view: &str| {
        report(folder.path(), &format!("map.raw {view} --screenshot view.png"));
        fs::read(folder.path().join("view.png")).unwrap()
    };
    let second = picture("--camera -20,9,16,16,0,16");
    assert_eq!(picture("--path path.txt --frames 2 --warmup 1"), second);
    assert_eq!(picture("--path path.txt --frames 5"), second);
    assert_ne!(picture("--path path.txt --frames 3"), second);
}

#[test]
fn frames_that_do_not_wait_count_the_late_ones() {
    let late = |mode| {
        report(folder().path(), &format!("map.raw --mode {mode} --frames 4 --no-wait"))["late_frames"]
            .as_u64()
    };
    assert_eq!(late("strip"), Some(0));
    assert!(late("adaptive") >= Some(1), "the first frame has no mesh yet");
}

#[test]
fn the_first_frame_has_land_even_if_it_does_not_wait() {
    for map in ["map.raw", "noise:1:16385"] {
        assert!(
            report(folder().path(), &format!("{map} --frames 1 --no-wait"))["triangles"].as_u64() > Some(0)
        );
    }
}

#[test]
fn triangles_resamples_to_a_count() {
    assert_eq!(report(folder().path(), "map.raw --mode triangles --triangles 5000")["triangles"], 5000);
}

#[test]
fn bad_input_gets_a_message_that_names_the_cause() {
    let folder = folder();
    for (name, text) in [
        ("short.txt", "1 2 3 4 5 6\n1 2 3\n"),
        ("same.txt", "1,2,3,1,2,3"),
        ("none.txt", "\n"),
        ("one.raw", "x"),
        ("poses", "0 9 0 1 0 1"),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    for (arguments, causes) in [
        ("missing.tif", &["missing.tif"][..]),
        ("one.raw", &["one.raw", "1x1"]),
        ("map.raw --texture one.raw", &["texture", "one.raw"]),
        ("map.raw --path short.txt", &["short.txt, line 2", "six numbers"]),
        ("map.raw --path same.txt", &["line 1", "target"]),
        ("map.raw --path none.txt", &["no poses"]),
        ("map.raw --screenshot poses --path poses", &["poses", "would be lost"]),
        ("map.raw --screenshot nowhere/view.png", &["nowhere/view.png"]),
        ("map.raw --mode arrays --api core", &["unsupported", "core profile", "--mode"]),
        ("map.raw --mode geomip --emulate mali400", &["unsupported", "vertex shader"]),
        (
            "map.raw --mode triangles --step 1 --shade mask --gpu-budget 0.1",
            &["needs 0.12 MB", "--gpu-budget"],
        ),
        ("map.raw --gpu-budget 0.0001", &["adaptive", "--gpu-budget"]),
        ("map.raw --emulate pi3 --window 2049x100", &["2048"]),
    ] {
        let message = refusal(&mut drumlin(folder.path(), &format!("{arguments} --headless")), 1);
        assert!(causes.iter().all(|cause| message.contains(cause)), "{arguments}: {message}");
    }
}

#[test]
fn options_that_mean_nothing_are_bad_usage() {
    let folder = folder();
    for arguments in [
        "--frames 0",
        "--step 0",
        "--triangles 0",
        "--window 0x10",
        "--gpu-budget 0",
        "--gpu-budget inf",
        "--error -1",
        "--error nan",
        "--spacing 0",
        "--camera 1,2,3,1,2,3",
        "--camera 1,2,3,4,5,inf",
        "--camera 1,2",
        "--mode fast",
        "--sun 10,95",
        "--sun nan,5",
        "--water inf",
        "--msaa 99",
        "--screenshot view.jpg",
        "--save edited.tif",
        "--duration 0",
        "--duration 1e9",
        "--duration 5 --camera 1,2,3,4,5,6",
        "--fps 30",
        "--rotate 45",
        "--fullscreen",
        "--kiosk",
    ] {
        let message = refusal(&mut drumlin(folder.path(), &format!("map.raw --headless {arguments}")), 2);
        assert!(message.contains(arguments.split(' ').next().unwrap()), "{message}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_the_message_gives_a_line_that_works() {
    let folder = folder();
    let mut command = drumlin(folder.path(), "map.raw --shade wire");
    // With no display server named, the viewer would take this machine's screen.
    if Path::new("/dev/dri").exists() {
        command.env("WAYLAND_DISPLAY", folder.path().join("absent"));
    }
    let message = refusal(&mut command, 1);
    let (cause, line) = message.split_once("run: ").unwrap();
    assert!(cause.contains("display") && line.contains("map.raw --shade wire --headless"), "{message}");
    Command::new("sh").args(["-c", line]).current_dir(&folder).assert().success();
    assert!(folder.path().join("view.png").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_driver_the_message_says_what_to_install() {
    let folder = folder();
    let mut command = drumlin(folder.path(), "map.raw --headless");
    let message = refusal(command.env("__EGL_VENDOR_LIBRARY_FILENAMES", folder.path().join("none.json")), 1);
    assert!(message.contains("apt install"), "{message}");
}

#[cfg(target_os = "linux")]
#[test]
fn every_mode_runs_on_a_driver_held_to_the_oldest_versions() {
    let folder = folder();
    for (api, version) in [("gles", "OpenGL ES 2.0"), ("gl", "2.1")] {
        for mode in drumlin::Mode::ALL {
            let mut command =
                drumlin(folder.path(), &format!("map.raw --headless --json --api {api} --mode {mode}"));
            command.envs([("MESA_GLES_VERSION_OVERRIDE", "2.0"), ("MESA_GL_VERSION_OVERRIDE", "2.1")]);
            command.envs([
                ("MESA_GLSL_VERSION_OVERRIDE", "120"),
                ("MESA_EXTENSION_OVERRIDE", "-GL_ARB_ES3_compatibility"),
            ]);
            let run = command.env("LIBGL_ALWAYS_SOFTWARE", "1").assert().success();
            let report: Value = serde_json::from_slice(&run.get_output().stdout).unwrap();
            assert!(
                report["gl_version"].as_str().unwrap().starts_with(version) && report["triangles"] != 0,
                "{report}"
            );
        }
    }
}
