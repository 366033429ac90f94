//! Writing a .drum file in two passes over a map, neither of which holds more than a block of it.

use std::collections::HashMap;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

use super::coding::Coding;
use super::fill::Filler;
use super::index::{ENTRY_BYTES, Entry, Extent};
use super::layout::{Layout, Node};
use super::preamble::Preamble;
use super::precision::Precision;
use super::sheet::{Quarter, Sheet};
use super::survey::{SURVEY_SHARE, Survey};
use super::{MOST_SIDE, tile};
use crate::formats::export::Export;
use crate::formats::losses::{Coordinates, Kept};
use crate::formats::{Guess, HeightOptions, Heightmap, LazyMap, Output, Progress, WriteError, Written};
use crate::parallel::Threads;
use crate::{Grid, Region};

/// Writes a map as a .drum file, whole or not at all, replacing any file. What `heights` asks for is applied
/// to the values. The largest error is in metres, if the map has a scale.
pub fn write_drum(
    path: &Path,
    map: &LazyMap,
    heights: &HeightOptions,
    precision: Precision,
    progress: &Progress,
) -> Result<Written, WriteError> {
    Ok(Export { output: Output { path, replace: true }, heights, progress }.drum(map, precision)?.0)
}

impl Export<'_> {
    pub fn drum(&self, map: &LazyMap, precision: Precision) -> Result<(Written, Vec<Guess>), WriteError> {
        let size = map.outline.size();
        if size.min_element() < 2 || size.max_element() > MOST_SIDE {
            return Err(WriteError::Size(size));
        }
        self.output.write(|file| {
            // Generating land twice would double the time, and only 16 bits need the range to be exact.
            let (Survey { mut outline, steps, filler }, started) =
                match map.foretold.filter(|_| precision != Precision::U16) {
                    Some(range) => (Survey::foretold(map, range), 0.0),
                    None => (Survey::of(map, self.progress)?, SURVEY_SHARE),
                };
            let (guesses, (factor, offset)) =
                (outline.all_guesses(self.heights), self.heights.factor_and_offset(&outline));
            let rounding = outline.apply(self.heights)?;
            let (range, metres) = (outline.range.ok_or(WriteError::AllVoid)?, metres_per_unit(&outline));
            let precision = precision.less(rounding * metres);
            let coding = precision.coding(range, steps.finish(factor, offset), metres)?;
            let encoder = Encoder { layout: Layout { cells: size - 1 }, coding, filler, factor, offset };

            let mut preamble = Preamble::new(&outline, range, coding);
            let mut writer = Writer::new(file, &encoder, preamble.to_bytes().len() as u64);
            let mut largest_error = 0.0_f64;
            for (region, done) in map.blocks() {
                largest_error = largest_error.max(writer.add_block(region, &map.read(region)?)?);
                self.progress.report(started + (1.0 - started) * done);
            }
            preamble.file_length = writer.end;
            writer.put(0, &preamble.to_bytes())?;
            let kept = Kept { names_unit: true, coordinates: Coordinates::WithSystem, ..Kept::default() };
            let (largest_error, losses) = ((largest_error + rounding) * metres, kept.losses(&outline));
            Ok((Written { largest_error, read_back: None, losses }, guesses))
        })
    }
}

/// 1 for a map with no scale.
fn metres_per_unit(map: &Heightmap) -> f64 {
    if map.holds_heights() { map.scale(&HeightOptions::default()).0.height_unit } else { 1.0 }
}

/// Makes nodes ready to write. Several threads share it.
struct Encoder {
    layout: Layout,
    coding: Coding,
    filler: Filler,
    factor: f64,
    offset: f64,
}

struct Encoded {
    /// Empty if the node has no tile.
    tile: Vec<u8>,
    quarter: Quarter,
}

impl Encoder {
    /// Cuts a node out of a block. Also returns how far any of its heights moved.
    fn full_resolution(&self, node: Node, region: Region, block: &Grid<f32>) -> io::Result<(Encoded, f64)> {
        let Region { first, last } = self.layout.region(node);
        let mut heights = block.thinned(Region { first: first - region.first, last: last - region.first }, 1);
        let voids: Vec<u8> = heights.values().iter().map(|height| u8::from(height.is_nan())).collect();
        if voids.contains(&1) {
            self.filler.fill(node, &mut heights);
        }
        let (is_scaled, mut error) = ((self.factor, self.offset) != (1.0, 0.0), 0.0_f64);
        for (height, &void) in heights.values_mut().iter_mut().zip(&voids) {
            let meant =
                if is_scaled { (self.offset + self.factor * f64::from(*height)) as f32 } else { *height };
            *height = self.coding.height(self.coding.code(meant));
            if void == 0 {
                error = error.max((f64::from(*height) - f64::from(meant)).abs());
            }
        }
        Ok((self.encode(&Sheet::full_resolution(node, heights), &voids)?, error))
    }

    fn encode(&self, sheet: &Sheet, voids: &[u8]) -> io::Result<Encoded> {
        let codes = || Grid::from_fn(sheet.heights.size(), |at| self.coding.code(sheet.heights[at]));
        let tile = if sheet.node.has_tile() { tile::encode(&codes(), voids)? } else { Vec::new() };
        Ok(Encoded { tile, quarter: sheet.halved(self.layout) })
    }
}

/// Writes each node, and its parent as soon as that has all its children.
struct Writer<'a, F> {
    file: F,
    encoder: &'a Encoder,
    index_offset: u64,
    end: u64,
    unfinished: HashMap<Node, Sheet>,
}

impl<'a, F: Write + Seek> Writer<'a, F> {
    fn new(file: F, encoder: &'a Encoder, index_offset: u64) -> Self {
        let end = index_offset + encoder.layout.node_count() * ENTRY_BYTES;
        Self { file, encoder, index_offset, end, unfinished: HashMap::new() }
    }

    /// Writes the full-resolution nodes of a block, and returns how far any of its heights moved.
    fn add_block(&mut self, region: Region, block: &Grid<f32>) -> io::Result<f64> {
        let (encoder, mut largest_error) = (self.encoder, 0.0_f64);
        let nodes: Vec<Node> = encoder.layout.covering(region, 0).collect();
        for result in
            Threads::for_all_cores().map(&nodes, |&node| encoder.full_resolution(node, region, block))
        {
            let (encoded, error) = result?;
            self.add(encoded)?;
            largest_error = largest_error.max(error);
        }
        Ok(largest_error)
    }

    fn add(&mut self, Encoded { tile, quarter }: Encoded) -> io::Result<()> {
        let (layout, mut extent) = (self.encoder.layout, Extent::default());
        if !tile.is_empty() {
            extent = Extent { offset: self.end, length: tile.len() as u32, checksum: crc32fast::hash(&tile) };
            self.put(self.end, &tile)?;
            self.end += tile.len() as u64;
        }
        let number = layout.number(quarter.node);
        let entry = Entry { tile: extent, summary: quarter.summary };
        self.put(self.index_offset + number * ENTRY_BYTES, &entry.to_bytes(number))?;
        if quarter.node == layout.root() {
            return Ok(());
        }
        let parent = quarter.node.parent();
        let mut sheet = self.unfinished.remove(&parent).unwrap_or_else(|| Sheet::blank(parent, layout));
        sheet.add(&quarter);
        if sheet.is_complete() {
            return self.add(self.encoder.encode(&sheet, &[])?);
        }
        self.unfinished.insert(parent, sheet);
        Ok(())
    }

    fn put(&mut self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(offset))?;
        self.file.write_all(bytes)
    }
}
