//! Predicting each odd row of a grid from the rows round it, with weights fitted to the grid by least squares.
//!
//! No code depends on its own row, so a processor predicts several at once. Only the fitting uses floats, so a file
//! decodes to the same bits on every processor.

use std::array;

use glam::UVec2;

use crate::terrain::Grid;

pub(super) const WEIGHTS: usize = 8;

/// A weight of 1.
const UNIT_BITS: u32 = 8;

/// Eight weights need only this many of a grid's codes to settle them.
const FITTED_CODES: usize = 3000;

/// The weights of a code's [neighbours](Neighbours::at), each taken as its difference from the code to the north.
#[derive(Clone, Copy)]
pub(super) struct Predictor(pub [i16; WEIGHTS]);

/// The rows that one row is predicted from. The grid's first or last row stands in for any beyond it.
struct Neighbours<'a> {
    three_up: &'a [i32],
    two_up: &'a [i32],
    north: &'a [i32],
    south: &'a [i32],
    three_down: &'a [i32],
}

impl<'a> Neighbours<'a> {
    /// `above` and `below` are all the codes before the row, and all after it.
    fn new(above: &'a [i32], below: &'a [i32], width: usize) -> Self {
        let up = |rows: usize| &above[above.len().saturating_sub(rows * width)..][..width];
        let down = |rows: usize| &below[below.len().min(rows * width) - width..][..width];
        Self { three_up: up(3), two_up: up(2), north: up(1), south: down(1), three_down: down(3) }
    }

    fn of_row(codes: &'a Grid<i32>, row: u32) -> Self {
        let width = codes.size().x as usize;
        let (above, rest) = codes.values().split_at(row as usize * width);
        Self::new(above, &rest[width..], width)
    }

    /// The neighbours of the code in a column, given the columns beside it.
    #[inline(always)]
    fn at(&self, [west, column, east]: [usize; 3]) -> [i32; WEIGHTS] {
        let Self { three_up, two_up, north, south, three_down } = self;
        [
            three_up[column],
            two_up[column],
            north[west],
            north[east],
            south[west],
            south[column],
            south[east],
            three_down[column],
        ]
    }
}

/// Of a grid's rows, how many are odd and not the last.
pub(super) fn predicted_size(size: UVec2) -> UVec2 {
    size.with_y((size.y - 1) / 2)
}

impl Predictor {
    pub fn fit(codes: &Grid<i32>) -> Self {
        let size = predicted_size(codes.size());
        let step = (size.element_product() as usize).div_ceil(FITTED_CODES);
        let mut equations = [[0.0; WEIGHTS + 1]; WEIGHTS];
        for index in 0..size.y {
            let own = codes.row(2 * index + 1);
            let neighbours = Neighbours::of_row(codes, 2 * index + 1);
            for column in (1 + index as usize % step..own.len() - 1).step_by(step) {
                let around = neighbours.at([column - 1, column, column + 1]);
                let terms: [f64; WEIGHTS + 1] = array::from_fn(|term| {
                    f64::from(*around.get(term).unwrap_or(&own[column])) - f64::from(neighbours.north[column])
                });
                for (equation, factor) in equations.iter_mut().zip(terms) {
                    *equation = array::from_fn(|term| equation[term] + factor * terms[term]);
                }
            }
        }
        Self(solve(equations).map(|weight| (weight * f64::from(1 << UNIT_BITS)).round() as i16))
    }

    /// What each code of the odd rows differs from its prediction by.
    pub fn residuals(self, codes: &Grid<i32>) -> Grid<i32> {
        let mut residuals = Grid::filled(predicted_size(codes.size()), 0);
        for index in 0..residuals.size().y {
            let own = codes.row(2 * index + 1);
            let neighbours = Neighbours::of_row(codes, 2 * index + 1);
            self.predict(&neighbours, own, residuals.row_mut(index), i32::wrapping_sub);
        }
        residuals
    }

    /// Fills in the odd rows of a grid that has the others.
    pub fn restore(self, codes: &mut Grid<i32>, residuals: &Grid<i32>) {
        let width = codes.size().x as usize;
        for index in 0..residuals.size().y {
            let (above, rest) = codes.values_mut().split_at_mut((2 * index as usize + 1) * width);
            let (own, below) = rest.split_at_mut(width);
            self.predict(&Neighbours::new(above, below, width), residuals.row(index), own, i32::wrapping_add);
        }
    }

    /// Sets each of the `results` to a `given` number, combined with that column's prediction.
    #[inline(never)]
    fn predict(
        self,
        neighbours: &Neighbours,
        given: &[i32],
        results: &mut [i32],
        combine: impl Fn(i32, i32) -> i32,
    ) {
        // Slices that are seen to be of one length need no bounds checks, which lets the loop be vectorised.
        let width = results.len();
        let Neighbours { three_up, two_up, north, south, three_down } = *neighbours;
        let [three_up, two_up, north, south, three_down, given] =
            [three_up, two_up, north, south, three_down, given].map(|row| &row[..width]);
        let neighbours = Neighbours { three_up, two_up, north, south, three_down };

        let total_weight = self.0.into_iter().map(i32::from).sum();
        let last = width - 1;
        results[0] = combine(given[0], self.prediction(total_weight, &neighbours, [0, 0, 1]));
        for east in 2..width {
            let column = east - 1;
            results[column] =
                combine(given[column], self.prediction(total_weight, &neighbours, [east - 2, column, east]));
        }
        results[last] =
            combine(given[last], self.prediction(total_weight, &neighbours, [last - 1, last, last]));
    }

    /// Sums that wrap round give a poor prediction, but the same one to the writer and the reader.
    #[inline(always)]
    fn prediction(self, total_weight: i32, neighbours: &Neighbours, columns: [usize; 3]) -> i32 {
        let north = neighbours.north[columns[1]];
        let around = neighbours.at(columns);
        // Taking the north from the sum once is quicker than taking it from each code.
        let mut sum = (1_i32 << (UNIT_BITS - 1)).wrapping_sub(total_weight.wrapping_mul(north));
        for (weight, code) in self.0.into_iter().zip(around) {
            sum = sum.wrapping_add(i32::from(weight).wrapping_mul(code));
        }
        north.wrapping_add(sum >> UNIT_BITS)
    }
}

/// Gauss-Jordan elimination. Normal equations need no pivoting, once their diagonal is kept from zero.
fn solve(mut equations: [[f64; WEIGHTS + 1]; WEIGHTS]) -> [f64; WEIGHTS] {
    for (unknown, equation) in equations.iter_mut().enumerate() {
        equation[unknown] += 1.0 + 1e-9 * equation[unknown];
    }
    for unknown in 0..WEIGHTS {
        let pivot = equations[unknown].map(|term| term / equations[unknown][unknown]);
        equations =
            equations.map(|equation| array::from_fn(|term| equation[term] - equation[unknown] * pivot[term]));
        equations[unknown] = pivot;
    }
    equations.map(|equation| equation[WEIGHTS])
}
