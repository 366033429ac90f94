//! The viewer with no desktop, in a virtual machine that has a real kernel's display and input devices.

use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

#[test]
#[ignore = "needs ../shared/tools/on-kms"]
fn it_takes_the_screen_and_the_keys_and_gives_them_back() {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("map.raw"), Vec::from_iter((0..33 * 33).map(|i: u32| (i % 33) as u8)))
        .unwrap();
    let steps = "until KMS; until frame_ms; until KMS; key f12; until saved; \
                 touch 0 0.45 0.5; touch 1 0.55 0.5; touch 1 0.6 0.5; touch 0 0.4 0.5; lift 0; lift 1; \
                 plug; key f12; until saved; shot screen.png; key ret; down w; sleep 1; signal TERM; exit; sleep 2; up w; \
                 key a; key ret; sleep 1; console";
    let twice = r#""$0" map.raw --shade mask --frames 5 --json && exec "$0" map.raw --shade mask"#;
    // With a terminal, its hang-up at the exit would wipe out any keys that had leaked.
    let run = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/tools/on-kms"))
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

    let [before, pinched, on_screen] = ["screenshot-1.png", "screenshot-2.png", "screen.png"].map(|name| {
        image::open(folder.path().join(name))
            .unwrap()
            .into_luma8()
            .iter()
            .filter(|&&grey| grey == 255)
            .count()
    });
    assert!(
        before > 30_000 && pinched > 3 * before / 2 && on_screen > before / 2,
        "{before} {pinched} {on_screen}"
    );
}
