//! Which samples of a map a grid holds, and copying between grids that hold some of the same ones.

use std::ops::Range;

use glam::UVec2;

use super::grid::Grid;
use super::region::{Region, coordinates, tile_count};

/// Every `stride`th sample of a region, and its last row and column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sampling {
    pub region: Region,
    pub stride: u32,
}

impl Sampling {
    pub fn size(self) -> UVec2 {
        tile_count(self.region.cells(), self.stride) + 1
    }

    /// The sample of the map at an index of the grid.
    pub fn position(self, index: UVec2) -> UVec2 {
        (self.region.first + index * self.stride).min(self.region.last)
    }

    /// Those of these samples that a region holds: the index of each here, and its offset in the region.
    pub fn within(self, region: Region) -> impl Iterator<Item = (UVec2, UVec2)> {
        let [columns, rows] = [0, 1].map(|axis| self.spanned_along(axis, region));
        coordinates(UVec2::new(columns.len() as u32, rows.len() as u32)).map(move |at| {
            let index = at + UVec2::new(columns.start, rows.start);
            (index, self.position(index) - region.first)
        })
    }

    /// Copies into `values` those of these samples that another grid spans. It must have every one of them.
    pub fn fill<T: Copy>(self, values: &mut Grid<T>, (other, from): (&Grid<T>, Self)) {
        let [columns, rows] = [0, 1].map(|axis| self.spanned_along(axis, from.region));
        let Some(last_column) = columns.clone().last() else { return };
        let index_in_other =
            |column, row| tile_count(self.position(UVec2::new(column, row)) - from.region.first, from.stride);
        let step = (self.stride / from.stride) as usize;
        for row in rows {
            let first = index_in_other(columns.start, row);
            let from_row = &other.row(first.y)[first.x as usize..];
            let row_values = values.row_mut(row);
            // The last column may be nearer than a stride to the one before.
            row_values[last_column as usize] = other[index_in_other(last_column, row)];
            let before_last = &mut row_values[columns.start as usize..last_column as usize];
            if step == 1 {
                before_last.copy_from_slice(&from_row[..before_last.len()]);
            } else {
                before_last.iter_mut().enumerate().for_each(|(index, value)| *value = from_row[index * step]);
            }
        }
    }

    /// The indices of those columns or rows that a region spans.
    fn spanned_along(self, axis: usize, region: Region) -> Range<u32> {
        let first = self.region.first[axis];
        let last = self.region.last[axis];
        if region.first[axis] > last || region.last[axis] < first {
            return 0..0;
        }
        let start = region.first[axis].saturating_sub(first).div_ceil(self.stride);
        let end = if region.last[axis] >= last {
            self.size()[axis]
        } else {
            (region.last[axis] - first) / self.stride + 1
        };
        start..end
    }
}
