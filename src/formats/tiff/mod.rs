//! TIFF, BigTIFF and GeoTIFF.

mod chunks;
mod codec;
mod geokeys;
mod georeference;
mod write;

use std::fmt::Display;
use std::io::BufReader;

use glam::UVec2;
use tiff::TiffError;
use tiff::decoder::Decoder;
use tiff::decoder::ifd::Value;
use tiff::tags::Tag;

use super::canvas::Canvas;
use super::error::{ReadError, Result};
use super::header::Header;
use super::input::{Input, Reader};
use super::orientation::Orientation;
use super::pixels::{Channels, Picker};
use super::sample::Sample;
use super::{Heightmap, ReadOptions, shell_word};
use chunks::Chunks;
pub(super) use geokeys::{GeoKeys, KeyTags};
pub(super) use write::write;

const GDAL_METADATA: Tag = Tag::Unknown(42112);

/// Items of metadata that hold guesses, which no other tag could without declaring them to be facts: the
/// spacing; and for heights with no unit, black, white and the world units in one level.
const GUESSED_SPACING: &str = "DRUMLIN_GUESSED_SPACING";
const GUESSED_LEVELS: &str = "DRUMLIN_GUESSED_LEVELS";

pub(super) fn read(input: &Input, options: &ReadOptions) -> Result<Heightmap> {
    let (header, paint) = open(input, options)?;
    let mut canvas = Canvas::new(header, options)?;
    paint(&mut canvas)?;
    Ok(canvas.finish())
}

pub(super) fn describe(input: &Input, options: &mut ReadOptions) -> Result<Header> {
    Ok(open(input, options)?.0)
}

/// The header, and what puts the samples on a canvas.
fn open(input: &Input, options: &ReadOptions) -> Result<(Header, impl FnOnce(&mut Canvas) -> Result<()>)> {
    let mut tags = Tags(Decoder::new(BufReader::new(input.at(0)))?);
    // Overviews and masks usually come after the full image, but need not.
    while tags.code(Tag::NewSubfileType, 0)? & 0b101 != 0 && tags.0.more_images() {
        tags.0.next_image()?;
    }
    let (size, sample) = (UVec2::from(tags.0.dimensions()?), tags.sample(input)?);
    let chunks = Chunks::new(&mut tags, input, size, sample)?;

    let mut header = Header::new("TIFF", size, sample);
    georeference::describe(
        &mut tags,
        options.band.map_or(0, |band| usize::from(band.get()) - 1),
        &mut header,
    )?;
    if header.place.is_none() {
        header.orientation = tags.orientation()?;
    }
    let (channels, absent) = (tags.channels(input)?, header.nodata.unwrap_or(0.0));
    // In an elevation model a palette only suggests colours. In an image, its colours are the pixels.
    let palette = if header.place.is_none() && channels.count == 1 { tags.palette()? } else { Vec::new() };
    if !palette.is_empty() {
        (header.sample, header.storable) = (Sample::U8, Sample::U8.storable());
    }
    let picker =
        Picker::new(if palette.is_empty() { channels } else { Channels::of_image(3) }, &mut header, options)?;
    let paint = move |canvas: &mut Canvas| {
        let pick = |values: &mut Vec<f32>| {
            if !palette.is_empty() {
                let colour = |&index: &f32| palette[(index as usize).min(palette.len() - 1)];
                *values = values.iter().flat_map(colour).collect();
            }
            picker.pick(values)
        };
        chunks.read(canvas, absent, |channel| picker.uses(channel), pick)
    };
    Ok((header, paint))
}

/// The tags of one image in a file.
struct Tags<'a>(Decoder<BufReader<Reader<'a>>>);

impl Tags<'_> {
    fn codes(&mut self, tag: Tag) -> Result<Vec<u16>> {
        Ok(self.0.find_tag_unsigned_vec(tag)?.unwrap_or_default())
    }

    fn code(&mut self, tag: Tag, default: u16) -> Result<u16> {
        Ok(self.codes(tag)?.first().copied().unwrap_or(default))
    }

    fn numbers(&mut self, tag: Tag) -> Result<Vec<f64>> {
        Ok(self.0.find_tag(tag)?.map(Value::into_f64_vec).transpose()?.unwrap_or_default())
    }

    /// Bytes that are not ASCII become '?', one for one, so that offsets into the text hold.
    fn text(&mut self, tag: Tag) -> Result<String> {
        let length = self.0.image_ifd().find_entry(tag).map_or(0, |entry| entry.count());
        let mut bytes = vec![0; length.min(1 << 22) as usize];
        self.0.image_ifd().find_tag_bytes(tag, &mut bytes, 0)?;
        let text = bytes.into_iter().take_while(|&byte| byte != 0);
        Ok(text.map(|byte| if byte.is_ascii() { char::from(byte) } else { '?' }).collect())
    }

    fn sample(&mut self, input: &Input) -> Result<Sample> {
        Ok(match (self.code(Tag::SampleFormat, 1)?, self.code(Tag::BitsPerSample, 1)?) {
            (1 | 4, 8) => Sample::U8,
            (1 | 4, 16) => Sample::U16,
            (1 | 4, 32) => Sample::U32,
            (2, 8) => Sample::I8,
            (2, 16) => Sample::I16,
            (2, 32) => Sample::I32,
            (3, 16) => Sample::F16,
            (3, 32) => Sample::F32,
            (3, 64) => Sample::F64,
            (_, bits) => {
                return Err(untranslated(
                    format_args!("this kind of {bits}-bit sample"),
                    "-ot Float32 -co NBITS=32 ",
                    input,
                ));
            }
        })
    }

    fn channels(&mut self, input: &Input) -> Result<Channels> {
        let (count, extras) =
            (usize::from(self.code(Tag::SamplesPerPixel, 1)?), self.codes(Tag::ExtraSamples)?);
        let colour = match self.code(Tag::PhotometricInterpretation, 1)? {
            0 | 1 | 3 => false,
            2 => count >= 3,
            _ => return Err(untranslated("a colour space other than grey and RGB", "", input)),
        };
        let alpha = extras.iter().position(|extra| matches!(extra, 1 | 2));
        Ok(Channels { count, colour, alpha: alpha.map(|alpha| count - extras.len() + alpha) })
    }

    fn palette(&mut self) -> Result<Vec<[f32; 3]>> {
        let levels = if self.code(Tag::PhotometricInterpretation, 1)? == 3 {
            self.codes(Tag::ColorMap)?
        } else {
            Vec::new()
        };
        let count = levels.len() / 3;
        Ok((0..count)
            .map(|index| [0, 1, 2].map(|channel| f32::from(levels[channel * count + index] >> 8)))
            .collect())
    }

    fn orientation(&mut self) -> Result<Orientation> {
        let code = self.code(Tag::Orientation, 1)?;
        Ok(Orientation::new(
            matches!(code, 5..=8),
            matches!(code, 2 | 3 | 6 | 7),
            matches!(code, 3 | 4 | 7 | 8),
        ))
    }
}

/// Refuses a feature, with the command that makes a copy without it.
fn untranslated(feature: impl Display, flags: &str, input: &Input) -> ReadError {
    let command =
        format!("gdal_translate {flags}-co COMPRESS=DEFLATE {} converted.tif", shell_word(&input.path));
    ReadError::unsupported(feature, format_args!("convert the file with: {command}"))
}

impl From<TiffError> for ReadError {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::IoError(error) => error.into(),
            error => Self::damaged(error),
        }
    }
}
