//! Small maps, and files that hold them.

use std::io::{Cursor, Write};

use drumlin::formats::{self, Heightmap, ReadOptions};
use drumlin::glam::{DVec2, UVec2};
use drumlin::{Grid, Region};
use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage};
use image::{DynamicImage, GrayImage, ImageFormat};
use proptest::test_runner::{Config, RngSeed};

pub const SIZE: UVec2 = UVec2::new(37, 21);

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() }
}

/// Hills with no symmetry, in whole numbers from `low` to `high`.
pub fn hills(size: UVec2, low: f32, high: f32) -> Grid<f32> {
    Grid::from_fn(size, |at| {
        let x = at.x as f32;
        let y = at.y as f32;
        let share = 0.5 + 0.3 * (x / 7.0 + 0.3).sin() * (y / 5.0).cos() + 0.2 * (x / 11.0 - y / 6.0).sin();
        (low + (high - low) * share).round()
    })
}

pub fn mapped(grid: &Grid<f32>, change: impl Fn(f32) -> f32) -> Grid<f32> {
    Grid::from_fn(grid.size(), |at| change(grid[at]))
}

pub fn flipped(grid: &Grid<f32>) -> Grid<f32> {
    Grid::from_fn(grid.size(), |at| grid[at.with_y(grid.size().y - 1 - at.y)])
}

pub fn transposed(grid: &Grid<f32>) -> Grid<f32> {
    Grid::from_fn(UVec2::new(grid.size().y, grid.size().x), |at| grid[UVec2::new(at.y, at.x)])
}

pub fn cropped(grid: &Grid<f32>, region: Region) -> Grid<f32> {
    Grid::from_fn(region.cells() + 1, |at| grid[region.first + at])
}

pub fn region(column: u32, row: u32, width: u32, height: u32) -> Region {
    Region { first: UVec2::new(column, row), last: UVec2::new(column + width, row + height) - 1 }
}

pub fn bytes<const N: usize>(grid: &Grid<f32>, encode: impl Fn(f32) -> [u8; N]) -> Vec<u8> {
    grid.values().iter().flat_map(|&value| encode(value)).collect()
}

pub fn r16(grid: &Grid<f32>) -> Vec<u8> {
    bytes(grid, |value| (value as u16).to_le_bytes())
}

pub fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

pub fn grey(grid: &Grid<f32>) -> GrayImage {
    GrayImage::from_raw(grid.size().x, grid.size().y, bytes(grid, |value| [value as u8])).unwrap()
}

pub fn pgm(grid: &Grid<f32>) -> Vec<u8> {
    let header = format!("P5\n# made up\n{} {}\n4095\n", grid.size().x, grid.size().y);
    [header.into_bytes(), bytes(grid, |value| (value as u16).to_be_bytes())].concat()
}

pub fn exr(channels: &[(&str, &Grid<f32>)]) -> Vec<u8> {
    let size = channels[0].1.size().as_usizevec2();
    let channels =
        channels.iter().map(|&(name, grid)| AnyChannel::new(name, FlatSamples::F32(grid.values().into())));
    let mut file = Cursor::new(Vec::new());
    Image::from_channels((size.x, size.y), AnyChannels::sort(channels.collect()))
        .write()
        .to_buffered(&mut file)
        .unwrap();
    file.into_inner()
}

pub fn rows(grid: &Grid<f32>) -> String {
    let row = |row| grid.row(row).iter().map(f32::to_string).collect::<Vec<_>>().join(" ") + "\n";
    (0..grid.size().y).map(row).collect()
}

pub fn asc(grid: &Grid<f32>) -> String {
    let UVec2 { x, y } = grid.size();
    format!("ncols {x}\nnrows {y}\nxllcorner 500000\nyllcorner 4000000\ncellsize 2.5\n{}", rows(grid))
}

