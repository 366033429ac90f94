//! Rectangles of samples, and the heights that they span.

use glam::{UVec2, Vec4};

/// A rectangle of samples, both corners included: neighbouring regions share their border.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region {
    /// The north-west sample.
    pub first: UVec2,
    /// The south-east sample.
    pub last: UVec2,
}

impl Region {
    /// All of a map of this many cells.
    pub(crate) fn whole(map_cells: UVec2) -> Self {
        Self { first: UVec2::ZERO, last: map_cells }
    }

    /// The square of `side` cells at place `at` in a tiling of a map, cut off at the map's edge.
    pub(crate) fn tile(at: UVec2, side: u32, map_cells: UVec2) -> Self {
        Self { first: at * side, last: ((at + 1) * side).min(map_cells) }
    }

    /// Cells across and down: one fewer than samples.
    pub fn cells(self) -> UVec2 {
        self.last - self.first
    }

    /// The north-west, north-east, south-west and south-east samples.
    pub(crate) fn corners(self) -> [UVec2; 4] {
        [self.first, self.first.with_x(self.last.x), self.first.with_y(self.last.y), self.last]
    }

    /// Wider by `margin` samples on every side, but starting no earlier than the map does.
    pub(crate) fn grown(self, margin: u32) -> Self {
        Self { first: self.first.saturating_sub(UVec2::splat(margin)), last: self.last + margin }
    }

    /// Cut off at the edge of a map.
    pub(crate) fn within(self, map_cells: UVec2) -> Self {
        Self { first: self.first.min(map_cells), last: self.last.min(map_cells) }
    }

    /// The places of the tiles of `side` cells that hold any of these samples, their borders included.
    pub(crate) fn tiles(self, side: u32, map_cells: UVec2) -> impl Iterator<Item = UVec2> + Clone {
        let first = self.first.saturating_sub(UVec2::ONE) / side;
        let last = self.last.min(map_cells - 1) / side;
        coordinates(last - first + 1).map(move |at| first + at)
    }

    /// The smallest region that holds both.
    pub(crate) fn union(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), last: self.last.max(other.last) }
    }

    /// The number of samples.
    pub(crate) fn area(self) -> u64 {
        (self.cells() + 1).as_u64vec2().element_product()
    }

    /// Whether the two share a sample.
    pub fn touches(self, other: Self) -> bool {
        self.first.cmple(other.last).all() && other.first.cmple(self.last).all()
    }
}

/// How many tiles of `side` cells cover `cells`, across and down.
pub(crate) fn tile_count(cells: UVec2, side: u32) -> UVec2 {
    cells.map(|cells| cells.div_ceil(side))
}

/// The lowest and highest of some heights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HeightRange {
    /// The lowest.
    pub low: f32,
    /// The highest.
    pub high: f32,
}

impl HeightRange {
    /// The range of no heights, which any other replaces in a union.
    pub(crate) const EMPTY: Self = Self { low: f32::INFINITY, high: f32::NEG_INFINITY };

    pub(crate) const ZERO: Self = Self { low: 0.0, high: 0.0 };

    pub(crate) fn non_empty(self) -> Option<Self> {
        (self.low <= self.high).then_some(self)
    }

    pub(crate) fn span(self) -> f32 {
        self.high - self.low
    }

    /// Holds every sum of a height in this range and one in the other.
    pub(crate) fn plus(self, other: Self) -> Self {
        Self { low: self.low + other.low, high: self.high + other.high }
    }

    pub(crate) fn of(heights: &[f32]) -> Self {
        let (fours, rest) = heights.as_chunks();
        let (low, high) = fours.iter().fold((Vec4::INFINITY, Vec4::NEG_INFINITY), |(low, high), &four| {
            // Unlike `min` and `max`, this passes over a void's NaN on every processor.
            let four = Vec4::from(four);
            (Vec4::select(four.cmplt(low), four, low), Vec4::select(four.cmpgt(high), four, high))
        });
        let range = Self { low: low.min_element(), high: high.max_element() };
        rest.iter().fold(range, |range, &height| range.union(Self { low: height, high: height }))
    }

    pub(crate) fn widened(self, margin: f32) -> Self {
        Self { low: self.low - margin, high: self.high + margin }
    }

    pub(crate) fn intersection(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }
}

/// Every (column, row) of a rectangle of this size, row by row.
pub(crate) fn coordinates(size: UVec2) -> impl Iterator<Item = UVec2> + Clone {
    (0..size.y).flat_map(move |row| (0..size.x).map(move |column| UVec2::new(column, row)))
}
