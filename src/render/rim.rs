//! The heights along a map's four sides, on which the plinth's walls end.

use glam::UVec2;
use web_time::Instant;

use crate::mesh::Side;
use crate::pool::{Pool, Task};
use crate::terrain::{
    FallbackLand, Grid, Land, Region, Sampling, Source, TileFailure, Wait, coordinates, tile_count,
};

/// The most segments in one side.
pub(super) const RIM_SEGMENTS: u32 = 1024;

pub(super) struct Rim {
    /// For each [`Side`], samples and their stored heights, clockwise round the map.
    pub sides: [Vec<(UVec2, f32)>; 4],
    /// `None` if the map has none.
    pub gaps: Option<CoarseGaps>,
    pub failure: Option<TileFailure>,
}

/// The gaps of the whole map, at the stride of the rim.
pub(super) struct CoarseGaps {
    pub flags: Grid<bool>,
    pub sampling: Sampling,
}

impl CoarseGaps {
    pub fn contains(&self, sample: UVec2) -> bool {
        self.flags[tile_count(sample, self.sampling.stride)]
    }
}

impl Rim {
    pub fn read(land: &Land) -> Self {
        let fallback = FallbackLand::new(land);
        let sides = sides(land.cells(), |sampling| fallback.heights(sampling));
        let sampling = Sampling { region: Region::whole(land.cells()), stride: stride(land.cells()) };
        let gaps = fallback.gap_flags(sampling).map(|flags| CoarseGaps { flags, sampling });
        Self { sides, gaps, failure: fallback.failure().cloned() }
    }

    /// Stands in until the true one has been read.
    pub fn level(land: &Land) -> Self {
        let lowest = land.range().low;
        Self {
            sides: sides(land.cells(), |sampling| Grid::filled(sampling.size(), lowest)),
            gaps: None,
            failure: None,
        }
    }
}

fn stride(cells: UVec2) -> u32 {
    cells.max_element().div_ceil(RIM_SEGMENTS).next_power_of_two()
}

fn sides(cells: UVec2, read: impl Fn(Sampling) -> Grid<f32>) -> [Vec<(UVec2, f32)>; 4] {
    let stride = stride(cells);
    Side::ALL.map(|side| {
        let first = UVec2::select(side.outward().cmpgt(glam::IVec2::ZERO), cells, UVec2::ZERO);
        let last = UVec2::select(side.outward().cmplt(glam::IVec2::ZERO), UVec2::ZERO, cells);
        let sampling = Sampling { region: Region { first, last }, stride };
        let heights = read(sampling);
        let mut posts =
            Vec::from_iter(coordinates(heights.size()).map(|at| (sampling.position(at), heights[at])));
        if matches!(side, Side::West | Side::South) {
            posts.reverse();
        }
        posts
    })
}

/// Keeps track of whether the plinth needs a new rim, and reads it.
pub(super) struct RimReader {
    pub is_stale: bool,
    reading: Option<Task<Rim>>,
    /// Of the last rim.
    pub failure: Option<TileFailure>,
}

impl RimReader {
    pub fn new() -> Self {
        Self { is_stale: true, reading: None, failure: None }
    }

    pub fn is_done(&self) -> bool {
        !self.is_stale && self.reading.is_none()
    }

    /// A new rim, if one is needed and has been read. That of land in memory takes no waiting for.
    pub fn poll(&mut self, land: &Land, pool: &Pool, wait: Wait) -> Option<Rim> {
        let must_wait = wait == Wait::ForDetail || !land.is_streamed();
        self.failure.iter().filter(|_| must_wait).for_each(TileFailure::expire);
        let is_due =
            self.is_stale || self.failure.as_ref().is_some_and(|failure| failure.is_due(Instant::now()));
        if is_due && (must_wait || self.reading.is_none()) {
            let land = land.clone();
            let pool = if must_wait { &Pool::NONE } else { pool };
            self.is_stale = false;
            self.reading = Some(pool.spawn(move || Rim::read(&land)));
        }
        let rim = self.reading.as_ref()?.take(must_wait)?;
        self.reading = None;
        self.failure = rim.failure.clone();
        Some(rim)
    }
}
