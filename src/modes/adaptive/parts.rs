//! A node is culled, and its distance judged, in four by four parts.

use glam::UVec2;

use crate::terrain::{Region, coordinates, tile_count};

/// A bit for each part, row by row from the north-west: the part in column x of row y is bit 4y + x.
pub(crate) type PartSet = u16;

pub(super) const ALL_PARTS: PartSet = PartSet::MAX;

/// How a node of some size is cut up. Positions count from its first sample.
#[derive(Clone, Copy)]
pub(crate) struct Parts {
    /// The size of the node.
    cells: UVec2,
    /// The size of a part, in cells. Those at the far sides may be smaller.
    side: UVec2,
}

/// The rectangle round some points, as four sets of parts: those not wholly west of it, north of it, east of it and
/// south of it. A part overlaps the rectangle if it is in all four. One OR then joins two rectangles.
#[derive(Clone, Copy)]
pub(super) struct Extent(u64);

impl Parts {
    pub fn new(cells: UVec2) -> Self {
        Self { cells, side: tile_count(cells, 4) }
    }

    /// Each part's column and row, and its positions. A very narrow node has fewer than 16.
    pub fn regions(self) -> impl Iterator<Item = (UVec2, Region)> {
        coordinates((self.cells + self.side - 1) / self.side).map(move |at| {
            let first = at * self.side;
            (at, Region { first, last: (first + self.side).min(self.cells) })
        })
    }

    /// The extent of one point. A triangle's is the union of its corners'.
    pub(super) fn extent(self, point: UVec2) -> Extent {
        /// Repeats a set of columns in all four rows.
        const EVERY_ROW: u64 = 0x1111;
        // On the border between two parts, `first` is the later one and `last` the earlier. So a triangle that only
        // touches a part is not in it.
        let first = point.min(self.cells - 1) / self.side;
        let last = (point.max(UVec2::ONE) - 1) / self.side;
        let from_first_column = (16 - (1 << first.x)) * EVERY_ROW;
        let from_first_row: u64 = 0x10000 - (1 << (4 * first.y));
        let up_to_last_column = ((2 << last.x) - 1) * EVERY_ROW;
        let up_to_last_row: u64 = (16 << (4 * last.y)) - 1;
        Extent(from_first_column << 48 | from_first_row << 32 | up_to_last_column << 16 | up_to_last_row)
    }
}

impl Extent {
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The parts that the rectangle overlaps: those that are in all four sets.
    pub fn parts(self) -> PartSet {
        let halves = self.0 & self.0 >> 32;
        (halves & halves >> 16) as PartSet
    }
}
