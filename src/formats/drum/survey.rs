//! The first pass over a map: all that must be known before any tile is written.

use super::fill::{CornerSearch, Filler};
use super::layout::Layout;
use super::precision::StepSearch;
use crate::HeightRange;
use crate::formats::error::Result;
use crate::formats::lazy::Tally;
use crate::formats::{Heightmap, LazyMap, Progress};

/// Its share of the time that writing takes.
pub(super) const SURVEY_SHARE: f64 = 0.3;

pub(super) struct Survey {
    /// With its range and its count of voids.
    pub outline: Heightmap,
    pub steps: StepSearch,
    pub filler: Filler,
}

impl Survey {
    pub fn of(map: &LazyMap, progress: &Progress) -> Result<Self> {
        let (mut tally, mut steps) = (Tally::default(), StepSearch::new(&map.outline));
        let mut corners = CornerSearch::new(Layout { cells: map.outline.size() - 1 });
        for (region, done) in map.blocks() {
            let block = map.read(region)?;
            tally.add(region, &block);
            steps.add(&block);
            corners.add(region, &block);
            progress.report(SURVEY_SHARE * done);
        }
        Ok(Self { outline: tally.overview(&map.outline).outline, steps, filler: corners.finish() })
    }

    /// Of a map that has no voids and lies on no even steps.
    pub fn foretold(map: &LazyMap, range: HeightRange) -> Self {
        let outline = Heightmap { range: Some(range), ..map.outline.clone() };
        Self { outline, steps: StepSearch::default(), filler: Filler::unneeded() }
    }
}
