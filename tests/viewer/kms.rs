//! The viewer with no desktop, in a virtual machine that has a real kernel's display and input devices.

use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

const ON_KMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/tools/on-kms");

fn folder_with_a_map() -> TempDir {
    let folder = TempDir::new().unwrap();
    let heights = Vec::from_iter((0..33 * 33).map(|i: u32| (i % 33) as u8));
    std::fs::write(folder.path().join("map.raw"), heights).unwrap();
    folder
}

/// In a picture drawn with `--shade mask`.
fn land_pixels(folder: &TempDir, name: &str) -> usize {
    image::open(folder.path().join(name)).unwrap().into_luma8().iter().filter(|&&grey| grey == 255).count()
}

#[test]
#[ignore = "needs ../shared/tools/on-kms"]
fn it_takes_the_screen_and_the_keys_and_gives_them_back() {
    let folder = folder_with_a_map();
    let steps = "until KMS; until frame_ms; until KMS; key f12; until saved; \
                 touch 0 0.45 0.5; touch 1 0.55 0.5; touch 1 0.6 0.5; touch 0 0.4 0.5; lift 0; lift 1; \
                 plug; key f12; until saved; shot screen.png; key ret; down w; sleep 1; signal TERM; exit; sleep 2; up w; \
                 key a; key ret; sleep 1; console";
    let twice = r#""$0" map.raw --shade mask --frames 5 --json && exec "$0" map.raw --shade mask"#;
    // With a terminal, its hang-up at the exit would wipe out any keys that had leaked.
    let run = Command::new(ON_KMS)
        .args([
            "--two-cards",
            "--no-tty",
            "--size",
            "640x480",
            "--out",
            ".",
            "--limit",
            "500",
            "--steps",
            steps,
        ])
        .args(["--", "/bin/sh", "-c", twice, env!("CARGO_BIN_EXE_drumlin")])
        .current_dir(&folder)
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&run.stderr);
    assert_eq!(run.status.code(), Some(128 + 15), "{said}");
    assert!(
        said.contains(r#"console: text, keyboard unicode, echo on, active tty1, unread "a\x0a""#),
        "{said}"
    );
    assert_eq!(serde_json::from_slice::<Value>(&run.stdout).unwrap()["window"], json!([640, 480]));

    let [before, pinched, on_screen] =
        ["screenshot-1.png", "screenshot-2.png", "screen.png"].map(|name| land_pixels(&folder, name));
    assert!(
        before > 30_000 && pinched > 3 * before / 2 && on_screen > before / 2,
        "{before} {pinched} {on_screen}"
    );
}

#[test]
#[ignore = "needs ../shared/tools/on-kms"]
fn fingers_that_land_while_the_kernel_drops_events_still_pinch() {
    let folder = folder_with_a_map();
    // The program is stopped meanwhile, so this overflows the kernel's queue.
    let trembling = "touch 1 0.551 0.501; touch 1 0.55 0.5; ".repeat(200);
    let steps = format!(
        "until KMS; key f12; until saved; \
         signal STOP; touch 0 0.45 0.5; {trembling} signal CONT; sleep 3; \
         touch 1 0.6 0.5; touch 0 0.4 0.5; lift 0; lift 1; sleep 3; key f12; until saved; key esc"
    );
    let run = Command::new(ON_KMS)
        .args(["--out", ".", "--limit", "500", "--steps", &steps, "--"])
        .args([env!("CARGO_BIN_EXE_drumlin"), "map.raw", "--shade", "mask"])
        .current_dir(&folder)
        .output()
        .unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    let before = land_pixels(&folder, "screenshot-1.png");
    let pinched = land_pixels(&folder, "screenshot-2.png");
    assert!(before > 30_000 && pinched > 3 * before / 2, "{before} {pinched}");
}
