//! The first pass over a map: all that must be known before any tile is written.

use super::fill::{CornerSearch, Filler};
use super::layout::tile_tree;
use super::precision::StepSearch;
use crate::formats::map::{Heightmap, LazyMap, Progress, Result, Statistics};
use crate::terrain::HeightRange;

/// Its share of the time that writing takes.
pub(super) const FIRST_PASS_SHARE: f64 = 0.3;

pub(super) struct FirstPass {
    /// With its range and its count of voids.
    pub outline: Heightmap,
    pub steps: StepSearch,
    pub filler: Filler,
}

impl FirstPass {
    pub fn of(map: &LazyMap, progress: &Progress) -> Result<Self> {
        let (mut statistics, mut steps) = (Statistics::default(), StepSearch::new(&map.outline));
        let mut corners = CornerSearch::new(tile_tree(map.outline.size()));
        for (region, done) in map.blocks() {
            let block = map.read(region)?;
            statistics.add(region, &block);
            steps.add(&block);
            corners.add(region, &block);
            progress.report(FIRST_PASS_SHARE * done);
        }
        Ok(Self { outline: statistics.overview(&map.outline).outline, steps, filler: corners.finish() })
    }

    /// Of a map that has no voids and lies on no even steps.
    pub fn predicted(map: &LazyMap, range: HeightRange) -> Self {
        let outline = Heightmap { range: Some(range), ..map.outline.clone() };
        Self { outline, steps: StepSearch::default(), filler: Filler::unneeded() }
    }
}
