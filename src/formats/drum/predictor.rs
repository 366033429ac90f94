//! Predicting each code of a tile from twelve before it, with weights fitted to the tile by least squares.
//!
//! Only the fitting uses floats, so a file decodes to the same bits on every processor.

use std::array;

use glam::UVec2;

use crate::terrain::Grid;

pub(super) const WEIGHTS: usize = 11;

/// A weight of 1.
const UNIT_BITS: u32 = 12;

/// Eleven weights need only a share of a tile's samples to settle them.
const FIT_EVERY: usize = 7;

/// The weights of the [`neighbours`], each taken as its difference from the code to the west.
#[derive(Clone, Copy)]
pub(super) struct Predictor(pub [i16; WEIGHTS]);

impl Predictor {
    pub fn fit(codes: &Grid<i32>) -> Self {
        let UVec2 { x: width, y: rows } = codes.size();
        let codes = codes.values();
        let width = width as usize;
        let mut equations = [[0.0; WEIGHTS + 1]; WEIGHTS];
        for row in 2..rows as usize {
            for at in (2 + row % FIT_EVERY..width - 2).step_by(FIT_EVERY).map(|column| row * width + column) {
                let around = neighbours(codes, at, width);
                let terms: [f64; WEIGHTS + 1] = array::from_fn(|term| {
                    f64::from(*around.get(term).unwrap_or(&codes[at])) - f64::from(codes[at - 1])
                });
                for (equation, factor) in equations.iter_mut().zip(terms) {
                    *equation = array::from_fn(|term| equation[term] + factor * terms[term]);
                }
            }
        }
        Self(solve(equations).map(|weight| (weight * f64::from(1 << UNIT_BITS)).round() as i16))
    }

    /// What each code differs from its prediction by.
    pub fn residuals(self, codes: &Grid<i32>) -> Vec<i32> {
        let width = codes.size().x as usize;
        let codes = codes.values();
        let mut residuals = vec![0; codes.len()];
        for (row, residuals) in residuals.chunks_mut(width).enumerate() {
            let (above, codes) = codes.split_at(row * width);
            self.walk_row(above, width, |column, predicted| {
                residuals[column] = codes[column].wrapping_sub(predicted);
                codes[column]
            });
        }
        residuals
    }

    /// Turns residuals back into codes.
    pub fn restore(self, values: &mut [i32], width: usize) {
        for start in (0..values.len()).step_by(width) {
            let (above, values) = values.split_at_mut(start);
            self.walk_row(above, width, |column, predicted| {
                values[column] = values[column].wrapping_add(predicted);
                values[column]
            });
        }
    }

    /// Predicts the row that follows those `above`. `settle` is given a column and its prediction, and
    /// returns its code.
    fn walk_row(self, above: &[i32], width: usize, mut settle: impl FnMut(usize, i32) -> i32) {
        let mut rows = above.rchunks(width);
        let Some(near) = rows.next() else {
            (0..width).fold(0, |west, column| settle(column, west));
            return;
        };
        let planar =
            |column: usize, west: i32| west.wrapping_add(near[column]).wrapping_sub(near[column - 1]);
        let mut far_west = settle(0, near[0]);
        let mut west = settle(1, planar(1, far_west));
        let mut column = 2;

        let weights = self.0.map(i64::from);
        let west_weight = (1 << UNIT_BITS) - weights.iter().sum::<i64>();
        for (far, near) in rows.next().unwrap_or_default().windows(5).zip(near.windows(5)) {
            let term = |i: usize| i64::from(far[i]) * weights[i] + i64::from(near[i]) * weights[5 + i];
            let from_above = term(0) + term(1) + term(2) + term(3) + term(4) + (1 << (UNIT_BITS - 1));
            let sum = from_above + i64::from(far_west) * weights[10] + i64::from(west) * west_weight;
            far_west = west;
            west = settle(column, (sum >> UNIT_BITS) as i32);
            column += 1;
        }
        (column..width).fold(west, |west, column| settle(column, planar(column, west)));
    }
}

/// Five codes from two rows up, five from the row above, and the one two columns to the west.
fn neighbours(codes: &[i32], at: usize, width: usize) -> [i32; WEIGHTS] {
    let far = &codes[at - 2 * width - 2..][..5];
    let near = &codes[at - width - 2..][..5];
    [far[0], far[1], far[2], far[3], far[4], near[0], near[1], near[2], near[3], near[4], codes[at - 2]]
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
