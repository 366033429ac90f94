//! Which samples of a map a grid holds, and copying between grids that hold some of the same ones.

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
        let [columns, rows] = [0, 1].map(|axis| self.shared_along(axis, Self { region, stride: 1 }));
        coordinates(UVec2::new(columns.len() as u32, rows.len() as u32)).map(move |at| {
            let column = columns[at.x as usize];
            let row = rows[at.y as usize];
            (UVec2::new(column.0 as u32, row.0 as u32), UVec2::new(column.1 as u32, row.1 as u32))
        })
    }

    /// Copies into `values` those of these samples that another grid spans. It must have every one of them.
    pub fn fill<T: Copy>(self, values: &mut Grid<T>, (other, from): (&Grid<T>, Self)) {
        let [columns, rows] = [0, 1].map(|axis| self.shared_along(axis, from));
        let (Some(&(first, from_first)), width) = (columns.first(), values.size().x as usize) else { return };
        let is_one_run =
            columns.last().is_some_and(|&(last, from_last)| from_last - from_first == last - first);
        for (row, from_row) in rows {
            let row = &mut values.values_mut()[row * width..][..width];
            let from_row = other.row(from_row as u32);
            if is_one_run {
                row[first..][..columns.len()].copy_from_slice(&from_row[from_first..][..columns.len()]);
            } else {
                columns.iter().for_each(|&(column, from_column)| row[column] = from_row[from_column]);
            }
        }
    }

    /// The columns or the rows that both span, each as its index here and in the other.
    fn shared_along(self, axis: usize, other: Self) -> Vec<(usize, usize)> {
        let Region { first, last } = self.region;
        let held = other.region;
        let start = (held.first[axis].clamp(first[axis], last[axis]) - first[axis]).div_ceil(self.stride);
        let positions = (start..self.size()[axis])
            .map(|index| (index, (first[axis] + index * self.stride).min(last[axis])));
        let shared =
            positions.take_while(|(_, position)| (held.first[axis]..=held.last[axis]).contains(position));
        shared
            .map(|(index, position)| {
                (index as usize, (position - held.first[axis]).div_ceil(other.stride) as usize)
            })
            .collect()
    }
}
