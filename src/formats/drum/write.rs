//! Writing a .drum file in two passes over a map, neither of which holds more than a block of it.

use std::collections::HashMap;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

use super::fill::Filler;
use super::first_pass::FirstPass;
use super::index::{ENTRY_BYTES, Entry, Extent};
use super::layout::{entry_count, entry_number, has_tile, tile_tree};
use super::node_samples::{NodeSamples, Quarter};
use super::preamble::{MAX_DRUM_SIDE, Preamble};
use super::precision::Precision;
use super::tile;
use crate::formats::map::{Coding, HeightOptions, LazyMap, MapInfo, Progress, Rescaling};
use crate::formats::write::{
    Export, ExportLosses, Exported, KeptCoordinates, Output, OutputFormat, WriteError, Written,
};
use crate::pool::Pool;
use crate::terrain::{Grid, NodeId, Region, Tree};

/// Writes a map as a .drum file, whole or not at all, replacing any file. What `heights` asks for is applied
/// to the values. The largest error is in metres, if the map has a scale.
pub fn write_drum(
    path: &Path,
    map: &LazyMap,
    heights: &HeightOptions,
    precision: Precision,
    progress: &Progress,
) -> Result<Written, WriteError> {
    let export = Export::new(Output { path, replace: true }, heights, progress.clone());
    Ok(export.drum(map, precision)?.into())
}

impl Export<'_> {
    pub fn drum(&self, map: &LazyMap, precision: Precision) -> Result<Exported, WriteError> {
        let size = map.info.size();
        if size.min_element() < 2 || size.max_element() > MAX_DRUM_SIDE {
            return Err(WriteError::Size(size));
        }
        let old_side_files = self.old_side_files(OutputFormat::Drum, &map.info)?;
        let mut exported = self.output.write(|file| self.write_both_passes(file, map, precision))?;
        exported.losses.extend(old_side_files.remove()?);
        Ok(exported)
    }

    fn write_both_passes(
        &self,
        file: impl Write + Seek,
        map: &LazyMap,
        precision: Precision,
    ) -> Result<Exported, WriteError> {
        let FirstPass { overview, codings, filler, share_done } = match map.predicted_range {
            // Generating land twice would double the time, and only 16 bits need the range to be exact.
            Some(range) if precision != Precision::U16 => FirstPass::predicted(map, range),
            _ => FirstPass::of(map, &self.progress)?,
        };

        let mut info = overview.outline.clone();
        let guesses = info.all_guesses(&self.heights);
        let rescaling = self.heights.rescaling(&info);
        let rounding = info.apply(&self.heights)?;
        let range = info.range.ok_or(WriteError::AllVoid)?;
        let metres = metres_per_unit(&info);
        let coding = precision.less(rounding * metres).coding(range, codings.finish(rescaling), metres)?;
        let encoder = Encoder { tree: tile_tree(info.size()), coding, filler, rescaling };

        let mut preamble = Preamble::new(&info, range, coding);
        let mut writer = Writer::new(file, &encoder, preamble.to_bytes().len() as u64);
        let mut coding_error = 0.0_f64;
        for (region, done) in map.blocks() {
            coding_error = coding_error.max(writer.add_block(region, &map.read(region)?)?);
            self.progress.report(share_done + (1.0 - share_done) * done);
        }
        preamble.file_length = writer.end;
        writer.put(0, &preamble.to_bytes())?;

        let lost = ExportLosses {
            names_unit: true,
            coordinates: KeptCoordinates::WithSystem,
            ..ExportLosses::default()
        };
        Ok(Exported {
            largest_error: (coding_error + rounding) * metres,
            read_back: None,
            losses: lost.losses(&info),
            guesses,
            overview: Some(overview),
        })
    }
}

/// 1 for a map with no scale.
fn metres_per_unit(map: &MapInfo) -> f64 {
    if map.holds_heights() { map.scale(&HeightOptions::default()).0.height_unit } else { 1.0 }
}

/// Makes nodes ready to write. Several threads share it.
struct Encoder {
    tree: Tree,
    coding: Coding,
    filler: Filler,
    rescaling: Rescaling,
}

