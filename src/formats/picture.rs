//! JPEG, BMP and TGA, and textures: images that are decoded whole.

use glam::UVec2;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::canvas::Canvas;
use super::error::{ReadError, Result};
use super::header::Header;
use super::input::Input;
use super::pixels::{Channels, Picker};
use super::sample::{ByteOrder, Sample};
use super::{Heightmap, ReadOptions, jpeg, limits};

pub(super) fn read(input: &Input, format: ImageFormat, options: &ReadOptions) -> Result<Heightmap> {
    let name = match format {
        ImageFormat::Jpeg => "JPEG",
        ImageFormat::Bmp => "BMP",
        _ => "TGA",
    };
    let image = decode(input, format)?;
    let (size, channels) =
        (UVec2::new(image.width(), image.height()), usize::from(image.color().channel_count()));
    let mut header = Header::new(name, size, Sample::U8);
    let picker = Picker::new(Channels::of_image(channels), &mut header, options)?;
    let mut canvas = Canvas::new(header, options)?;
    let mut values = Vec::new();
    for (row, pixels) in (0..).zip(image.as_bytes().chunks_exact(size.x as usize * channels)) {
        Sample::U8.decode(ByteOrder::Little, pixels, &mut values);
        picker.pick(&mut values)?;
        canvas.put(UVec2::new(0, row), &mut values);
    }
    Ok(canvas.finish())
}

pub(super) fn decode(input: &Input, format: ImageFormat) -> Result<DynamicImage> {
    if format == ImageFormat::Jpeg {
        return jpeg::decode(input);
    }
    let mut reader = ImageReader::with_format(input.buffered(), format);
    reader.no_limits();
    let decoder = reader.into_decoder()?;
    let size = UVec2::from(decoder.dimensions());
    // The run lengths of BMP and TGA gain at most 128 pixels a byte.
    let most_pixels_a_byte = if format == ImageFormat::Png { 8 * limits::BEST_DEFLATE_RATIO } else { 128 };
    limits::check_claim(size, input.length * most_pixels_a_byte)?;
    limits::check_size(size)?;
    limits::check_memory(decoder.total_bytes() + 4 * limits::area(size))?;
    Ok(DynamicImage::from_decoder(decoder)?)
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
