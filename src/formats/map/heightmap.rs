//! A map in memory as its file holds it, before it is scaled and its voids are filled.

use std::ops::{Deref, DerefMut, Range};

use super::error::ReadError;
use super::filling::fill_voids;
use super::gaps::find_gaps;
use super::guess::Guess;
use super::info::MapInfo;
use super::options::Progress;
use super::sample::Sample;
use super::terraces::remove_terraces;
use crate::formats::message::message;
use crate::formats::setting::Setting;
use crate::terrain::{Grid, HeightRange, Scale, Terrain, TerrainError, VoidMask};

/// The highest point of a map of any planet is within this, in metres.
const CREDIBLE_HEIGHTS: Range<f32> = -20_000.0..50_000.0;

/// GSI's void, read as Terrain-RGB.
const MISREAD_VOID: f32 = 828_860.8;

/// A map in memory: its samples and its description.
///
/// It dereferences to the description, so `map.voids` and `map.size()` are short for `map.info.voids` and
/// `map.info.size()`.
#[derive(Clone, Debug)]
pub struct Heightmap {
    /// Everything else about the map.
    pub info: MapInfo,
    /// The file's own values, after any scale and offset that it declares, north up and cropped. Voids are NaN.
    /// The grid's size must stay that of `info`.
    pub samples: Grid<f32>,
}

impl Deref for Heightmap {
    type Target = MapInfo;

    fn deref(&self) -> &MapInfo {
        &self.info
    }
}

impl DerefMut for Heightmap {
    fn deref_mut(&mut self) -> &mut MapInfo {
        &mut self.info
    }
}

impl Heightmap {
    /// Fills any voids, so that the map can be drawn, and returns where they were.
    pub fn into_terrain(mut self, scale: Scale) -> Result<(Terrain, Option<VoidMask>), TerrainError> {
        let voids = (self.info.voids > 0).then(|| fill_voids(&mut self.samples));
        let gaps = voids.as_ref().and_then(|voids| find_gaps(voids, self.samples.size()));
        let terrain = Terrain::new(self.samples, scale)?.with_voids(voids.clone()).with_gaps(gaps);
        Ok((terrain, voids))
    }

    /// Rounds off the terraces that too few bits leave. No sample moves by more than half a terrace.
    pub fn smooth(&mut self) {
        self.info.guesses.retain(|guess| !guess.settings.contains(&Setting::Smooth));
        let [bottom, top] = self.info.storable;
        // Eight bits may have been stretched over a wider sample, but a higher step than theirs is a cliff.
        remove_terraces(&mut self.samples, ((top - bottom) / 255.0).max(1.0) as f32);
        self.info.range = HeightRange::of(self.samples.values()).non_empty();
    }

    /// Refuses packed heights that no planet has, and adds a guess if only some of them are so.
    pub(crate) fn check_encoding(&mut self) -> Result<(), ReadError> {
        let Some(HeightRange { low, high }) = self.info.range else { return Ok(()) };
        if !self.info.is_packed() || CREDIBLE_HEIGHTS.contains(&high) {
            return Ok(());
        }
        let finding = message!["this ", Setting::Encoding, format!(" gives heights from {low} to {high} m")];
        let likely = if high == MISREAD_VOID {
            "gsi"
        } else if low > CREDIBLE_HEIGHTS.end {
            "terrarium"
        } else if high < 0.0 {
            "terrain-rgb or gsi"
        } else {
            let alternative = message!["another ", Setting::Encoding, ", or ", Setting::Nodata, " VALUE"];
            self.info.guesses.push(Guess::new(finding.with_flags(), alternative));
            return Ok(());
        };
        Err(ReadError::Option(message![finding, "; give ", Setting::Encoding, " ", likely]))
    }

    /// Mentions the terraces of 8 bits, even where those have been widened to 16.
    pub(crate) fn note_terraces(&mut self) {
        let has_step =
            |step: f32| self.samples.values().iter().all(|value| value.is_nan() || value % step == 0.0);
        let is_coarse = match self.info.sample {
            Sample::U8 => !self.info.is_packed(),
            Sample::U16 => has_step(256.0) || has_step(257.0),
            _ => false,
        };
        if is_coarse && self.info.range.is_some_and(|range| range.low < range.high) {
            self.info
                .guesses
                .push(Guess::new("heights of 8 bits are left in their terraces", Setting::Smooth));
        }
    }

    pub(crate) fn holds_whole_numbers(&self) -> bool {
        self.samples.values().iter().all(|&value| value.is_nan() || value == value as i64 as f32)
    }

    /// The rows from north to south, reporting progress.
    pub(crate) fn rows(&self, progress: &Progress) -> impl Iterator<Item = &[f32]> {
        let count = self.samples.size().y;
        (0..count).map(move |row| {
            progress.report(f64::from(row) / f64::from(count));
            self.samples.row(row)
        })
    }
}
