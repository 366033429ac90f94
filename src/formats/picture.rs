//! Images that are decoded whole: JPEG, BMP and TGA heightmaps, and textures.

use glam::UVec2;
use image::{ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::canvas::Canvas;
use super::error::{ReadError, Result};
use super::header::Header;
use super::input::Input;
use super::pixels::{Channels, Picker};
use super::sample::{ByteOrder, Sample};
use super::{Heightmap, ReadOptions, jpeg, limits, png};

/// Pixels of 8-bit channels, row by row from the top.
pub(super) struct Picture {
    pub size: UVec2,
    pub channels: usize,
    /// Longer than the pixels, if room was asked for.
    pub bytes: Vec<u8>,
}

impl Picture {
    /// `room` is the least bytes to allocate for each pixel, so that they can be widened in place.
    pub fn decode(input: &Input, format: ImageFormat, room: usize) -> Result<Self> {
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
                let mut picture = Self::blank(size, decoder.color_type().bytes_per_pixel().into(), room)?;
                decoder.read_image(picture.pixels_mut())?;
                Ok(picture)
            }
        }
    }

    pub fn blank(size: UVec2, channels: usize, room: usize) -> Result<Self> {
        limits::check_size(size)?;
        Ok(Self { size, channels, bytes: limits::zeroed(limits::area(size) * channels.max(room) as u64)? })
    }

    pub fn pixels_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[..limits::area(self.size) as usize * self.channels]
    }
}

pub(super) fn read(input: &Input, format: ImageFormat, options: &ReadOptions) -> Result<Heightmap> {
    let name = match format {
        ImageFormat::Jpeg => "JPEG",
        ImageFormat::Bmp => "BMP",
        _ => "TGA",
    };
    let Picture { size, channels, bytes } = Picture::decode(input, format, 0)?;
    let mut header = Header::new(name, size, Sample::U8);
    let picker = Picker::new(Channels::of_image(channels), &mut header, options)?;
    let mut canvas = Canvas::new(header, options)?;
    let mut values = Vec::new();
    for (row, pixels) in (0..).zip(bytes.chunks_exact(size.x as usize * channels)) {
        Sample::U8.decode(ByteOrder::Little, pixels, &mut values);
        picker.pick(&mut values)?;
        canvas.put(UVec2::new(0, row), &mut values);
    }
    Ok(canvas.finish())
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
