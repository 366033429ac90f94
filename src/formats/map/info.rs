//! The description of a map: everything about it but its samples.

use glam::{DVec2, UVec2};

use super::coding::Coding;
use super::guess::Guess;
use super::sample::Sample;
use crate::geo::Georeference;
use crate::terrain::{Grid, HeightRange, Region};

/// Everything about a map but its samples: its size, its place, what its values mean, and what was guessed.
///
/// The map is north up and cropped. Only the samples can tell `range` and `voids`, so those are `None`
/// and 0 until the map has been read, unless it is a streamed .drum file, which stores them.
#[derive(Clone, Debug)]
pub struct MapInfo {
    /// The lowest and highest sample, or `None` if all are void.
    pub range: Option<HeightRange>,
    /// How many samples are void.
    pub voids: u64,
    /// Where the samples lie in the uncropped map.
    pub window: Window,
    /// What had to be guessed in order to read the map.
    pub guesses: Vec<Guess>,
    pub(crate) format: &'static str,
    pub(crate) sample: Sample,
    /// The values of the lowest and highest storable sample.
    pub(crate) storable: [f64; 2],
    pub(crate) unit: HeightUnit,
    pub(crate) place: Option<Georeference>,
    pub(crate) position: PositionStatus,
    /// The spacing that was guessed for the map before it was edited, so that editing changes no guess.
    pub(crate) guessed_spacing: Option<DVec2>,
    /// Whether the file may hold more digits than `f32` does.
    pub(crate) is_wide: bool,
    /// How the file stored the heights, if it was a .drum file.
    pub(crate) coding: Option<Coding>,
    /// The range of the uncropped map where a guess needs it, so that a crop keeps the map's shape.
    pub(crate) whole_range: Option<HeightRange>,
}

impl MapInfo {
    /// The format and the kind of sample, in words.
    pub fn description(&self) -> String {
        format!("{}, {}", self.format, self.sample)
    }

    /// Columns and rows.
    pub fn size(&self) -> UVec2 {
        self.window.size()
    }

    /// Metres between columns and between rows, if the file or the options say.
    pub fn spacing(&self) -> Option<DVec2> {
        self.place.as_ref()?.spacing(self.size())
    }

    /// The coordinate system, as an EPSG code or a PROJ string, if the file names one.
    pub fn crs(&self) -> Option<String> {
        self.coordinates()?.keys.as_ref()?.name()
    }

    /// West, south, east and north of the outer samples, in degrees on the map's own datum. Across the 180th
    /// meridian, the east is over 180.
    pub fn bounds(&self) -> Option<[f64; 4]> {
        let [south_west, north_east] = self.coordinates()?.bounds(self.size())?;
        Some([south_west.x, south_west.y, north_east.x, north_east.y])
    }

    /// Whether the file gives the map coordinates, beyond a spacing.
    pub(crate) fn has_position(&self) -> bool {
        self.position != PositionStatus::Unknown
    }

    /// The map's place, unless that is only a spacing.
    pub(crate) fn coordinates(&self) -> Option<&Georeference> {
        if self.has_position() { self.place.as_ref() } else { None }
    }

    /// The map's place, if it has coordinates that still hold after the options.
    pub(crate) fn true_place(&self) -> Option<&Georeference> {
        if self.position == PositionStatus::Kept { self.place.as_ref() } else { None }
    }

    /// The most that holding the file's values as `f32` can have moved them.
    pub(crate) fn rounding_error(&self) -> f64 {
        let largest = self.range.map_or(0.0, |range| range.high.max(-range.low));
        let are_small_integers = !self.sample.is_float()
            && self.storable == self.sample.storable()
            && largest < 2_f32.powi(f32::MANTISSA_DIGITS as i32);
        if self.is_wide && !are_small_integers { f64::from(largest.next_up() - largest) / 2.0 } else { 0.0 }
    }

    /// Whether the heights were packed into the colours of a picture.
    pub(crate) fn is_packed(&self) -> bool {
        self.sample == Sample::U8 && self.storable[1] - self.storable[0] >= 65_535.0
    }

    /// Takes the ranges and the count of voids from samples that are the whole map.
    pub(crate) fn measure(&mut self, samples: &Grid<f32>) {
        self.range = HeightRange::of(samples.values()).non_empty();
        self.whole_range = self.range;
        self.voids = samples.values().iter().filter(|height| height.is_nan()).count() as u64;
    }
}

/// The part of a map that was read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    /// The samples that were kept. Across the seam of a map of a whole planet, they go on past its last column.
    pub region: Region,
    /// The columns and rows of the whole map.
    pub whole: UVec2,
}

impl Window {
    pub(crate) fn uncropped(size: UVec2) -> Self {
        Self { region: Region::whole(size - 1), whole: size }
    }

    pub(crate) fn size(self) -> UVec2 {
        self.region.cells() + 1
    }
}

/// What has become of a map's coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PositionStatus {
    /// The file has none.
    Unknown,
    Kept,
    /// The options have made them meaningless.
    Dropped,
}

/// What a file says about the unit of its heights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum HeightUnit {
    /// Nothing: the samples may be heights, or only shades of grey.
    Unknown,
    /// The samples are heights, in a unit that is not named.
    Unnamed,
    /// The samples are heights, in a unit that is not named, over ground that is measured in feet.
    LikelyFeet,
    /// One unit is this many metres.
    Metres(f64),
    /// The samples are shades of grey, whatever their values, and one was guessed to be this many world units.
    Guessed(f64),
}

impl HeightUnit {
    /// What a map's place adds: samples that have one are heights.
    pub fn over(self, place: Option<&Georeference>) -> Self {
        match (self, place) {
            (Self::Metres(_) | Self::Guessed(_), _) | (_, None) => self,
            (_, Some(place)) if place.ground.is_feet() => Self::LikelyFeet,
            (_, Some(_)) => Self::Unnamed,
        }
    }
}
