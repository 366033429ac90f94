//! Between a map's world coordinates, and latitude and longitude.

use std::fmt;
use std::sync::Arc;

use glam::{DAffine2, DVec2, UVec2};

use super::crs::{Crs, Ellipsoid};
use super::datum::Datum;
use super::georeference::Georeference;
use crate::terrain::Planet;

/// Further than this many degrees from its map, a projection may fold back onto it.
const REACH: f64 = 10.0;

/// A place in degrees: on Earth, those of WGS 84, as GPS gives them. It displays as `LAT,LON`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LatLon {
    /// North of the equator.
    pub latitude: f64,
    /// East of Greenwich.
    pub longitude: f64,
}

impl LatLon {
    /// Longitudes may also run from 0 to 360.
    pub(crate) fn is_valid(self) -> bool {
        self.latitude.abs() <= 90.0 && (-180.0..=360.0).contains(&self.longitude)
    }
}

impl fmt::Display for LatLon {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let digits = formatter.precision().unwrap_or(5);
        write!(formatter, "{:.digits$},{:.digits$}", self.latitude, self.longitude)
    }
}

/// Where a map lies on its planet. Clones are cheap.
#[derive(Clone)]
pub struct Locator(Arc<Located>);

struct Located {
    place: Georeference,
    crs: Option<Crs>,
    datum: Option<Datum>,
    ellipsoid: Ellipsoid,
    /// From a world (x, z) to the system's coordinates, and back.
    to_coordinates: DAffine2,
    to_world: DAffine2,
    /// As [`Georeference::bounds`].
    bounds: [DVec2; 2],
}

impl Locator {
    /// For a grid whose samples are `spacing` apart in the world. `None` if its system is not known.
    pub(crate) fn new(place: &Georeference, size: UVec2, spacing: DVec2) -> Option<Self> {
        let (to_coordinates, own) = (place.coordinates_from_world(spacing), place.ellipsoid());
        Some(Self(Arc::new(Located {
            bounds: place.bounds(size)?,
            place: place.clone(),
            crs: place.crs(),
            datum: place.keys.as_ref().and_then(|keys| keys.datum()),
            // Web Mercator names a sphere, and means this.
            ellipsoid: if own.is_earth() { Ellipsoid::WGS84 } else { own },
            to_coordinates,
            to_world: to_coordinates.inverse(),
        })))
    }

    /// The latitude and longitude of a world (x, z). `None` where the map's projection has none.
    pub fn lat_lon_at(&self, place: DVec2) -> Option<LatLon> {
        let own = self.own_degrees_at(place)?;
        let degrees = self.0.datum.as_ref().map_or(Some(own), |datum| datum.to_wgs84(own))?;
        let longitude = if degrees.x.abs() <= 180.0 { degrees.x } else { nearest_turn(degrees.x, 0.0) };
        Some(LatLon { latitude: degrees.y, longitude }).filter(|place| place.is_valid())
    }

    /// The world (x, z) of a place, which may be off the map. `None` if it is far off.
    pub fn world_at(&self, LatLon { latitude, longitude }: LatLon) -> Option<DVec2> {
        let (Located { place, crs, datum, to_world, bounds: [low, high], .. }, degrees) =
            (&*self.0, DVec2::new(longitude, latitude));
        let own = datum.as_ref().map_or(Some(degrees), |datum| datum.to_own(degrees))?;
        let own = own.with_x(nearest_turn(own.x, low.x.midpoint(high.x)));
        // The bounds are those of the rim, and a map that goes right round may have a pole inside that.
        let is_near = high.x - low.x > 180.0 || own.abs_diff_eq(own.clamp(*low, *high), REACH);
        Some(to_world.transform_point2(place.coordinates_at(crs.as_ref(), own).filter(|_| is_near)?))
    }

    /// The bearing at a world (x, z) of a camera that faces -z, in degrees clockwise from true north.
    pub fn grid_bearing_at(&self, place: DVec2) -> Option<f64> {
        let (from, to) = (self.own_degrees_at(place + DVec2::Y)?, self.own_degrees_at(place - DVec2::Y)?);
        let way =
            (to.with_x(nearest_turn(to.x, from.x)) - from) * self.0.ellipsoid.metres_in_a_degree(from.y);
        Some(way.x.atan2(way.y).to_degrees())
    }

    /// The west, south, east and north of the map's outer samples, in degrees on its own datum.
    pub fn bounds(&self) -> [f64; 4] {
        let [low, high] = self.0.bounds;
        [low.x, low.y, high.x, high.y]
    }

    /// Whether its ellipsoid is that of an older datum, for which no shift is known.
    pub(crate) fn lacks_shift(&self) -> bool {
        let own = self.0.place.ellipsoid();
        let is_old = own.radii.x != own.radii.y && !own.radii.abs_diff_eq(Ellipsoid::WGS84.radii, 3.0);
        own.is_earth() && is_old && self.0.datum.is_none()
    }

    /// The bounds, as `--bounds` takes them.
    pub(crate) fn edges(&self) -> String {
        self.bounds().map(|edge| format!("{edge:.5}")).join(",")
    }

    /// The Earth has standard refraction, and other planets none.
    pub(crate) fn planet(&self) -> Option<Planet> {
        let (ellipsoid, locator) = (self.0.ellipsoid, self.clone());
        let refraction = if ellipsoid.is_earth() { Planet::STANDARD_REFRACTION } else { 0.0 };
        let surface = move |place| Some(ellipsoid.point(locator.own_degrees_at(place)?));
        Some(Planet { surface: Some(Arc::new(surface)), ..Planet::sphere(ellipsoid.radii.x, refraction)? })
    }

    fn own_degrees_at(&self, world: DVec2) -> Option<DVec2> {
        let Located { place, crs, to_coordinates, .. } = &*self.0;
        place.degrees_at(crs.as_ref(), to_coordinates.transform_point2(world))
    }
}

/// The same longitude, within half a turn of another.
fn nearest_turn(longitude: f64, other: f64) -> f64 {
    longitude + 360.0 * ((other - longitude) / 360.0).round_ties_even()
}
