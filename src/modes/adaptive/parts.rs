//! A node is culled, and its distance judged, in four by four parts.

use glam::UVec2;

use crate::terrain::{Region, coordinates, tile_count};

/// A bit for each part, row by row.
pub(crate) type PartSet = u16;

/// How a node of some size is cut up. Positions count from its first sample.
#[derive(Clone, Copy)]
pub(crate) struct Parts {
    cells: UVec2,
    side: UVec2,
}

/// The rectangle round some points, as four sets of parts: those not wholly west of it, north of it, east of it and
/// south of it. A part overlaps it if it is in all four.
#[derive(Clone, Copy)]
pub(super) struct Extent(u64);

impl Parts {
    pub fn new(cells: UVec2) -> Self {
        Self { cells, side: tile_count(cells, 4) }
    }

    /// With the column and row of each. A very narrow node has fewer than 16.
    pub fn regions(self) -> impl Iterator<Item = (UVec2, Region)> {
        coordinates((self.cells + self.side - 1) / self.side).map(move |at| {
            let first = at * self.side;
            (at, Region { first, last: (first + self.side).min(self.cells) })
        })
    }

    pub(super) fn extent(self, point: UVec2) -> Extent {
        let first = point.min(self.cells - 1) / self.side;
        let last = (point.max(UVec2::ONE) - 1) / self.side;
        let sets = [
            (16 - (1 << first.x)) * 0x1111,
            0x10000 - (1 << (4 * first.y)),
            ((2 << last.x) - 1) * 0x1111,
            (16 << (4 * last.y)) - 1,
        ];
        Extent(sets.into_iter().fold(0, |all, set: u64| all << 16 | set))
    }
}

impl Extent {
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Those that the rectangle round the points overlaps.
    pub fn parts(self) -> PartSet {
        let halves = self.0 & self.0 >> 32;
        (halves & halves >> 16) as PartSet
    }
}
