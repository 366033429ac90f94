//! What a run that draws writes, spares and says.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use image::{GrayImage, RgbImage};

use crate::command_line::{drumlin, folder, refusal, report};

const QUICK: &str = "--headless --window 64x48 --frames 1";

fn notices(folder: &Path, arguments: &str) -> String {
    let run = drumlin(folder, &format!("{arguments} {QUICK}")).assert().success();
    String::from_utf8_lossy(&run.get_output().stderr).into()
}

#[test]
fn without_force_no_output_replaces_a_map() {
    let folder = folder();
    let path = |name| folder.path().join(name);
    GrayImage::from_fn(9, 9, |x, y| [(x * y) as u8].into()).save(path("grey.png")).unwrap();
    RgbImage::from_fn(9, 9, |x, y| [(x * y) as u8; 3].into()).save(path("rgb.png")).unwrap();
    RgbImage::from_fn(9, 9, |x, y| [1, 140 + x as u8, y as u8].into()).save(path("mapbox.png")).unwrap();
    RgbImage::from_fn(9, 9, |x, y| [128, x as u8, y as u8].into()).save(path("terrarium.png")).unwrap();
    fs::write(path("points.csv"), "x,y,z\n0,0,1\n5,0,2\n0,5,3\n5,5,4\n").unwrap();
    fs::copy(path("grey.png"), path("misnamed.svg")).unwrap();
    let screenshots =
        ["grey.png", "rgb.png", "mapbox.png", "terrarium.png"].map(|name| ("map.raw --screenshot", name));
    let bench = [
        ("bench map.raw --mode strip --csv", "points.csv"),
        ("bench map.raw --mode strip --chart", "misnamed.svg"),
    ];
    for (command, name) in screenshots.into_iter().chain(bench) {
        let before = fs::read(path(name)).unwrap();
        let message = refusal(&mut drumlin(folder.path(), &format!("{command} {name} {QUICK}")), 1);
        assert!(message.contains(name) && message.contains("--force"), "{message}");
        assert_eq!(fs::read(path(name)).unwrap(), before);
        notices(folder.path(), &format!("{command} {name} --force"));
        assert_ne!(fs::read(path(name)).unwrap(), before);
    }
}

#[test]
fn earlier_screenshots_tables_and_charts_are_replaced() {
    let folder = folder();
    for _ in 0..2 {
        notices(folder.path(), "map.raw --shade mask --msaa 4 --screenshot mask.png");
        notices(folder.path(), "map.raw --screenshot sky.png");
        notices(folder.path(), "bench map.raw --mode strip,tiles --csv a.csv --chart a.svg");
    }
}

#[test]
fn outputs_have_their_own_extensions_and_names() {
    let folder = folder();
    for option in ["--chart map.tif", "--csv map.tif"] {
        let message = refusal(&mut drumlin(folder.path(), &format!("bench map.raw {option} {QUICK}")), 2);
        assert!(message.contains("ends in"), "{message}");
    }
    let arguments = format!("bench map.raw --mode strip --csv out --chart ./out --force {QUICK}");
    assert!(refusal(&mut drumlin(folder.path(), &arguments), 1).contains("two outputs"));
}

#[test]
fn a_closed_pipe_does_not_cost_the_screenshot() {
    let folder = folder();
    let mut command = Command::new(env!("CARGO_BIN_EXE_drumlin"));
    command.current_dir(&folder).args(format!("map.raw {QUICK} --screenshot p.png").split(' '));
    let closed = Stdio::from(std::io::pipe().unwrap().1);
    assert!(command.stdout(closed).status().unwrap().success());
    assert!(folder.path().join("p.png").exists());
}

#[test]
fn a_screenshot_says_when_the_budget_made_it_coarser() {
    let folder = folder();
    let said = |options: &str| {
        notices(folder.path(), &format!("noise:1:513 --error 0.1 --screenshot p.png {options}"))
    };
    assert!(said("--gpu-budget 0.3").contains("not the 0.1 asked for; raise --gpu-budget"));
    assert!(said("--gpu-budget 3 --mode strip").contains("raise --gpu-budget"));
    assert!(!said("--mode adaptive").contains("--gpu-budget"));
}

