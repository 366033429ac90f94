//! One tile's bytes: its voids, and then its codes.

use std::io::{self, Read};

use flate2::Compression;
use flate2::bufread::{DeflateDecoder, DeflateEncoder};
use glam::UVec2;

use super::fields::{Fields, Record};
use super::passes::{self, PASSES};
use super::version_1;
use crate::formats::map::{Coding, ReadError, Result, find_gaps};
use crate::terrain::{Grid, Region, Sampling, VoidMask};

/// A tile as the file has it, once its checksum has held.
pub(super) struct StoredTile {
    pub bytes: Vec<u8>,
    pub size: UVec2,
    pub version: u32,
    pub coding: Coding,
}

/// `voids` has a 1 for each sample that is void, and a 0 for any other.
pub(super) fn encode(codes: &Grid<i32>, voids: &[u8]) -> io::Result<Vec<u8>> {
    let mut mask = Vec::new();
    if voids.contains(&1) {
        DeflateEncoder::new(voids, Compression::default()).read_to_end(&mut mask)?;
    }
    let mut record = Record::default();
    record.put_bytes(&mask);
    passes::encode(codes, PASSES, &mut record)?;
    Ok(record.0)
}

impl StoredTile {
    /// Every `step`th height, and the last row and column. The step is a power of two. Voids are filled.
    pub fn heights(&self, step: u32) -> Result<Grid<f32>> {
        let mut fields = Fields(&self.bytes);
        let mut step_left = step;
        let mut codes = if self.version == 1 {
            let weights = fields.weights()?;
            fields.bytes()?;
            version_1::decode(weights, fields, self.size)?
        } else {
            fields.bytes()?;
            let halvings = step.ilog2().min(PASSES / 2);
            step_left >>= halvings;
            let decoded = Sampling { region: Region::whole(self.size - 1), stride: 1 << halvings };
            passes::decode(&mut fields, PASSES - 2 * halvings, decoded.size())?
        };
        if step_left > 1 {
            codes = codes.thinned(Region::whole(codes.size() - 1), step_left);
        }
        let heights = self.coding.heights(codes);
        if heights.values().iter().fold(true, |so_far, height| so_far & height.is_finite()) {
            Ok(heights)
        } else {
            Err(ReadError::damaged("a tile lacks some heights"))
        }
    }

    /// For each sample, 1 if it is void and 0 if not. Empty if none is.
    pub fn voids(&self) -> Result<Vec<u8>> {
        let mut fields = Fields(&self.bytes);
        if self.version == 1 {
            fields.weights::<{ version_1::WEIGHTS }>()?;
        }
        let mask = fields.bytes()?;
        if mask.is_empty() {
            return Ok(Vec::new());
        }
        let mut voids = vec![0; self.size.element_product() as usize];
        DeflateDecoder::new(mask).read_exact(&mut voids)?;
        Ok(voids)
    }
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
