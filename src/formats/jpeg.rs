//! JPEG, decoded strictly: the `image` crate would paint grey whatever is missing from a file.

use glam::UVec2;
use image::{DynamicImage, GrayImage, RgbImage};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::error::{ReadError, Result};
use super::input::Input;
use super::limits;

/// Each block of 64 pixels takes at least a bit.
const MOST_PIXELS_A_BYTE: u64 = 8 * 64;

pub(super) fn decode(input: &Input) -> Result<DynamicImage> {
    let side = limits::MOST_SIDE as usize;
    let options = DecoderOptions::default().set_max_width(side).set_max_height(side).set_strict_mode(true);
    let mut decoder = JpegDecoder::new_with_options(input.buffered(), options);
    decoder.decode_headers().map_err(ReadError::damaged)?;
    let is_grey = decoder.input_colorspace() == Some(ColorSpace::Luma);
    decoder.set_options(options.jpeg_set_out_colorspace(if is_grey {
        ColorSpace::Luma
    } else {
        ColorSpace::RGB
    }));

    let (width, height) = decoder.dimensions().unwrap_or_default();
    let size = UVec2::new(width as u32, height as u32);
    limits::check_claim(size, input.length * MOST_PIXELS_A_BYTE)?;
    limits::check_size(size)?;
    // A progressive file also keeps two bytes for each coefficient.
    limits::check_memory(limits::area(size) * if is_grey { 5 } else { 9 })?;
    let pixels = decoder.decode().map_err(ReadError::damaged)?;
    let image = if is_grey {
        GrayImage::from_raw(size.x, size.y, pixels).map(Into::into)
    } else {
        RgbImage::from_raw(size.x, size.y, pixels).map(Into::into)
    };
    image.ok_or_else(|| ReadError::damaged("pixels are missing"))
}
