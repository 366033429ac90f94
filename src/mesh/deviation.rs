//! How far a triangle strays from the surface that it stands for.
//!
//! Both are flat between their edges, so the distance is greatest at a sample or where two edges cross.
//! The samples alone are not enough: beside a spike, the distance between them can be 100 times as large.

use std::ops::Range;

use glam::{DVec2, UVec2, Vec4};

use super::delaunay::turn;
use crate::terrain::{Grid, Surface};

/// The greatest vertical distance found, and how to lessen it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Deviation {
    pub distance: f32,
    /// The position to add to the mesh, and another in case the mesh has that one already.
    pub candidates: [UVec2; 2],
}

/// Which of the rows of samples under a triangle to look at.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rows {
    All,
    /// Evenly spread.
    Few,
}

/// The worst of the samples that were looked at.
pub(super) struct SampledDeviation {
    pub deviation: Deviation,
    /// [`Rows::All`] if no row was passed over, as happens in a small triangle whatever was asked for.
    pub rows: Rows,
}

/// The greatest distance found so far, and where it is.
#[derive(Clone, Copy)]
struct Worst<T> {
    distance: f32,
    at: T,
}

impl<T> Worst<T> {
    /// Of two that are equal, the earlier stays.
    #[inline(always)]
    fn or_worse(self, later: Self) -> Self {
        if later.distance > self.distance { later } else { self }
    }
}

/// The worst of the samples under a triangle, whose corners are positions running anticlockwise.
pub(super) fn at_samples(surface: &Surface, corners @ [a, b, c]: [UVec2; 3], rows: Rows) -> SampledDeviation {
    const FEW_ROWS: u32 = 5;
    let indices = corners.map(|corner| surface.index(corner));
    let top = indices[0].y.min(indices[1].y).min(indices[2].y);
    let bottom = indices[0].y.max(indices[1].y).max(indices[2].y);
    let step = if rows == Rows::All { 1 } else { ((bottom - top) / FEW_ROWS).max(1) };
    // Only the last cells, at the map's edge, can be narrower than the stride.
    let touches_narrow_cells = (a | b | c) & (surface.stride - 1) != UVec2::ZERO;
    let worst = if touches_narrow_cells {
        in_any_cells(surface, corners, step)
    } else if turn(indices[0], indices[1], indices[2]) == 1 {
        // By Pick's theorem, a triangle of half a cell's area holds no sample but its corners.
        Worst { distance: 0.0, at: indices[0] }
    } else {
        // The top and the bottom row hold only a corner, unless an edge runs along them.
        let middle = indices[0].y + indices[1].y + indices[2].y - top - bottom;
        let first = top + u32::from(middle > top) + step / 2;
        in_whole_cells(surface.heights, indices, first..bottom + u32::from(middle == bottom), step)
    };
    SampledDeviation {
        deviation: Deviation { distance: worst.distance, candidates: [surface.position(worst.at); 2] },
        rows: if step == 1 { Rows::All } else { Rows::Few },
    }
}

/// The index of the worst sample in every `step`th row of a triangle of positions.
#[cold]
fn in_any_cells(surface: &Surface, corners @ [a, b, c]: [UVec2; 3], step: u32) -> Worst<UVec2> {
    let plane = Plane::through(corners, corners.map(|corner| surface.heights[surface.index(corner)]));
    let first = surface.index(a.min(b).min(c));
    let last = surface.index(a.max(b).max(c));
    let rows = (first.y + step / 2..=last.y).step_by(step as usize);
    let samples = rows.flat_map(|row| (first.x..=last.x).map(move |column| UVec2::new(column, row)));
    let is_inside =
        |at| !corners.contains(&at) && turn(a, b, at).min(turn(b, c, at)).min(turn(c, a, at)) >= 0;
    let distances = samples.filter(|&index| is_inside(surface.position(index))).map(|index| {
        let on_plane = plane.height_at(surface.position(index).as_dvec2());
        Worst { distance: (f64::from(surface.heights[index]) - on_plane).abs() as f32, at: index }
    });
    distances.fold(Worst { distance: 0.0, at: first }, Worst::or_worse)
}

/// The samples of one row that lie in a triangle.
#[derive(Clone, Copy, Default)]
struct Run {
    first_column: usize,
    row: u32,
    /// The triangle's height at the first of them.
    start: f32,
}

