//! Images that are decoded whole: JPEG, BMP, TGA and WebP heightmaps, and textures.

use glam::UVec2;
use image::{ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::picture::Picture;
use super::pixels::{Channels, Picker};
use super::{jpeg, png, side_files};
use crate::formats::map::{
    ByteOrder, Header, Input, ReadError, ReadOptions, Reading, Result, Sample, extension, limits,
};
use crate::geo::Orientation;

/// The format of an image that is decoded whole. A TGA has no mark, and goes by its name.
pub(super) fn format_of(input: &Input) -> Result<Option<ImageFormat>> {
    use ImageFormat::{Bmp, Jpeg, Png, Tga, WebP};
    Ok(match image::guess_format(&input.head(16)?) {
        Ok(format @ (Bmp | Jpeg | Png | WebP)) => Some(format),
        _ if extension(&input.path) == "tga" => Some(Tga),
        _ => None,
    })
}

/// How an image's EXIF tags say to turn it, as viewers do.
pub(super) fn orientation(input: &Input, format: ImageFormat) -> Result<Orientation> {
    Ok(Orientation::of_exif(decoder(input, format)?.orientation()?.to_exif().into()))
}

pub(super) fn decoder(input: &Input, format: ImageFormat) -> Result<impl ImageDecoder> {
    let mut reader = ImageReader::with_format(input.buffered(), format);
    reader.no_limits();
    Ok(reader.into_decoder()?)
}

/// `room` is the least bytes to allocate for each pixel, so that they can be widened in place.
pub(super) fn decode_picture(input: &Input, format: ImageFormat, room: usize) -> Result<Picture> {
    match format {
        ImageFormat::Jpeg => jpeg::decode(input, room),
        ImageFormat::Png => png::decode(input, room),
        _ => {
            let decoder = decoder(input, format)?;
            let size = UVec2::from(decoder.dimensions());
            // The run lengths of BMP and TGA gain at most 128 pixels a byte. A level WebP has none at all.
            limits::check_claim(
                size,
                (input.length * 128).max(if format == ImageFormat::WebP { 1 << 26 } else { 0 }),
            )?;
            let mut picture = Picture::blank(size, decoder.color_type().bytes_per_pixel().into(), room)?;
            decoder.read_image(picture.pixels_mut())?;
            // A TGA says how many of its bits are alpha, and with none its last channel is padding.
            let is_padded = format == ImageFormat::Tga && input.at(17).field::<1>()?[0] & 0xf == 0;
            if let Some(alpha) = Channels::of_image(picture.channels).alpha
                && is_padded
            {
                for pixel in picture.pixels_mut().chunks_exact_mut(alpha + 1) {
                    pixel[alpha] = u8::MAX;
                }
            }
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
    let mut header = Header::new(name, size, Sample::U8);
    if side_files::world_files(input).next().is_none() {
        header.orientation = orientation(input, format)?;
    }
    let picker = Picker::new(Channels::of_image(channels), &mut header, options)?;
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
