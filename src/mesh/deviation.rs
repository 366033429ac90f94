//! How far a triangle strays from the surface that it stands for.
//!
//! Both are flat between their edges, so the distance is greatest at a sample or where two edges cross.
//! The samples alone are not enough: beside a spike, the distance between them can be 100 times as large.

use glam::{DVec2, IVec2, UVec2, Vec4};

use super::delaunay::turn;
use crate::terrain::{Grid, Surface, coordinates};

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
pub(super) fn at_samples(surface: &Surface, corners: [UVec2; 3], rows: Rows) -> SampledDeviation {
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
pub(super) fn at_position(surface: &Surface, [a, b, c]: [UVec2; 3], position: UVec2) -> f32 {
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
    first_column: usize,
    row: u32,
    /// The triangle's height at the first of them.
    start: f32,
}

/// As [`in_any_cells`], but faster, for a triangle of indices that starts [`from_the_top`]. It takes each row as one
/// run of samples.
#[inline(always)]
fn in_whole_cells(heights: &Grid<f32>, corners @ [top, _, right]: [UVec2; 3], step: u32) -> Worst<UVec2> {
    let plane = Plane::through(corners, corners.map(|corner| heights[corner]));
    let values = heights.values();
    let width = heights.size().x as usize;
    let rise = plane.slope.x as f32;
    // Finding the worst sample of a run is slower than finding its distance, so it is done once, at the end.
    let mut greatest = 0.0;
    let mut worst_run = Run::default();
    // The top row holds only a corner, unless an edge runs along it.
    let mut row = top.y + u32::from(right.y > top.y) + step / 2;
    for trapezoid in Trapezoid::halves_of(corners) {
        while row < trapezoid.end_row {
            let [west, east] = trapezoid.span(row.into());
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

/// Raises `worst` to the worst place at which a triangle's edges cross a column, a row or a diagonal of the surface. Of
/// the two triangles that share an edge, only the one in which it runs east measures it.
#[inline(always)]
pub(super) fn at_crossings(surface: &Surface, [a, b, c]: [UVec2; 3], worst: &mut Deviation) {
    let mut measure = |from: UVec2, to: UVec2| {
        if from.x < to.x && from.y != to.y {
            along_edge(surface, from, to, worst);
        }
    };
    measure(a, b);
    measure(b, c);
    measure(c, a);
}

/// A sample beside an edge that runs east.
#[derive(Clone, Copy)]
struct Flank {
    /// Its place among the grid's values.
    offset: usize,
    /// Its column, counted from the edge's start.
    east: i32,
    /// In proportion to its distance from the edge: positive to the north, and negative to the south.
    aside: i32,
}

impl Flank {
    /// This sample makes a triangle with `north` and `south`. Gives the far corner of the triangle beyond those two.
    #[inline(always)]
    fn mirrored(self, north: Self, south: Self) -> Self {
        Self {
            offset: north.offset + south.offset - self.offset,
            east: north.east + south.east - self.east,
            aside: north.aside + south.aside - self.aside,
        }
    }
}

/// Raises `worst` to the worst crossing of an edge that runs east, between two positions. It walks the strip of the
/// surface's triangles under the edge. Each step crosses a line between a sample to the north and one to the south.
fn along_edge(surface: &Surface, from: UVec2, to: UVec2, worst: &mut Deviation) {
    if (from | to) & (surface.stride - 1) != UVec2::ZERO {
        return along_any_cells(surface, [from, to], worst);
    }
    let first = surface.index(from).as_ivec2();
    let travel = surface.index(to).as_ivec2() - first;
    let [to_north, to_south] = match travel.element_sum() {
        // The edge lies along the cells' diagonals, and crosses other lines only at samples.
        0 => return,
        ..0 => [IVec2::NEG_Y, IVec2::new(1, -1)],
        _ if travel.y < 0 => [IVec2::new(1, -1), IVec2::X],
        _ => [IVec2::X, IVec2::Y],
    };
    let values = surface.heights.values();
    let width = surface.heights.size().x as usize;
    let offset_of = |index: IVec2| index.y as usize * width + index.x as usize;
    let flank =
        |step: IVec2| Flank { offset: offset_of(first + step), east: step.x, aside: step.perp_dot(travel) };
    let end = offset_of(first + travel);
    let start_height = values[offset_of(first)];
    let rise = (values[end] - start_height) / travel.x as f32;
    // Heights count from a plane that holds the edge, and is level from north to south.
    let height_of = |flank: Flank| values[flank.offset] - start_height - rise * flank.east as f32;

    let mut behind = flank(IVec2::ZERO);
    let mut north = flank(to_north);
    let mut south = flank(to_south);
    let mut north_height = height_of(north);
    let mut south_height = height_of(south);
    loop {
        let to_edge = north.aside as f32 / (north.aside - south.aside) as f32;
        let distance = (north_height + (south_height - north_height) * to_edge).abs();
        if distance > worst.distance {
            let nearer_first = if to_edge <= 0.5 { [north, south] } else { [south, north] };
            let position_of = |flank: Flank| {
                UVec2::new((flank.offset % width) as u32, (flank.offset / width) as u32) * surface.stride
            };
            *worst = Deviation { distance, candidates: nearer_first.map(position_of) };
        }
        let ahead = behind.mirrored(north, south);
        if ahead.offset == end {
            return;
        }
        if ahead.aside >= 0 {
            behind = north;
            north = ahead;
            north_height = height_of(ahead);
        } else {
            behind = south;
            south = ahead;
            south_height = height_of(ahead);
        }
    }
}

/// As [`along_edge`], where the edge may pass over narrow cells.
#[cold]
fn along_any_cells(surface: &Surface, ends @ [from, to]: [UVec2; 2], worst: &mut Deviation) {
    let [start, end] = ends.map(|position| f64::from(surface.heights[surface.index(position)]));
    // Each family of lines is where `across · position` is a multiple of the stride.
    for across in [UVec2::X, UVec2::Y, UVec2::ONE] {
        let first = across.dot(from);
        let last = across.dot(to);
        let first_line = (first.min(last) | (surface.stride - 1)) + 1;
        for line in (first_line..first.max(last)).step_by(surface.stride as usize) {
            let share = (f64::from(line) - f64::from(first)) / (f64::from(last) - f64::from(first));
            let crossing = from.as_dvec2().lerp(to.as_dvec2(), share);
            let distance = (start + (end - start) * share - surface.height_at(crossing)).abs() as f32;
            if distance > worst.distance {
                *worst = Deviation { distance, candidates: ends_of_edge(surface, crossing, across) };
            }
        }
    }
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
        let mut worst = at_samples(&surface, corners, Rows::All).deviation;
        at_crossings(&surface, corners, &mut worst);
        worst.distance
    });
    distances.fold(0.0, f32::max)
}

/// As [`of_mesh`], but faster, for a regular grid whose cells are all squares of `side` by `side` of the surface's whole
/// cells. Its edges follow the surface's own, so only the samples count.
pub(crate) fn of_square_cells(heights: &Grid<f32>, side: u32) -> f32 {
    let width = heights.size().x as usize;
    let side = side as usize;
    let per_step = (side as f32).recip();
    let values = heights.values();
    let mut greatest: f32 = 0.0;
    for cell in coordinates((heights.size() - 1) / side as u32) {
        let samples = &values[(cell.y as usize * width + cell.x as usize) * side..];
        let nw = samples[0];
        let ne = samples[side];
        let sw = samples[side * width];
        let se = samples[side * width + side];
        // A row is two runs, which meet on the diagonal. The first row lies wholly to its west, and the last to its east.
        for row in 0..side {
            let down = row as f32 * per_step;
            let west_run = &samples[row * width..];
            let start = nw + (sw - nw) * down;
            greatest =
                greatest.max(greatest_distance(west_run, (side - row) as i32, start, (ne - nw) * per_step));

            let row = row + 1;
            let east_run = &samples[row * width + side - row..];
            let start = ne + (sw - ne) * (down + per_step);
            greatest = greatest.max(greatest_distance(east_run, row as i32, start, (se - sw) * per_step));
        }
    }
    greatest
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

/// The rows of a triangle that lie between the same two edges.
#[derive(Clone, Copy)]
struct Trapezoid {
    /// Each edge is its x at z = 0, and its slope.
    west: DVec2,
    east: DVec2,
    /// The first row that is not in it.
    end_row: u32,
}

impl Trapezoid {
    /// More than any rounding, and less than an edge can miss a sample by.
    const MARGIN: f64 = 1e-6;

    /// Cuts a triangle that starts [`from_the_top`] at its middle corner, and leaves out a last row that holds only a
    /// corner. An edge along a row has no slope, and bounds a half with no rows.
    #[inline(always)]
    fn halves_of([top, left, right]: [UVec2; 3]) -> [Self; 2] {
        let edge = |from: UVec2, to: UVec2| {
            let run = to.as_dvec2() - from.as_dvec2();
            let slope = run.x / run.y;
            DVec2::new(f64::from(from.x) - slope * f64::from(from.y), slope)
        };
        let west = edge(top, left);
        let east = edge(top, right);
        let south = edge(left, right);
        if left.y < right.y {
            [Self { west, east, end_row: left.y }, Self { west: south, east, end_row: right.y }]
        } else {
            let end_row = right.y + u32::from(right.y == left.y);
            [Self { west, east, end_row }, Self { west, east: south, end_row: left.y }]
        }
    }

    /// The first and the last column of the row at `z`.
    fn span(&self, z: f64) -> [i32; 2] {
        let west = self.west.x + (1.0 - Self::MARGIN) + self.west.y * z;
        let east = self.east.x + Self::MARGIN + self.east.y * z;
        [west as i32, east as i32]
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
