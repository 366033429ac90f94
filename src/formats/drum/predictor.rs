//! Predicting each code of a tile from twelve before it, with weights fitted to the tile by least squares.
//!
//! Only the fitting uses floats, so a file decodes to the same bits on every processor.

use std::array;

use glam::UVec2;

use crate::Grid;

pub(super) const WEIGHTS: usize = 11;

/// A weight of 1.
const UNIT_BITS: u32 = 12;

/// Fitting to one sample in seven costs under 0.01 bits a sample.
const FIT_EVERY: usize = 7;

/// The weights of the [`neighbours`], each taken as its difference from the code to the west.
#[derive(Clone, Copy)]
pub(super) struct Predictor(pub [i16; WEIGHTS]);

impl Predictor {
    pub fn fit(codes: &Grid<i32>) -> Self {
        let (UVec2 { x: width, y: rows }, codes) = (codes.size(), codes.values());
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
        let (width, codes) = (codes.size().x as usize, codes.values());
        let mut residuals = Vec::with_capacity(codes.len());
        for row in 0..codes.len() / width {
            residuals.extend((0..width).map(|column| {
                codes[row * width + column].wrapping_sub(self.predict(codes, column, row, width))
            }));
        }
        residuals
    }

    /// Turns residuals back into codes.
    pub fn restore(self, values: &mut [i32], width: usize) {
        for row in 0..values.len() / width {
            for column in 0..width {
                let at = row * width + column;
                values[at] = values[at].wrapping_add(self.predict(values, column, row, width));
            }
        }
    }

    #[inline(always)]
    fn predict(&self, codes: &[i32], column: usize, row: usize, width: usize) -> i32 {
        let at = row * width + column;
        match (column, row) {
            (2.., 2..) if column + 2 < width => {
                let (west, around) = (i64::from(codes[at - 1]), neighbours(codes, at, width));
                let (mut sum, mut weights) = (1 << (UNIT_BITS - 1), 0);
                for (code, weight) in around.into_iter().zip(self.0) {
                    sum += i64::from(code) * i64::from(weight);
                    weights += i64::from(weight);
                }
                // The code to the west has only just been worked out, so it joins last.
                ((sum + west * ((1 << UNIT_BITS) - weights)) >> UNIT_BITS) as i32
            }
            (0, 0) => 0,
            (_, 0) => codes[at - 1],
            (0, _) => codes[at - width],
            _ => codes[at - 1].wrapping_add(codes[at - width]).wrapping_sub(codes[at - width - 1]),
        }
    }
}

/// Five codes from two rows up, five from the row above, and the one two columns to the west.
#[inline(always)]
fn neighbours(codes: &[i32], at: usize, width: usize) -> [i32; WEIGHTS] {
    let (far, near) = (&codes[at - 2 * width - 2..][..5], &codes[at - width - 2..][..5]);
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
