//! Where a map lies on its planet, and so how far apart its samples are.

use glam::{DAffine2, DVec2, UVec2, Vec2Swizzles};

use super::crs::{Crs, Ellipsoid};
use super::geokeys::GeoKeys;
use super::orientation::Orientation;
use super::units::Ground;
use crate::terrain::Region;

/// A projection whose scale is within this share of true was designed to be taken at its word.
const DESIGNED_DISTORTION: f64 = 0.02;
/// An edge is straight in one system and curved in another, so it is followed in this many steps.
const EDGE_STEPS: u32 = 32;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Georeference {
    /// The transform from (column, row) to coordinates. A sample is a cell here: its centre is at a half.
    pub transform: DAffine2,
    pub ground: Ground,
    /// The coordinate system in full, to be written back.
    pub keys: Option<GeoKeys>,
    /// What was assumed about the ground, where the file did not say.
    pub assumed: Option<&'static str>,
    /// Whether the coordinates were made up, to hold a spacing.
    pub is_local: bool,
}

/// The transform of a north-up map, from its outer north-west corner and the size of a cell.
pub(crate) fn north_up(corner: DVec2, step: DVec2) -> DAffine2 {
    DAffine2::from_cols(DVec2::X * step.x, DVec2::NEG_Y * step.y, corner)
}

impl Georeference {
    pub fn new(transform: DAffine2, ground: Ground) -> Self {
        Self { transform, ground, keys: None, assumed: None, is_local: false }
    }

    /// A map with a spacing but no position.
    pub fn local(spacing: DVec2, size: UVec2) -> Self {
        let transform = north_up(DVec2::Y * spacing * size.as_dvec2(), spacing);
        Self { is_local: true, ..Self::new(transform, Ground::METRES) }
    }

    /// False for a [local](Self::local) place of this size, even one that was read back from a file.
    pub fn has_position(&self, size: UVec2) -> bool {
        let south_west = self.transform.transform_point2(size.with_x(0).as_dvec2());
        self.names_system() || (south_west / self.step()).length() > 1e-6
    }

    pub fn names_system(&self) -> bool {
        self.keys.as_ref().is_some_and(GeoKeys::names_system)
    }

    /// A map whose file names no projection: the coordinates themselves must tell.
    pub fn unprojected(transform: DAffine2, size: UVec2) -> Self {
        let place = Self::new(transform, Ground::Unknown);
        let step = place.step().max_element();
        let on_globe = [DVec2::splat(0.5), size.as_dvec2() - 0.5].into_iter().all(|sample| {
            let DVec2 { x: longitude, y: latitude } = transform.transform_point2(sample);
            (-180.0 - step..=360.0 + step).contains(&longitude) && latitude.abs() <= 90.0 + step
        });
        // A step worked out from printed coordinates is a hair off.
        let (ground, assumed) = if !on_globe || step > 1.0 + 1e-9 {
            (Ground::METRES, Some("no projection is named, so coordinates are taken as metres"))
        } else if step < 0.01 - 1e-9 {
            (Ground::DEGREES, Some("no projection is named, and the coordinates look like degrees"))
        } else {
            (Ground::Unknown, None)
        };
        Self { ground, assumed, ..place }
    }

    /// The distance between columns and between rows, in the coordinates' unit.
    pub fn step(&self) -> DVec2 {
        DVec2::new(self.transform.x_axis.length(), self.transform.y_axis.length())
    }

    /// Whether it cannot be laid out with x to the right and y up.
    pub fn is_rotated(&self) -> bool {
        self.transform.x_axis.y != 0.0 || self.transform.y_axis.x != 0.0 || self.is_left_handed()
    }

    fn is_left_handed(&self) -> bool {
        self.crs().is_some_and(|crs| crs.is_left_handed())
    }

    /// Whether drumlin can turn its coordinates into degrees.
    pub fn has_known_system(&self) -> bool {
        self.crs().is_some()
    }

    /// How far the x of its coordinates goes once round the planet, if it then repeats.
    pub fn x_period(&self) -> Option<f64> {
        let crs = self.crs();
        if self.ground.metres().is_some() && !crs.as_ref()?.is_cylindrical() {
            return None;
        }
        let x_at = |longitude| Some(self.coordinates_at(crs.as_ref(), DVec2::X * longitude)?.x);
        Some(x_at(180.0)? - x_at(-180.0)?)
    }

