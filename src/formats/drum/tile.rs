//! One tile's bytes: a predictor, the voids, and what the predictor missed.

use std::io::{self, Read};

use flate2::Compression;
use flate2::bufread::{DeflateDecoder, DeflateEncoder};
use glam::UVec2;
use pco::{ChunkConfig, DeltaSpec, ModeSpec, standalone};

use super::coding::Coding;
use super::fields::Fields;
use super::predictor::{Predictor, WEIGHTS};
use crate::formats::map::{ReadError, Result, find_gaps};
use crate::terrain::{Grid, VoidMask};

/// Higher levels save little, and take longer.
const PCO_LEVEL: usize = 6;

pub(super) struct DecodedTile {
    /// Voids are filled.
    pub heights: Grid<f32>,
    /// For each sample, 1 if it is void and 0 if not. Empty if none is.
    pub voids: Vec<u8>,
}

pub(super) fn encode(codes: &Grid<i32>, voids: &[u8]) -> io::Result<Vec<u8>> {
    let predictor = Predictor::fit(codes);
    let mut mask = Vec::new();
    if voids.contains(&1) {
        DeflateEncoder::new(voids, Compression::default()).read_to_end(&mut mask)?;
    }
    let config = ChunkConfig::default()
        .with_compression_level(PCO_LEVEL)
        .with_mode_spec(ModeSpec::Classic)
        .with_delta_spec(DeltaSpec::NoOp);
    let residuals =
        standalone::simple_compress(&predictor.residuals(codes), &config).map_err(io::Error::other)?;
    let weights = predictor.0.map(i16::to_le_bytes);
    Ok([weights.as_flattened(), &(mask.len() as u32).to_le_bytes(), &mask, &residuals].concat())
}

pub(super) fn decode(bytes: &[u8], size: UVec2, coding: Coding) -> Result<DecodedTile> {
    let mut fields = Fields(bytes);
    let count = size.element_product() as usize;
    let mut predictor = Predictor([0; WEIGHTS]);
    for weight in &mut predictor.0 {
        *weight = i16::from_le_bytes(fields.next()?);
    }
    let voids = read_voids(&mut fields, count)?;

    let mut codes = vec![0; count];
    let progress = standalone::simple_decompress_into(fields.0, &mut codes).map_err(ReadError::damaged)?;
    predictor.restore(&mut codes, size.x as usize);
    let heights = coding.heights(codes);
    let is_finite = heights.iter().fold(true, |so_far, height| so_far & height.is_finite());
    match Grid::new(size, heights) {
        Some(heights) if progress.n_processed == count && is_finite => Ok(DecodedTile { heights, voids }),
        _ => Err(ReadError::damaged("a tile lacks some heights")),
    }
}

/// As [`DecodedTile::voids`], without the cost of the heights.
pub(super) fn decode_voids(bytes: &[u8], size: UVec2) -> Result<Vec<u8>> {
    let mut fields = Fields(bytes);
    fields.next::<{ WEIGHTS * size_of::<i16>() }>()?;
    read_voids(&mut fields, size.element_product() as usize)
}

fn read_voids(fields: &mut Fields, count: usize) -> Result<Vec<u8>> {
    let mask = fields.list::<1>()?.as_flattened();
    let mut voids = vec![0; if mask.is_empty() { 0 } else { count }];
    DeflateDecoder::new(mask).read_exact(&mut voids)?;
    Ok(voids)
}

/// The large voids of a full-resolution tile, going by this tile alone.
pub(super) fn gaps(voids: &[u8], size: UVec2) -> Option<Grid<u8>> {
    if !voids.contains(&0) || !voids.contains(&1) {
        return Grid::new(size, voids.into());
    }
    let gaps = find_gaps(
        &VoidMask::from_flags(&Grid::new(size, voids.iter().map(|&void| void != 0).collect())?),
        size,
    )?;
    Some(Grid::from_fn(size, |at| gaps.contains(at).into()))
}
