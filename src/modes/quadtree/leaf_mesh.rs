//! Triangles for the leaves of a quadtree, with no cracks between leaves of any two sizes.
//!
//! A leaf is two triangles, split as a cell is. Where smaller leaves lie along its sides, it takes in their
//! corners, and the half that they belong to becomes a ladder between its two sides.

use glam::UVec2;

use crate::mesh::GridVertex;
use crate::terrain::{Grid, Region};

/// Vertices are shared through a table of this many recent ones, across and down. A miss only repeats one.
const RECENT: u32 = 64;

/// A node of the quadtree.
#[derive(Clone, Copy)]
pub(crate) struct Square {
    /// The node's side is 2 to this power, unless the map's edge cuts it off.
    pub level: u32,
    pub region: Region,
}

/// One of a leaf's two triangles, by its right angle.
#[derive(Clone, Copy, PartialEq)]
enum Half {
    NorthWest,
    SouthEast,
}

/// Leaves of one level, few enough for 16-bit indices.
pub(crate) struct LeafBatch {
    pub level: u32,
    pub vertices: Vec<GridVertex>,
    pub triangles: Vec<[u16; 3]>,
}

pub(crate) struct LeafMesher {
    samples: UVec2,
    /// A bit for each sample: whether a split put a vertex there, in the middle of a side.
    midpoints: Vec<u64>,
    /// The number of the vertex that was last made at each place. See [`RECENT`].
    recent: Grid<u16>,
    /// Scratch: the points along the two sides of a half.
    sides: [Vec<UVec2>; 2],
}

impl LeafMesher {
    pub fn new(samples: UVec2) -> Self {
        let midpoints = vec![0; (samples.x as usize * samples.y as usize).div_ceil(64)];
        Self {
            samples,
            midpoints,
            recent: Grid::from_fn(UVec2::splat(RECENT), |_| 0),
            sides: Default::default(),
        }
    }

    /// `splits` are the nodes that were split and `leaves` those to draw. Leaves of the same level should come
    /// together.
    pub fn mesh(
        &mut self,
        heights: &Grid<f32>,
        splits: impl Iterator<Item = Square>,
        leaves: impl Iterator<Item = Square>,
    ) -> Vec<LeafBatch> {
        self.midpoints.fill(0);
        for Square { level, region: Region { first, last } } in splits {
            let middle = (first + (1 << level) / 2).min(last);
            for midpoint in
                [first.with_x(middle.x), last.with_x(middle.x), first.with_y(middle.y), last.with_y(middle.y)]
            {
                self.mark_midpoint(midpoint);
            }
        }
        let mut batches = Vec::new();
        for leaf in leaves {
            self.find_sides(leaf, Half::NorthWest);
            self.add_half(heights, leaf.level, &mut batches);
            self.find_sides(leaf, Half::SouthEast);
            self.add_half(heights, leaf.level, &mut batches);
        }
        batches
    }

    /// Lists the points of each of a half's two sides, from the corner that the two share.
    fn find_sides(&mut self, leaf: Square, half: Half) {
        let [nw, ne, sw, se] = leaf.region.corners();
        let ends = match half {
            Half::NorthWest => [[nw, sw], [nw, ne]],
            Half::SouthEast => [[ne, se], [sw, se]],
        };
        let mut sides = std::mem::take(&mut self.sides);
        for (points, [first, last]) in sides.iter_mut().zip(ends) {
            points.clear();
            points.push(first);
            self.bisect(first, last, 1 << leaf.level, points);
            if half == Half::SouthEast {
                points.reverse();
            }
        }
        self.sides = sides;
    }

    /// Adds the points after `first`, up to `last`, of a side that would be `length` long if the map went on.
    fn bisect(&self, first: UVec2, last: UVec2, length: u32, points: &mut Vec<UVec2>) {
        let middle = (first + length / 2).min(last);
        if length > 1 && middle == last {
            self.bisect(first, last, length / 2, points);
        } else if length > 1 && self.is_midpoint(middle) {
            self.bisect(first, middle, length / 2, points);
            self.bisect(middle, last, length / 2, points);
        } else {
            points.push(last);
        }
    }

    /// Joins the two sides with a ladder of triangles, always stepping along the side whose next point is nearer the
    /// corner.
    fn add_half(&mut self, heights: &Grid<f32>, level: u32, batches: &mut Vec<LeafBatch>) {
        let [left, right] = &self.sides;
        let mut add = |corners: [UVec2; 3]| {
            if batches.last().is_none_or(|batch| batch.level != level || batch.vertices.len() + 3 > 1 << 16) {
                batches.push(LeafBatch { level, vertices: Vec::new(), triangles: Vec::new() });
            }
            let LeafBatch { vertices, triangles, .. } = batches.last_mut().expect("there is one now");
            triangles.push(corners.map(|corner| {
                let vertex = GridVertex::new(corner, heights[corner]);
                let recent = &mut self.recent[(corner >> level) % RECENT];
                if vertices.get(usize::from(*recent)) != Some(&vertex) {
                    *recent = vertices.len() as u16;
                    vertices.push(vertex);
                }
                *recent
            }));
        };
        add([left[0], left[1], right[1]]);
        let mut l = 1;
        let mut r = 1;
        while l + 1 < left.len() || r + 1 < right.len() {
            let reach = |side: &[UVec2], i: usize| {
                side.get(i + 1).map_or(u32::MAX, |point| point.manhattan_distance(side[0]))
            };
            if reach(left, l) <= reach(right, r) {
                add([left[l], left[l + 1], right[r]]);
                l += 1;
            } else {
                add([left[l], right[r + 1], right[r]]);
                r += 1;
            }
        }
    }

    fn mark_midpoint(&mut self, sample: UVec2) {
        let number = self.number_of(sample);
        self.midpoints[number / 64] |= 1 << (number % 64);
    }

    fn is_midpoint(&self, sample: UVec2) -> bool {
        let number = self.number_of(sample);
        self.midpoints[number / 64] >> (number % 64) & 1 == 1
    }

    fn number_of(&self, sample: UVec2) -> usize {
        sample.y as usize * self.samples.x as usize + sample.x as usize
    }
}