pub fn xyz(grid: &Grid<f32>, first: DVec2, step: f64) -> String {
    let width = grid.size().x as usize;
    let point = |(index, height): (usize, &f32)| {
        let at = first + DVec2::new((index % width) as f64, -((index / width) as f64)) * step;
        format!("{:.6} {:.6} {height}\n", at.x, at.y)
    };
    grid.values().iter().enumerate().map(point).collect()
}

/// A sample is worth 0.5 m, from 40 m; they are 10 by 20 m apart.
pub fn ter(grid: &Grid<f32>) -> Vec<u8> {
    let UVec2 { x, y } = grid.size();
    let chunk = |marker: &[u8], count: u32| [marker, &count.to_le_bytes()].concat();
    let mut samples = bytes(&flipped(grid), |value| (value as i16).to_le_bytes());
    samples.resize(samples.len().next_multiple_of(4), 0);
    let scale = [10_f32, 20.0, 4.0].map(f32::to_le_bytes).concat();
    let head = [chunk(b"TERRAGENTERRAIN SIZE", x.min(y) - 1), chunk(b"XPTS", x), chunk(b"YPTS", y)].concat();
    [head, b"SCAL".into(), scale, chunk(b"ALTW", 10 << 16 | 8192), samples, b"EOF ".into()].concat()
}

/// A sample is worth 0.5 m; they are 10 by 20 of the horizontal `unit` apart.
pub fn bt(grid: &Grid<f32>, unit: u16) -> Vec<u8> {
    let far = (grid.size() - 1).as_dvec2() * DVec2::new(10.0, 20.0) + 1000.0;
    let mut file = b"binterr1.3".to_vec();
    file.extend(grid.size().to_array().map(u32::to_le_bytes).concat());
    file.extend([2, 0, unit, 10, 6326].map(u16::to_le_bytes).concat());
    file.extend([1000.0, far.x, 1000.0, far.y].map(f64::to_le_bytes).concat());
    file.extend([&[0, 0][..], &0.5_f32.to_le_bytes()].concat());
    file.resize(256, 0);
    [file, bytes(&transposed(&flipped(grid)), |value| (value as i16).to_le_bytes())].concat()
}

pub fn gzip(content: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

pub fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for &(name, content) in members {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[track_caller]
pub fn read(name: &str, file: impl AsRef<[u8]>) -> Heightmap {
    read_with(name, file, ReadOptions::default())
}

#[track_caller]
pub fn read_with(name: &str, file: impl AsRef<[u8]>, options: ReadOptions) -> Heightmap {
    formats::read_bytes(name, file.as_ref(), &options).unwrap()
}

#[track_caller]
pub fn assert_refused(name: &str, file: impl AsRef<[u8]>, words: &[&str]) {
    assert_refused_with(name, file, ReadOptions::default(), words);
}

#[track_caller]
pub fn assert_refused_with(name: &str, file: impl AsRef<[u8]>, options: ReadOptions, words: &[&str]) {
    let message = formats::read_bytes(name, file.as_ref(), &options).map(drop).unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks one of {words:?}");
}

pub fn same(a: &Grid<f32>, b: &Grid<f32>) -> bool {
    a.size() == b.size()
        && a.values().iter().zip(b.values()).all(|(a, b)| a == b || (a.is_nan() && b.is_nan()))
}

#[track_caller]
pub fn assert_samples(map: &Heightmap, expected: &Grid<f32>) {
    let start = |grid: &Grid<f32>| (grid.size(), grid.values().iter().take(6).copied().collect::<Vec<_>>());
    assert!(same(&map.samples, expected), "{:?} is not {:?}", start(&map.samples), start(expected));
    assert_eq!(map.voids, expected.values().iter().filter(|value| value.is_nan()).count() as u64);
}

#[track_caller]
pub fn assert_spacing(map: &Heightmap, x: f64, z: f64) {
    let spacing = map.spacing().unwrap();
    assert!((spacing / DVec2::new(x, z)).abs_diff_eq(DVec2::ONE, 1e-4), "{spacing} is not [{x}, {z}]");
}