struct Encoded {
    /// Empty if the node has no tile.
    tile: Vec<u8>,
    quarter: Quarter,
}

impl Encoder {
    /// Cuts a node out of a block. Also returns how far any of its heights moved.
    fn full_resolution(&self, node: NodeId, region: Region, block: &Grid<f32>) -> io::Result<(Encoded, f64)> {
        let Region { first, last } = self.tree.region(node);
        let mut heights = block.thinned(Region { first: first - region.first, last: last - region.first }, 1);
        let voids: Vec<u8> = heights.values().iter().map(|height| u8::from(height.is_nan())).collect();
        if voids.contains(&1) {
            self.filler.fill(node, &mut heights);
        }
        let is_scaled = self.rescaling.changes_values();
        let mut error = 0.0_f64;
        for (height, &void) in heights.values_mut().iter_mut().zip(&voids) {
            let meant = if is_scaled { self.rescaling.apply(*height) } else { *height };
            *height = self.coding.height(self.coding.code(meant));
            if void == 0 {
                error = error.max((f64::from(*height) - f64::from(meant)).abs());
            }
        }
        let gaps = tile::gaps(&voids, heights.size()).unwrap_or_else(|| Grid::filled(heights.size(), 0));
        Ok((self.encode(&NodeSamples::full_resolution(node, heights, gaps), &voids)?, error))
    }

    fn encode(&self, samples: &NodeSamples, voids: &[u8]) -> io::Result<Encoded> {
        let codes = || Grid::from_fn(samples.heights.size(), |at| self.coding.code(samples.heights[at]));
        let tile = if has_tile(samples.node) { tile::encode(&codes(), voids)? } else { Vec::new() };
        Ok(Encoded { tile, quarter: samples.halved(self.tree) })
    }
}

/// Writes each node, and its parent as soon as that has all its children.
struct Writer<'a, F> {
    file: F,
    encoder: &'a Encoder,
    index_offset: u64,
    end: u64,
    unfinished: HashMap<NodeId, NodeSamples>,
}

impl<'a, F: Write + Seek> Writer<'a, F> {
    fn new(file: F, encoder: &'a Encoder, index_offset: u64) -> Self {
        let end = index_offset + entry_count(encoder.tree) * ENTRY_BYTES;
        Self { file, encoder, index_offset, end, unfinished: HashMap::new() }
    }

    /// Writes the full-resolution nodes of a block, and returns how far any of its heights moved.
    fn add_block(&mut self, region: Region, block: &Grid<f32>) -> io::Result<f64> {
        let encoder = self.encoder;
        let mut largest_error = 0.0_f64;
        let nodes: Vec<NodeId> = encoder.tree.covering(region, 0).collect();
        for result in Pool::for_all_cores().map(&nodes, |&node| encoder.full_resolution(node, region, block))
        {
            let (encoded, error) = result?;
            self.add(encoded)?;
            largest_error = largest_error.max(error);
        }
        Ok(largest_error)
    }

    fn add(&mut self, Encoded { tile, quarter }: Encoded) -> io::Result<()> {
        let tree = self.encoder.tree;
        let mut extent = Extent::default();
        if !tile.is_empty() {
            extent = Extent { offset: self.end, length: tile.len() as u32, checksum: crc32fast::hash(&tile) };
            self.put(self.end, &tile)?;
            self.end += tile.len() as u64;
        }
        let number = entry_number(tree, quarter.node);
        let entry = Entry { tile: extent, summary: quarter.summary };
        self.put(self.index_offset + number * ENTRY_BYTES, &entry.to_bytes(number))?;
        if quarter.node == tree.root() {
            return Ok(());
        }
        let parent = quarter.node.parent();
        let mut samples = self.unfinished.remove(&parent).unwrap_or_else(|| NodeSamples::blank(parent, tree));
        samples.add(&quarter);
        if samples.is_complete() {
            return self.add(self.encoder.encode(&samples, samples.gaps.values())?);
        }
        self.unfinished.insert(parent, samples);
        Ok(())
    }

    fn put(&mut self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(offset))?;
        self.file.write_all(bytes)
    }
}
