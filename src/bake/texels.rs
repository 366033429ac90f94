//! Where a texture's texels lie on the map.

use glam::{DVec2, UVec2};

use crate::terrain::{Grid, Region, interpolate};

/// Evenly spaced positions on the map, in samples.
#[derive(Clone, Copy)]
pub(crate) struct Texels {
    pub first: DVec2,
    pub step: DVec2,
    pub count: UVec2,
}

impl Texels {
    /// The samples round them, on a map of this many cells.
    pub(super) fn region(self, map_cells: UVec2) -> Region {
        let last = self.first + (self.count - 1).as_dvec2() * self.step;
        Region { first: self.first.as_uvec2(), last: last.ceil().as_uvec2().min(map_cells) }
    }

    /// The position of each column, or of each row.
    pub(super) fn along(self, axis: usize) -> impl ExactSizeIterator<Item = f64> {
        (0..self.count[axis]).map(move |index| self.first[axis] + f64::from(index) * self.step[axis])
    }

    /// A grid's value at each texel, interpolated. Given a position on the map and its axis, `place` gives the index in
    /// the grid.
    pub(super) fn read(self, grid: &Grid<f32>, place: impl Fn(f64, usize) -> f64) -> Grid<f32> {
        let place = &place;
        let [columns, rows] = [0, 1].map(|axis| {
            self.along(axis).map(move |position| {
                let place = place(position, axis);
                let index = (place as u32).min(grid.size()[axis] - 2);
                (index, (place - f64::from(index)) as f32)
            })
        });
        interpolate(grid, columns, rows)
    }
}

/// The size of a texture that shows all of a map's shape: at least a texel a cell, and two on a small map.
pub(crate) fn map_texels(cells: UVec2) -> UVec2 {
    cells.map(|cells| (2 * cells).min(cells.max(1024)).next_power_of_two())
}
