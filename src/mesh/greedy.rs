//! Greedy insertion: keep adding the point that the mesh misses most (Garland and Heckbert, "Fast
//! Polygonal Approximation of Terrains and Height Fields", 1995).
//!
//! A triangle often strays only because one of its edges cuts across a ridge or a gully. Flipping that edge then mends
//! it with no new point (Dyn, Levin and Rippa, "Data Dependent Triangulations for Piecewise Linear Interpolation", 1990).
//! Flips are noted beside the Delaunay triangulation, which is left as it is: that is what lets every sample be added,
//! to end with the surface itself.

use std::cmp::Reverse;

use glam::UVec2;

use super::cut::Cutter;
use super::delaunay::{Delaunay, Flip, TriangleId, turn};
use super::deviation::{self, Deviation, Rows, SampledDeviation};
use crate::terrain::{Coverage, Surface};

/// A round adds the points that are missed by at least this share of the worst. Triangles are measured only between
/// rounds, so those that come and go within one cost nothing.
const ROUND_SHARE: f32 = 0.6;
/// An export's share. Under a budget of triangles, its largest error changes erratically with this.
#[cfg(feature = "formats")]
const EXPORT_ROUND_SHARE: f32 = 0.3;
/// A flip is tried on a triangle that strays by up to this many tolerances. It seldom mends a worse one.
const FLIP_REACH: f32 = 1.5;
/// A point adds two triangles, and seldom mends more than twice this many faults.
const FAULTS_A_TRIANGLE: usize = 3;
/// So few faults are quick to sort.
const MIN_KEPT_FAULTS: usize = 4096;

/// An irregular mesh over a surface, which can be refined again and again.
pub(crate) struct GreedyMesh<'a> {
    surface: Surface<'a>,
    cutter: Option<Cutter<'a>>,
    delaunay: Delaunay,
    /// One for each triangle.
    measures: Vec<Measure>,
    /// The triangulation's triangles with the flips made, as the last refinement left them.
    drawn: Vec<[u32; 3]>,
    tolerance: f32,
    round_share: f32,
    may_flip: bool,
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
        measures[self.triangle()].distance() == self.distance()
    }
}

#[derive(Clone, Copy, Default)]
struct Measure {
    /// How far the triangle strays as the triangulation has it, with no flip.
    deviation: Deviation,
    checked: Checked,
    flipped: Option<Flipped>,
}

/// What is drawn in place of one of the two triangles of a flip.
#[derive(Clone, Copy)]
struct Flipped {
    corners: [u32; 3],
    /// The other of the two.
    partner: u32,
    /// The triangle that was at fault has the distance of both, and its partner has none. So when a smaller tolerance
    /// finds the two at fault, the point that the flip spared is added after all.
    distance: f32,
}

