//! A picture's file: its size, its place, and a way to read its pixels.

use std::path::Path;

use glam::UVec2;
use image::{ImageDecoder, ImageFormat};

use super::detect::{self, Route};
use super::filler::Filler;
use super::texture::rgba_of;
use super::tiff::colour::{self, ColourImage};
use super::tiff::tones::Tones;
use super::{bitmap, gdal, png, side_files, tiff};
use crate::bake::premultiplied;
use crate::formats::map::{Guess, Header, Input, ReadError, ReadOptions, Result, Sample, extension};
use crate::geo::{Georeference, Orientation};
use crate::mipmaps::Rgba;

/// The most pixels on a side.
const MAX_PHOTO_SIDE: u32 = 1 << 20;

pub(crate) struct PhotoFile {
    pub size: UVec2,
    pub place: Option<Georeference>,
    /// How to turn it if it has no place.
    pub orientation: Orientation,
    /// What had to be assumed about its bands.
    pub guesses: Vec<Guess>,
    pub pixels: PhotoPixels,
    /// `None` if the file marks exactly which pixels are absent.
    pub filler: Option<Filler>,
}

pub(crate) enum PhotoPixels {
    /// The full image, and any overviews.
    Tiff(Vec<ColourImage>),
    Bitmap(Input, ImageFormat),
}

impl PhotoFile {
    /// Reads only a sample of its pixels, unless GDAL has to read them all.
    pub fn open(path: &Path) -> Result<Self> {
        let input = Input::open(path)?;
        let options = ReadOptions::default();
        let (mut header, pixels) = open_pixels(&input)?;
        side_files::apply(&input, &options, &mut header)?;
        header.check()?;
        if header.place.is_none() && has_control_points(&input) {
            return Err(ReadError::unsupported(
                "a picture that is placed by control points",
                "straighten it with gdalwarp",
            ));
        }
        if header.size.max_element() > MAX_PHOTO_SIDE {
            return Err(ReadError::unsupported(
                format_args!("a picture of over {MAX_PHOTO_SIDE} pixels a side"),
                "cut it up",
            ));
        }
        let filler = match &pixels {
            PhotoPixels::Tiff(images) => images[0].filler(),
            PhotoPixels::Bitmap(input, format) => {
                let has_alpha = bitmap::decoder(input, *format)?.color_type().has_alpha();
                let is_lossy = matches!(format, ImageFormat::Jpeg | ImageFormat::WebP);
                (!has_alpha).then_some(Filler { level: 0, is_nodata: false, is_lossy })
            }
        };
        let Header { size, place, orientation, guesses, .. } = header;
        Ok(Self { size, place, orientation, guesses, pixels, filler })
    }

    /// The black and the white of a picture of over 8 bits.
    pub fn tones(&self) -> Option<Tones> {
        let PhotoPixels::Tiff(images) = &self.pixels else { return None };
        images[0].tones()
    }

    pub fn set_tones(&mut self, tones: Tones) {
        if let PhotoPixels::Tiff(images) = &mut self.pixels {
            for image in images.iter_mut() {
                image.set_tones(tones);
            }
        }
    }
}

fn open_pixels(input: &Input) -> Result<(Header, PhotoPixels)> {
    let of_tiff =
        |input: &Input| colour::open(input).map(|(header, images)| (header, PhotoPixels::Tiff(images)));
    let translated = |what: &str, options| of_tiff(&gdal::translate(input, what, options)?.open()?);
    if tiff::SIGNATURES.contains(&&input.head(4)?[..]) {
        return match of_tiff(input) {
            Err(ReadError::Unsupported { feature, .. }) => translated(&feature, colour::widening(input)),
            opened => opened,
        };
    }
    if let Some(format) = bitmap::format_of(input)? {
        let mut header =
            Header::new("picture", bitmap::decoder(input, format)?.dimensions().into(), Sample::U8);
        header.orientation = bitmap::orientation(input, format)?;
        return Ok((header, PhotoPixels::Bitmap(input.clone(), format)));
    }
    match detect::identify(input, &ReadOptions::default()).map(|kind| kind.route) {
        Ok(Route::Gdal(name)) => translated(name, &[]),
        _ if extension(&input.path) == "vrt" => {
            Err(ReadError::unsupported("a .vrt as a texture", "give each of its pictures"))
        }
        _ => Err(ReadError::unsupported(
            "a texture that is not JPEG, PNG, WebP or TIFF",
            "save it as one of them",
        )),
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
    let mut pixels = Vec::new();
    let mut row = 0;
    let mut put_row = |bytes: &[u8], channels: usize| {
        pixels.clear();
        pixels.extend(bytes.chunks_exact(channels).map(|pixel| premultiplied(rgba_of(pixel))));
        put(UVec2::Y * row, &pixels);
        row += 1;
    };
    if format == ImageFormat::Png {
        return png::decode_rows(input, put_row);
    }
    bitmap::decode_picture(input, format, 0)?.rows().for_each(|(bytes, channels)| put_row(bytes, channels));
    Ok(())
}
