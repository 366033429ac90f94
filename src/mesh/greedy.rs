//! Greedy insertion: keep adding the point that the mesh misses most (Garland and Heckbert, "Fast
//! Polygonal Approximation of Terrains and Height Fields", 1995).

use glam::UVec2;

use super::cut::Cutter;
use super::delaunay::{Delaunay, TriangleId};
use super::deviation::{self, Deviation, Rows};
use crate::terrain::{Coverage, Surface};

/// A round adds the points that are missed by at least this share of the worst. Triangles are measured only between
/// rounds, so those that come and go within one cost nothing.
const ROUND_SHARE: f32 = 0.3;

/// An irregular mesh over a surface, which can be refined again and again.
pub(crate) struct GreedyMesh<'a> {
    surface: Surface<'a>,
    cutter: Option<Cutter<'a>>,
    delaunay: Delaunay,
    measures: Vec<Measure>,
    tolerance: f32,
    /// The triangles beyond the tolerance, each as the bits of its distance above its number.
    faulty: Vec<u64>,
    /// Those that this round has made.
    unmeasured: Vec<TriangleId>,
    /// Those whose edges are yet to be measured. Some come twice.
    half_measured: Vec<TriangleId>,
}

#[derive(Clone, Copy, Default)]
struct Measure {
    deviation: Deviation,
    checked: Checked,
}

/// Most triangles are soon replaced, so each is looked at only until some fault is found.
#[derive(Clone, Copy, Default, PartialEq)]
enum Checked {
    Nothing,
    Samples(Rows),
    #[default]
    Everything,
}

impl<'a> GreedyMesh<'a> {
    /// Starts with two triangles.
    pub fn new(surface: Surface<'a>) -> Self {
        Self::round_gaps(surface, None)
    }

    /// The same, for a mesh that is to have its gaps cut out.
    pub fn round_gaps(surface: Surface<'a>, cutter: Option<Cutter<'a>>) -> Self {
        let delaunay = Delaunay::new(surface.extent);
        let measures = vec![Measure::default(); 2];
        let mut mesh = Self {
            surface,
            cutter,
            delaunay,
            measures,
            tolerance: f32::INFINITY,
            faulty: Vec::new(),
            unmeasured: vec![0, 1],
            half_measured: Vec::new(),
        };
        mesh.measure_new(Rows::Few);
        mesh
    }

    /// Adds points until the mesh is within `tolerance` or one more could exceed `most_triangles`.
    /// Returns the greatest vertical distance left anywhere between mesh and surface.
    pub fn refine(&mut self, tolerance: f32, most_triangles: usize) -> f32 {
        self.tolerance = tolerance;
        self.faulty.clear();
        (0..self.measures.len()).for_each(|triangle| self.note_fault(triangle));
        // If the triangles are going to run out, some must be left for what only a thorough measure finds.
        for most in [2, 4, 8, usize::MAX].map(|parts| most_triangles - most_triangles / parts) {
            loop {
                while !self.faulty.is_empty() && self.triangles().len() + 2 <= most {
                    self.add_points(most);
                }
                if !self.measure_thoroughly() {
                    break;
                }
            }
            if self.faulty.is_empty() {
                break;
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

    /// One round.
    fn add_points(&mut self, most_triangles: usize) {
        let parts = |entry: u64| (f32::from_bits((entry >> 32) as u32), entry as u32 as TriangleId);
        self.faulty.sort_unstable();
        let least = self.faulty.last().map_or(0.0, |&worst| ROUND_SHARE * parts(worst).0);
        while self.triangles().len() + 2 <= most_triangles
            && let Some((distance, triangle)) =
                self.faulty.pop_if(|&mut entry| parts(entry).0 >= least).map(parts)
        {
            if self.measures[triangle].deviation.distance == distance {
                self.insert_worst_point(triangle);
            }
        }
        self.faulty.retain(|&entry| self.measures[parts(entry).1].deviation.distance == parts(entry).0);
        self.measure_new(if least > self.tolerance { Rows::Few } else { Rows::All });
    }

    fn insert_worst_point(&mut self, triangle: TriangleId) {
        let candidates = self.measures[triangle].deviation.candidates;
        if candidates.into_iter().any(|point| self.delaunay.insert(point, triangle)) {
            self.measures.resize(self.triangles().len(), Measure::default());
            for &new in self.delaunay.newest() {
                let measure = &mut self.measures[new];
                if measure.checked != Checked::Nothing {
                    measure.deviation.distance = 0.0;
                    measure.checked = Checked::Nothing;
                    self.unmeasured.push(new);
                }
            }
            // The end of a crossed edge may lie outside the triangle and leave it as it was.
            self.note_fault(triangle);
        }
    }

    fn measure_new(&mut self, rows: Rows) {
        while let Some(triangle) = self.unmeasured.pop() {
            let (deviation, rows) =
                deviation::at_samples(&self.surface, self.delaunay.corners(triangle), rows);
            let deviation = self.allowing_for_gaps(triangle, deviation);
            self.measures[triangle] = Measure { deviation, checked: Checked::Samples(rows) };
            self.half_measured.push(triangle);
            self.note_fault(triangle);
        }
    }

    /// False if there were none left to measure.
    fn measure_thoroughly(&mut self) -> bool {
        let any = !self.half_measured.is_empty();
        while let Some(triangle) = self.half_measured.pop() {
            let Measure { deviation: mut sample, checked: Checked::Samples(rows) } = self.measures[triangle]
            else {
                continue;
            };
            let corners = self.delaunay.corners(triangle);
            if rows == Rows::Few {
                sample = deviation::at_samples(&self.surface, corners, Rows::All).0;
            }
            let crossing = deviation::at_crossings(&self.surface, corners);
            let deviation = if crossing.distance > sample.distance { crossing } else { sample };
            let deviation = self.allowing_for_gaps(triangle, deviation);
            self.measures[triangle] = Measure { deviation, checked: Checked::Everything };
            self.note_fault(triangle);
        }
        any
    }

    /// A triangle within a gap is never drawn, and one across its outline is off by as much as it is long.
    fn allowing_for_gaps(&self, triangle: TriangleId, in_height: Deviation) -> Deviation {
        let Some(cutter) = &self.cutter else { return in_height };
        let corners = self.delaunay.corners(triangle);
        match cutter.coverage_round(corners) {
            Coverage::Land => in_height,
            Coverage::Void => Deviation::default(),
            Coverage::Mixed => {
                let distance = (cutter.length(corners) / cutter.scale.height_unit) as f32;
                match cutter.points_to_split(corners) {
                    Some(candidates) if distance > in_height.distance => Deviation { distance, candidates },
                    _ => in_height,
                }
            }
        }
    }

    fn note_fault(&mut self, triangle: TriangleId) {
        let distance = self.measures[triangle].deviation.distance;
        if distance > self.tolerance {
            self.faulty.push(u64::from(distance.to_bits()) << 32 | triangle as u64);
        }
    }
}
