//! What every reader gives: a header, and a way to get the samples that is not taken until they are wanted.

use std::io::Read;

use glam::UVec2;

use super::error::Result;
use super::header::Header;
use super::input::Input;
use super::limits;
use super::sample::ByteOrder;
use crate::terrain::Region;

/// Where a reader puts its samples, in the file's own order and values.
pub(crate) trait Sink {
    /// The samples that must be put. A reader may skip the others.
    fn wanted(&self) -> Region;

    /// Takes samples that run along a row from `first`, each once. NaN is void.
    fn put(&mut self, first: UVec2, samples: &mut [f32]);

    /// Hears that the file has more digits than `f32` holds.
    fn note_rounding(&mut self) {}
}

type Fill = Box<dyn FnOnce(&mut dyn Sink) -> Result<()>>;

pub(crate) struct Reading {
    pub header: Header,
    pub fill: Fill,
    /// Whether a part costs little more to read than its own samples do.
    pub is_in_parts: bool,
}

/// Where uncompressed samples lie in a file.
#[derive(Clone, Copy)]
pub(crate) struct RowLayout {
    pub offset: u64,
    pub order: ByteOrder,
    /// Bytes from the start of one row to the start of the next.
    pub row_bytes: u64,
    /// Samples of all bands to each one that is wanted.
    pub interleaved: u32,
}

impl Reading {
    pub fn sequential(header: Header, fill: impl FnOnce(&mut dyn Sink) -> Result<()> + 'static) -> Self {
        Self { header, fill: Box::new(fill), is_in_parts: false }
    }

    pub fn in_parts(header: Header, fill: impl FnOnce(&mut dyn Sink) -> Result<()> + 'static) -> Self {
        Self { is_in_parts: true, ..Self::sequential(header, fill) }
    }

    /// Reads uncompressed samples that follow each other from `offset`.
    pub fn rows(header: Header, input: &Input, offset: u64, order: ByteOrder) -> Self {
        let row_bytes = u64::from(header.size.x) * header.sample.bytes() as u64;
        Self::laid_out(header, input, RowLayout { offset, order, row_bytes, interleaved: 1 })
    }

    pub fn laid_out(header: Header, input: &Input, layout: RowLayout) -> Self {
        let input = input.clone();
        let sample = header.sample;
        let RowLayout { offset, order, row_bytes, interleaved } = layout;
        Self::in_parts(header, move |sink| {
            let Region { first, last } = sink.wanted();
            let bytes = sample.bytes() as u64;
            let start = |column: u32| u64::from(column) * u64::from(interleaved) * bytes;
            let mut stored = limits::zeroed(start(last.x - first.x) + bytes)?;
            let mut values = Vec::new();
            for row in first.y..=last.y {
                input.at(offset + u64::from(row) * row_bytes + start(first.x)).read_exact(&mut stored)?;
                sample.decode(order, &stored, &mut values);
                if interleaved > 1 {
                    values = values.into_iter().step_by(interleaved as usize).collect();
                }
                sink.put(first.with_y(row), &mut values);
            }
            Ok(())
        })
    }
}
