//! Between a map's world coordinates, and latitude and longitude.

use std::fmt;
use std::sync::Arc;

use glam::{DAffine2, DVec2, UVec2};

use super::crs::{Crs, Ellipsoid};
use super::datum::Datum;
use super::georeference::{Georeference, nearest_turn};
use super::shift_grid::ShiftGrid;
use crate::terrain::Planet;

/// Further than this many degrees from its map, a projection may fold back onto it.
const REACH: f64 = 10.0;

const MAX_ROUNDS: u32 = 8;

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
    shift: Shift,
    spacing: DVec2,
    ellipsoid: Ellipsoid,
    /// From a world (x, z) to the system's coordinates, and back.
    to_coordinates: DAffine2,
    to_world: DAffine2,
    /// As [`Georeference::bounds`].
    bounds: [DVec2; 2],
}

/// The way from a map's own datum to WGS 84.
enum Shift {
    Known(Datum),
    FromGdal(ShiftGrid),
}

impl Locator {
    /// Locates a grid whose samples are `spacing` apart in the world. `None` if its system or its datum is not known.
    pub(crate) fn new(place: &Georeference, size: UVec2, spacing: DVec2) -> Option<Self> {
        let bounds = place.bounds(size)?;
        let crs = place.crs();
        let shift = match place.keys.as_ref().filter(|keys| keys.names_system()) {
            None => Shift::Known(Datum::Unshifted),
            Some(keys) => match keys.datum(bounds) {
                Some(datum) => Shift::Known(datum),
                None => Shift::FromGdal(ShiftGrid::ask(place, crs.as_ref()?, size)?),
            },
        };
        let ellipsoid = place.ellipsoid();
        let to_coordinates = place.coordinates_from_world(spacing);
        Some(Self(Arc::new(Located {
            bounds,
            place: place.clone(),
            crs,
            shift,
            spacing,
            // Web Mercator names a sphere, and means this.
            ellipsoid: if ellipsoid.is_earth() { Ellipsoid::WGS84 } else { ellipsoid },
            to_coordinates,
            to_world: to_coordinates.inverse(),
        })))
    }

    /// The latitude and longitude of a world (x, z). `None` where the map's projection has none.
    pub fn lat_lon_at(&self, place: DVec2) -> Option<LatLon> {
        let own = self.own_degrees_at(place)?;
        let degrees = match &self.0.shift {
            Shift::Known(datum) => datum.to_wgs84(own)?,
            Shift::FromGdal(grid) => grid.to_wgs84(own, place / self.0.spacing),
        };
        let longitude = if degrees.x.abs() <= 180.0 { degrees.x } else { nearest_turn(degrees.x, 0.0) };
        Some(LatLon { latitude: degrees.y, longitude }).filter(|place| place.is_valid())
    }

    /// The world (x, z) of a place, which may be off the map. `None` if it is far off.
    pub fn world_at(&self, LatLon { latitude, longitude }: LatLon) -> Option<DVec2> {
        let degrees = DVec2::new(longitude, latitude);
        match &self.0.shift {
            Shift::Known(datum) => self.world_at_own(datum.to_own(degrees)?),
            Shift::FromGdal(grid) => {
                // The shift depends on the answer, though so little that a few rounds settle it.
                let mut world = self.world_at_own(degrees)?;
                for _ in 0..MAX_ROUNDS {
                    let guess = world / self.0.spacing;
                    world = self.world_at_own(grid.to_own(degrees, guess))?;
                    if guess.abs_diff_eq(world / self.0.spacing, 1e-6) {
                        break;
                    }
                }
                Some(world)
            }
        }
    }

    /// The bearing at a world (x, z) of a camera that faces -z, in degrees clockwise from true north.
    pub fn grid_bearing_at(&self, place: DVec2) -> Option<f64> {
        let from = self.own_degrees_at(place + DVec2::Y)?;
        let to = self.own_degrees_at(place - DVec2::Y)?;
        let way =
            (to.with_x(nearest_turn(to.x, from.x)) - from) * self.0.ellipsoid.metres_in_a_degree(from.y);
        Some(way.x.atan2(way.y).to_degrees())
    }

    /// The west, south, east and north of the map's outer samples, in degrees on its own datum.
    pub fn bounds(&self) -> [f64; 4] {
        let [low, high] = self.0.bounds;
        [low.x, low.y, high.x, high.y]
    }

    /// Whether it is on an older datum, for which even GDAL knows no shift.
    pub(crate) fn lacks_shift(&self) -> bool {
        let Shift::FromGdal(grid) = &self.0.shift else { return false };
        let ellipsoid = self.0.place.ellipsoid();
        grid.has_gaps && ellipsoid.is_earth() && !ellipsoid.is_sphere() && !ellipsoid.is_like_wgs84()
    }

    pub(crate) fn shares_planet(&self, other: &Self) -> bool {
        (self.0.ellipsoid.radii / other.0.ellipsoid.radii).abs_diff_eq(DVec2::ONE, 0.01)
    }

    /// The bounds, as `--bounds` takes them.
    pub(crate) fn edges(&self) -> String {
        self.bounds().map(|edge| format!("{edge:.5}")).join(",")
    }

    /// The Earth has standard refraction, and other planets none.
    pub(crate) fn planet(&self) -> Option<Planet> {
        let ellipsoid = self.0.ellipsoid;
        let locator = self.clone();
        let refraction = if ellipsoid.is_earth() { Planet::STANDARD_REFRACTION } else { 0.0 };
        let surface = move |place| Some(ellipsoid.point(locator.own_degrees_at(place)?));
        Some(Planet { surface: Some(Arc::new(surface)), ..Planet::sphere(ellipsoid.radii.x, refraction)? })
    }

    fn own_degrees_at(&self, world: DVec2) -> Option<DVec2> {
        let Located { place, crs, to_coordinates, .. } = &*self.0;
        place.degrees_at(crs.as_ref(), to_coordinates.transform_point2(world))
    }

    fn world_at_own(&self, degrees: DVec2) -> Option<DVec2> {
        let Located { place, crs, to_world, bounds: [low, high], .. } = &*self.0;
        let degrees = degrees.with_x(nearest_turn(degrees.x, low.x.midpoint(high.x)));
        // The bounds are those of the rim, and a map that goes right round may have a pole inside that.
        let is_near = high.x - low.x > 180.0 || degrees.abs_diff_eq(degrees.clamp(*low, *high), REACH);
        if !is_near {
            return None;
        }
        Some(to_world.transform_point2(place.coordinates_at(crs.as_ref(), degrees)?))
    }
}