#[test]
fn a_refusal_names_no_more_gpu_memory_than_is_needed() {
    let folder = folder();
    let with_budget = |megabytes: f64| {
        drumlin(folder.path(), &format!("noise:1:513 --mode tiles --gpu-budget {megabytes} {QUICK}"))
    };
    let message = refusal(&mut with_budget(0.01), 1);
    let needed: f64 = message.split_once("needs ").unwrap().1.split_once(' ').unwrap().0.parse().unwrap();
    with_budget(needed).assert().success();
    with_budget(needed * 0.8).assert().failure();
}

#[test]
fn a_path_may_have_any_line_ends_and_encoding() {
    let folder = folder();
    let text = "# vue d'été\r16,40,60,16,0,16\r-20 9 16 16 0 16\r";
    let utf16 = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    report(folder.path(), "map.raw --camera -20,9,16,16,0,16 --screenshot a.png");
    for bytes in [text.into(), utf16, text.chars().map(|letter| letter as u8).collect::<Vec<_>>()] {
        fs::write(folder.path().join("path.txt"), bytes).unwrap();
        report(folder.path(), "map.raw --path path.txt --frames 2 --screenshot b.png");
        assert_eq!(
            fs::read(folder.path().join("a.png")).unwrap(),
            fs::read(folder.path().join("b.png")).unwrap()
        );
    }
}

#[test]
fn the_cause_of_a_failed_frame_is_given_once() {
    let folder = folder();
    drumlin(folder.path(), "convert noise:1:600 a.drum").assert().success();
    let mut file = fs::read(folder.path().join("a.drum")).unwrap();
    file[5000] ^= 1;
    fs::write(folder.path().join("a.drum"), file).unwrap();
    for command in ["a.drum --headless", "convert a.drum b.drum"] {
        let message = refusal(&mut drumlin(folder.path(), command), 1);
        assert_eq!(message.matches("checksum").count(), 1, "{message}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn under_a_memory_cap_a_large_texture_is_drawn_or_clearly_refused() {
    // As RGBA with mipmaps it takes 683 MB.
    let folder = folder();
    let picture = GrayImage::from_fn(16384, 8192, |x, _| [(x / 64) as u8].into());
    ["a.jpg", "a.png"].iter().for_each(|name| picture.save(folder.path().join(name)).unwrap());
    let run = |name: &str, megabytes: u32| {
        let line = format!(
            "ulimit -v {}; exec \"$0\" map.raw --texture {name} --emulate pi3 {QUICK}",
            megabytes << 10
        );
        let mut shell = Command::new("sh");
        shell.current_dir(&folder).args(["-c", &line, env!("CARGO_BIN_EXE_drumlin")]);
        let run = shell.env("LP_NUM_THREADS", "1").output().unwrap();
        (run.status.code(), String::from_utf8_lossy(&run.stderr).into_owned())
    };
    for name in ["a.jpg", "a.png"] {
        let (code, said) = run(name, 100);
        assert!(code == Some(1) && said.contains("MB of memory"), "{name}: {said}");
        let (code, said) = run(name, 700);
        assert_eq!(code, Some(0), "{name}: {said}");
    }
}

#[test]
fn a_damaged_tile_fails_a_timed_run_and_a_screenshot() {
    let folder = folder();
    drumlin(folder.path(), "convert noise:1:513 a.drum").assert().success();
    let mut bytes = fs::read(folder.path().join("a.drum")).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(folder.path().join("a.drum"), bytes).unwrap();
    for run in ["--frames 1", "--frames 9000 --no-wait", "--screenshot a.png"] {
        let message =
            refusal(&mut drumlin(folder.path(), &format!("a.drum {run} --headless --window 64x48")), 1);
        assert_eq!(message.matches("fails its checksum").count(), 1, "{message}");
    }
    assert!(!folder.path().join("a.png").exists());
}
