//! A .drum file as a [`Source`]: tiles are decoded as they are wanted.

use std::sync::Arc;

use glam::UVec2;

use super::contents::Contents;
use super::layout::TILE;
use super::tile;
use crate::formats::land::Streamed;
use crate::formats::map::{HeightOptions, Input, MapInfo, ReadOptions, Result};
use crate::terrain::{Grid, HeightRange, NodeId, PatchPlan, Region, Sampling, Scale, Source, SourceError};

/// Of a node's three strides, a patch takes the coarsest whose slack is within this many widths of the node's cell, or else
/// the finest. Slack costs triangles in every frame, and samples cost time only once.
const AFFORDABLE: f32 = 0.44;

struct DrumSource {
    contents: Contents,
    range: HeightRange,
    scale: Scale,
    input: Input,
}

pub(crate) fn open(input: Input, options: &ReadOptions, heights: &HeightOptions) -> Result<Streamed> {
    let contents = Contents::read(&input)?;
    let info = MapInfo {
        voids: contents.preamble.voids,
        range: Some(contents.preamble.original_range),
        ..contents.preamble.header().info(options)?
    };
    let stream = DrumSource {
        range: contents.entry(&input, contents.tree.root())?.summary.range,
        scale: info.scale(heights).0,
        contents,
        input,
    };
    Ok(Streamed { source: Arc::new(stream), outline: info })
}

impl DrumSource {
    /// The level whose tiles a stride is read from: the coarsest that has any, and is fine enough.
    fn stored_level(&self, stride: u32) -> u32 {
        stride.ilog2().min(self.contents.tree.root().level) / 2 * 2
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

    fn may_wait(&self) -> bool {
        false
    }

    fn samples(&self, region: Region, stride: u32) -> Result<Grid<f32>, SourceError> {
        let tree = self.contents.tree;
        let wanted = Sampling { region, stride };
        let mut samples = None;
        for node in tree.covering(region, self.stored_level(stride)) {
            let step = stride / node.stride();
            let decoded = Sampling { region: tree.region(node), stride };
            let heights = self.contents.fetch(&self.input, node)?.heights(step)?;
            if decoded == wanted {
                return Ok(heights);
            }
            wanted.fill(samples.get_or_insert_with(|| Grid::filled(wanted.size(), 0.0)), (&heights, decoded));
        }
        Ok(samples.expect("some tile covers any region"))
    }

    fn voids(&self, region: Region) -> Result<Option<Grid<bool>>, SourceError> {
        if self.contents.preamble.voids == 0 {
            return Ok(None);
        }
        let tree = self.contents.tree;
        let mut flags = None;
        for node in tree.covering(region, 0) {
            let tile = self.contents.fetch(&self.input, node)?;
            if let Some(voids) = Grid::new(tile.size, tile.voids()?) {
                let flags = flags.get_or_insert_with(|| Grid::filled(region.cells() + 1, false));
                for (index, at) in tree.sampling(node).within(region) {
                    flags[at] = voids[index] != 0;
                }
            }
        }
        Ok(flags)
    }

    fn gaps(&self, region: Region, stride: u32) -> Result<Option<Grid<bool>>, SourceError> {
        if self.contents.preamble.voids == 0 {
            return Ok(None);
        }
        let tree = self.contents.tree;
        let sampling = Sampling { region, stride };
        let level = self.stored_level(stride);
        let mut flags = None;
        for node in tree.covering(region, level) {
            let size = tree.sampling(node).size();
            let voids = self.contents.fetch(&self.input, node)?.voids()?;
            if let Some(gaps) = if level == 0 { tile::gaps(&voids, size) } else { Grid::new(size, voids) } {
                sampling.fill(
                    flags.get_or_insert_with(|| Grid::filled(sampling.size(), 0)),
                    (&gaps, tree.sampling(node)),
                );
            }
        }
        Ok(flags.map(|flags| Grid::from_fn(flags.size(), |at| flags[at] != 0)))
    }

    fn plan_patch(&self, region: Region) -> Result<Option<PatchPlan>, SourceError> {
        let level = self.contents.tree.level_spanning(region.cells());
        let node = NodeId { level, at: region.first / (TILE << level) };
        let summary = self.contents.entry(&self.input, node)?.summary;
        if level == 0 {
            let is_whole_tile = region == self.contents.tree.region(node);
            return Ok(is_whole_tile.then_some(PatchPlan { stride: 1, range: summary.range, slack: 0.0 }));
        }
        let stride = node.stride();
        let [fine, own, coarse] = summary.slacks;
        let cell = (self.scale.spacing.element_product().sqrt() / self.scale.height_unit) as f32;
        let affordable = AFFORDABLE * stride as f32 * cell;
        let (stride, slack) = [(2 * stride, coarse), (stride, own)]
            .into_iter()
            .find(|&(_, slack)| slack <= affordable)
            .unwrap_or((stride / 2, fine));
        Ok(Some(PatchPlan { stride, range: summary.range, slack }))
    }
}
