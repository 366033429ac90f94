//! The start of a .drum file: its version, its size, and what its heights mean.

use glam::{DAffine2, UVec2};

use super::fields::{Fields, Record};
use crate::formats::map::{Coding, Header, HeightUnit, Input, MapInfo, ReadError, Result, Sample, Steps};
use crate::geo::{GeoKeys, Georeference, Ground, KeyTags};
use crate::terrain::{GeneratedLand, HeightRange};

/// As in PNG's, the first byte and the line ending give away a transfer as text.
pub(crate) const SIGNATURE: &[u8] = b"\x89DRUM\r\n\x1a";

/// The most samples on a side.
pub(super) const MAX_DRUM_SIDE: u32 = GeneratedLand::MOST_SAMPLES;

/// The version that is written.
const VERSION: u32 = 2;

/// The signature, the version and the preamble's length.
const OPENING_BYTES: usize = 16;
const MAX_BYTES: u32 = 1 << 26;

/// A kind of coordinates that says what the keys beside it usually say too.
const MERCATOR_METRES: u8 = 3;

/// A kind of sample is stored as its place in this list.
const SAMPLES: [Sample; 9] = {
    use Sample::*;
    [U8, I8, U16, I16, U32, I32, F16, F32, F64]
};

#[derive(Clone)]
pub(super) struct Preamble {
    pub version: u32,
    pub file_length: u64,
    pub size: UVec2,
    pub voids: u64,
    pub coding: Coding,
    /// The range of the heights before any were rounded, so that rounding changes no guess about their scale.
    pub original_range: HeightRange,
    pub sample: Sample,
    pub storable: [f64; 2],
    pub unit: HeightUnit,
    pub place: Option<Georeference>,
}

