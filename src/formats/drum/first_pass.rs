//! The first pass over a map: all that must be known before any tile is written.

use super::fill::{CornerSearch, Filler};
use super::layout::tile_tree;
use super::precision::StepSearch;
use crate::formats::map::{Heightmap, LazyMap, Measured, Progress, Result};
use crate::terrain::HeightRange;

/// Its share of the time that writing takes.
pub(super) const FIRST_PASS_SHARE: f64 = 0.3;

pub(super) struct FirstPass {
    /// With its range and its count of voids.
    pub outline: Heightmap,
    pub measured: Measured,
    pub steps: StepSearch,
    pub filler: Filler,
}

impl FirstPass {
    pub fn of(map: &LazyMap, progress: &Progress) -> Result<Self> {
        let mut steps = StepSearch::new(&map.outline);
        let mut corners = CornerSearch::new(tile_tree(map.outline.size()));
        let (outline, measured) = map.measure(|region, block, done| {
            steps.add(block);
            corners.add(region, block);
            progress.report(FIRST_PASS_SHARE * done);
        })?;
        Ok(Self { outline, measured, steps, filler: corners.finish() })
    }

    /// Of a map that has no voids and lies on no even steps.
    pub fn predicted(map: &LazyMap, range: HeightRange) -> Self {
        let outline = Heightmap { range: Some(range), ..map.outline.clone() };
        Self {
            outline,
            measured: Measured::default(),
            steps: StepSearch::default(),
            filler: Filler::unneeded(),
        }
    }
}
