//! The files that `convert` may replace, and its messages when it cannot.

use std::fs;
use std::process::Stdio;

use crate::folder::{Folder, GRID};

#[test]
fn even_with_force_the_source_is_never_the_output() {
    let folder = Folder::with("a.asc", GRID);
    fs::hard_link(folder.path("a.asc"), folder.path("b.asc")).unwrap();
    for output in ["a.asc", "./a.asc", "b.asc"] {
        folder.refuses(&format!("convert a.asc {output} --crop 0,0,2,2 --force"), "would be lost");
    }
    assert_eq!(fs::read_to_string(folder.path("a.asc")).unwrap(), GRID);
}

#[test]
fn of_two_converts_racing_for_a_name_one_fails() {
    let folder = Folder::with("a.asc", GRID);
    for name in ["out.tif", "out.drum", "out.glb"] {
        let racers = [1, 2].map(|seed| {
            folder.command(&format!("convert noise:{seed}:1025 {name}")).stderr(Stdio::null()).spawn()
        });
        assert_eq!(
            racers
                .into_iter()
                .flatten()
                .flat_map(|mut racer| racer.wait())
                .filter(|status| status.success())
                .count(),
            1
        );
    }
    assert_eq!(folder.0.path().read_dir().unwrap().count(), 4);
}

#[cfg(unix)]
#[test]
fn a_link_is_written_through_and_a_file_keeps_its_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::with("a.asc", GRID);
    symlink("target.tif", folder.path("link.tif")).unwrap();
    let mode_after_convert = || {
        assert_eq!(folder.run_after("umask 022", "convert a.asc link.tif --force").0, Some(0));
        assert!(folder.path("link.tif").is_symlink());
        folder.path("target.tif").metadata().unwrap().permissions().mode() & 0o777
    };
    assert_eq!(mode_after_convert(), 0o644);
    fs::set_permissions(folder.path("target.tif"), fs::Permissions::from_mode(0o600)).unwrap();
    assert_eq!(mode_after_convert(), 0o600);
}

#[test]
fn the_longest_name_can_be_written() {
    let folder = Folder::with("a.asc", GRID);
    let name = "n".repeat(251) + ".tif";
    folder.run(&format!("convert a.asc {name}"), 0);
    assert_eq!(folder.info(&name)["width"], 3);
}

#[cfg(unix)]
#[test]
fn a_disk_that_takes_no_more_is_named_once_and_nothing_is_left() {
    let folder = Folder::with("a.asc", GRID);
    for name in ["out.tif", "out.png", "out.drum", "out.asc", "out.stl"] {
        let (code, said) =
            folder.run_after("trap '' XFSZ; ulimit -f 8", &format!("convert noise:1:513 {name}"));
        assert!(code == Some(1) && said.matches("too large").count() == 1, "{said}");
    }
    assert_eq!(folder.0.path().read_dir().unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn escape_codes_in_names_never_reach_the_terminal() {
    let name = "\x1b]0;title\x07\u{9b}2J";
    let folder = Folder::with(&format!("{name}.asc"), GRID);
    for line in [
        "info NAME.asc",
        "info NAME.tif",
        "convert NAME.asc NAME.r16",
        "info --size NAME",
        "--screenshot NAME.jpg",
    ] {
        let run = folder.command(&line.replace("NAME", name)).env("CLICOLOR_FORCE", "1").output().unwrap();
        let printed = String::from_utf8([run.stdout, run.stderr].concat()).unwrap();
        assert!(printed.contains("title") && !printed.contains(['\x07', '\u{9b}']), "{line}: {printed:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_raw_file_too_large_to_export_whole_is_refused_unread() {
    let folder = Folder::with("a.r16", "");
    fs::File::options().write(true).open(folder.path("a.r16")).unwrap().set_len(2 * 32769 * 32768).unwrap();
    // The shell's count of the bytes read includes those of the child that it has waited for.
    let (_, said) = folder
        .run_after("\"$0\" convert a.r16 b.tif --size 32769x32768; grep rchar /proc/$$/io >&2", "--version");
    let (message, bytes) = said.split_once("rchar:").unwrap();
    assert!(message.contains("past the limit") && message.contains(".drum"), "{message}");
    assert!(bytes.trim().parse::<u64>().unwrap() < 1 << 20, "{bytes}");
}

#[cfg(target_os = "linux")]
#[test]
fn smoothing_needs_little_more_memory_than_the_map() {
    // As floats it takes 64 MB.
    let folder = Folder::with(
        "a.raw",
        Vec::from_iter((0..1 << 24).map(|i: u32| (i % 4096 / 40 + i / 4096 / 30) as u8)),
    );
    let (code, said) = folder.run_after("ulimit -v 140000", "convert a.raw out.r32 --smooth");
    assert_eq!(code, Some(0), "{said}");
}
