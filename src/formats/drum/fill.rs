//! Filling voids a tile at a time, so that neighbouring tiles agree along their border.
//!
//! A void corner takes the nearest height, a border depends only on itself, and the inside on the borders.

use glam::{FloatExt, UVec2};

use super::layout::TILE;
use crate::formats::map::fill_voids;
use crate::terrain::{Grid, NodeId, Region, Tree, tile_count};

/// Looks for the height that is nearest to each corner of a tile, among the samples nearer to no other.
pub(super) struct CornerSearch {
    cells: UVec2,
    /// The squared distance, and the height.
    nearest: Grid<(u32, f32)>,
}

impl CornerSearch {
    pub fn new(Tree { cells, .. }: Tree) -> Self {
        Self { cells, nearest: Grid::from_fn(tile_count(cells, TILE) + 1, |_| (u32::MAX, f32::NAN)) }
    }

    pub fn add(&mut self, region: Region, heights: &Grid<f32>) {
        let [columns, rows] = [0, 1].map(|axis| {
            let nearest_corner = |position: u32| {
                let before = position / TILE;
                let back = position % TILE;
                let ahead = ((before + 1) * TILE).min(self.cells[axis]) - position;
                if back <= ahead { (before, back * back) } else { (before + 1, ahead * ahead) }
            };
            (region.first[axis]..=region.last[axis]).map(nearest_corner).collect::<Vec<_>>()
        });
        for (row, (corner_row, down)) in (0..).zip(rows) {
            for (&height, &(corner_column, across)) in heights.row(row).iter().zip(&columns) {
                let nearest = &mut self.nearest[UVec2::new(corner_column, corner_row)];
                if across + down < nearest.0 && !height.is_nan() {
                    *nearest = (across + down, height);
                }
            }
        }
    }

    pub fn finish(self) -> Filler {
        let mut corners = Grid::from_fn(self.nearest.size(), |at| self.nearest[at].1);
        fill_voids(&mut corners);
        Filler { corners }
    }
}

pub(super) struct Filler {
    corners: Grid<f32>,
}

impl Filler {
    /// The filler of a map with no voids.
    pub fn unneeded() -> Self {
        Self { corners: Grid::filled(UVec2::ZERO, 0.0) }
    }

    pub fn fill(&self, node: NodeId, heights: &mut Grid<f32>) {
        let last = heights.size() - 1;
        for corner in (Region { first: UVec2::ZERO, last: UVec2::ONE }).corners() {
            heights[corner * last] = self.corners[node.at + corner];
        }
        for row in [0, last.y] {
            bridge(heights, last.x, |column| UVec2::new(column, row));
        }
        for column in [0, last.x] {
            bridge(heights, last.y, |row| UVec2::new(column, row));
        }
        fill_voids(heights);
    }
}

/// Draws a straight line over each run of voids along a border whose ends are known.
fn bridge(heights: &mut Grid<f32>, last: u32, at: impl Fn(u32) -> UVec2) {
    let known: Vec<u32> = (0..=last).filter(|&step| !heights[at(step)].is_nan()).collect();
    for (&from, &to) in known.iter().zip(&known[1..]) {
        for step in from + 1..to {
            heights[at(step)] =
                heights[at(from)].lerp(heights[at(to)], (step - from) as f32 / (to - from) as f32);
        }
    }
}
