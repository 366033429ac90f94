//! A rectangle of values, stored row by row.

use std::ops::{Add, Index, IndexMut, Mul};

use glam::{UVec2, Vec2};

use super::region::{HeightRange, Region, tile_count};

/// A rectangle of values, indexed by (column, row). Row 0 is north.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid<T> {
    size: UVec2,
    values: Vec<T>,
}

impl<T> Grid<T> {
    /// Wraps values given row by row, or returns `None` if they do not fill `size` exactly.
    pub fn new(size: UVec2, values: Vec<T>) -> Option<Self> {
        (values.len() as u64 == size.as_u64vec2().element_product()).then_some(Self { size, values })
    }

    /// Makes a grid by asking for the value at each (column, row).
    pub fn from_fn(size: UVec2, mut value_at: impl FnMut(UVec2) -> T) -> Self {
        let mut values = Vec::with_capacity(size.x as usize * size.y as usize);
        for row in 0..size.y {
            values.extend((0..size.x).map(|column| value_at(UVec2::new(column, row))));
        }
        Self { size, values }
    }

    /// Columns and rows.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Every value, row by row.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// Every value, row by row, to be changed.
    pub fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }

    /// One row, west to east.
    pub fn row(&self, row: u32) -> &[T] {
        &self.values[self.offset(UVec2::new(0, row))..][..self.size.x as usize]
    }

    /// Changes each value, in the same memory if the new ones are of the same size.
    #[cfg(feature = "formats")]
    pub(crate) fn map<U>(self, change: impl FnMut(T) -> U) -> Grid<U> {
        Grid { size: self.size, values: self.values.into_iter().map(change).collect() }
    }

    pub(crate) fn row_mut(&mut self, row: u32) -> &mut [T] {
        let start = self.offset(UVec2::new(0, row));
        &mut self.values[start..][..self.size.x as usize]
    }

    fn offset(&self, at: UVec2) -> usize {
        // A row that is out of range fails when the values are indexed.
        assert!(at.x < self.size.x, "a column is outside the grid");
        at.y as usize * self.size.x as usize + at.x as usize
    }
}

impl<T: Copy> Grid<T> {
    /// The same value everywhere.
    pub fn filled(size: UVec2, value: T) -> Self {
        Self { size, values: vec![value; size.x as usize * size.y as usize] }
    }

    /// The value between the four round a place, which must not be negative. The last row and column go on for ever.
    pub(crate) fn interpolated_as<V>(&self, place: Vec2, convert: impl Fn(T) -> V) -> V
    where
        V: Add<Output = V> + Mul<f32, Output = V>,
    {
        let first = place.as_uvec2().min(self.size - 1);
        let last = (first + 1).min(self.size - 1);
        let share = place - first.as_vec2();
        let along = |row| {
            convert(self[first.with_y(row)]) * (1.0 - share.x) + convert(self[last.with_y(row)]) * share.x
        };
        along(first.y) * (1.0 - share.y) + along(last.y) * share.y
    }

    /// Copies a smaller grid into this one, with its first value at `corner`.
    pub(crate) fn paste(&mut self, part: &Self, corner: UVec2) {
        for row in 0..part.size.y {
            self.row_mut(corner.y + row)[corner.x as usize..][..part.size.x as usize]
                .copy_from_slice(part.row(row));
        }
    }

    /// Every `stride`th value of a region, and its last row and column.
    pub(crate) fn thinned(&self, region: Region, stride: u32) -> Self {
        let size = tile_count(region.cells(), stride) + 1;
        let mut values = Vec::with_capacity(size.x as usize * size.y as usize);
        for row in (0..size.y).map(|row| self.row((region.first.y + row * stride).min(region.last.y))) {
            let before_last = &row[region.first.x as usize..region.last.x as usize];
            match stride {
                1 => values.extend(before_last),
                _ => values.extend(before_last.iter().step_by(stride as usize)),
            }
            values.push(row[region.last.x as usize]);
        }
        Self { size, values }
    }
}

impl Grid<f32> {
    pub(crate) fn range_of(&self, Region { first, last }: Region) -> HeightRange {
        (first.y..=last.y)
            .map(|row| HeightRange::of(&self.row(row)[first.x as usize..=last.x as usize]))
            .fold(HeightRange::EMPTY, HeightRange::union)
    }

    /// The north-west, north-east, south-west and south-east values of the cell that starts at `first`.
    pub(crate) fn cell(&self, first: UVec2) -> [f64; 4] {
        Region { first, last: first + 1 }.corners().map(|corner| self[corner].into())
    }
}

impl<T> Index<UVec2> for Grid<T> {
    type Output = T;

    fn index(&self, at: UVec2) -> &T {
        &self.values[self.offset(at)]
    }
}

impl<T> IndexMut<UVec2> for Grid<T> {
    fn index_mut(&mut self, at: UVec2) -> &mut T {
        let offset = self.offset(at);
        &mut self.values[offset]
    }
}