/// As [`in_any_cells`], but faster, for a triangle of indices. It takes each row as one run of samples.
#[inline(always)]
fn in_whole_cells(heights: &Grid<f32>, corners: [UVec2; 3], rows: Range<u32>, step: u32) -> Worst<UVec2> {
    let plane = Plane::through(corners, corners.map(|corner| heights[corner]));
    let outline = Outline::of(corners);
    let values = heights.values();
    let width = heights.size().x as usize;
    let rise = plane.slope.x as f32;
    // Finding the worst sample of a run is slower than finding its distance, so it is done once, at the end.
    let mut greatest = 0.0;
    let mut worst_run = Run::default();
    let mut row = rows.start;
    while row < rows.end {
        let [west, east] = outline.span(row.into());
        let first_column = west as usize;
        let start = plane.height_at(DVec2::new(west.into(), row.into())) as f32;
        let distance =
            greatest_distance(&values[row as usize * width + first_column..], east - west, start, rise);
        if distance > greatest {
            greatest = distance;
            worst_run = Run { first_column, row, start };
        }
        row += step;
    }
    let Run { first_column, row, start } = worst_run;
    let mut steps = 0;
    if greatest > 0.0 {
        let mut run = (0..).zip(&values[row as usize * width + first_column..]);
        let is_worst =
            |(steps, &height): (i32, &f32)| (height - start - rise * steps as f32).abs() == greatest;
        steps = run.position(is_worst).unwrap_or_default();
    }
    Worst { distance: greatest, at: UVec2::new((first_column + steps) as u32, row) }
}

/// The worst of the places where a triangle's edges cross a column, a row or a diagonal of the surface. Of the
/// two triangles that share an edge, only the one in which it runs east measures it.
pub(super) fn at_crossings(surface: &Surface, [a, b, c]: [UVec2; 3]) -> Deviation {
    let mut worst = Worst { distance: 0.0, at: DVec2::ZERO };
    let mut worst_family = UVec2::ZERO;
    for (from, to) in [(a, b), (b, c), (c, a)] {
        let is_in_whole_cells = (from | to) & (surface.stride - 1) == UVec2::ZERO;
        let is_on_diagonal = is_in_whole_cells && from.element_sum() == to.element_sum();
        if from.x >= to.x || from.y == to.y || is_on_diagonal {
            continue;
        }
        // Each family of lines is where `across · position` is a multiple of the stride.
        for across in [UVec2::X, UVec2::Y, UVec2::ONE] {
            let Worst { distance, at: share } = if is_in_whole_cells {
                along_whole_cells(surface.heights, [surface.index(from), surface.index(to)], across)
            } else {
                along_any_cells(surface, [from, to], across)
            };
            if distance > worst.distance {
                worst = Worst { distance, at: from.as_dvec2().lerp(to.as_dvec2(), share) };
                worst_family = across;
            }
        }
    }
    Deviation { distance: worst.distance, candidates: ends_of_edge(surface, worst.at, worst_family) }
}

/// The worst place at which an edge between two positions crosses a family of lines, as a share of the way along the
/// edge.
#[cold]
fn along_any_cells(surface: &Surface, ends @ [from, to]: [UVec2; 2], across: UVec2) -> Worst<f64> {
    let [start, end] = ends.map(|position| f64::from(surface.heights[surface.index(position)]));
    let first = across.dot(from);
    let last = across.dot(to);
    let first_line = (first.min(last) | (surface.stride - 1)) + 1;
    let lines = (first_line..first.max(last)).step_by(surface.stride as usize);
    let crossings = lines.map(|line| {
        let share = (f64::from(line) - f64::from(first)) / (f64::from(last) - f64::from(first));
        let ground = surface.height_at(from.as_dvec2().lerp(to.as_dvec2(), share));
        Worst { distance: (start + (end - start) * share - ground).abs() as f32, at: share }
    });
    crossings.fold(Worst { distance: 0.0, at: 0.0 }, Worst::or_worse)
}

