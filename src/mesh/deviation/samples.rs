//! How far a triangle is from the samples under it. Meshing spends most of its time here.

use glam::{DVec2, UVec2, Vec4};

use super::Deviation;
use crate::mesh::delaunay::turn;
use crate::terrain::{Grid, Surface};

/// Which of the rows of samples under a triangle to look at.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::mesh) enum Rows {
    All,
    /// Evenly spread.
    Few,
}

/// The worst of the samples that were looked at.
pub(in crate::mesh) struct SampledDeviation {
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
pub(in crate::mesh) fn at_samples(surface: &Surface, corners: [UVec2; 3], rows: Rows) -> SampledDeviation {
    const FEW_ROWS: u32 = 5;
    let corners @ [a, b, c] = from_the_top(corners);
    let indices @ [top, left, right] = corners.map(|corner| surface.index(corner));
    let step = if rows == Rows::All { 1 } else { ((left.y.max(right.y) - top.y) / FEW_ROWS).max(1) };
    // Only the last cells, at the map's edge, can be narrower than the stride.
    let touches_narrow_cells = (a | b | c) & (surface.stride - 1) != UVec2::ZERO;
    let worst = if touches_narrow_cells {
        in_any_cells(surface, corners, step)
    } else if turn(top, left, right) == 1 {
        // By Pick's theorem, a triangle of half a cell's area holds no sample but its corners.
        Worst { distance: 0.0, at: top }
    } else {
        in_whole_cells(surface.heights, indices, step)
    };
    SampledDeviation {
        deviation: Deviation { distance: worst.distance, candidates: [surface.position(worst.at); 2] },
        rows: if step == 1 { Rows::All } else { Rows::Few },
    }
}

/// The same triangle, starting with the corner from which its western side runs south.
#[inline(always)]
fn from_the_top([a, b, c]: [UVec2; 3]) -> [UVec2; 3] {
    if a.y < b.y && a.y <= c.y {
        [a, b, c]
    } else if b.y < c.y {
        [b, c, a]
    } else {
        [c, a, b]
    }
}

/// How far the plane of a triangle is from the sample at one position.
#[inline(always)]
pub(in crate::mesh) fn at_position(surface: &Surface, [a, b, c]: [UVec2; 3], position: UVec2) -> f32 {
    let height = |position| surface.heights[surface.index(position)];
    let towards_b = turn(a, position, c) as f32 * (height(b) - height(a));
    let towards_c = turn(a, b, position) as f32 * (height(c) - height(a));
    (height(position) - height(a) - (towards_b + towards_c) / turn(a, b, c) as f32).abs()
}

/// The index of the worst sample in every `step`th row of a triangle of positions.
#[cold]
fn in_any_cells(surface: &Surface, corners @ [a, b, c]: [UVec2; 3], step: u32) -> Worst<UVec2> {
    let first = surface.index(a.min(b).min(c));
    let last = surface.index(a.max(b).max(c));
    let rows = (first.y + step / 2..=last.y).step_by(step as usize);
    let samples = rows.flat_map(|row| (first.x..=last.x).map(move |column| UVec2::new(column, row)));
    let is_inside =
        |at| !corners.contains(&at) && turn(a, b, at).min(turn(b, c, at)).min(turn(c, a, at)) >= 0;
    let inside = samples.filter(|&index| is_inside(surface.position(index)));
    let distances = inside
        .map(|index| Worst { distance: at_position(surface, corners, surface.position(index)), at: index });
    distances.fold(Worst { distance: 0.0, at: first }, Worst::or_worse)
}

/// The samples of one row that lie in a triangle.
#[derive(Clone, Copy, Default)]
struct Run {
    /// The place of the first among the grid's values.
    offset: usize,
    /// The triangle's height there.
    start: f32,
}

/// As [`in_any_cells`], but faster, for a triangle of indices that starts [`from_the_top`]. It takes each row as one
/// run of samples.
#[inline(always)]
fn in_whole_cells(heights: &Grid<f32>, corners @ [top, left, right]: [UVec2; 3], step: u32) -> Worst<UVec2> {
    let values = heights.values();
    let width = heights.size().x as usize;
    let plane =
        Plane::through(corners, corners.map(|corner| values[corner.y as usize * width + corner.x as usize]));
    let rise = plane.slope.x as f32;
    // Finding the worst sample of a run is slower than finding its distance, so it is done once, at the end.
    let mut worst = Worst { distance: 0.0, at: Run::default() };

    // A first or a last row that holds only a corner is left out.
    let mut row = top.y + u32::from(right.y > top.y) + step / 2;
    let end_row = left.y.max(right.y) + u32::from(left.y == right.y);
    // One side turns at the middle corner.
    let mut turning_row = if left.y == right.y { end_row } else { left.y.min(right.y) };
    let mut west = Boundary::west(top, left, row, step);
    let mut east = Boundary::east(top, right, row, step);
    let mut row_offset = row as usize * width;
    let mut row_height = plane.height_at(DVec2::new(0.0, row.into()));
    loop {
        while row < turning_row {
            let first_column = west.next_column();
            let samples = &values[row_offset + first_column..row_offset + east.next_column()];
            let start = (row_height + plane.slope.x * first_column as f64) as f32;
            let distance = greatest_distance(samples, start, rise);
            worst = worst.or_worse(Worst { distance, at: Run { offset: row_offset + first_column, start } });
            row += step;
            row_offset += step as usize * width;
            row_height += f64::from(step) * plane.slope.y;
        }
        if row >= end_row {
            break;
        }
        turning_row = end_row;
        if left.y < right.y {
            west = Boundary::west(left, right, row, step);
        } else {
            east = Boundary::east(right, left, row, step);
        }
    }

    let Worst { distance, at: Run { mut offset, start } } = worst;
    if distance > 0.0 {
        // This stops at the worst sample because its sum is that of `greatest_distance`, bit for bit.
        let mut steps = 0.0;
        while (values[offset] - start - rise * steps).abs() < distance {
            offset += 1;
            steps += 1.0;
        }
    }
    Worst { distance, at: UVec2::new((offset % width) as u32, (offset / width) as u32) }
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

/// Follows an edge south, and says where each row's run starts or ends. It counts in fixed point.
struct Boundary {
    column: i64,
    /// From one row that is looked at to the next.
    change: i64,
}

impl Boundary {
    const FRACTION_BITS: u32 = 40;
    const ONE: i64 = 1 << Self::FRACTION_BITS;
    /// More than any rounding, and less than an edge can miss a sample by, on a grid of up to 65,536 a side.
    const MARGIN: i64 = 1 << (Self::FRACTION_BITS / 2);

    /// Gives the first column that is on the edge or east of it, in every `step`th row from `row` on.
    #[inline(always)]
    fn west(from: UVec2, to: UVec2, row: u32, step: u32) -> Self {
        Self::shifted(from, to, row, step, Self::ONE - Self::MARGIN)
    }

    /// Gives the first column that is east of the edge.
    #[inline(always)]
    fn east(from: UVec2, to: UVec2, row: u32, step: u32) -> Self {
        Self::shifted(from, to, row, step, Self::ONE + Self::MARGIN)
    }

    /// An edge along a row bounds no run, so its slope does not matter. Nor does a sum that wraps round, which happens
    /// only past the edge's end.
    #[inline(always)]
    fn shifted(from: UVec2, to: UVec2, row: u32, step: u32, shift: i64) -> Self {
        let from = from.as_i64vec2();
        let travel = to.as_i64vec2() - from;
        let slope = travel.x * Self::ONE / travel.y.max(1);
        let column = (from.x * Self::ONE + shift).wrapping_add(slope.wrapping_mul(i64::from(row) - from.y));
        Self { column, change: slope.wrapping_mul(step.into()) }
    }

    #[inline(always)]
    fn next_column(&mut self) -> usize {
        let whole = self.column as u64 >> Self::FRACTION_BITS;
        self.column = self.column.wrapping_add(self.change);
        whole as usize
    }
}

/// The furthest that some samples are from a line that begins at `start`, and climbs by `rise` a sample.
#[inline(always)]
fn greatest_distance(mut samples: &[f32], start: f32, rise: f32) -> f32 {
    const FIRST_STEPS: Vec4 = Vec4::new(0.0, 1.0, 2.0, 3.0);
    let distance = |height: f32, steps: f32| (height - start - rise * steps).abs();
    let last_four = match *samples {
        [] => return 0.0,
        [a] => return distance(a, 0.0),
        [a, b] => return distance(a, 0.0).max(distance(b, 1.0)),
        [a, b, c] => return distance(a, 0.0).max(distance(b, 1.0)).max(distance(c, 2.0)),
        [.., a, b, c, d] => [a, b, c, d],
    };
    // Four are taken at once. The last four may overlap the four before.
    let distances = |four: [f32; 4], steps: Vec4| (Vec4::from(four) - start - rise * steps).abs();
    let mut greatest = distances(last_four, FIRST_STEPS + (samples.len() - 4) as f32);
    let mut steps = FIRST_STEPS;
    while let [a, b, c, d, _, ..] = *samples {
        greatest = greatest.max(distances([a, b, c, d], steps));
        steps += 4.0;
        samples = &samples[4..];
    }
    // The bits of floats that are not negative sort as the floats do, and ARM finds the greatest in one instruction.
    f32::from_bits(greatest.to_array().map(f32::to_bits).into_iter().fold(0, u32::max))
}
