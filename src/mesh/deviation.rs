//! How far a triangle strays from the surface that it stands for.
//!
//! Both are flat between their edges, so the distance is greatest at a sample or where two edges cross.
//! The samples alone are not enough: beside a spike, the distance between them can be 100 times as large.

use std::ops::RangeInclusive;

use glam::{DVec2, UVec2, Vec4};

use super::delaunay::turn;
use crate::terrain::Surface;

/// The greatest vertical distance found, and how to lessen it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Deviation {
    pub distance: f32,
    /// Positions to add to the mesh: the second if it has the first already.
    pub candidates: [UVec2; 2],
}

/// The worst of the samples under a triangle, whose corners are positions running anticlockwise.
/// Only every `row_step`th row is looked at.
pub(super) fn at_samples(surface: &Surface, corners: [UVec2; 3], row_step: u32) -> Deviation {
    let (plane, outline, rows) =
        (Plane::through(surface, corners), Outline::of(corners), rows_of(surface, corners));
    let (stride, last_column) = (f64::from(surface.stride), surface.heights.size().x - 1);
    let (per_stride, rise) = (stride.recip(), (plane.slope.x * stride) as f32);
    let ends_narrow = last_column * surface.stride != surface.extent.x;

    // Finding the worst sample of a run is slower than finding its distance, so it is done once, at the end.
    let mut worst = (0.0, &[][..], UVec2::ZERO, 0.0);
    for row in (rows.start() + row_step / 2..rows.end() + 1).step_by(row_step as usize) {
        let (samples, z) = (surface.heights.row(row), f64::from(surface.position(UVec2::Y * row).y));
        let (west, east) = outline.span(z);
        let whole_cells = ((west * per_stride + 1.0) as u32, (east * per_stride) as u32);
        // A narrow last column is out of step with the others.
        let narrow_cell =
            (ends_narrow && east > f64::from(surface.extent.x)).then_some((last_column, last_column));
        for (first, last) in std::iter::once(whole_cells).chain(narrow_cell) {
            let run = &samples[first as usize..last as usize + 1];
            let start = plane.height_at(DVec2::new(surface.position(UVec2::X * first).x.into(), z)) as f32;
            let distance = greatest_distance(run, start, rise);
            if distance > worst.0 {
                worst = (distance, run, UVec2::new(first, row), start);
            }
        }
    }
    let (greatest, run, first, start) = worst;
    let steps =
        (0..).zip(run).position(|(steps, &height)| distance(height, start, rise, steps as f32) == greatest);
    let worst_sample = surface.position(first + UVec2::X * steps.unwrap_or_default() as u32);
    Deviation { distance: greatest, candidates: [worst_sample; 2] }
}

/// The indices of the rows that a triangle spans.
pub(super) fn rows_of(surface: &Surface, [a, b, c]: [UVec2; 3]) -> RangeInclusive<u32> {
    surface.index(a.min(b).min(c)).y..=surface.index(a.max(b).max(c)).y
}

/// The worst of the places where a triangle's edges cross a column, a row or a diagonal of the surface. Of the
/// two triangles that share an edge, only the one in which it runs east measures it.
pub(super) fn at_crossings(surface: &Surface, [a, b, c]: [UVec2; 3]) -> Deviation {
    let mut worst = (0.0, DVec2::ZERO, UVec2::ZERO);
    for (from, to) in
        [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| from.x < to.x && from.y != to.y)
    {
        let [start, end] = [from, to].map(|position| f64::from(surface.heights[surface.index(position)]));
        let travel = to.as_dvec2() - from.as_dvec2();
        // Each family of lines is where `across · position` is a multiple of the stride.
        for across in [UVec2::X, UVec2::Y, UVec2::ONE] {
            let (first, last) = (across.dot(from), across.dot(to));
            let per_line = (f64::from(last) - f64::from(first)).recip();
            let lines = (first.min(last) | (surface.stride - 1)) + 1..first.max(last);
            for line in lines.step_by(surface.stride as usize) {
                let along = (f64::from(line) - f64::from(first)) * per_line;
                let position = from.as_dvec2() + travel * along;
                let distance = (start + (end - start) * along - surface.height_at(position)).abs();
                if distance > worst.0 {
                    worst = (distance, position, across);
                }
            }
        }
    }
    let (distance, position, across) = worst;
    Deviation { distance: distance as f32, candidates: ends_of_edge(surface, position, across) }
}