/// As [`along_any_cells`], but faster, between two indices. It steps from line to line, and slides along each in fixed
/// point, to land between two neighbouring samples.
#[inline(always)]
fn along_whole_cells(heights: &Grid<f32>, [from, to]: [UVec2; 2], across: UVec2) -> Worst<f64> {
    let width = i64::from(heights.size().x);
    let travel = to.as_i64vec2() - from.as_i64vec2();
    let lines = travel.dot(across.as_i64vec2());
    if lines.abs() < 2 {
        return Worst { distance: 0.0, at: 0.0 };
    }
    // How the offset in the grid changes with the next line and along a line, and how far the edge slides in all.
    let (to_next_line, along_line, slide) = match across.to_array() {
        [1, 0] => (1, width, travel.y),
        [0, 1] => (width * lines.signum(), 1, travel.x),
        _ => (width * lines.signum(), 1 - width, travel.x),
    };
    let lines = lines.abs();
    let values = heights.values();
    let start = heights[from];
    let slide = (slide << 32) / lines;
    let rise = (heights[to] - start) / lines as f32;
    let mut origin = i64::from(from.y) * width + i64::from(from.x);
    let mut slid = 0;
    let mut worst = Worst { distance: 0.0, at: 0.0 };
    let mut line = 0.0;
    let last = (lines - 1) as f32;
    while line < last {
        origin += to_next_line;
        slid += slide;
        line += 1.0;
        // In 64 bits, the compiler works out each offset twice.
        let offset = (origin + (slid >> 32) * along_line) as u32;
        let before = values[offset as usize];
        let after = values[offset.wrapping_add(along_line as u32) as usize];
        let between = slid as u32 as f32 / (1_u64 << 32) as f32;
        let distance = (before - start + (after - before) * between - rise * line).abs();
        if distance > worst.distance {
            worst = Worst { distance, at: line };
        }
    }
    Worst { distance: worst.distance, at: f64::from(worst.at) / lines as f64 }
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
        let sampled = at_samples(&surface, corners, Rows::All).deviation;
        sampled.distance.max(at_crossings(&surface, corners).distance)
    });
    distances.fold(0.0, f32::max)
}

struct Plane {
    /// The height at the origin.
    height: f64,
    slope: DVec2,
}

impl Plane {
    #[inline(always)]
    fn through(corners: [UVec2; 3], heights: [f32; 3]) -> Self {
        let [a, b, c] = corners.map(|corner| corner.as_dvec2());
        let [height, at_b, at_c] = heights.map(f64::from);
        let rise = (c - a).perp() * (at_b - height) - (b - a).perp() * (at_c - height);
        let slope = rise * (c - a).perp_dot(b - a).recip();
        Self { height: height - slope.dot(a), slope }
    }

    fn height_at(&self, position: DVec2) -> f64 {
        self.height + self.slope.dot(position)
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

    #[inline(always)]
    fn of(corners: [UVec2; 3]) -> Self {
        let [a, b, c] = corners.map(|corner| corner.as_dvec2());
        let mut outline = Self { west: [DVec2::new(-1.0, 0.0); 2], east: [DVec2::new(f64::MAX, 0.0); 2] };
        for (from, to) in [(a, b), (b, c), (c, a)] {
            if from.y != to.y {
                let slope = (to.x - from.x) / (to.y - from.y);
                let line = |margin: f64| DVec2::new(from.x - slope * from.y + margin, slope);
                if to.y > from.y {
                    outline.west = [line(-Self::MARGIN), outline.west[0]];
                } else {
                    outline.east = [line(Self::MARGIN), outline.east[0]];
                }
            }
        }
        outline
    }

    /// The first and the last column of the row at `z`.
    fn span(&self, z: f64) -> [i32; 2] {
        let at = |line: DVec2| line.x + line.y * z;
        let west = at(self.west[0]).max(at(self.west[1]));
        let east = at(self.east[0]).min(at(self.east[1]));
        [(west + 1.0) as i32, east as i32]
    }
}

/// The furthest that the samples up to `last` are from a line that begins at `start`, and climbs by `rise` a sample.
/// Meshing spends much of its time here, so it takes four at once.
#[inline(always)]
fn greatest_distance(mut samples: &[f32], last: i32, start: f32, rise: f32) -> f32 {
    let mut greatest = Vec4::ZERO;
    let mut steps = Vec4::new(0.0, 1.0, 2.0, 3.0);
    let end = Vec4::splat(last as f32);
    for _ in 0..(last >> 2) + 1 {
        let heights;
        (heights, samples) = match samples.split_first_chunk() {
            Some((&four, rest)) => (Vec4::from(four), rest),
            None => (padded(samples), samples),
        };
        greatest =
            greatest.max(Vec4::select(steps.cmple(end), (heights - start - rise * steps).abs(), Vec4::ZERO));
        steps += 4.0;
    }
    greatest.max_element()
}

/// The last few samples of a grid.
#[cold]
fn padded(samples: &[f32]) -> Vec4 {
    Vec4::from(std::array::from_fn(|lane| samples.get(lane).copied().unwrap_or_default()))
}
