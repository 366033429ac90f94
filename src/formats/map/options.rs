//! What a user can say about a file that the file does not.

use std::fmt;
use std::num::NonZeroU16;
use std::sync::Arc;

use glam::{DVec2, UVec2};

use super::sample::{ByteOrder, Sample};
use crate::terrain::Region;

/// How to read a file. The default reads all of it, and guesses what it leaves unsaid.
#[derive(Clone, Default)]
pub struct ReadOptions {
    /// The columns and rows of a headerless file.
    pub size: Option<UVec2>,
    /// The samples of a headerless file.
    pub format: Option<RawFormat>,
    /// How the colours of an image pack heights.
    pub encoding: Option<Encoding>,
    /// The band or channel that holds the heights, from 1.
    pub band: Option<NonZeroU16>,
    /// A height that marks a void, besides any that the file declares. With one, no others are guessed; NaN only
    /// turns that guess off.
    pub nodata: Option<f32>,
    /// Metres between columns and between rows. It replaces the file's spacing and position.
    pub spacing: Option<DVec2>,
    /// Swap columns and rows.
    pub transpose: bool,
    /// Mirror the rows, after any transposing.
    pub flip: bool,
    /// The part to keep, counted after any transposing and flipping.
    pub crop: Option<Region>,
    /// Hears how far the reading has got.
    pub progress: Progress,
}

impl ReadOptions {
    pub(crate) fn given_nodata(&self) -> Option<f32> {
        self.nodata.filter(|nodata| !nodata.is_nan())
    }
}

/// A listener for how much of a long job is done, from 0 to 1. The default is none.
#[derive(Clone, Default)]
pub struct Progress(Option<Arc<dyn Fn(f64) + Send + Sync>>);

impl Progress {
    /// Calls `listener` as the job goes on, about once a row.
    pub fn new(listener: impl Fn(f64) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(listener)))
    }

    pub(crate) fn report(&self, share: f64) {
        if let Some(listener) = &self.0 {
            listener(share);
        }
    }
}

/// A way of packing metres into 8-bit red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "app", derive(clap::ValueEnum))]
pub enum Encoding {
    /// Mapbox's: tenths of a metre, from -10,000 m.
    TerrainRgb,
    /// Mapzen's: 256ths of a metre, from -32,768 m.
    Terrarium,
    /// The encoding of Japan's Geospatial Information Authority: signed centimetres, with 128,0,0 as void.
    Gsi,
}

/// The samples of a headerless file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "app", derive(clap::ValueEnum))]
#[expect(missing_docs, reason = "the names say it all")]
pub enum RawFormat {
    U8,
    U16le,
    U16be,
    I16le,
    I16be,
    F32le,
    F32be,
}

impl RawFormat {
    /// Every format, in order of preference, for ties.
    pub(crate) const ALL: [Self; 7] =
        [Self::U8, Self::U16le, Self::I16le, Self::U16be, Self::I16be, Self::F32le, Self::F32be];

    pub(crate) fn sample(self) -> Sample {
        match self {
            Self::U8 => Sample::U8,
            Self::U16le | Self::U16be => Sample::U16,
            Self::I16le | Self::I16be => Sample::I16,
            Self::F32le | Self::F32be => Sample::F32,
        }
    }

    pub(crate) fn order(self) -> ByteOrder {
        if matches!(self, Self::U16be | Self::I16be | Self::F32be) {
            ByteOrder::Big
        } else {
            ByteOrder::Little
        }
    }

    pub(crate) fn bytes(self) -> u64 {
        self.sample().bytes() as u64
    }
}

impl fmt::Display for RawFormat {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
