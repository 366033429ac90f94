//! What a file says about its samples, in the same terms for every format.

use glam::{DVec2, UVec2};

use super::coding::Coding;
use super::error::{ReadError, Result};
use super::guess::Guess;
use super::info::HeightUnit;
use super::options::{RawFormat, ReadOptions};
use super::sample::Sample;
use crate::geo::{Georeference, Orientation};
use crate::terrain::HeightRange;

#[derive(Clone)]
pub(crate) struct Header {
    pub format: &'static str,
    /// Samples in a stored row, and stored rows.
    pub size: UVec2,
    /// The turn from the stored order to the one that `place` describes.
    pub orientation: Orientation,
    pub sample: Sample,
    pub storable: [f64; 2],
    /// The stored sample that marks a void.
    pub nodata: Option<f32>,
    /// A height is `offset + scale * sample`.
    pub scale: f64,
    pub offset: f64,
    pub unit: HeightUnit,
    /// Whether the samples count downwards. [`adjust`](Self::adjust) turns them into heights.
    pub holds_depths: bool,
    pub place: Option<Georeference>,
    pub guesses: Vec<Guess>,
    pub guessed_spacing: Option<DVec2>,
    /// Whether the file may hold more digits than `f32` does.
    pub is_wide: bool,
    /// How the file stored the heights, if it was a .drum file.
    pub coding: Option<Coding>,
    /// Holds every height, if that is known without reading them.
    pub range: Option<HeightRange>,
    /// What a headerless file was taken to hold.
    pub raw_format: Option<RawFormat>,
    /// How many of the last columns only repeat the first, once round the planet.
    pub repeated_columns: u32,
}

impl Header {
    /// The header of a plain image.
    pub fn new(format: &'static str, size: UVec2, sample: Sample) -> Self {
        Self {
            format,
            size,
            orientation: Orientation::NORTH_FIRST,
            sample,
            storable: sample.storable(),
            nodata: None,
            scale: 1.0,
            offset: 0.0,
            unit: HeightUnit::Unknown,
            holds_depths: false,
            place: None,
            guesses: Vec::new(),
            guessed_spacing: None,
            is_wide: matches!(sample, Sample::U32 | Sample::I32 | Sample::F64),
            coding: None,
            range: None,
            raw_format: None,
            repeated_columns: 0,
        }
    }

    pub fn check(&self) -> Result<()> {
        let spacing = self.place.as_ref().map(|place| place.spacing(self.size).unwrap_or(place.step()));
        if self.size.min_element() == 0 {
            Err(ReadError::damaged("it has no samples"))
        } else if !self.scale.is_normal() || !self.offset.is_finite() {
            Err(ReadError::damaged("its height scale is zero or not a number"))
        } else if spacing.is_some_and(|spacing| !spacing.x.is_normal() || !spacing.y.is_normal()) {
            Err(ReadError::damaged("its spacing is zero or not a number"))
        } else {
            Ok(())
        }
    }

    /// The options with which any part of the file is read the same way, with nothing guessed anew.
    pub fn settled(&self, options: &ReadOptions) -> ReadOptions {
        let size = self.raw_format.map(|_| self.size).or(options.size);
        ReadOptions { size, format: self.raw_format.or(options.format), ..options.clone() }
    }

    /// Whether a large map is worth a pass to look for voids that it does not declare.
    pub fn may_hide_voids(&self, options: &ReadOptions) -> bool {
        self.guesses_voids(options) && self.nodata.is_none() && !self.is_grey()
    }

    /// A .drum file has settled its voids, and generated land has none.
    pub(super) fn guesses_voids(&self, options: &ReadOptions) -> bool {
        options.nodata.is_none() && self.range.is_none()
    }

    pub(super) fn is_grey(&self) -> bool {
        self.unit == HeightUnit::Unknown && self.sample.is_grey_level()
    }

    /// Takes in what the options say about orientation, and turns depths into heights.
    pub fn adjust(&mut self, options: &ReadOptions) {
        if std::mem::take(&mut self.holds_depths) {
            self.scale = -self.scale;
            self.offset = -self.offset;
            self.guesses.push(Guess::note("the file holds depths, which are turned into heights below 0"));
            if let Some(keys) = self.place.as_mut().and_then(|place| place.keys.as_mut()) {
                keys.forget_heights();
            }
        }
        let size = self.orientation.size(self.size);
        if let Some(place) = &mut self.place {
            self.orientation = self.orientation.then(place.turn_upright(size));
        }
        self.orientation = self.orientation.then(Orientation::new(options.transpose, false, options.flip));
    }
}
