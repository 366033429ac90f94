//! Finding a latitude and a longitude on a map.

use glam::DVec2;

use super::error::{ReadError, Result};
use super::guess::Guess;
use super::info::{MapInfo, PositionStatus};
use crate::formats::message::message;
use crate::formats::setting::Setting;
use crate::geo::{LatLon, Locator};

impl MapInfo {
    /// Converts between degrees and a world in which samples are `spacing` apart. `None` if the map has no place on a
    /// planet.
    pub(crate) fn locator(&self, spacing: DVec2) -> Option<Locator> {
        Locator::new(self.true_place()?, self.size(), spacing)
    }

    /// The world (x, z) of a place. A place within half a cell of the outer samples is moved onto them.
    pub(crate) fn world_at(&self, place: LatLon, spacing: DVec2) -> Result<DVec2> {
        let locator = self.locator(spacing).ok_or_else(|| self.why_not_located())?;
        let extent = (self.size() - 1).as_dvec2() * spacing;
        let on_map = |place| {
            let world = locator.world_at(place)?;
            Some(world.clamp(DVec2::ZERO, extent))
                .filter(|nearest| (nearest - world).abs().cmple(spacing / 2.0).all())
        };
        on_map(place).ok_or_else(|| {
            let is_swapped =
                on_map(LatLon { latitude: place.longitude, longitude: place.latitude }).is_some();
            ReadError::option(format!(
                "{place} is off the map, whose west, south, east and north are {}{}",
                locator.edges(),
                if is_swapped { "; give the latitude first" } else { "" }
            ))
        })
    }

    /// What is amiss with the map's place, if the map names a coordinate system.
    pub(crate) fn datum_guess(&self) -> Option<Guess> {
        let Some(locator) = self.locator(DVec2::ONE) else {
            return self.why_system_is_unusable().map(Guess::note);
        };
        let assumed = "the map's datum has no shift to WGS 84 that is known, so latitudes and longitudes may be off by 100 m or more";
        locator.lacks_shift().then(|| Guess::note(assumed))
    }

    pub(crate) fn why_not_located(&self) -> ReadError {
        if let Some(cause) = self.why_system_is_unusable() {
            return ReadError::option(cause);
        }
        match self.position {
            PositionStatus::Unknown => {
                ReadError::option("the map has no place on a planet; use one that has, such as a GeoTIFF")
            }
            PositionStatus::Dropped => {
                let effect = " take away the map's place on its planet; leave them out";
                ReadError::Option(message![Setting::Spacing, " and ", Setting::Transpose, effect])
            }
            PositionStatus::Kept => {
                ReadError::option("the map does not name its coordinate system; put a .prj file beside it")
            }
        }
    }

    fn why_system_is_unusable(&self) -> Option<String> {
        let keys = self.true_place()?.keys.as_ref().filter(|keys| keys.names_system())?;
        Some(format!(
            "the map has no place on a planet, since drumlin cannot work out its coordinate system; {}",
            keys.advice()
        ))
    }
}