    /// Metres between columns and between rows, at the centre of a map of this size.
    pub fn spacing(&self, size: UVec2) -> Option<DVec2> {
        self.spacing_on(self.ground, size)
    }

    pub fn spacing_on(&self, ground: Ground, size: UVec2) -> Option<DVec2> {
        let centre = self.transform.transform_point2(size.as_dvec2() / 2.0);
        let axes = [self.transform.x_axis, self.transform.y_axis];
        match ground {
            Ground::Angle(degrees) => {
                let metres = self.ellipsoid().metres_in_a_degree(centre.y * degrees) * degrees;
                Some(axes.map(|axis| (axis * metres).length()).into())
            }
            Ground::Length(metres) => {
                let scales = self.crs().and_then(|crs| {
                    let [x, y] = axes.map(|axis| crs.ground_scale(centre * metres, axis.normalize()));
                    let scales = DVec2::new(x?, y?);
                    (crs.is_mercator() || !scales.abs_diff_eq(DVec2::ONE, DESIGNED_DISTORTION))
                        .then_some(scales)
                });
                Some(self.step() * metres * scales.unwrap_or(DVec2::ONE))
            }
            Ground::Unknown => None,
        }
    }

    /// The transform from a world (x, z), where samples are `spacing` apart, to coordinates.
    pub fn coordinates_from_world(&self, spacing: DVec2) -> DAffine2 {
        self.transform * DAffine2::from_scale_angle_translation(spacing.recip(), 0.0, DVec2::splat(0.5))
    }

    /// The system's own ellipsoid, or else that of WGS 84.
    pub fn ellipsoid(&self) -> Ellipsoid {
        self.crs().map_or(Ellipsoid::WGS84, |crs| crs.ellipsoid())
    }

    /// Whether the same coordinates mean the same place in both. One that names no system may be in any.
    pub fn shares_system(&self, other: &Self, size: UVec2) -> bool {
        let is_guessed = |place: &Self| place.assumed.is_some() || place.ground == Ground::Unknown;
        let same_unit = self.ground == other.ground
            || self
                .ground
                .metres()
                .zip(other.ground.metres())
                .is_some_and(|(a, b)| (a / b - 1.0).abs() < 1e-9);
        let centre = self.transform.transform_point2(size.as_dvec2() / 2.0);
        let [here, there] = [self, other].map(|place| place.degrees_at(place.crs().as_ref(), centre));
        (same_unit || self.ground == Ground::Unknown || (is_guessed(self) && is_guessed(other)))
            && here.zip(there).is_none_or(|(here, there)| here.abs_diff_eq(there, 1e-5))
            && (self.ellipsoid().radii / other.ellipsoid().radii).abs_diff_eq(DVec2::ONE, 0.01)
    }

    /// The south-west and the north-east of a map's outer samples, in degrees on its own datum. East of the 180th
    /// meridian, the longitudes of a map that crosses it go on past 180.
    pub fn bounds(&self, size: UVec2) -> Option<[DVec2; 2]> {
        let crs = self.crs();
        let degrees = |sample| self.degrees_at(crs.as_ref(), self.transform.transform_point2(sample));
        let rim = Vec::from_iter(outline(DVec2::splat(0.5), size.as_dvec2() - 0.5).filter_map(degrees));
        let [low, high] = box_round(rim.iter().copied())?;
        let [west, east] = box_round(rim.iter().map(|point| point.with_x(nearest_turn(point.x, 180.0))))?;
        let crosses_seam = high.x - low.x > 180.0 && east.x - west.x < 180.0;
        Some(if crosses_seam { [west, east] } else { [low, high] })
    }

