//! Images that are decoded whole: JPEG, BMP, TGA and WebP heightmaps, and textures.

use glam::UVec2;
use image::{ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::picture::Picture;
use super::pixels::{Channels, Picker};
use super::{jpeg, png};
use crate::formats::map::{
    ByteOrder, Header, Input, ReadError, ReadOptions, Reading, Result, Sample, limits,
};

/// `room` is the least bytes to allocate for each pixel, so that they can be widened in place.
pub(super) fn decode_picture(input: &Input, format: ImageFormat, room: usize) -> Result<Picture> {
    match format {
        ImageFormat::Jpeg => jpeg::decode(input, room),
        ImageFormat::Png => png::decode(input, room),
        _ => {
            let mut reader = ImageReader::with_format(input.buffered(), format);
            reader.no_limits();
            let decoder = reader.into_decoder()?;
            let size = UVec2::from(decoder.dimensions());
            // The run lengths of BMP and TGA gain at most 128 pixels a byte. A level WebP has none at all.
            limits::check_claim(
                size,
                (input.length * 128).max(if format == ImageFormat::WebP { 1 << 26 } else { 0 }),
            )?;
            let mut picture = Picture::blank(size, decoder.color_type().bytes_per_pixel().into(), room)?;
            decoder.read_image(picture.pixels_mut())?;
            Ok(picture)
        }
    }
}

pub(super) fn open(input: &Input, format: ImageFormat, options: &ReadOptions) -> Result<Reading> {
    let name = match format {
        ImageFormat::Jpeg => "JPEG",
        ImageFormat::Bmp => "BMP",
        ImageFormat::WebP => "WebP",
        _ => "TGA",
    };
    let Picture { size, channels, bytes } = decode_picture(input, format, 0)?;
    // A TGA says how many of its bits are alpha, and with none the fourth byte is padding.
    let is_padded = format == ImageFormat::Tga && input.at(17).field::<1>()?[0] & 0xf == 0;
    let layout = Channels::of_image(channels);
    let layout = Channels { alpha: layout.alpha.filter(|_| !is_padded), ..layout };
    let mut header = Header::new(name, size, Sample::U8);
    let picker = Picker::new(layout, &mut header, options)?;
    Ok(Reading::sequential(header, move |sink| {
        let mut values = Vec::new();
        for (row, pixels) in (0..).zip(bytes.chunks_exact(size.x as usize * channels)) {
            Sample::U8.decode(ByteOrder::Little, pixels, &mut values);
            picker.pick(&mut values)?;
            sink.put(UVec2::new(0, row), &mut values);
        }
        Ok(())
    }))
}

impl From<ImageError> for ReadError {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::Unsupported(error) => {
                Self::unsupported(format_args!("this kind of image ({error})"), "save it as a PNG")
            }
            ImageError::IoError(error) => error.into(),
            error => Self::damaged(error),
        }
    }
}
