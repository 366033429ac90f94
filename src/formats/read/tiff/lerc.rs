//! Esri's Limited Error Raster Compression, which packs a whole chunk as one blob.

use std::io::{self, Read};

use glam::UVec2;

use crate::formats::map::{ReadError, Result, Sample, limits};

/// The samples of a chunk, of at most `size` pixels, as floats in the machine's order. Those left out are NaN.
pub(super) fn decode(
    stored: impl Read,
    size: UVec2,
    channels: usize,
    sample: Sample,
) -> Result<io::Cursor<Vec<u8>>> {
    let count = limits::area(size).saturating_mul(channels as u64);
    limits::check_memory(count.saturating_mul(20))?;
    let mut blob = Vec::new();
    stored.take(2 * count * sample.bytes() as u64 + 4096).read_to_end(&mut blob)?;
    let info = lerc_reader::inspect_first(&blob).map_err(ReadError::damaged)?;
    if info.width != size.x || info.height > size.y || info.depth as usize != channels {
        return Err(ReadError::damaged("a LERC tile has the wrong size"));
    }
    let decoded = lerc_reader::decode_first_to_f64(&blob).map_err(ReadError::damaged)?;
    let mut floats = Vec::from_iter(decoded.pixels.into_iter().map(|value| value as f32));
    for (pixel, _) in
        floats.chunks_mut(channels).zip(decoded.mask.unwrap_or_default()).filter(|(_, valid)| *valid == 0)
    {
        pixel.fill(f32::NAN);
    }
    Ok(io::Cursor::new(bytemuck::cast_slice(&floats).to_vec()))
}
