//! Greedy insertion: keep adding the point that the mesh misses most (Garland and Heckbert, "Fast
//! Polygonal Approximation of Terrains and Height Fields", 1995).

use glam::UVec2;

use super::cut::Cutter;
use super::delaunay::{Delaunay, TriangleId};
use super::deviation::{self, Deviation, Rows, SampledDeviation};
use crate::terrain::{Coverage, Surface};

/// A round adds the points that are missed by at least this share of the worst. Triangles are measured only between
/// rounds, so those that come and go within one cost nothing.
const ROUND_SHARE: f32 = 0.3;

/// An irregular mesh over a surface, which can be refined again and again.
pub(crate) struct GreedyMesh<'a> {
    surface: Surface<'a>,
    cutter: Option<Cutter<'a>>,
    delaunay: Delaunay,
    /// One for each triangle.
    measures: Vec<Measure>,
    tolerance: f32,
    /// The triangles beyond the tolerance. Some have been replaced since, and no longer match their measures.
    faulty: Vec<Fault>,
    /// The triangles that this round has made.
    unmeasured: Vec<TriangleId>,
    /// The triangles whose samples have been measured, but not yet their edges. Some come twice.
    half_measured: Vec<TriangleId>,
}

/// A triangle and its distance from the surface, in one word that sorts by the distance.
#[derive(Clone, Copy)]
struct Fault(u64);

impl Fault {
    /// The bits of floats that are not negative sort as the floats do.
    fn new(distance: f32, triangle: TriangleId) -> Self {
        Self(u64::from(distance.to_bits()) << 32 | triangle as u64)
    }

    fn distance(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32)
    }

    fn triangle(self) -> TriangleId {
        self.0 as u32 as TriangleId
    }

    /// False if another triangle has taken this one's place, or it has been measured again.
    fn is_current(self, measures: &[Measure]) -> bool {
        measures[self.triangle()].deviation.distance == self.distance()
    }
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
    /// Starts with two triangles. A `cutter` is for a mesh that is to have its gaps cut out.
    pub fn new(surface: Surface<'a>, cutter: Option<Cutter<'a>>) -> Self {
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

    /// Adds points until the mesh is within `tolerance` or one more could exceed `max_triangles`.
    /// Returns the greatest vertical distance left anywhere between mesh and surface.
    pub fn refine(&mut self, tolerance: f32, max_triangles: usize) -> f32 {
        self.tolerance = tolerance;
        self.faulty.clear();
        for triangle in 0..self.measures.len() {
            self.note_fault(triangle);
        }
        // If the triangles are going to run out, some must be left for what only a thorough measure finds. So each
        // stage may use more of them: a half, three quarters, seven eighths, and then all.
        for limit in [2, 4, 8, usize::MAX].map(|parts| max_triangles - max_triangles / parts) {
            loop {
                while !self.faulty.is_empty() && self.triangles().len() + 2 <= limit {
                    self.add_points(limit);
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

    /// One round: adds the worst point of each of the worst triangles, and then measures the new triangles.
    fn add_points(&mut self, max_triangles: usize) {
        self.faulty.sort_unstable_by_key(|fault| fault.0);
        let threshold = self.faulty.last().map_or(0.0, |worst| ROUND_SHARE * worst.distance());
        while self.triangles().len() + 2 <= max_triangles
            && let Some(fault) = self.faulty.pop_if(|fault| fault.distance() >= threshold)
        {
            if fault.is_current(&self.measures) {
                self.insert_worst_point(fault.triangle());
            }
        }
        self.faulty.retain(|fault| fault.is_current(&self.measures));
        self.measure_new(if threshold > self.tolerance { Rows::Few } else { Rows::All });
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
            let SampledDeviation { deviation, rows } =
                deviation::at_samples(&self.surface, self.delaunay.corners(triangle), rows);
            let deviation = self.allowing_for_gaps(triangle, deviation);
            self.measures[triangle] = Measure { deviation, checked: Checked::Samples(rows) };
            self.half_measured.push(triangle);
            self.note_fault(triangle);
        }
    }

    /// Measures every sample and edge of the half-measured triangles. False if there were none.
    fn measure_thoroughly(&mut self) -> bool {
        let any = !self.half_measured.is_empty();
        while let Some(triangle) = self.half_measured.pop() {
            let Measure { deviation: mut sample, checked: Checked::Samples(rows) } = self.measures[triangle]
            else {
                continue;
            };
            let corners = self.delaunay.corners(triangle);
            if rows == Rows::Few {
                sample = deviation::at_samples(&self.surface, corners, Rows::All).deviation;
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
            self.faulty.push(Fault::new(distance, triangle));
        }
    }
}
