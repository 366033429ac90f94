//! A picture's file: its size, its place, and a way to read its pixels.

use std::path::Path;

use glam::UVec2;
use image::{ImageFormat, ImageReader};

use super::bitmap::decode_picture;
use super::detect::{self, Route};
use super::texture::rgba_of;
use super::tiff::colour::{self, ColourImage};
use super::{gdal, png, side_files, tiff};
use crate::bake::premultiplied;
use crate::formats::map::{Header, Input, ReadError, ReadOptions, Result, Sample, extension};
use crate::geo::Georeference;
use crate::gl::Rgba;

/// The most pixels on a side.
const MOST_PHOTO_SIDE: u32 = 1 << 20;

pub(crate) struct PhotoFile {
    pub size: UVec2,
    pub place: Option<Georeference>,
    pub pixels: PhotoPixels,
}

pub(crate) enum PhotoPixels {
    /// The full image, and any overviews.
    Tiff(Vec<ColourImage>),
    Bitmap(Input, ImageFormat),
}

impl PhotoFile {
    /// Reads no pixels, unless GDAL has to.
    pub fn open(path: &Path) -> Result<Self> {
        let (input, options) = (Input::open(path)?, ReadOptions::default());
        let of_tiff =
            |input: &Input| colour::open(input).map(|(header, images)| (header, PhotoPixels::Tiff(images)));
        let translated = |what: &str, options| of_tiff(&gdal::translate(&input, what, options)?.open()?);
        let (mut header, pixels) = match image::guess_format(&input.head(16)?) {
            _ if tiff::SIGNATURES.contains(&&input.head(4)?[..]) => match of_tiff(&input) {
                Err(ReadError::Unsupported { feature, .. }) => translated(&feature, colour::widening(&input)),
                opened => opened,
            }?,
            Ok(format @ (ImageFormat::Jpeg | ImageFormat::Png | ImageFormat::WebP | ImageFormat::Bmp)) => {
                let mut reader = ImageReader::with_format(input.buffered(), format);
                reader.no_limits();
                (
                    Header::new("picture", reader.into_dimensions()?.into(), Sample::U8),
                    PhotoPixels::Bitmap(input.clone(), format),
                )
            }
            _ => match detect::identify(&input, &options).map(|kind| kind.route) {
                Ok(Route::Gdal(name)) => translated(name, &[])?,
                _ if extension(path) == "vrt" => {
                    return Err(ReadError::unsupported("a .vrt as a texture", "give each of its pictures"));
                }
                _ => {
                    return Err(ReadError::unsupported(
                        "a texture that is not JPEG, PNG, WebP or TIFF",
                        "save it as one of them",
                    ));
                }
            },
        };
        side_files::apply(&input, &options, &mut header)?;
        header.check()?;
        if header.place.is_none() && has_control_points(&input) {
            return Err(ReadError::unsupported(
                "a picture that is placed by control points",
                "straighten it with gdalwarp",
            ));
        }
        if header.size.max_element() > MOST_PHOTO_SIDE {
            return Err(ReadError::unsupported(
                format_args!("a picture of over {MOST_PHOTO_SIDE} pixels a side"),
                "cut it up",
            ));
        }
        Ok(Self { size: header.size, place: header.place, pixels })
    }
}

fn has_control_points(input: &Input) -> bool {
    let side_text = input.beside_whole_name("aux.xml").and_then(|file| file.side_text().ok());
    side_text.is_some_and(|text| text.contains("<GCPList")) || colour::has_tiepoints(input)
}

/// Gives each row of a bitmap in turn, multiplied by its alpha.
pub(crate) fn read_rows(
    input: &Input,
    format: ImageFormat,
    put: &mut dyn FnMut(UVec2, &[Rgba]),
) -> Result<()> {
    let (mut pixels, mut row) = (Vec::new(), 0);
    let mut put_row = |bytes: &[u8], channels: usize| {
        pixels.clear();
        pixels.extend(bytes.chunks_exact(channels).map(|pixel| premultiplied(rgba_of(pixel))));
        put(UVec2::Y * row, &pixels);
        row += 1;
    };
    if format == ImageFormat::Png {
        return png::decode_rows(input, put_row);
    }
    decode_picture(input, format, 0)?.rows().for_each(|(bytes, channels)| put_row(bytes, channels));
    Ok(())
}
