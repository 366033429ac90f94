//! JPEG, decoded strictly: the `image` crate would paint grey whatever is missing from a file.

use glam::UVec2;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::picture::Picture;
use crate::formats::map::{Input, MAX_SIDE, ReadError, Result, limits};

/// Each block of 64 pixels takes at least a bit.
const MAX_PIXELS_A_BYTE: u64 = 8 * 64;

pub(super) fn decode(input: &Input, room: usize) -> Result<Picture> {
    let side = MAX_SIDE as usize;
    let options = DecoderOptions::default().set_max_width(side).set_max_height(side).set_strict_mode(true);
    let mut decoder = JpegDecoder::new_with_options(input.buffered(), options.set_strict_mode(false));
    // Stray bytes between the headers lose nothing.
    decoder.decode_headers().map_err(ReadError::damaged)?;
    let is_grey = decoder.input_colorspace() == Some(ColorSpace::Luma);
    decoder.set_options(options.jpeg_set_out_colorspace(if is_grey {
        ColorSpace::Luma
    } else {
        ColorSpace::RGB
    }));

    let (width, height) = decoder.dimensions().unwrap_or_default();
    let size = UVec2::new(width as u32, height as u32);
    limits::check_claim(size, input.length * MAX_PIXELS_A_BYTE)?;
    limits::check_size(size)?;
    let channels = if is_grey { 1 } else { 3 };
    // The decoder keeps two bytes for each coefficient of a progressive file, and would call it damage if it could not.
    let coefficients =
        decoder.info().filter(|info| info.sof.is_progressive()).map_or(0, |info| info.components);
    limits::check_memory(limits::area(size) * (room.max(channels) as u64 + 2 * u64::from(coefficients)))?;
    let mut picture = Picture::blank(size, channels, room)?;
    decoder.decode_into(picture.pixels_mut()).map_err(ReadError::damaged)?;
    Ok(picture)
}