    /// The least rectangles that hold every sample between two corners, which are in degrees. Corners on either side
    /// of the map's seam give one at each of its ends.
    pub fn samples_within(&self, south_west: DVec2, north_east: DVec2, size: UVec2) -> Vec<Region> {
        const ROUNDING: f64 = 1e-4;
        let crs = self.crs();
        let sample = |degrees| {
            Some(self.transform.inverse().transform_point2(self.coordinates_at(crs.as_ref(), degrees)?) - 0.5)
        };
        let Some([mut low, mut high]) = self.bounds(size) else { return Vec::new() };
        // The bounds are those of the rim, which may have a pole inside it.
        for latitude in [-90.0, 90.0] {
            let is_inside = |at: DVec2| at.min_element() > 0.0 && at.cmplt(size.as_dvec2() - 1.0).all();
            if sample(DVec2::Y * latitude).is_some_and(is_inside) {
                low = low.min(DVec2::new(-180.0, latitude));
                high = high.max(DVec2::new(180.0, latitude));
            }
        }
        // Far from its own ground a projection fails, or folds back.
        let margin = (high - low) / 10.0;
        let part = |turns: i32| {
            let moved = DVec2::X * 360.0 * f64::from(turns);
            let from = (south_west + moved).max(low - margin);
            let to = (north_east + moved).min(high + margin);
            if from.cmpgt(to).any() {
                return None;
            }
            let [first, last] = box_round(outline(from, to).filter_map(sample))?;
            let first = (first - ROUNDING).ceil().max(DVec2::ZERO);
            let last = (last + ROUNDING).floor().min(size.as_dvec2() - 1.0);
            first.cmple(last).all().then(|| Region { first: first.as_uvec2(), last: last.as_uvec2() })
        };
        (-2..=2).filter_map(part).collect()
    }

    pub(super) fn coordinates_at(&self, crs: Option<&Crs>, degrees: DVec2) -> Option<DVec2> {
        match self.ground {
            Ground::Angle(unit) => Some((degrees - DVec2::X * crs.map_or(0.0, Crs::prime_meridian)) / unit),
            ground => Some(crs?.metres_at(degrees)? / ground.metres()?),
        }
    }

    pub(super) fn crs(&self) -> Option<Crs> {
        self.keys.as_ref()?.crs()
    }

    pub(super) fn degrees_at(&self, crs: Option<&Crs>, coordinates: DVec2) -> Option<DVec2> {
        match self.ground {
            Ground::Angle(unit) => Some(coordinates * unit + DVec2::X * crs.map_or(0.0, Crs::prime_meridian)),
            ground => crs?.degrees_at(coordinates * ground.metres()?),
        }
    }

    /// Puts north up and east right, and returns what that does to the samples. A rotated map keeps its
    /// axes, and is only kept from being a mirror image.
    pub fn turn_upright(&mut self, size: UVec2) -> Orientation {
        let mirror_columns = !self.is_rotated() && self.transform.x_axis.x < 0.0;
        let mirror_rows =
            (self.transform.matrix2.determinant() > 0.0) ^ mirror_columns ^ self.is_left_handed();
        let turn = Orientation::new(false, mirror_columns, mirror_rows);
        self.transform *= DAffine2::from_scale_angle_translation(
            DVec2::select(turn.mirrored, DVec2::NEG_ONE, DVec2::ONE),
            0.0,
            DVec2::select(turn.mirrored, size.as_dvec2(), DVec2::ZERO),
        );
        turn
    }

    /// The place of the part that starts at this sample.
    pub fn cropped(self, first: UVec2) -> Self {
        self.moved_by(first.as_dvec2())
    }

    pub fn moved_by(self, samples: DVec2) -> Self {
        Self { transform: self.transform * DAffine2::from_translation(samples), ..self }
    }

    /// A part of the map after its axes are swapped, which keeps its spacing but is nowhere on Earth.
    pub fn transposed(self, region: Region) -> Self {
        let size = region.cells() + 1;
        let spacing = self.clone().cropped(region.first.yx()).spacing(size.yx());
        let ground = spacing.map_or(Ground::Unknown, |_| Ground::METRES);
        Self { ground, assumed: self.assumed, ..Self::local(spacing.unwrap_or(self.step()).yx(), size) }
    }
}

/// The same longitude, within half a turn of another.
pub(super) fn nearest_turn(longitude: f64, other: f64) -> f64 {
    longitude + 360.0 * ((other - longitude) / 360.0).round_ties_even()
}

/// Points along the four sides of a rectangle.
fn outline(from: DVec2, to: DVec2) -> impl Iterator<Item = DVec2> {
    (0..=EDGE_STEPS).flat_map(move |step| {
        let between = from.lerp(to, f64::from(step) / f64::from(EDGE_STEPS));
        [between.with_x(from.x), between.with_x(to.x), between.with_y(from.y), between.with_y(to.y)]
    })
}

/// The least and the greatest of their coordinates.
pub(crate) fn box_round(points: impl Iterator<Item = DVec2>) -> Option<[DVec2; 2]> {
    points.map(|point| [point; 2]).reduce(|[low, high], [point, _]| [low.min(point), high.max(point)])
}
