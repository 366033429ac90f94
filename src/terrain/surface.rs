//! The triangulated surface through a grid of heights.

use glam::{DVec2, UVec2};

use super::grid::Grid;

/// Heights at every `stride`th sample and at the last, so the last row and column of cells may be narrow.
/// Each cell is split along the diagonal from its north-east to its south-west corner.
///
/// An *index* counts these heights; a *position* counts samples at full resolution.
#[derive(Clone, Copy)]
pub(crate) struct Surface<'a> {
    pub heights: &'a Grid<f32>,
    /// A power of two.
    pub stride: u32,
    /// The position of the last height.
    pub extent: UVec2,
    /// One over the size of a whole cell, and of the last.
    per_cell: DVec2,
    per_last_cell: DVec2,
}

impl<'a> Surface<'a> {
    pub fn new(heights: &'a Grid<f32>, stride: u32, extent: UVec2) -> Self {
        let per_last_cell = (extent - (heights.size() - 2) * stride).as_dvec2().recip();
        Self { heights, stride, extent, per_cell: DVec2::splat(stride.into()).recip(), per_last_cell }
    }

    #[inline]
    pub fn position(&self, index: UVec2) -> UVec2 {
        (index * self.stride).min(self.extent)
    }

    /// The index of the first height at or after a position.
    #[inline]
    pub fn index(&self, position: UVec2) -> UVec2 {
        (position + (self.stride - 1)) >> self.stride.trailing_zeros()
    }

    /// The cell under a position on the surface, and how far across and down it the position lies.
    #[inline]
    pub fn locate(&self, position: DVec2) -> (UVec2, DVec2) {
        let last = self.heights.size() - 2;
        let cell = (position * self.per_cell).as_uvec2().min(last);
        let per_cell = DVec2::select(cell.cmpeq(last), self.per_last_cell, self.per_cell);
        (cell, (position - (cell * self.stride).as_dvec2()) * per_cell)
    }

    #[inline]
    pub fn height_at(&self, position: DVec2) -> f64 {
        let (cell, within) = self.locate(position);
        let [north, south] = [cell.y, cell.y + 1].map(|row| &self.heights.row(row)[cell.x as usize..][..2]);
        height_in_cell([north[0].into(), north[1].into(), south[0].into(), south[1].into()], within)
    }

    /// The rise across and down a whole cell, of the triangle at a position.
    pub fn slope_at(&self, position: DVec2) -> DVec2 {
        let (first, within) = self.locate(position);
        let [nw, ne, sw, se] = self.heights.cell(first);
        if within.element_sum() <= 1.0 { DVec2::new(ne - nw, sw - nw) } else { DVec2::new(se - sw, se - ne) }
    }
}

/// The height at a place in a cell, from 0 to 1 across and down.
pub(crate) fn height_in_cell([nw, ne, sw, se]: [f64; 4], within: DVec2) -> f64 {
    let past_diagonal = (within.element_sum() - 1.0).max(0.0);
    nw + (ne - nw) * within.x + (sw - nw) * within.y + (nw + se - ne - sw) * past_diagonal
}

/// What the fold along a cell's diagonal can hide from samples of its surface: how far a straight line between
/// two of them can be from it. They are up to `apart` apart, in shares of the cell's width plus its depth.
pub(crate) fn crease([nw, ne, sw, se]: [f64; 4], apart: f64) -> f64 {
    (nw + se - ne - sw) * apart / 4.0
}

/// The largest [`crease`] of some whole cells, without its sign.
pub(super) fn deepest_crease(heights: &Grid<f32>, cells: impl Iterator<Item = UVec2>) -> f32 {
    cells.map(|cell| crease(heights.cell(cell), 2.0).abs() as f32).fold(0.0, f32::max)
}
