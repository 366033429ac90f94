//! The triangulated surface through a grid of heights.

use glam::{DVec2, UVec2};

use super::Grid;

/// Heights at every `stride`th sample and at the last, so the last row and column of cells may be narrow.
/// Each cell is split along the diagonal from its north-east to its south-west corner.
///
/// An *index* counts these heights; a *position* counts samples at full resolution.
#[derive(Clone, Copy)]
pub(crate) struct Surface<'a> {
    pub heights: &'a Grid<f32>,
    pub stride: u32,
    /// The position of the last height.
    pub extent: UVec2,
}

/// A place where a straight line passes over an edge of the surface.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crossing {
    /// How far along the line, from 0 to 1.
    pub along: f64,
    pub height: f64,
    /// The indices of the edge's ends, the nearer first.
    pub ends: [UVec2; 2],
}

impl<'a> Surface<'a> {
    pub fn full_resolution(heights: &'a Grid<f32>) -> Self {
        Self { heights, stride: 1, extent: heights.size() - 1 }
    }

    pub fn position(&self, index: UVec2) -> UVec2 {
        (index * self.stride).min(self.extent)
    }

    /// The index of the first height at or after a position.
    pub fn index(&self, position: UVec2) -> UVec2 {
        position.map(|along| along.div_ceil(self.stride))
    }

    /// The heights at a cell's north-west, north-east, south-west and south-east corners.
    pub fn cell(&self, index: UVec2) -> [f64; 4] {
        [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|corner| f64::from(self.heights[index + corner]))
    }

    /// The cell under a position on the surface, and how far across and down it the position lies.
    pub fn locate(&self, position: DVec2) -> (UVec2, DVec2) {
        let cell = (position.as_uvec2() / self.stride).min(self.heights.size() - 2);
        let (first, last) = (self.position(cell).as_dvec2(), self.position(cell + 1).as_dvec2());
        (cell, (position - first) / (last - first))
    }

    pub fn height_at(&self, position: DVec2) -> f64 {
        let (cell, within) = self.locate(position);
        height_in_cell(self.cell(cell), within)
    }

    /// Visits each edge that the line between two positions crosses. With the heights that the line passes
    /// exactly over, these are all the places where the surface bends beneath it.
    pub fn crossings(&self, from: UVec2, to: UVec2, mut visit: impl FnMut(Crossing)) {
        let (start, travel) = (from.as_dvec2(), to.as_dvec2() - from.as_dvec2());
        if travel.x == 0.0 || travel.y == 0.0 {
            return;
        }
        let mut cross = |along, a: UVec2, b: UVec2, share: f64| {
            let height = f64::from(self.heights[a]) * (1.0 - share) + f64::from(self.heights[b]) * share;
            visit(Crossing { along, height, ends: if share < 0.5 { [a, b] } else { [b, a] } });
        };
        let forward = UVec2::from(travel.cmpgt(DVec2::ZERO));
        let step = travel.signum().as_ivec2();
        let mut cell = self.index(from) + forward - 1;
        let mut entered = 0.0;
        loop {
            let (first, last) = (self.position(cell).as_dvec2(), self.position(cell + 1).as_dvec2());
            let within = |along: f64| (start + travel * along - first) / (last - first);
            let exits = (self.position(cell + forward).as_dvec2() - start) / travel;
            let left = exits.min_element();

            let (before, after) = (within(entered).element_sum() - 1.0, within(left).element_sum() - 1.0);
            if before * after < 0.0 {
                let along = entered + (left - entered) * before / (before - after);
                cross(along, cell + UVec2::X, cell + UVec2::Y, within(along).y);
            }
            if left >= 1.0 {
                return;
            }
            if exits.x < exits.y {
                let north = cell + forward * UVec2::X;
                cross(left, north, north + UVec2::Y, within(left).y);
            } else if exits.y < exits.x {
                let west = cell + forward * UVec2::Y;
                cross(left, west, west + UVec2::X, within(left).x);
            }
            cell = cell.wrapping_add_signed(step * glam::IVec2::from(exits.cmple(DVec2::splat(left))));
            entered = left;
        }
    }
}

/// The height at a place in a cell, from 0 to 1 across and down.
pub(super) fn height_in_cell([nw, ne, sw, se]: [f64; 4], within: DVec2) -> f64 {
    let past_diagonal = (within.element_sum() - 1.0).max(0.0);
    nw + (ne - nw) * within.x + (sw - nw) * within.y + (nw + se - ne - sw) * past_diagonal
}
