//! Images that are decoded whole: JPEG, BMP and TGA heightmaps, and textures.

use glam::UVec2;
use image::{ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::picture::Picture;
use super::pixels::{Channels, Picker};
use super::{jpeg, png};
use crate::formats::map::{
    Assembler, ByteOrder, Header, Heightmap, Input, ReadError, ReadOptions, Result, Sample, limits,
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
            // The run lengths of BMP and TGA gain at most 128 pixels a byte.
            limits::check_claim(size, input.length * 128)?;
            let mut picture = Picture::blank(size, decoder.color_type().bytes_per_pixel().into(), room)?;
            decoder.read_image(picture.pixels_mut())?;
            Ok(picture)
        }
    }
}

pub(super) fn read(input: &Input, format: ImageFormat, options: &ReadOptions) -> Result<Heightmap> {
    let name = match format {
        ImageFormat::Jpeg => "JPEG",
        ImageFormat::Bmp => "BMP",
        _ => "TGA",
    };
    let Picture { size, channels, bytes } = decode_picture(input, format, 0)?;
    let mut header = Header::new(name, size, Sample::U8);
    let picker = Picker::new(Channels::of_image(channels), &mut header, options)?;
    let mut assembler = Assembler::new(header, options)?;
    let mut values = Vec::new();
    for (row, pixels) in (0..).zip(bytes.chunks_exact(size.x as usize * channels)) {
        Sample::U8.decode(ByteOrder::Little, pixels, &mut values);
        picker.pick(&mut values)?;
        assembler.put(UVec2::new(0, row), &mut values);
    }
    Ok(assembler.finish())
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
