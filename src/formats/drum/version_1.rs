//! Decoding a tile of a version 1 file, in which each code is predicted from twelve before it, row by row.

use glam::UVec2;

use super::fields::Fields;
use super::numbers::decompress;
use crate::formats::map::Result;
use crate::terrain::Grid;

pub(super) const WEIGHTS: usize = 11;

/// A weight of 1.
const UNIT_BITS: u32 = 12;

/// `fields` are those after the voids.
pub(super) fn decode(weights: [i16; WEIGHTS], fields: Fields, size: UVec2) -> Result<Grid<i32>> {
    let mut codes = decompress(fields.0, size)?;
    let width = size.x as usize;
    for row in 0..size.y as usize {
        let (above, rest) = codes.values_mut().split_at_mut(row * width);
        restore_row(weights.map(i64::from), above, &mut rest[..width]);
    }
    Ok(codes)
}

/// Adds to each residual of a row its prediction.
fn restore_row(weights: [i64; WEIGHTS], above: &[i32], row: &mut [i32]) {
    let width = row.len();
    let mut settle = |column: usize, predicted: i32| {
        row[column] = row[column].wrapping_add(predicted);
        row[column]
    };
    let mut rows = above.rchunks(width);
    let Some(near) = rows.next() else {
        (0..width).fold(0, |west, column| settle(column, west));
        return;
    };
    let planar = |column: usize, west: i32| west.wrapping_add(near[column]).wrapping_sub(near[column - 1]);
    let mut far_west = settle(0, near[0]);
    let mut west = settle(1, planar(1, far_west));
    let mut column = 2;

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
