//! A node's samples while a file is written, with bounds on how far the full-resolution surface is from them.
//!
//! Halving a node adds what its own samples depart by to the bounds that its cells had, so the bounds hold
//! at every level though the full-resolution heights are seen only once. Each sum is looser than the last, so at the
//! finer strides the distance is also measured outright.

use std::array;

use glam::{DVec2, UVec2};

use super::index::Summary;
use super::layout::TILE;
use crate::terrain::{
    Grid, HeightRange, NodeId, Region, Surface, Tree, coordinates, crease, thinning_error, tile_count,
};

/// Covers the rounding of every level's bounds to `f32`.
const SAFETY: f32 = 1.0 + 1e-5;

/// How many strides, from 2 up, have their slack measured.
const MEASURED_STRIDES: usize = 6;

/// The slack of a region at each of those strides.
type MeasuredSlacks = [f32; MEASURED_STRIDES];

pub(super) struct NodeSamples {
    pub node: NodeId,
    pub heights: Grid<f32>,
    /// 1 in a large void, and 0 elsewhere.
    pub gaps: Grid<u8>,
    /// For each cell, how far the full-resolution surface goes below and above its two triangles.
    departures: Grid<HeightRange>,
    range: HeightRange,
    /// The largest slack among the children.
    finer_slack: f32,
    measured: MeasuredSlacks,
    /// Cells that children have yet to fill.
    missing: u32,
}

/// A node at twice its stride, which is up to a quarter of its parent.
pub(super) struct Quarter {
    pub node: NodeId,
    pub summary: Summary,
    heights: Grid<f32>,
    gaps: Grid<u8>,
    departures: Grid<HeightRange>,
    measured: MeasuredSlacks,
}

impl NodeSamples {
    pub fn full_resolution(node: NodeId, heights: Grid<f32>, gaps: Grid<u8>) -> Self {
        let departures = Grid::filled(heights.size() - 1, HeightRange::ZERO);
        let range = HeightRange::of(heights.values());
        // A measure's rounding grows with the relief, however small the measure is.
        let rounding = 4.0 * f32::EPSILON * range.span();
        let measured = array::from_fn(|index| thinning_error(&heights, 2 << index) + rounding);
        Self { node, heights, gaps, departures, range, finer_slack: 0.0, measured, missing: 0 }
    }

    /// A node that waits for its quarters.
    pub fn blank(node: NodeId, tree: Tree) -> Self {
        let size = tree.sampling(node).size();
        Self {
            node,
            heights: Grid::filled(size, 0.0),
            gaps: Grid::filled(size, 0),
            departures: Grid::filled(size - 1, HeightRange::ZERO),
            range: HeightRange::EMPTY,
            finer_slack: 0.0,
            measured: MeasuredSlacks::default(),
            missing: (size - 1).element_product(),
        }
    }

    pub fn is_complete(&self) -> bool {
        self.missing == 0
    }

    pub fn add(&mut self, quarter: &Quarter) {
        let corner = quarter.node.at % 2 * (TILE / 2);
        self.heights.paste(&quarter.heights, corner);
        self.gaps.paste(&quarter.gaps, corner);
        self.departures.paste(&quarter.departures, corner);
        self.range = self.range.union(quarter.summary.range);
        self.finer_slack = self.finer_slack.max(quarter.summary.slacks[1]);
        self.measured = array::from_fn(|index| self.measured[index].max(quarter.measured[index]));
        self.missing -= quarter.departures.size().element_product();
    }

    pub fn halved(&self, tree: Tree) -> Quarter {
        let cells = self.departures.size();
        let stride = self.node.stride();
        let heights = self.heights.thinned(Region::whole(cells), 2);
        let extent = tree.region(self.node).cells();
        let coarse = Surface::new(&heights, 2 * stride, extent);
        let departures = Grid::from_fn(tile_count(cells, 2), |cell| {
            let is_whole = ((cell + 1) * 2 * stride).cmple(extent).all();
            if is_whole { self.departure_of_square(cell * 2) } else { self.departure_at_edge(cell, coarse) }
        });
        let level = self.node.level;
        let slacks =
            [self.finer_slack, self.slack(level, &self.departures), self.slack(level + 1, &departures)];
        let summary = Summary { range: self.range, slacks };
        Quarter {
            node: self.node,
            gaps: self.halved_gaps(),
            summary,
            heights,
            departures,
            measured: self.measured,
        }
    }

