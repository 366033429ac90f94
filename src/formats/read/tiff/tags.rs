//! Reading a TIFF's tags.

use std::fmt::Display;
use std::io::BufReader;

use tiff::decoder::Decoder;
use tiff::decoder::ifd::Value;
use tiff::tags::Tag;
use tiff::{TiffError, TiffFormatError};

use crate::formats::map::{Input, ReadError, Reader, Result, Sample};
use crate::formats::read::pixels::Channels;
use crate::geo::Orientation;

pub(crate) const GDAL_METADATA: Tag = Tag::Unknown(42112);

/// Items of metadata that hold guesses, which no other tag could without declaring them to be facts: the
/// spacing; and for heights with no unit, black, white and the world units in one level.
pub(crate) const GUESSED_SPACING: &str = "DRUMLIN_GUESSED_SPACING";
/// Items that carry a .prj file's vertical system through `gdal_translate`, which drops any that has no EPSG code.
pub(crate) const SOURCE_UNIT: &str = "DRUMLIN_METRES_IN_UNIT";
pub(crate) const SOURCE_DIRECTION: &str = "DRUMLIN_POSITIVE";
pub(crate) const GUESSED_LEVELS: &str = "DRUMLIN_GUESSED_LEVELS";

/// A photometric interpretation.
pub(super) const YCBCR: u16 = 6;

/// The tags of one image in a file.
pub(crate) struct Tags(pub Decoder<BufReader<Reader>>);

impl Tags {
    pub fn open(input: &Input) -> Result<Self> {
        Ok(Self(Decoder::new(BufReader::new(input.at(0)))?))
    }

    pub fn codes(&mut self, tag: Tag) -> Result<Vec<u16>> {
        Ok(self.0.find_tag_unsigned_vec(tag)?.unwrap_or_default())
    }

    pub fn code(&mut self, tag: Tag, default: u16) -> Result<u16> {
        Ok(self.codes(tag)?.first().copied().unwrap_or(default))
    }

    pub fn numbers(&mut self, tag: Tag) -> Result<Vec<f64>> {
        let number = |value| match value {
            Value::Float(single) => Ok(f64::from(single)),
            value => value.into_f64(),
        };
        Ok(match self.0.find_tag(tag)? {
            Some(Value::List(values)) => values.into_iter().map(number).collect::<Result<_, _>>()?,
            value => value.into_iter().map(number).collect::<Result<_, _>>()?,
        })
    }

    pub fn bytes(&mut self, tag: Tag) -> Result<Vec<u8>> {
        let length = self.0.image_ifd().find_entry(tag).map_or(0, |entry| entry.count());
        let mut bytes = vec![0; length.min(1 << 22) as usize];
        self.0.image_ifd().find_tag_bytes(tag, &mut bytes, 0)?;
        Ok(bytes)
    }

    /// Bytes that are not ASCII become '?', one for one, so that offsets into the text hold.
    pub fn text(&mut self, tag: Tag) -> Result<String> {
        let text = self.bytes(tag)?.into_iter().take_while(|&byte| byte != 0);
        Ok(text.map(|byte| if byte.is_ascii() { char::from(byte) } else { '?' }).collect())
    }

    pub fn sample(&mut self) -> Result<Sample> {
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
            (_, bits) => return Err(odd(format_args!("this kind of {bits}-bit sample"))),
        })
    }

    pub fn channels(&mut self) -> Result<Channels> {
        let count = usize::from(self.code(Tag::SamplesPerPixel, 1)?);
        let extras = self.codes(Tag::ExtraSamples)?;
        let colour = match self.code(Tag::PhotometricInterpretation, 1)? {
            0 | 1 | 3 => false,
            2 => count >= 3,
            // The JPEG decoder turns YCbCr into RGB.
            YCBCR
                if count == 3
                    && self.code(Tag::Compression, 1)? == 7
                    && self.code(Tag::PlanarConfiguration, 1)? == 1 =>
            {
                true
            }
            _ => return Err(odd("a colour space other than grey and RGB")),
        };
        let alpha = extras.iter().position(|extra| matches!(extra, 1 | 2));
        Ok(Channels { count, colour, alpha: alpha.map(|alpha| count - extras.len() + alpha) })
    }

    pub fn palette(&mut self) -> Result<Vec<[f32; 3]>> {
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

    pub fn orientation(&mut self) -> Result<Orientation> {
        Ok(Orientation::of_exif(self.code(Tag::Orientation, 1)?))
    }
}

/// A feature that is left to GDAL.
pub(super) fn odd(feature: impl Display) -> ReadError {
    ReadError::unsupported(feature, "export the map again as a plain GeoTIFF")
}

impl From<TiffError> for ReadError {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::IoError(error) => error.into(),
            TiffError::UnsupportedError(error) => odd(format_args!("this kind of TIFF ({error})")),
            TiffError::FormatError(
                TiffFormatError::RequiredTagNotFound(_) | TiffFormatError::StripTileTagConflict,
            ) => odd("a TIFF that lacks a usual tag"),
            error => Self::damaged(error),
        }
    }
}
