//! The .drum format, and maps that are read a block at a time.

mod command_line;
mod damage;
mod round_trips;
mod streaming;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use drumlin::formats::{self, Heightmap, Precision, ReadOptions};
use drumlin::glam::UVec2;
use drumlin::{Grid, Source};
use tempfile::TempDir;

use crate::fixtures::{bytes, hills};

/// A .drum file that goes when this does.
struct Drum {
    path: PathBuf,
    largest_error: f64,
    _folder: TempDir,
}

impl Drum {
    fn new(map: Heightmap, precision: Precision) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("map.drum");
        let written =
            formats::write_drum(&path, &map.into(), &Default::default(), precision, &Default::default());
        Self { path, largest_error: written.unwrap().largest_error, _folder: folder }
    }

    fn read(&self) -> Heightmap {
        formats::read(&self.path, &Default::default()).unwrap()
    }

    fn bits_a_sample(&self) -> f64 {
        8.0 * self.path.metadata().unwrap().len() as f64 / self.read().samples.values().len() as f64
    }
}

fn stream(path: &Path) -> Result<Arc<dyn Source>, formats::ReadError> {
    Ok(formats::stream(path, &Default::default(), &Default::default())?.unwrap().source)
}

fn map_of(heights: &Grid<f32>) -> Heightmap {
    let options = ReadOptions {
        size: Some(heights.size()),
        format: Some(formats::RawFormat::F32le),
        ..Default::default()
    };
    formats::read_bytes("map.r32", &bytes(heights, f32::to_le_bytes), &options).unwrap()
}

/// Bits, so that voids and the sign of zero are compared too.
fn bits(heights: &Grid<f32>) -> Vec<u32> {
    heights.values().iter().map(|height| height.to_bits()).collect()
}

/// A random word for each place and seed.
fn scatter(at: UVec2, seed: u32) -> u32 {
    [at.x, at.y, seed].into_iter().fold(0, |hash, word| {
        let hash = (hash ^ word).wrapping_mul(0x9e37_79b1);
        (hash ^ hash >> 15).wrapping_mul(0x85eb_ca6b)
    })
}

/// How many kinds [`land`] makes.
const KINDS: u32 = 6;

fn land(size: UVec2, kind: u32, seed: u32) -> Grid<f32> {
    let hills = hills(size, -300.0, 2000.0);
    Grid::from_fn(size, |at| {
        let random = scatter(at, seed);
        let hill = hills[at] + 0.0;
        let is_lake = (at % 256).min(256 - at % 256).length_squared() < 900 && at != UVec2::ONE;
        match kind {
            0 => hill,
            1 => hill * 0.731 + (random >> 8) as f32 * 1e-7,
            2 if is_lake || (at.x > 200 && at.y > 300) => f32::NAN,
            2 => hill,
            3 if random.is_multiple_of(5003) => 9000.0,
            3 => 12.5,
            // Any sign and magnitude.
            4 => f32::from_bits(random & !(1 << 26)),
            _ => at.x as f32 * at.y as f32 / 8.0,
        }
    })
}