/// The ends of the surface's edge that lies on a line of the family `across` at a position: the nearer first.
fn ends_of_edge(surface: &Surface, position: DVec2, across: UVec2) -> [UVec2; 2] {
    let (cell, within) = surface.locate(position);
    let nearest = UVec2::from(within.cmpgt(DVec2::splat(0.5)));
    let ends = match across.to_array() {
        [1, 0] => [nearest, nearest ^ UVec2::Y],
        [0, 1] => [nearest, nearest ^ UVec2::X],
        _ if within.x > within.y => [UVec2::X, UVec2::Y],
        _ => [UVec2::Y, UVec2::X],
    };
    ends.map(|corner| surface.position(cell + corner))
}

/// The furthest that a mesh is from the surface. Triangles with no area are passed over.
pub(crate) fn of_mesh(surface: Surface, triangles: impl Iterator<Item = [UVec2; 3]>) -> f32 {
    let with_area = triangles.filter(|&[a, b, c]| turn(a, b, c) != 0);
    let distances = with_area.map(|corners| {
        at_samples(&surface, corners, 1).distance.max(at_crossings(&surface, corners).distance)
    });
    distances.fold(0.0, f32::max)
}

struct Plane {
    origin: DVec2,
    height: f64,
    slope: DVec2,
}

impl Plane {
    fn through(surface: &Surface, corners: [UVec2; 3]) -> Self {
        let [a, b, c] = corners.map(|corner| corner.as_dvec2());
        let [height, at_b, at_c] = corners.map(|corner| f64::from(surface.heights[surface.index(corner)]));
        let area = turn(corners[0], corners[1], corners[2]) as f64;
        let slope = ((c - a).perp() * (at_b - height) - (b - a).perp() * (at_c - height)) / area;
        Self { origin: a, height, slope }
    }

    fn height_at(&self, position: DVec2) -> f64 {
        self.height + self.slope.dot(position - self.origin)
    }
}

/// A triangle as the lines that bound it to the west and to the east, each as its x at z = 0 and its slope.
struct Outline {
    west: [DVec2; 2],
    east: [DVec2; 2],
}

impl Outline {
    /// More than any rounding, and less than an edge can miss a sample by.
    const MARGIN: f64 = 1e-6;

    fn of(corners: [UVec2; 3]) -> Self {
        let mut outline = Self { west: [DVec2::new(-1.0, 0.0); 2], east: [DVec2::new(f64::MAX, 0.0); 2] };
        for (from, to) in
            [(0, 1), (1, 2), (2, 0)].map(|(from, to)| (corners[from].as_dvec2(), corners[to].as_dvec2()))
        {
            if from.y != to.y {
                let slope = (to.x - from.x) / (to.y - from.y);
                let side = if to.y > from.y { &mut outline.west } else { &mut outline.east };
                *side = [DVec2::new(from.x - slope * from.y, slope), side[0]];
            }
        }
        outline
    }

    /// Just before the row at `z` enters the triangle, and just after it leaves.
    fn span(&self, z: f64) -> (f64, f64) {
        let at = |[a, b]: [DVec2; 2]| DVec2::new(a.x + a.y * z, b.x + b.y * z);
        (at(self.west).max_element() - Self::MARGIN, at(self.east).min_element() + Self::MARGIN)
    }
}

fn distance(height: f32, start: f32, rise: f32, steps: f32) -> f32 {
    (height - start - rise * steps).abs()
}

/// Meshing spends much of its time here, so it takes four samples at once.
fn greatest_distance(samples: &[f32], start: f32, rise: f32) -> f32 {
    const LANES: Vec4 = Vec4::new(0.0, 1.0, 2.0, 3.0);
    let Some(&last_four) = samples.last_chunk() else {
        let distances =
            (0_u8..).zip(samples).map(|(steps, &height)| distance(height, start, rise, steps.into()));
        return distances.fold(0.0, |a, b| if a > b { a } else { b });
    };
    let distances = |heights: [f32; 4], steps: Vec4| (Vec4::from(heights) - start - rise * steps).abs();
    let (mut greatest, mut steps) = (distances(last_four, LANES + (samples.len() - 4) as f32), LANES);
    for &four in samples.as_chunks().0 {
        greatest = greatest.max(distances(four, steps));
        steps += 4.0;
    }
    greatest.max_element()
}
