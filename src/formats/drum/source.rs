//! A .drum file as a [`Source`]: tiles are decoded as they are wanted, and the latest are kept.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::UVec2;
use lru::LruCache;

use super::contents::Contents;
use super::layout::TILE;
use super::tile::DecodedTile;
use crate::formats::map::{Assembler, HeightOptions, Heightmap, Input, ReadOptions, Result};
use crate::formats::streaming::Streamed;
use crate::terrain::{Grid, HeightRange, NodeId, Patch, Region, Scale, Source, SourceError, tile_count};

/// 32 MB.
const CACHED_TILES: NonZeroUsize = NonZeroUsize::new(128).unwrap();

struct DrumSource {
    contents: Contents,
    range: HeightRange,
    scale: Scale,
    /// All its readers share one position in the file.
    input: Mutex<Input<'static>>,
    tiles: Mutex<LruCache<NodeId, Arc<DecodedTile>>>,
}

pub(crate) fn open(
    input: Input<'static>,
    options: &ReadOptions,
    heights: &HeightOptions,
) -> Result<Streamed> {
    let contents = Contents::read(&input)?;
    let outline = Heightmap {
        voids: contents.preamble.voids,
        range: Some(contents.preamble.original_range),
        ..Assembler::outline(contents.preamble.header(), options)?
    };
    let stream = DrumSource {
        range: contents.entry(&input, contents.tree.root())?.summary.range,
        scale: outline.scale(heights).0,
        contents,
        input: input.into(),
        tiles: LruCache::new(CACHED_TILES).into(),
    };
    Ok(Streamed { source: Arc::new(stream), outline })
}

impl DrumSource {
    /// No lock is held while decoding, so the render thread never waits for a worker's tile.
    fn tile(&self, node: NodeId) -> Result<Arc<DecodedTile>> {
        if let Some(tile) = lock(&self.tiles).get(&node) {
            return Ok(tile.clone());
        }
        let bytes = self.contents.fetch(&lock(&self.input), node)?;
        let tile = Arc::new(self.contents.decode(&bytes, node)?);
        lock(&self.tiles).put(node, tile.clone());
        Ok(tile)
    }
}

impl Source for DrumSource {
    fn cells(&self) -> UVec2 {
        self.contents.tree.cells
    }

    fn scale(&self) -> Scale {
        self.scale
    }

    fn range(&self) -> HeightRange {
        self.range
    }

    fn samples(&self, region: Region, stride: u32) -> Result<Grid<f32>, SourceError> {
        let tree = self.contents.tree;
        let level = stride.ilog2().min(tree.root().level) / 2 * 2;
        let mut samples = Grid::from_fn(tile_count(region.cells(), stride) + 1, |_| 0.0);
        for node in tree.covering(region, level) {
            let (tile, held) = (self.tile(node)?, tree.region(node));
            // Along each axis, the samples that this tile holds: their index in the result, and in the tile.
            let [columns, rows] = [0, 1].map(|axis| {
                let positions = (region.first[axis]..region.last[axis]).step_by(stride as usize);
                let numbered = (0..).zip(positions.chain([region.last[axis]]));
                numbered
                    .filter(|(_, position)| (held.first[axis]..=held.last[axis]).contains(position))
                    .map(|(index, position)| (index, (position - held.first[axis]).div_ceil(node.stride())))
                    .collect::<Vec<(u32, u32)>>()
            });
            for (row, tile_row) in rows {
                let heights = tile.heights.row(tile_row);
                for &(column, tile_column) in &columns {
                    samples[UVec2::new(column, row)] = heights[tile_column as usize];
                }
            }
        }
        Ok(samples)
    }

    fn is_void(&self, sample: UVec2) -> Result<bool, SourceError> {
        if self.contents.preamble.voids == 0 {
            return Ok(false);
        }
        let node = NodeId { level: 0, at: sample.min(self.cells() - 1) / TILE };
        let (tile, at) = (self.tile(node)?, sample - node.at * TILE);
        Ok(tile.voids.get((at.y * tile.heights.size().x + at.x) as usize) == Some(&1))
    }

    fn patch(&self, region: Region) -> Result<Patch, SourceError> {
        let level = self.contents.tree.level_spanning(region.cells());
        if level == 0 {
            let heights = self.samples(region, 1)?;
            return Ok(Patch {
                range: HeightRange::of(heights.values()),
                heights,
                stride: 1,
                region,
                slack: 0.0,
            });
        }
        let node = NodeId { level, at: region.first / (TILE << level) };
        let summary = self.contents.entry(&lock(&self.input), node)?.summary;
        let (stride, [fine, own, coarse]) = (node.stride(), summary.slacks);
        let cell = (self.scale.spacing.element_product().sqrt() / self.scale.height_unit) as f32;
        // Slack costs triangles in every frame, and samples cost time only once.
        let affordable = stride as f32 * cell / 2.0;
        let (stride, slack) = [(2 * stride, coarse), (stride, own)]
            .into_iter()
            .find(|&(_, slack)| slack <= affordable)
            .unwrap_or((stride / 2, fine));
        Ok(Patch { heights: self.samples(region, stride)?, stride, region, range: summary.range, slack })
    }
}

/// Nothing behind these locks is ever left half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