    /// The slack at a level's stride, whose cells have these departures.
    fn slack(&self, level: u32, departures: &Grid<HeightRange>) -> f32 {
        let HeightRange { low, high } =
            departures.values().iter().copied().fold(HeightRange::ZERO, HeightRange::union);
        let measured = level.checked_sub(1).and_then(|index| self.measured.get(index as usize));
        high.max(-low).min(measured.copied().unwrap_or(f32::INFINITY)) * SAFETY
    }

    /// If thinning would lose them all, a sample beside one is marked. So a tile with no marks has no gaps under it.
    fn halved_gaps(&self) -> Grid<u8> {
        let mut halved = self.gaps.thinned(Region::whole(self.departures.size()), 2);
        if self.gaps.values().contains(&1)
            && !halved.values().contains(&1)
            && let Some(lost) = coordinates(self.gaps.size()).find(|&at| self.gaps[at] == 1)
        {
            // The border is shared with the next quarter, which would paste over the mark.
            let inside = (lost / 2).max(UVec2::ONE).min(halved.size() - 2);
            halved[inside] = 1;
        }
        halved
    }

    /// Each fine triangle lies within a coarse one, so the two differ most at a sample.
    fn departure_of_square(&self, first: UVec2) -> HeightRange {
        let row = |row| {
            let heights = &self.heights.row(first.y + row)[first.x as usize..][..3];
            [heights[0], heights[1], heights[2]].map(f64::from)
        };
        let [nw, n, ne] = row(0);
        let [w, centre, e] = row(1);
        let [sw, s, se] = row(2);
        let off = |height: f64, a: f64, b: f64| (height - (a + b) / 2.0) as f32;
        let n = off(n, nw, ne);
        let w = off(w, nw, sw);
        let e = off(e, ne, se);
        let s = off(s, sw, se);
        let centre = off(centre, ne, sw);
        let within = |step, across: f32, down: f32| {
            let HeightRange { low, high } = self.departures[first + step];
            HeightRange {
                low: low + across.min(down).min(centre).min(0.0),
                high: high + across.max(down).max(centre).max(0.0),
            }
        };
        let north = within(UVec2::ZERO, n, w).union(within(UVec2::X, n, e));
        north.union(within(UVec2::Y, s, w)).union(within(UVec2::ONE, s, e))
    }

    /// The diagonal of a narrow cell crosses fine triangles, where its crease adds to what the samples show.
    fn departure_at_edge(&self, cell: UVec2, coarse: Surface) -> HeightRange {
        let fine = Surface::new(&self.heights, self.node.stride(), coarse.extent);
        let corners = |first| Region { first, last: first + 1 }.corners();

        let size = |surface: Surface, cell| -> DVec2 {
            (surface.position(cell + 1) - surface.position(cell)).as_dvec2()
        };
        let parts = coordinates((self.departures.size() - cell * 2).min(UVec2::splat(2)));
        let departures = parts.map(|step| cell * 2 + step).map(|part| {
            let off = |at| f64::from(self.heights[at]) - coarse.height_at(fine.position(at).as_dvec2());
            let at_corners = HeightRange::of(&corners(part).map(|corner| off(corner) as f32));
            let crease =
                crease(coarse.heights.cell(cell), (size(fine, part) / size(coarse, cell)).element_sum())
                    as f32;
            let HeightRange { low, high } = self.departures[part];
            HeightRange {
                low: low + at_corners.low + crease.min(0.0),
                high: high + at_corners.high + crease.max(0.0),
            }
        });
        departures.fold(HeightRange::ZERO, HeightRange::union)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slack_covers_a_bend_that_rounding_hides() {
        let row = [0.1, 50.1, 100.1_f32];
        let bend = (f64::from(row[1]) - (f64::from(row[0]) + f64::from(row[2])) / 2.0).abs();
        let heights = Grid::from_fn(UVec2::splat(3), |at| row[at.x as usize]);
        assert!(f64::from(thinning_error(&heights, 2)) < bend);

        let tree = Tree::new(UVec2::splat(2), TILE);
        let samples = NodeSamples::full_resolution(tree.root(), heights, Grid::filled(UVec2::splat(3), 0));
        let [.., at_stride_2] = samples.halved(tree).summary.slacks;
        assert!(f64::from(at_stride_2) >= bend);
    }
}
