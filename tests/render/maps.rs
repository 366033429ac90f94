//! Maps with a place, made by GDAL, and pictures of them.

use std::fs;
use std::path::Path;
use std::process::Command;

use drumlin::glam::{DVec2, UVec2};
use image::RgbImage;

use crate::command_line::drumlin;

/// Runs one of GDAL's programs or ffmpeg's, and returns what it printed.
pub fn tool(folder: &Path, line: &str) -> String {
    let words = Vec::from_iter(line.split_whitespace());
    let run =
        Command::new(words[0]).args(&words[1..]).current_dir(folder).env("PROJ_NETWORK", "OFF").output();
    let run = run.expect("these tests need GDAL and ffmpeg");
    assert!(run.status.success(), "{line}: {}", String::from_utf8_lossy(&run.stderr));
    String::from_utf8(run.stdout).unwrap()
}

pub fn numbers(text: &str) -> Vec<f64> {
    text.split_whitespace().map(|word| word.parse().unwrap()).collect()
}

/// Samples in a coordinate system, from the north-west one on.
#[derive(Clone, Copy)]
pub struct Sheet {
    pub epsg: u32,
    pub first: DVec2,
    pub step: f64,
    pub size: UVec2,
}

impl Sheet {
    /// 6 km square, with its middle at 60.00000 north and 15.00000 east.
    pub const UTM: Self =
        Self { epsg: 32633, first: DVec2::new(497_000.0, 6_654_411.19), step: 30.0, size: UVec2::splat(201) };

    pub fn coordinates(self, sample: DVec2) -> DVec2 {
        self.first + sample * DVec2::new(self.step, -self.step)
    }

    /// As `gdal_translate` takes them.
    pub fn flags(self) -> String {
        let [from, to] = [DVec2::ZERO, self.size.as_dvec2()].map(|corner| self.coordinates(corner - 0.5));
        format!("-a_srs EPSG:{} -a_ullr {} {} {} {}", self.epsg, from.x, from.y, to.x, to.y)
    }

    /// A GeoTIFF with a height for each column and row.
    pub fn write(self, folder: &Path, name: &str, height: impl Fn(DVec2) -> f64) {
        let UVec2 { x, y } = self.size;
        let heights = (0..x * y).map(|index| height(UVec2::new(index % x, index / x).as_dvec2()) as f32);
        fs::write(folder.join("sheet.bil"), Vec::from_iter(heights.flat_map(f32::to_le_bytes))).unwrap();
        fs::write(
            folder.join("sheet.hdr"),
            format!("ncols {x}\nnrows {y}\nnbits 32\npixeltype float\nbyteorder I\n"),
        )
        .unwrap();
        tool(folder, &format!("gdal_translate -q {} sheet.bil {name}", self.flags()));
    }
}

pub fn picture(folder: &Path, arguments: &str) -> RgbImage {
    drumlin(folder, &format!("{arguments} --headless --screenshot shot.png")).assert().success();
    image::open(folder.join("shot.png")).unwrap().into_rgb8()
}

/// What a run that draws a picture says on standard error.
pub fn notices(folder: &Path, arguments: &str) -> String {
    let run = drumlin(folder, &format!("{arguments} --headless")).assert().success();
    String::from_utf8_lossy(&run.get_output().stderr).into()
}

/// The pixels that differ by more than `tolerance` in some channel.
pub fn differing(a: &RgbImage, b: &RgbImage, tolerance: u8) -> usize {
    assert_eq!(a.dimensions(), b.dimensions());
    a.pixels()
        .zip(b.pixels())
        .filter(|(a, b)| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > tolerance))
        .count()
}
