//! `convert` and `info` with .drum files and generated land.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

fn command(folder: &Path, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_drumlin"));
    command.current_dir(folder).args(line.split(' '));
    command
}

/// Standard output and then standard error, of a command that must exit with `code`.
fn run(folder: &Path, line: &str, code: i32) -> [String; 2] {
    let output = command(folder, line).output().unwrap();
    let texts = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    assert_eq!(output.status.code(), Some(code), "{line}: {}", texts[1]);
    texts
}

fn info(folder: &Path, arguments: &str) -> Value {
    serde_json::from_str(&run(folder, &format!("info --json {arguments}"), 0)[0]).unwrap()
}

#[test]
fn generated_land_converts_to_the_same_heights() {
    let folder = tempfile::tempdir().unwrap();
    run(folder.path(), "convert noise:7:300 a.drum", 0);
    let [made, stored] =
        ["noise:7:300", "a.drum"].map(|name| info(folder.path(), &format!("{name} --probe 299,17")));
    for key in ["width", "min", "max", "mean", "spacing", "probes"] {
        assert_eq!(made[key], stored[key], "{key}");
    }
    assert_eq!(info(folder.path(), "noise:7:1048577 --probe 299,17")["probes"], made["probes"]);
    assert!(run(folder.path(), "info a.drum", 0)[0].contains("bytes a sample"));
}

#[test]
fn generated_land_too_large_to_hold_converts_likewise() {
    let folder = tempfile::tempdir().unwrap();
    let strip = "noise:7:1048577 --crop 9,900000,66000,3";
    run(folder.path(), &format!("convert {strip} a.drum"), 0);
    let [made, stored] =
        [strip, "a.drum"].map(|name| info(folder.path(), &format!("{name} --probe 65999,2")));
    assert_eq!(made, stored);
}

#[test]
fn a_streamed_file_is_drawn_as_it_is_from_memory() {
    let folder = tempfile::tempdir().unwrap();
    run(folder.path(), "convert noise:7:129 a.drum", 0);
    let [streamed, held] = ["a.drum", "a.drum --crop 0,0,129,129"].map(|name| {
        run(
            folder.path(),
            &format!("{name} --exaggerate 2 --headless --window 96x64 --shade mask --screenshot a.png"),
            0,
        );
        image::open(folder.path().join("a.png")).unwrap().into_luma8()
    });
    assert!(streamed.pixels().filter(|pixel| pixel[0] > 0).count() > 500);
    assert!(streamed == held);
}

#[test]
fn convert_states_the_error_that_it_measured() {
    let folder = tempfile::tempdir().unwrap();
    let [_, notices] = run(folder.path(), "convert noise:1:200 a.drum --precision 0.25", 0);
    assert!(notices.contains("largest error 0.25\n"), "{notices}");
}

#[test]
fn mistakes_name_their_remedy() {
    let folder = tempfile::tempdir().unwrap();
    for (line, remedy) in [
        ("info noise:x", "noise:SEED:SAMPLES"),
        ("info noise:1:1048578", "from 2 to 1048577"),
        ("info noise:1 --size 5x5", "leave them out"),
        ("convert noise:1:9 a.png --precision 1", "write .drum"),
    ] {
        assert!(run(folder.path(), line, 1)[1].contains(remedy), "{line}");
    }
}

#[test]
fn killing_convert_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("old.drum"), "old").unwrap();
    for name in ["old.drum", "new.drum"] {
        let mut child =
            command(folder.path(), &format!("convert noise:1:16385 {name} --force")).spawn().unwrap();
        std::thread::sleep(Duration::from_millis(400));
        child.kill().unwrap();
        assert!(!child.wait().unwrap().success());
    }
    assert_eq!(std::fs::read(folder.path().join("old.drum")).unwrap(), b"old");
    assert!(!folder.path().join("new.drum").exists());
}
