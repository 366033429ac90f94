//! The .drum format: heights alone, in tiles that are compressed and checked one by one. `docs/drum.md`
//! specifies it.

mod coding;
mod contents;
mod fields;
mod fill;
mod index;
mod layout;
mod preamble;
mod precision;
mod predictor;
mod sheet;
mod stream;
mod survey;
mod tile;
mod write;

use glam::UVec2;

use super::canvas::Canvas;
use super::error::Result;
use super::header::Header;
use super::input::Input;
use super::{Heightmap, ReadOptions};
use crate::GeneratedLand;
use contents::Contents;
pub(super) use layout::TILE;
pub use precision::Precision;
pub(super) use stream::open;
pub use write::write_drum;

/// As in PNG's, the first byte and the line ending give away a transfer as text.
pub(super) const SIGNATURE: &[u8] = b"\x89DRUM\r\n\x1a";

/// The most samples on a side.
pub(super) const MOST_SIDE: u32 = GeneratedLand::MOST_SAMPLES;

pub(super) fn describe(input: &Input, _: &mut ReadOptions) -> Result<Header> {
    Ok(Contents::read(input)?.preamble.header())
}

pub(super) fn read(input: &Input, options: &ReadOptions) -> Result<Heightmap> {
    let contents = Contents::read(input)?;
    let mut canvas = Canvas::new(contents.preamble.header(), options)?;
    let wanted = canvas.wanted();
    for node in contents.layout.covering(wanted, 0) {
        let mut tile = contents.decode(&contents.fetch(input, node)?, node)?;
        for (height, _) in tile.heights.values_mut().iter_mut().zip(tile.voids).filter(|(_, void)| *void != 0)
        {
            *height = f32::NAN;
        }
        // Tiles share their borders, and the canvas takes each sample once.
        let (first, width) = (contents.layout.region(node).first, tile.heights.size().x as usize);
        let shared = UVec2::from(first.cmpgt(wanted.first));
        for (row, heights) in
            (first.y..).zip(tile.heights.values_mut().chunks_mut(width)).skip(shared.y as usize)
        {
            canvas.put(UVec2::new(first.x + shared.x, row), &mut heights[shared.x as usize..]);
        }
    }
    Ok(canvas.finish())
}
