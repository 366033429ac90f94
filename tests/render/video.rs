//! `--video` with an ffmpeg that runs out of room or lacks an encoder, and the films that it may replace.

#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use assert_cmd::Command;

use crate::command_line::{drumlin, folder, refusal};
use crate::maps::{differing, tool};

const FILM: &str = "map.raw --frames 6 --shade mask --headless --window 64x48 --video";

/// The program, with a shell script in place of ffmpeg. In the script, `ffmpeg` is the real one.
fn with_stand_in(folder: &Path, script: &str, arguments: &str) -> Command {
    let stand_in = folder.join("bin/ffmpeg");
    fs::create_dir_all(folder.join("bin")).unwrap();
    fs::write(&stand_in, format!("#!/bin/sh\nPATH=${{PATH#*:}}\n{script}\n")).unwrap();
    fs::set_permissions(&stand_in, fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = drumlin(folder, arguments);
    command.env("PATH", format!("{}:{}", folder.join("bin").display(), std::env::var("PATH").unwrap()));
    command
}

#[test]
fn a_film_that_is_cut_off_replaces_nothing_though_ffmpeg_reports_success() {
    // As on a full disk, the file lacks its end.
    let script = r#"case "$*" in
        *rawvideo*) ffmpeg "$@"; for film; do :; done; truncate -s $(($(wc -c < $film) * 3 / 4)) $film ;;
        *) exec ffmpeg "$@" ;;
    esac"#;
    let folder = folder();
    let folder = folder.path();
    for name in ["a.mp4", "a.mov", "a.mkv", "a.webm"] {
        let film = format!("{FILM} {name}");
        drumlin(folder, &film).assert().success();
        let good = fs::read(folder.join(name)).unwrap();
        let message = refusal(&mut with_stand_in(folder, script, &film), 1);
        assert!(message.contains(name) && message.contains("free space"), "{message}");
        assert_eq!(fs::read(folder.join(name)).unwrap(), good);
    }
}

#[test]
fn without_force_a_film_replaces_only_an_earlier_one() {
    let folder = folder();
    let folder = folder.path();
    for name in ["a.mp4", "a.mp4", "a.mkv", "a.mkv"] {
        drumlin(folder, &format!("{FILM} {name}")).assert().success();
    }
    tool(folder, "ffmpeg -v error -f lavfi -i testsrc=d=0.2:s=64x48 wedding.mp4");
    tool(folder, "ffmpeg -v error -i a.mp4 -f lavfi -i sine=d=0.2 -c:v copy with-music.mp4");
    for name in ["wedding.mp4", "with-music.mp4"] {
        let before = fs::read(folder.join(name)).unwrap();
        assert!(refusal(&mut drumlin(folder, &format!("{FILM} {name}")), 1).contains("--force"));
        assert_eq!(fs::read(folder.join(name)).unwrap(), before);
        drumlin(folder, &format!("{FILM} {name} --force")).assert().success();
    }
}

#[test]
fn an_ffmpeg_without_x264_still_makes_a_sharp_film() {
    let folder = folder();
    let folder = folder.path();
    // Such a build falls back to MPEG-4, unless an encoder is named.
    let lacking = |encoders: &str| {
        format!(
            r#"case "$*" in
                *-encoders*) ffmpeg "$@" | grep -Ev '{encoders}' ;;
                *libx264*) exit 1 ;;
                *-c:v*) exec ffmpeg "$@" ;;
                *rawvideo*) exec ffmpeg $(echo "$*" | sed 's/ [^ ]*$/ -c:v mpeg4&/') ;;
                *) exec ffmpeg "$@" ;;
            esac"#
        )
    };
    let flight =
        "noise:1:257 --frames 60 --headless --window 320x180 --mode strip --no-detail --screenshot a.png";
    for (encoders, name, codec) in [("x264|vpx", "a.mp4", "mpeg4"), ("x264", "b.mp4", "vp9")] {
        with_stand_in(folder, &lacking(encoders), &format!("{flight} --video {name}")).assert().success();
        tool(folder, &format!("ffmpeg -v error -y -i {name} -update 1 last.png"));
        let open = |name| image::open(folder.join(name)).unwrap().into_rgb8();
        let blurred = differing(&open("last.png"), &open("a.png"), 8);
        assert!(blurred < 1600, "{name}: {blurred}");
        let found =
            tool(folder, &format!("ffprobe -v error -show_entries stream=codec_name -of csv=p=0 {name}"));
        assert_eq!(found.trim(), codec);
    }
    let message = refusal(&mut with_stand_in(folder, &lacking("vpx"), &format!("{FILM} a.webm")), 1);
    assert!(message.contains("libvpx-vp9"), "{message}");
}
