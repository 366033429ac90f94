//! Greedy insertion: keep adding the point that the mesh misses most (Garland and Heckbert, "Fast
//! Polygonal Approximation of Terrains and Height Fields", 1995).

use std::collections::BinaryHeap;

use glam::UVec2;

use super::delaunay::{Delaunay, TriangleId};
use super::deviation;
use super::deviation::Deviation;
use crate::terrain::Surface;

/// A glance at a triangle takes in about this many rows of samples.
const GLANCE_ROWS: u32 = 6;

/// An irregular mesh over a surface, which can be refined again and again.
pub(crate) struct GreedyMesh<'a> {
    surface: Surface<'a>,
    delaunay: Delaunay,
    measures: Vec<Measure>,
    /// Distances, as bits that sort as they do. An entry is stale if its triangle now measures otherwise.
    worst_first: BinaryHeap<(u32, TriangleId)>,
}

#[derive(Clone, Copy, Default)]
struct Measure {
    deviation: Deviation,
    /// Most triangles are soon replaced, so each gets only a glance until no glance finds fault.
    thorough: bool,
}

impl<'a> GreedyMesh<'a> {
    /// Starts with two triangles.
    pub fn new(surface: Surface<'a>) -> Self {
        let delaunay = Delaunay::new(surface.extent);
        let mut mesh = Self { surface, delaunay, measures: Vec::new(), worst_first: BinaryHeap::new() };
        mesh.glance_at(0);
        mesh.glance_at(1);
        mesh
    }

    /// Adds points until the mesh is within `tolerance` or one more could exceed `most_triangles`.
    /// Returns the greatest vertical distance left anywhere between mesh and surface.
    pub fn refine(&mut self, tolerance: f32, most_triangles: usize) -> f32 {
        // If the triangles are going to run out, some must be left for what only a thorough measure finds.
        for most in [2, 4, 8, usize::MAX].map(|parts| most_triangles - most_triangles / parts) {
            loop {
                while self.triangles().len() + 2 <= most
                    && let Some(triangle) = self.pop_worse_than(tolerance)
                {
                    self.insert_worst_point(triangle);
                }
                if !self.measure_thoroughly() {
                    break;
                }
            }
        }
        self.measures.iter().map(|measure| measure.deviation.distance).fold(0.0, f32::max)
    }

    /// The vertices' positions, in the order they were added.
    pub fn points(&self) -> &[UVec2] {
        self.delaunay.points()
    }

    /// Indices into the points, anticlockwise seen from above.
    pub fn triangles(&self) -> &[[u32; 3]] {
        self.delaunay.triangles()
    }

    fn pop_worse_than(&mut self, tolerance: f32) -> Option<TriangleId> {
        while let Some(&(bits, triangle)) = self.worst_first.peek()
            && f32::from_bits(bits) > tolerance
        {
            self.worst_first.pop();
            if self.measures[triangle].deviation.distance.to_bits() == bits {
                return Some(triangle);
            }
        }
        None
    }

    fn insert_worst_point(&mut self, triangle: TriangleId) {
        let candidates = self.measures[triangle].deviation.candidates;
        if candidates.into_iter().any(|point| self.delaunay.insert(point, triangle)) {
            let survived = !self.delaunay.newest().contains(&triangle);
            for i in 0..self.delaunay.newest().len() {
                self.glance_at(self.delaunay.newest()[i]);
            }
            // The end of a crossed edge may lie outside the triangle and leave it as it was.
            if survived {
                self.record(triangle, self.measures[triangle]);
            }
        }
    }

    fn glance_at(&mut self, triangle: TriangleId) {
        let corners = self.delaunay.corners(triangle);
        let deviation = deviation::at_samples(&self.surface, corners, self.glance_step(corners));
        self.measures.resize(self.triangles().len(), Measure::default());
        self.record(triangle, Measure { deviation, thorough: false });
    }

    fn glance_step(&self, corners: [UVec2; 3]) -> u32 {
        let rows = deviation::rows_of(&self.surface, corners);
        ((rows.end() - rows.start()) / GLANCE_ROWS).max(1)
    }

    /// False if there were none left to measure.
    fn measure_thoroughly(&mut self) -> bool {
        let mut any = false;
        for triangle in 0..self.measures.len() {
            let Measure { deviation: mut sample, thorough: false } = self.measures[triangle] else {
                continue;
            };
            let corners = self.delaunay.corners(triangle);
            if self.glance_step(corners) > 1 {
                sample = deviation::at_samples(&self.surface, corners, 1);
            }
            let crossing = deviation::at_crossings(&self.surface, corners);
            let deviation = if crossing.distance > sample.distance { crossing } else { sample };
            self.record(triangle, Measure { deviation, thorough: true });
            any = true;
        }
        any
    }

    fn record(&mut self, triangle: TriangleId, measure: Measure) {
        self.measures[triangle] = measure;
        if measure.deviation.distance > 0.0 {
            self.worst_first.push((measure.deviation.distance.to_bits(), triangle));
        }
    }
}
