//! The first pass over a map: all that must be known before any tile is written.

use super::fill::{CornerSearch, Filler};
use super::layout::tile_tree;
use super::precision::CodingSearch;
use crate::formats::map::{LazyMap, MapInfo, Overview, Progress, Result};
use crate::terrain::HeightRange;

/// The first pass's share of the time that writing takes.
const FIRST_PASS_SHARE: f64 = 0.3;

pub(super) struct FirstPass {
    pub overview: Overview,
    pub codings: CodingSearch,
    pub filler: Filler,
    /// The share of the writing that is done after this pass.
    pub share_done: f64,
}

impl FirstPass {
    pub fn of(map: &LazyMap, progress: &Progress) -> Result<Self> {
        let mut codings = CodingSearch::new(&map.info);
        let mut corners = CornerSearch::new(tile_tree(map.info.size()));
        let overview = map.measure(|region, block, done| {
            codings.add(block);
            corners.add(region, block);
            progress.report(FIRST_PASS_SHARE * done);
        })?;
        Ok(Self { overview, codings, filler: corners.finish(), share_done: FIRST_PASS_SHARE })
    }

    /// Stands in for the pass over a map that has no voids and lies on no even steps.
    pub fn predicted(map: &LazyMap, range: HeightRange) -> Self {
        let info = MapInfo { range: Some(range), ..map.info.clone() };
        Self {
            overview: Overview::unmeasured(info),
            codings: CodingSearch::default(),
            filler: Filler::unneeded(),
            share_done: 0.0,
        }
    }
}