impl Measure {
    /// How far the triangle strays as it is drawn.
    #[inline(always)]
    fn distance(&self) -> f32 {
        self.flipped.as_ref().map_or(self.deviation.distance, |flipped| flipped.distance)
    }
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
        let mut mesh = Self {
            surface,
            cutter,
            drawn: delaunay.triangles().to_vec(),
            delaunay,
            measures: vec![Measure::default(); 2],
            tolerance: f32::INFINITY,
            round_share: ROUND_SHARE,
            may_flip: true,
            faulty: Vec::new(),
            unmeasured: vec![0, 1],
            half_measured: Vec::new(),
        };
        mesh.measure_new(Rows::Few);
        mesh
    }

    /// Makes the mesh mend every fault with a point, in larger rounds.
    #[cfg(feature = "formats")]
    pub fn for_export(self) -> Self {
        Self { round_share: EXPORT_ROUND_SHARE, may_flip: false, ..self }
    }

    /// Adds points until the mesh is within `tolerance` or one more could exceed `max_triangles`.
    /// Returns the greatest vertical distance left anywhere between mesh and surface.
    pub fn refine(&mut self, tolerance: f32, max_triangles: usize) -> f32 {
        self.tolerance = tolerance;
        self.faulty.clear();
        for triangle in 0..self.measures.len() {
            self.note_fault(triangle);
        }
        self.keep_worst_faults(max_triangles.saturating_sub(self.measures.len()));
        // If the triangles are going to run out, some must be left for what only a thorough measure finds. So each
        // stage may use more of them: a half, three quarters, seven eighths, and then all.
        for limit in [2, 4, 8, usize::MAX].map(|parts| max_triangles - max_triangles / parts) {
            loop {
                while !self.faulty.is_empty() && self.measures.len() + 2 <= limit {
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
        self.drawn.clear();
        self.drawn.extend(self.delaunay.triangles());
        let mut error: f32 = 0.0;
        for (corners, measure) in self.drawn.iter_mut().zip(&self.measures) {
            if let Some(flipped) = &measure.flipped {
                *corners = flipped.corners;
            }
            error = error.max(measure.distance());
        }
        error
    }

    /// The vertices' positions, in the order they were added.
    pub fn points(&self) -> &[UVec2] {
        self.delaunay.points()
    }

    /// Indices into the points, anticlockwise seen from above.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.drawn
    }

    /// Forgets the faults that so many more triangles could never reach. Each round would otherwise sort them all.
    fn keep_worst_faults(&mut self, room: usize) {
        let reachable = room.saturating_mul(FAULTS_A_TRIANGLE).max(MIN_KEPT_FAULTS);
        if self.faulty.len() > reachable {
            self.faulty.select_nth_unstable_by_key(reachable, |fault| Reverse(fault.0));
            self.faulty.truncate(reachable);
        }
    }

    /// One round: mends each of the worst triangles with a flip or with its worst point, and then measures the new ones.
    fn add_points(&mut self, max_triangles: usize) {
        self.faulty.sort_unstable_by_key(|fault| fault.0);
        let threshold = self.faulty.last().map_or(0.0, |worst| self.round_share * worst.distance());
        while self.measures.len() + 2 <= max_triangles
            && let Some(fault) = self.faulty.pop_if(|fault| fault.distance() >= threshold)
        {
            if fault.is_current(&self.measures) && !self.try_flip(fault.triangle()) {
                self.insert_worst_point(fault.triangle());
            }
        }
        self.faulty.retain(|fault| fault.is_current(&self.measures));
        self.measure_new(if threshold > self.tolerance { Rows::Few } else { Rows::All });
    }

    /// Flips the edge nearest to a triangle's worst point, if that brings it and its neighbour within the tolerance.
    fn try_flip(&mut self, triangle: TriangleId) -> bool {
        let Measure { deviation, flipped, .. } = &self.measures[triangle];
        if !self.may_flip || flipped.is_some() || deviation.distance > FLIP_REACH * self.tolerance {
            return false;
        }
        let worst_point = deviation.candidates[0];
        if let Some(flip) = self.delaunay.flip_near(worst_point, triangle)
            && self.measures[flip.neighbour].flipped.is_none()
            && let Some(distance) = self.distance_after(&flip, worst_point)
        {
            self.measures[triangle].flipped =
                Some(Flipped { corners: flip.triangles[0], partner: flip.neighbour as u32, distance });
            self.measures[flip.neighbour].flipped =
                Some(Flipped { corners: flip.triangles[1], partner: triangle as u32, distance: 0.0 });
            return true;
        }
        false
    }

    /// How far a flip's two triangles stray. `None` if they fold over, or exceed the tolerance. Most flips that fail do
    /// so at `worst_point`, the position that is missed most without them.
    #[inline(always)]
    fn distance_after(&self, flip: &Flip, worst_point: UVec2) -> Option<f32> {
        let first @ [apex, from, far_apex] = self.delaunay.positions(flip.triangles[0]);
        let second @ [_, to, _] = self.delaunay.positions(flip.triangles[1]);
        if turn(apex, from, far_apex) <= 0 || turn(far_apex, to, apex) <= 0 {
            return None;
        }
        let over_worst_point = if turn(far_apex, apex, worst_point) >= 0 { first } else { second };
        if deviation::at_position(&self.surface, over_worst_point, worst_point) > self.tolerance {
            return None;
        }
        let mut distance: f32 = 0.0;
        for corners in [first, second] {
            let sampled = deviation::at_samples(&self.surface, corners, Rows::All).deviation;
            if sampled.distance > self.tolerance {
                return None;
            }
            distance = distance.max(self.with_edges(corners, sampled).distance);
            if distance > self.tolerance {
                return None;
            }
        }
        Some(distance)
    }

    fn insert_worst_point(&mut self, triangle: TriangleId) {
        let candidates = self.measures[triangle].deviation.candidates;
        if candidates.into_iter().any(|point| self.delaunay.insert(point, triangle)) {
            self.measures.resize(self.delaunay.triangles().len(), Measure::default());
            for index in 0..self.delaunay.newest().len() {
                let new = self.delaunay.newest()[index];
                let measure = &mut self.measures[new];
                if measure.checked != Checked::Nothing {
                    measure.deviation.distance = 0.0;
                    measure.checked = Checked::Nothing;
                    self.unmeasured.push(new);
                }
                if let Some(flipped) = measure.flipped.take() {
                    self.unflip(flipped.partner as TriangleId);
                }
            }
            // The end of a crossed edge may lie outside the triangle and leave it as it was.
            self.note_fault(triangle);
        }
    }

    /// Puts a triangle back as the triangulation has it, since its partner is gone.
    fn unflip(&mut self, triangle: TriangleId) {
        self.measures[triangle].flipped = None;
        self.half_measured.push(triangle);
        self.note_fault(triangle);
    }

    fn measure_new(&mut self, rows: Rows) {
        while let Some(triangle) = self.unmeasured.pop() {
            let corners = self.delaunay.corners(triangle);
            let SampledDeviation { deviation, rows } = deviation::at_samples(&self.surface, corners, rows);
            let deviation = self.allowing_for_gaps(corners, deviation);
            let measure = &mut self.measures[triangle];
            measure.deviation = deviation;
            measure.checked = Checked::Samples(rows);
            self.half_measured.push(triangle);
            self.note_fault(triangle);
        }
    }

    /// Measures every sample and edge of the half-measured triangles, unless they are flipped. False if there were none.
    fn measure_thoroughly(&mut self) -> bool {
        let any = !self.half_measured.is_empty();
        while let Some(triangle) = self.half_measured.pop() {
            let Measure { deviation: mut sampled, checked: Checked::Samples(rows), flipped: None } =
                self.measures[triangle]
            else {
                continue;
            };
            let corners = self.delaunay.corners(triangle);
            if rows == Rows::Few {
                sampled = deviation::at_samples(&self.surface, corners, Rows::All).deviation;
            }
            let deviation = self.with_edges(corners, sampled);
            self.measures[triangle] = Measure { deviation, checked: Checked::Everything, flipped: None };
            self.note_fault(triangle);
        }
        any
    }

    /// A triangle's whole deviation, given the `deviation` at all its samples.
    #[inline(always)]
    fn with_edges(&self, corners: [UVec2; 3], mut deviation: Deviation) -> Deviation {
        deviation::at_crossings(&self.surface, corners, &mut deviation);
        self.allowing_for_gaps(corners, deviation)
    }

    #[inline(always)]
    fn allowing_for_gaps(&self, corners: [UVec2; 3], in_height: Deviation) -> Deviation {
        match &self.cutter {
            Some(cutter) => among_gaps(cutter, corners, in_height),
            None => in_height,
        }
    }

    #[inline(always)]
    fn note_fault(&mut self, triangle: TriangleId) {
        let distance = self.measures[triangle].distance();
        if distance > self.tolerance {
            self.faulty.push(Fault::new(distance, triangle));
        }
    }
}

/// A triangle within a gap is never drawn, and one across its outline is off by as much as it is long.
fn among_gaps(cutter: &Cutter, corners: [UVec2; 3], in_height: Deviation) -> Deviation {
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
