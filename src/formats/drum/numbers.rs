//! Whole numbers, compressed by Pco.

use std::io;

use glam::UVec2;
use pco::{ChunkConfig, DeltaSpec, ModeSpec, standalone};

use crate::formats::map::{ReadError, Result};
use crate::terrain::Grid;

/// Higher levels save little, and take longer.
const PCO_LEVEL: usize = 6;

pub(super) fn compress(numbers: &Grid<i32>, delta: DeltaSpec) -> io::Result<Vec<u8>> {
    let config = ChunkConfig::default()
        .with_compression_level(PCO_LEVEL)
        .with_mode_spec(ModeSpec::Classic)
        .with_delta_spec(delta);
    standalone::simple_compress(numbers.values(), &config).map_err(io::Error::other)
}

pub(super) fn decompress(bytes: &[u8], size: UVec2) -> Result<Grid<i32>> {
    let mut numbers = Grid::filled(size, 0);
    let progress =
        standalone::simple_decompress_into(bytes, numbers.values_mut()).map_err(ReadError::damaged)?;
    if progress.n_processed < numbers.values().len() {
        return Err(ReadError::damaged("a tile lacks some heights"));
    }
    Ok(numbers)
}
