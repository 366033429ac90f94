//! The heights along a map's four sides, on which the plinth's walls end.

use glam::UVec2;

use crate::mesh::Side;
use crate::terrain::{Grid, Land, LandReader, Region, Sampling, Source, coordinates, tile_count};

/// The most segments in one side.
pub(super) const RIM_SEGMENTS: u32 = 1024;

pub(super) struct Rim {
    /// For each [`Side`], samples and their stored heights, clockwise round the map.
    pub sides: [Vec<(UVec2, f32)>; 4],
    /// `None` if the map has none.
    pub gaps: Option<CoarseGaps>,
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
    pub fn read(land: &LandReader) -> Self {
        let sides = sides(land.cells(), |sampling| land.heights(sampling));
        let sampling = Sampling { region: Region::whole(land.cells()), stride: stride(land.cells()) };
        let gaps = land.gap_flags(sampling).map(|flags| CoarseGaps { flags, sampling });
        Self { sides, gaps }
    }

    /// Stands in until the true one has been read.
    pub fn level(land: &Land) -> Self {
        let lowest = land.range().low;
        Self { sides: sides(land.cells(), |sampling| Grid::filled(sampling.size(), lowest)), gaps: None }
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
