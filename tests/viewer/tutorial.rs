//! `examples/tutorial.rs`, beside the modes that it leads on to.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use image::RgbImage;

use crate::desktop::{Desktop, Process, eventually};

static TUTORIAL: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut build = Command::new(env!("CARGO"));
    build.args(["build", "--quiet", "--locked", "--example", "tutorial"]);
    if !cfg!(debug_assertions) {
        build.arg("--release");
    }
    assert!(build.status().unwrap().success());
    Path::new(env!("CARGO_BIN_EXE_drumlin")).with_file_name("examples/tutorial")
});

fn tutorial(desktop: &Desktop, arguments: &str) -> Command {
    desktop.command(TUTORIAL.to_str().unwrap(), arguments)
}

fn unlike_pixels(a: &RgbImage, b: &RgbImage) -> usize {
    let is_unlike =
        |(a, b): &(&image::Rgb<u8>, &image::Rgb<u8>)| (0..3).any(|part| a[part].abs_diff(b[part]) > 8);
    a.pixels().zip(b.pixels()).filter(is_unlike).count()
}

#[test]
fn its_three_paths_draw_what_their_twins_do_with_16_bit_indices_and_it_flies() {
    // This side needs two bands, of which the second is short.
    const SIDE: u32 = 301;
    let desktop = Desktop::new();
    let height = |i: u32| {
        128.0 + 70.0 * (f64::from(i % SIDE) / 23.0).sin() + 50.0 * (f64::from(i / SIDE) / 17.0).cos()
    };
    desktop.write("hills.raw", Vec::from_iter((0..SIDE * SIDE).map(|i| height(i) as u8)));
    let picture =
        RgbImage::from_fn(64, 64, |x, y| [4 * x as u8, 4 * y as u8, (x / 8 + y / 8) as u8 % 2 * 90].into());
    picture.save(desktop.path("hills.jpg")).unwrap();
    let twins = ["arrays", "triangles", "strip"].map(|mode| {
        // The tutorial's land and first view, at 300 times the size.
        let view =
            "--spacing 1 --height-range 0,60 --camera 150,180,390,150,115.5782,313.5158 --window 800x600";
        let options =
            "--texture hills.jpg --shade texture --step 1 --emulate pi3 --headless --screenshot twin.png";
        let arguments = format!("hills.raw --mode {mode} {view} {options}");
        assert!(
            desktop.command(env!("CARGO_BIN_EXE_drumlin"), &arguments).output().unwrap().status.success()
        );
        image::open(desktop.path("twin.png")).unwrap().into_rgb8()
    });

    let mut program = Process(tutorial(&desktop, "hills.raw hills.jpg").spawn().unwrap());
    let title = || desktop.xdotool("search --name FPS$ getwindowname");
    eventually("the first rate", || title().starts_with("Triangles: "));
    desktop.xdotool("search --name FPS$ windowfocus --sync");
    let mut pictures = Vec::new();
    for ((key, name), twin) in
        [("1", "Arrays: "), ("2", "Triangles: "), ("3", "Strip: ")].into_iter().zip(&twins)
    {
        desktop.press(key);
        eventually(name, || title().starts_with(name) && !title().contains("..."));
        pictures.push(desktop.picture());
        // The two round their matrices differently, which moves a few pixels of an outline.
        let unlike = unlike_pixels(&desktop.picture(), twin);
        assert!(unlike < 100, "{name}{unlike} pixels differ");
    }
    assert!(pictures.iter().all(|picture| unlike_pixels(picture, &pictures[0]) == 0));

    desktop.xdotool("keydown w");
    eventually("another view", || unlike_pixels(&desktop.picture(), &twins[2]) > 50_000);
    desktop.xdotool("keyup w key Escape");
    eventually("the exit", || program.0.try_wait().unwrap().is_some_and(|status| status.success()));
}

#[test]
fn it_times_its_own_land_in_a_window_or_headless_and_names_what_it_cannot_read() {
    let desktop = Desktop::new();
    for arguments in ["--frames 2", "--frames 2 --headless"] {
        let printed = String::from_utf8(tutorial(&desktop, arguments).output().unwrap().stdout).unwrap();
        let rates = printed.lines().map(|line| line.strip_suffix(" FPS").unwrap().split_once(": ").unwrap());
        let timed: Vec<_> =
            rates.filter(|(_, fps)| fps.parse::<f64>().unwrap() > 0.0).map(|(mode, _)| mode).collect();
        assert_eq!(timed, ["Arrays", "Triangles", "Strip"]);
    }
    desktop.write("oblong.raw", [0; 12]);
    for (arguments, cause) in
        [("oblong.raw", "a square"), ("lost.jpg", "lost.jpg"), ("--frames many", "usage")]
    {
        let run = tutorial(&desktop, arguments).output().unwrap();
        assert!(
            run.status.code() == Some(1) && String::from_utf8_lossy(&run.stderr).contains(cause),
            "{run:?}"
        );
    }
}
