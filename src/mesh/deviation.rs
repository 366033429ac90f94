//! How far a triangle strays from the surface that it stands for.
//!
//! Both are flat between their edges, so the distance is greatest at a sample or where two edges cross.
//! The samples alone are not enough: beside a spike, the distance between them can be 100 times as large.

use glam::{DVec2, UVec2};

use super::delaunay::turn;
use crate::terrain::Surface;

/// The greatest vertical distance found, and how to lessen it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Deviation {
    pub distance: f32,
    /// Positions to add to the mesh: the second if it has the first already.
    pub remedies: [UVec2; 2],
}

/// The worst of the samples under a triangle, whose corners are positions running anticlockwise.
pub(super) fn at_samples(surface: Surface, corners: [UVec2; 3]) -> Deviation {
    let plane = Plane::through(surface, corners);
    let [a, b, c] = corners;
    let (top, bottom) = (surface.index(a.min(b).min(c)).y, surface.index(a.max(b).max(c)).y);
    let stride = f64::from(surface.stride);
    let rise = (plane.slope.x * stride) as f32;

    let mut worst = Deviation::default();
    let mut consider = |samples: &[f32], first: UVec2| {
        let start = plane.height_at(surface.position(first)) as f32;
        if greatest_distance(samples, start, rise) > worst.distance {
            for (i, &height) in (0..).zip(samples) {
                let distance = distance(height, start, rise, i as f32);
                if distance > worst.distance {
                    worst = Deviation { distance, remedies: [surface.position(first + UVec2::X * i); 2] };
                }
            }
        }
    };
    for row in top..=bottom {
        let (west, east) = span(corners, surface.position(UVec2::Y * row).y);
        let (first, last) = ((west / stride).ceil() as u32, (east / stride) as u32);
        let samples = surface.heights.row(row);
        consider(&samples[first as usize..=last as usize], UVec2::new(first, row));
        // A narrow last column is out of step with the others.
        if east == f64::from(surface.extent.x) && last as usize + 1 < samples.len() {
            consider(&samples[last as usize + 1..], UVec2::new(last + 1, row));
        }
    }
    worst
}

/// The worst of the places where a triangle's edges cross the surface's. Of the two triangles that share an
/// edge, only the one in which it runs east measures it.
pub(super) fn at_crossings(surface: Surface, [a, b, c]: [UVec2; 3]) -> Deviation {
    let mut worst = Deviation::default();
    for (from, to) in [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| from.x < to.x) {
        let [start, end] = [from, to].map(|position| f64::from(surface.heights[surface.index(position)]));
        surface.crossings(from, to, |crossing| {
            let distance = (start + (end - start) * crossing.along - crossing.height).abs() as f32;
            if distance > worst.distance {
                worst = Deviation { distance, remedies: crossing.ends.map(|end| surface.position(end)) };
            }
        });
    }
    worst
}

/// The furthest that a mesh is from the surface. Triangles with no area are passed over.
pub(super) fn of_mesh(surface: Surface, triangles: impl Iterator<Item = [UVec2; 3]>) -> f32 {
    let with_area = triangles.filter(|&[a, b, c]| turn(a, b, c) != 0);
    let distances = with_area
        .map(|corners| at_samples(surface, corners).distance.max(at_crossings(surface, corners).distance));
    distances.fold(0.0, f32::max)
}

struct Plane {
    origin: DVec2,
    height: f64,
    slope: DVec2,
}

impl Plane {
    fn through(surface: Surface, corners: [UVec2; 3]) -> Self {
        let [a, b, c] = corners.map(|corner| corner.as_dvec2());
        let [height, at_b, at_c] = corners.map(|corner| f64::from(surface.heights[surface.index(corner)]));
        let area = turn(corners[0], corners[1], corners[2]) as f64;
        let slope = ((c - a).perp() * (at_b - height) - (b - a).perp() * (at_c - height)) / area;
        Self { origin: a, height, slope }
    }

    fn height_at(&self, position: UVec2) -> f64 {
        self.height + self.slope.dot(position.as_dvec2() - self.origin)
    }
}

/// Where the row at `z` enters and leaves a triangle. Whole numbers come out exactly.
fn span(corners: [UVec2; 3], z: u32) -> (f64, f64) {
    let (mut west, mut east) = (f64::NEG_INFINITY, f64::INFINITY);
    for i in 0..3 {
        let from = corners[i].as_dvec2();
        let travel = corners[(i + 1) % 3].as_dvec2() - from;
        let x = || from.x + travel.x * (f64::from(z) - from.y) / travel.y;
        if travel.y > 0.0 {
            west = west.max(x());
        } else if travel.y < 0.0 {
            east = east.min(x());
        }
    }
    (west, east)
}

fn distance(height: f32, start: f32, rise: f32, steps: f32) -> f32 {
    (height - start - rise * steps).abs()
}

/// Meshing spends most of its time here, so this is laid out for the compiler to vectorise.
fn greatest_distance(samples: &[f32], start: f32, rise: f32) -> f32 {
    const LANES: usize = 8;
    let larger = |a: f32, b: f32| if a > b { a } else { b };
    let (chunks, rest) = samples.as_chunks::<LANES>();
    let mut steps: [f32; LANES] = std::array::from_fn(|lane| lane as f32);
    let mut greatest = [0.0; LANES];
    for chunk in chunks {
        for lane in 0..LANES {
            greatest[lane] = larger(greatest[lane], distance(chunk[lane], start, rise, steps[lane]));
            steps[lane] += LANES as f32;
        }
    }
    let tail = rest.iter().zip(steps).map(|(&height, steps)| distance(height, start, rise, steps));
    tail.chain(greatest).fold(0.0, larger)
}
