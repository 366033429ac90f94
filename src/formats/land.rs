//! A map made ready to draw.

use std::sync::Arc;

use glam::{DAffine2, DVec2};

use super::map::{Guess, HeightOptions, Heightmap, MapInfo, Origin, ReadError, Readout, SEA_PROBES};
use crate::geo::{Georeference, LatLon, Locator};
use crate::terrain::{Geography, Land, Source, resample};

/// Land that is read as it comes into view.
pub struct Streamed {
    /// The heights, with voids filled, at the scale that `outline` gives.
    pub source: Arc<dyn Source>,
    /// The map's description.
    pub outline: MapInfo,
}

/// What [`MapFile::land`](super::MapFile::land) gives.
pub struct OpenedLand {
    /// The land to draw, query and sculpt. If the map has a place, the land is on its planet.
    pub land: Land,
    /// The description of the map, as it was read.
    pub info: MapInfo,
    /// What is needed to save the land again.
    pub origin: Origin,
    /// Converts between world coordinates and degrees, if the map has a place.
    pub locator: Option<Locator>,
    /// What had to be assumed, in reading the map and in scaling it.
    pub guesses: Vec<Guess>,
    pub(crate) readout: Readout,
    heights: HeightOptions,
}

impl Heightmap {
    /// Scales the map and fills its voids, keeping all that is needed to save it again.
    pub fn into_land(self, heights: &HeightOptions) -> Result<OpenedLand, ReadError> {
        let info = self.info.clone();
        let scale = info.scale(heights).0;
        let (terrain, voids) = self.into_terrain(scale)?;
        let origin = Origin::new(info.clone(), scale, voids);
        Ok(OpenedLand::new(terrain.into(), origin, info, heights))
    }
}

impl Streamed {
    /// `heights` must be the options that the source was opened with.
    pub(crate) fn into_land(self, heights: &HeightOptions) -> Result<OpenedLand, ReadError> {
        let Self { source, outline: info } = self;
        let origin = Origin::new(info.clone(), info.scale(heights).0, None);
        Ok(OpenedLand::new(Land::streamed(source)?, origin, info, heights))
    }
}

impl OpenedLand {
    fn new(land: Land, origin: Origin, info: MapInfo, heights: &HeightOptions) -> Self {
        let locator = info.locator(land.scale().spacing);
        let geography = Geography {
            planet: locator.as_ref().and_then(Locator::planet),
            has_true_heights: (info.has_position() || info.is_packed())
                && (info.holds_heights() || heights.give_metres()),
            exaggeration: heights.exaggeration.unwrap_or(1.0),
        };
        Self {
            land: land.with_geography(geography),
            origin,
            locator,
            guesses: info.all_guesses(heights).into_iter().chain(info.datum_guess()).collect(),
            readout: info.readout(heights),
            heights: *heights,
            info,
        }
    }

    /// A level for [`Look::water`](crate::Look::water), if there seems to be a sea, and what was assumed either way.
    pub fn sea_level(&self) -> (Option<f64>, Option<Guess>) {
        let step = self.land.cells().as_dvec2() / (SEA_PROBES - 1).as_dvec2();
        let Ok(probes) = resample(&self.land, DVec2::ZERO, step, SEA_PROBES) else { return (None, None) };
        let sea = self.info.guess_sea(probes.values(), &self.heights);
        (sea.has_sea.then_some(0.0), sea.notice)
    }

    /// The world (x, z) of a place. If it is off the map, the error gives the map's bounds.
    pub fn world_at(&self, place: LatLon) -> Result<DVec2, ReadError> {
        self.info.world_at(place, self.land.scale().spacing)
    }

    pub(crate) fn located(&self) -> Result<&Locator, ReadError> {
        self.locator.as_ref().ok_or_else(|| self.info.why_not_located())
    }

    /// From world (x, z) to the map's own coordinates. A map with none has metres east and north of its south-west corner.
    pub(crate) fn coordinates_from_world(&self) -> DAffine2 {
        let spacing = self.land.scale().spacing;
        let local = Georeference::local(spacing, self.info.size());
        self.info.true_place().unwrap_or(&local).coordinates_from_world(spacing)
    }
}
