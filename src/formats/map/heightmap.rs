//! A map as its file holds it, before it is scaled and its voids are filled.

use std::fmt;

use glam::{DVec2, UVec2};

use super::error::ReadError;
use super::options::Progress;
use super::sample::Sample;
use crate::formats::setting::ENCODING;
use crate::geo::Georeference;
use crate::terrain::{
    Grid, HeightRange, Region, Scale, Terrain, TerrainError, VoidMask, fill_voids, find_gaps, remove_terraces,
};

const SMOOTH_FLAG: &str = "--smooth";

/// A map as its file holds it, north up and cropped.
#[derive(Clone, Debug)]
pub struct Heightmap {
    /// The file's own values, after any scale and offset that it declares. Voids are NaN.
    pub samples: Grid<f32>,
    /// The lowest and highest of them, or `None` if all are void.
    pub range: Option<HeightRange>,
    /// How many are void.
    pub voids: u64,
    /// Where they lie in the uncropped map.
    pub window: Window,
    /// What had to be guessed in order to read them.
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
    /// The range of the uncropped map where a guess needs it, so that a crop keeps the map's shape.
    pub(crate) whole_range: Option<HeightRange>,
}

impl Heightmap {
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

    /// Whether the map has coordinates, beyond a spacing.
    pub(crate) fn has_position(&self) -> bool {
        self.position != PositionStatus::Unknown
    }

    /// Those coordinates, if they still hold after the options.
    pub(crate) fn true_place(&self) -> Option<&Georeference> {
        self.place.as_ref().filter(|_| self.position == PositionStatus::Kept)
    }

    /// The most that holding the file's values as `f32` can have moved them.
    pub(crate) fn rounding_error(&self) -> f64 {
        let largest = self.range.map_or(0.0, |range| range.high.max(-range.low));
        let are_small_integers = !self.sample.is_float()
            && self.storable == self.sample.storable()
            && largest < 2_f32.powi(f32::MANTISSA_DIGITS as i32);
        if self.is_wide && !are_small_integers { f64::from(largest.next_up() - largest) / 2.0 } else { 0.0 }
    }

    /// Whether its heights were packed into the colours of a picture.
    pub(crate) fn is_packed(&self) -> bool {
        self.sample == Sample::U8 && self.storable[1] - self.storable[0] >= 65_535.0
    }

    /// Refuses packed heights that no planet has, and queries those of which only some are so.
    pub(crate) fn check_encoding(&mut self) -> Result<(), ReadError> {
        const CREDIBLE: std::ops::Range<f32> = -20_000.0..50_000.0;
        /// GSI's void, read as Terrain-RGB.
        const MISREAD_VOID: f32 = 828_860.8;
        let Some(HeightRange { low, high }) =
            self.range.filter(|range| self.is_packed() && !CREDIBLE.contains(&range.high))
        else {
            return Ok(());
        };
        let heights = format!("this {ENCODING} gives heights from {low} to {high} m");
        let likely = match () {
            () if high == MISREAD_VOID => "gsi",
            () if low > CREDIBLE.end => "terrarium",
            () if high < 0.0 => "terrain-rgb or gsi",
            () => {
                self.guesses.push(Guess::new(heights, "another --encoding, or --nodata VALUE"));
                return Ok(());
            }
        };
        Err(ReadError::Option(format!("{heights}; give {ENCODING} {likely}")))
    }

    /// Mentions the terraces of 8 bits, even where those have been widened to 16.
    pub(crate) fn note_terraces(&mut self) {
        let has_step =
            |step: f32| self.samples.values().iter().all(|value| value.is_nan() || value % step == 0.0);
        let is_coarse = (self.sample == Sample::U8 && !self.is_packed())
            || (self.sample == Sample::U16 && (has_step(256.0) || has_step(257.0)));
        if is_coarse && self.range.is_some_and(|range| range.low < range.high) {
            self.guesses.push(Guess::new("heights of 8 bits are left in their terraces", SMOOTH_FLAG));
        }
    }

    /// False for an outline, which only describes a map.
    pub(crate) fn has_samples(&self) -> bool {
        !self.samples.values().is_empty()
    }

    /// Leaves an outline.
    pub(crate) fn take_samples(&mut self) -> Grid<f32> {
        std::mem::replace(&mut self.samples, Grid::filled(UVec2::ZERO, 0.0))
    }

    pub(crate) fn holds_whole_numbers(&self) -> bool {
        self.samples.values().iter().all(|&value| value.is_nan() || value == value as i64 as f32)
    }

    /// Fills any voids, so that the map can be drawn, and returns where they were.
    pub fn into_terrain(mut self, scale: Scale) -> Result<(Terrain, Option<VoidMask>), TerrainError> {
        let voids = (self.voids > 0 && self.has_samples()).then(|| fill_voids(&mut self.samples));
        let gaps = voids.as_ref().and_then(|voids| find_gaps(voids, self.samples.size()));
        Ok((Terrain::new(self.samples, scale)?.with_voids(voids.clone()).with_gaps(gaps), voids))
    }

    /// Rounds off the terraces that too few bits leave. No sample moves by more than half a terrace.
    pub fn smooth(&mut self) {
        if !self.has_samples() {
            return;
        }
        self.guesses.retain(|guess| guess.flag != SMOOTH_FLAG);
        let [bottom, top] = self.storable;
        // Eight bits may have been stretched over a wider sample, but a higher step than theirs is a cliff.
        remove_terraces(&mut self.samples, ((top - bottom) / 255.0).max(1.0) as f32);
        self.range = self.range.map(|_| HeightRange::of(self.samples.values()));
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
    /// They are heights, in a unit that is not named.
    Unnamed,
    /// They are heights, in a unit that is not named, over ground that is measured in feet.
    LikelyFeet,
    /// One unit is this many metres.
    Metres(f64),
    /// They are shades of grey, whatever their values, and one was guessed to be this many world units.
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

/// Something that was assumed, and the program's flag that overrides it. It displays as what was assumed.
#[derive(Clone, Debug, PartialEq)]
pub struct Guess {
    /// What was assumed.
    pub assumed: String,
    /// The flag, with its value or a placeholder. Empty for something that was done and has no alternative.
    pub flag: String,
}

impl Guess {
    pub(crate) fn new(assumed: impl Into<String>, flag: impl Into<String>) -> Self {
        Self { assumed: assumed.into(), flag: flag.into() }
    }

    pub(crate) fn first_band(count: usize) -> Self {
        Self::new(format!("of {count} bands, the first is taken for the heights"), "--band N")
    }
}

impl fmt::Display for Guess {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.assumed)
    }
}

/// A number to six figures, for people.
pub(crate) fn rounded(number: f64) -> f64 {
    format!("{number:.5e}").parse().unwrap_or(number)
}

impl Heightmap {
    /// The rows from north to south, reporting progress.
    pub(crate) fn rows(&self, progress: &Progress) -> impl Iterator<Item = &[f32]> {
        let count = self.samples.size().y;
        (0..count).map(move |row| {
            progress.report(f64::from(row) / f64::from(count));
            self.samples.row(row)
        })
    }
}
