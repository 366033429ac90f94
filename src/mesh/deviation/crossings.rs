//! How far a triangle's edges are from the surface, where they cross the surface's own edges.

use glam::{DVec2, IVec2, UVec2};

use super::Deviation;
use crate::terrain::Surface;

/// Raises `worst` to the worst place at which a triangle's edges cross a column, a row or a diagonal of the surface. Of
/// the two triangles that share an edge, only the one in which it runs east measures it.
#[inline(always)]
pub(in crate::mesh) fn at_crossings(surface: &Surface, [a, b, c]: [UVec2; 3], worst: &mut Deviation) {
    let mut measure = |from: UVec2, to: UVec2| {
        if from.x < to.x && from.y != to.y {
            along_edge(surface, from, to, worst);
        }
    };
    measure(a, b);
    measure(b, c);
    measure(c, a);
}

/// An edge as so many steps along the two of the surface's three directions that are nearest to its own.
struct Steps {
    /// The direction to the edge's left, and how many steps go that way.
    left: IVec2,
    lefts: i32,
    right: IVec2,
    rights: i32,
}

impl Steps {
    /// For an edge that runs east.
    #[inline(always)]
    fn of(travel: IVec2) -> Self {
        const NORTH_EAST: IVec2 = IVec2::new(1, -1);
        if travel.y > 0 {
            Self { left: IVec2::X, lefts: travel.x, right: IVec2::Y, rights: travel.y }
        } else if travel.x > -travel.y {
            Self { left: NORTH_EAST, lefts: -travel.y, right: IVec2::X, rights: travel.element_sum() }
        } else {
            Self { left: IVec2::NEG_Y, lefts: -travel.element_sum(), right: NORTH_EAST, rights: travel.x }
        }
    }
}

/// A sample beside an edge.
#[derive(Clone, Copy)]
struct Flank {
    /// Its place among the grid's values.
    offset: usize,
    /// Its height above a plane that holds the edge.
    height: f32,
}

/// Raises `worst` to the worst crossing of an edge that runs east, between two positions.
///
/// The edge runs up a ladder of the surface's own edges. After each step it crosses a *rung*, between a sample on its left
/// and one on its right. Before the next it crosses a *brace*, which joins one rung's left end to the other's right end.
fn along_edge(surface: &Surface, from: UVec2, to: UVec2, worst: &mut Deviation) {
    if (from | to) & (surface.stride - 1) != UVec2::ZERO {
        return along_any_cells(surface, [from, to], worst);
    }
    let first = surface.index(from).as_ivec2();
    let last = surface.index(to).as_ivec2();
    let steps = Steps::of(last - first);
    if steps.lefts == 0 {
        // The edge lies along the cells' diagonals, and crosses other lines only at samples.
        return;
    }
    let values = surface.heights.values();
    let width = surface.heights.size().x as usize;
    let offset_of = |index: IVec2| index.y as isize * width as isize + index.x as isize;
    let mut greatest = worst.distance;
    let mut worst_line = None;
    let mut cross = |near: Flank, far: Flank, share: f32| {
        let distance = (near.height - (near.height - far.height) * share).abs();
        if distance > greatest {
            greatest = distance;
            worst_line =
                Some(if share <= 0.5 { [near.offset, far.offset] } else { [far.offset, near.offset] });
        }
    };

    let lefts = steps.lefts as f32;
    let rights = steps.rights as f32;
    let rungs = lefts + rights;
    let start = offset_of(first) as usize;
    let start_height = values[start];
    let rise = (values[offset_of(last) as usize] - start_height) / rungs;
    let left_step = offset_of(steps.left);
    let right_step = offset_of(steps.right);
    let ends_of_rung = |rung: f32, left_offset: usize| {
        let flank = |offset: usize| Flank { offset, height: values[offset] - start_height - rise * rung };
        [flank(left_offset), flank(left_offset.wrapping_add_signed(right_step - left_step))]
    };

    let mut rung = 1.0;
    let [mut left, mut right] = ends_of_rung(rung, start.wrapping_add_signed(left_step));
    // How far along the rung the edge crosses it, times the number of rungs.
    let mut aside = rights;
    cross(left, right, aside / rungs);
    for _ in 2..steps.lefts + steps.rights {
        rung += 1.0;
        if aside < lefts {
            let ahead = ends_of_rung(rung, left.offset.wrapping_add_signed(left_step));
            cross(left, ahead[1], aside * lefts.recip());
            [left, right] = ahead;
            aside += rights;
        } else {
            let ahead = ends_of_rung(rung, left.offset.wrapping_add_signed(right_step));
            aside -= lefts;
            cross(ahead[0], right, aside * rights.recip());
            [left, right] = ahead;
        }
        cross(left, right, aside * rungs.recip());
    }
    if let Some(ends) = worst_line {
        let position_of =
            |offset: usize| UVec2::new((offset % width) as u32, (offset / width) as u32) * surface.stride;
        *worst = Deviation { distance: greatest, candidates: ends.map(position_of) };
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
