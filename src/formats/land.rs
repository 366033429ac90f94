//! A map made ready to draw.

use std::sync::Arc;

use glam::{DAffine2, DVec2};

use super::map::{Guess, HeightOptions, Heightmap, Origin, ReadError, Readout, SEA_PROBES};
use crate::geo::{Georeference, LatLon, Locator};
use crate::terrain::{Geography, Land, Source, resample};

/// Land that is read as it comes into view.
pub struct Streamed {
    /// Its heights, with voids filled, at the scale that `outline` gives.
    pub source: Arc<dyn Source>,
    /// All that is known of it without its samples, of which this has none.
    pub outline: Heightmap,
}

/// What [`open_land`](super::open_land) gives.
pub struct OpenedLand {
    /// To draw, query and sculpt. If it has a place, it is on its planet.
    pub land: Land,
    /// To save it with.
    pub origin: Origin,
    /// Between its coordinates and degrees, if it has a place.
    pub locator: Option<Locator>,
    /// What had to be assumed.
    pub guesses: Vec<Guess>,
    pub(crate) outline: Heightmap,
    pub(crate) readout: Readout,
    heights: HeightOptions,
}

impl OpenedLand {
    pub(crate) fn in_memory(mut outline: Heightmap, heights: &HeightOptions) -> Result<Self, ReadError> {
        let scale = outline.scale(heights).0;
        let samples = outline.take_samples();
        let (terrain, origin) = Heightmap { samples, ..outline.clone() }.into_terrain_and_origin(scale)?;
        Ok(Self::new(terrain.into(), origin, outline, heights))
    }

    pub(crate) fn streamed(
        Streamed { source, outline }: Streamed,
        heights: &HeightOptions,
    ) -> Result<Self, ReadError> {
        let origin = Origin::of(outline.clone(), outline.scale(heights).0);
        Ok(Self::new(Land::streamed(source)?, origin, outline, heights))
    }

    fn new(land: Land, origin: Origin, outline: Heightmap, heights: &HeightOptions) -> Self {
        let locator = outline.locator(land.scale().spacing);
        let geography = Geography {
            planet: locator.as_ref().and_then(Locator::planet),
            has_true_heights: (outline.has_position() || outline.is_packed())
                && (outline.holds_heights() || heights.give_metres()),
            exaggeration: heights.exaggeration.unwrap_or(1.0),
        };
        Self {
            land: land.with_geography(geography),
            origin,
            locator,
            guesses: outline.all_guesses(heights).into_iter().chain(outline.datum_guess()).collect(),
            readout: outline.readout(heights),
            heights: *heights,
            outline,
        }
    }

    /// A level for [`Look::water`](crate::Look::water), if there seems to be a sea, and what was assumed either way.
    pub fn sea_level(&self) -> (Option<f64>, Option<Guess>) {
        let step = self.land.cells().as_dvec2() / (SEA_PROBES - 1).as_dvec2();
        let Ok(probes) = resample(&self.land, DVec2::ZERO, step, SEA_PROBES) else { return (None, None) };
        let (has_sea, guess) = self.outline.guess_sea(probes.values(), &self.heights);
        (has_sea.then_some(0.0), guess)
    }

    /// The world (x, z) of a place. If it is off the map, the error gives the map's bounds.
    pub fn world_at(&self, place: LatLon) -> Result<DVec2, ReadError> {
        self.outline.world_at(place, self.land.scale().spacing)
    }

    pub(crate) fn located(&self) -> Result<&Locator, ReadError> {
        self.locator.as_ref().ok_or_else(|| self.outline.why_not_located())
    }

    /// A map with no coordinates has metres east and north of its south-west corner.
    pub(crate) fn coordinates_from_world(&self) -> DAffine2 {
        let spacing = self.land.scale().spacing;
        let local = Georeference::local(spacing, self.outline.size());
        self.outline.true_place().unwrap_or(&local).coordinates_from_world(spacing)
    }
}
