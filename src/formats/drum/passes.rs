//! A tile's codes from coarse to fine, so that a reader who wants every other one decodes only a quarter of them.
//!
//! Each pass transposes the grid so far, and puts a new row between each two. So two passes halve its stride.

use std::io;

use glam::{UVec2, Vec2Swizzles};
use pco::DeltaSpec;

use super::fields::{Fields, Record};
use super::numbers::{compress, decompress};
use super::predictor::{Predictor, predicted_size};
use crate::formats::map::Result;
use crate::terrain::Grid;

/// A tile starts with every eighth sample. More passes would save nothing, since each has its own weights and tables.
pub(super) const PASSES: u32 = 6;

/// Writes what a grid is after so many passes, and each of those passes.
pub(super) fn encode(codes: &Grid<i32>, passes: u32, record: &mut Record) -> io::Result<()> {
    if passes == 0 {
        record.put_bytes(&compress(codes, DeltaSpec::TryConsecutive(1))?);
        return Ok(());
    }
    let last_row = codes.size().y - 1;
    let before =
        Grid::from_fn(size_before(codes.size()), |at| codes[UVec2::new(at.y, last_row.min(2 * at.x))]);
    encode(&before, passes - 1, record)?;
    let predictor = Predictor::fit(codes);
    record.put(predictor.0.map(i16::to_le_bytes));
    record.put_bytes(&compress(&predictor.residuals(codes), DeltaSpec::NoOp)?);
    Ok(())
}

/// Reads so many passes, which must come to a grid of this size.
pub(super) fn decode(fields: &mut Fields, passes: u32, size: UVec2) -> Result<Grid<i32>> {
    if passes == 0 {
        return decompress(fields.bytes()?, size);
    }
    let before = decode(fields, passes - 1, size_before(size))?;
    let mut codes = transposed_into_even_rows(&before, size);
    let predictor = Predictor(fields.weights()?);
    predictor.restore(&mut codes, &decompress(fields.bytes()?, predicted_size(size))?);
    Ok(codes)
}

/// A grid whose even rows and last row are the columns of `before`.
fn transposed_into_even_rows(before: &Grid<i32>, size: UVec2) -> Grid<i32> {
    let mut codes = Grid::filled(size, 0);
    let width = size.x as usize;
    let (pairs, last_row) = codes.values_mut().split_at_mut(width * (size.y - 1) as usize);
    let mut rows = Vec::from_iter(pairs.chunks_mut(2 * width).chain([last_row]));
    let columns = || before.values().chunks_exact(before.size().x as usize).take(width).enumerate();
    // Four rows at once share each load, and each turn of the loop.
    let (fours, left_over) = rows.as_chunks_mut::<4>();
    for (index, four) in fours.iter_mut().enumerate() {
        let [a, b, c, d] = four.each_mut().map(|row| &mut row[..width]);
        for (column, codes) in columns() {
            [a[column], b[column], c[column], d[column]] = codes.as_chunks().0[index];
        }
    }
    for (index, row) in (4 * fours.len()..).zip(left_over) {
        columns().for_each(|(column, codes)| row[column] = codes[index]);
    }
    codes
}

/// The size of a grid before its last pass: its even rows and its last, transposed.
fn size_before(size: UVec2) -> UVec2 {
    size.with_y(size.y / 2 + 1).yx()
}