impl Preamble {
    /// Describes a map. `file_length` is left at 0.
    pub fn new(map: &MapInfo, original_range: HeightRange, coding: Coding) -> Self {
        let MapInfo { voids, sample, storable, unit, .. } = *map;
        let size = map.size();
        let place = map.place.clone();
        Self {
            version: VERSION,
            file_length: 0,
            size,
            voids,
            coding,
            original_range,
            sample,
            storable,
            unit,
            place,
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let (coding, offset, step) = match self.coding {
            Coding::Steps(Steps { offset, step }) => (0, offset, step),
            Coding::Half => (1, 0.0, 0.0),
            Coding::Single => (2, 0.0, 0.0),
        };
        let (unit, metres) = match self.unit {
            HeightUnit::Unknown | HeightUnit::Guessed(_) => (0, 0.0),
            HeightUnit::Unnamed => (1, 0.0),
            HeightUnit::LikelyFeet => (2, 0.0),
            HeightUnit::Metres(metres) => (3, metres),
        };
        let sample = SAMPLES.iter().take_while(|&&sample| sample != self.sample).count() as u8;
        let mut body = Record::default();
        body.put([self.size.x, self.size.y].map(u32::to_le_bytes));
        body.put([self.file_length, self.voids].map(u64::to_le_bytes));
        body.put([[coding, sample, unit, self.place.is_some().into()]]);
        body.put([offset, step, self.storable[0], self.storable[1], metres].map(f64::to_le_bytes));
        body.put_range(self.original_range);
        if let Some(place) = &self.place {
            put_place(&mut body, place);
        }
        let length = (OPENING_BYTES + body.0.len() + size_of::<u32>()) as u32;
        Record([SIGNATURE, &self.version.to_le_bytes(), &length.to_le_bytes(), &body.0].concat())
            .with_checksum()
    }

    /// Reads the preamble, and also returns its length, which is where the index starts.
    pub fn read(input: &Input) -> Result<(Self, u64)> {
        let mut opening = input.at(SIGNATURE.len() as u64);
        let [version, length] = [opening.field()?, opening.field()?].map(u32::from_le_bytes);
        if !(1..=VERSION).contains(&version) {
            return Err(ReadError::unsupported(
                format_args!("version {version} of the .drum format"),
                format_args!(
                    "this drumlin reads versions 1 to {VERSION}, so get a newer one, or a sound copy of the file"
                ),
            ));
        }
        let bytes = input.head(length.min(MAX_BYTES).into())?;
        let mut fields =
            Fields::checked(&bytes).ok_or_else(|| ReadError::damaged("its header fails its checksum"))?;
        fields.next::<OPENING_BYTES>()?;
        Ok((Self::from_fields(version, fields)?, length.into()))
    }

    fn from_fields(version: u32, mut fields: Fields) -> Result<Self> {
        let size = UVec2::new(fields.u32()?, fields.u32()?);
        if size.min_element() < 2 || size.max_element() > MAX_DRUM_SIDE {
            return Err(meaningless("size"));
        }
        let file_length = fields.u64()?;
        let voids = fields.u64()?;
        let [coding, sample, unit, has_place] = fields.next()?;
        let steps = Steps { offset: fields.f64()?, step: fields.f64()? };
        let storable = [fields.f64()?, fields.f64()?];
        let metres = fields.f64()?;
        let codings = [Coding::Steps(steps), Coding::Half, Coding::Single];
        let units =
            [HeightUnit::Unknown, HeightUnit::Unnamed, HeightUnit::LikelyFeet, HeightUnit::Metres(metres)];
        Ok(Self {
            version,
            file_length,
            size,
            voids,
            coding: choose(&codings, coding, "coding")?,
            original_range: fields.range()?,
            sample: choose(&SAMPLES, sample, "kind of sample")?,
            storable,
            unit: choose(&units, unit, "unit")?,
            place: (has_place != 0).then(|| read_place(&mut fields)).transpose()?,
        })
    }

    /// What the preamble says, in the terms that all formats share.
    pub fn header(&self) -> Header {
        Header {
            storable: self.storable,
            unit: self.unit,
            place: self.place.clone(),
            range: Some(self.original_range),
            is_wide: false,
            coding: Some(self.coding),
            ..Header::new("drum", self.size, self.sample)
        }
    }
}

fn put_place(record: &mut Record, place: &Georeference) {
    let (ground, unit) = match place.ground {
        Ground::Unknown => (0, 0.0),
        Ground::Length(metres) => (1, metres),
        Ground::Angle(degrees) => (2, degrees),
    };
    record.put(place.transform.to_cols_array().map(f64::to_le_bytes));
    record.put([f64::to_le_bytes(unit)]);
    record.put([[ground, place.assumed.is_some().into()]]);
    let KeyTags { directory, numbers, text } = place.keys.as_ref().map(GeoKeys::to_tags).unwrap_or_default();
    record.put_list(directory.into_iter().map(u16::to_le_bytes));
    record.put_list(numbers.into_iter().map(f64::to_le_bytes));
    record.put_bytes(text.as_bytes());
}

fn read_place(fields: &mut Fields) -> Result<Georeference> {
    let mut transform = [0.0; 6];
    for number in &mut transform {
        *number = fields.f64()?;
    }
    let unit = fields.f64()?;
    let grounds = [Ground::Unknown, Ground::Length(unit), Ground::Angle(unit), Ground::METRES];
    let kind = fields.u8()?;
    let is_assumed = fields.u8()? != 0;
    let keys = GeoKeys::from_tags(&KeyTags {
        directory: fields.list()?.iter().copied().map(u16::from_le_bytes).collect(),
        numbers: fields.list()?.iter().copied().map(f64::from_le_bytes).collect(),
        text: String::from_utf8_lossy(fields.bytes()?).into_owned(),
    });
    let is_mercator = keys.as_ref().and_then(GeoKeys::crs).is_some_and(|crs| crs.is_mercator());
    Ok(Georeference {
        transform: DAffine2::from_cols_array(&transform),
        ground: choose(&grounds, kind, "kind of coordinates")?,
        assumed: is_assumed.then_some("no projection is named, so the coordinates' unit was guessed"),
        is_local: false,
        keys: if kind == MERCATOR_METRES && !is_mercator { Some(GeoKeys::web_mercator()) } else { keys },
    })
}

fn choose<T: Copy>(choices: &[T], number: u8, what: &str) -> Result<T> {
    choices.get(usize::from(number)).copied().ok_or_else(|| meaningless(what))
}

fn meaningless(what: &str) -> ReadError {
    ReadError::damaged(format_args!("its {what} makes no sense"))
}
