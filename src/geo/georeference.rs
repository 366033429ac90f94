//! Where a map lies on the Earth, and so how far apart its samples are.

use glam::{DAffine2, DVec2, UVec2, Vec2Swizzles};

use super::geokeys::GeoKeys;
use super::orientation::Orientation;
use super::units::Ground;
use crate::terrain::Region;

/// The WGS 84 ellipsoid.
const EQUATOR_RADIUS: f64 = 6_378_137.0;
const FLATTENING: f64 = 1.0 / 298.257_223_563;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Georeference {
    /// From (column, row) to coordinates. A sample is a cell here: its centre is at a half.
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

    pub fn is_rotated(&self) -> bool {
        self.transform.x_axis.y != 0.0 || self.transform.y_axis.x != 0.0
    }

    /// Metres between columns and between rows, at the centre of a map of this size.
    pub fn spacing(&self, size: UVec2) -> Option<DVec2> {
        self.spacing_on(self.ground, size)
    }

    pub fn spacing_on(&self, ground: Ground, size: UVec2) -> Option<DVec2> {
        let north = self.transform.transform_point2(size.as_dvec2() / 2.0).y;
        let metres = match ground {
            Ground::Angle(degrees) => metres_in_a_degree(north * degrees) * degrees,
            Ground::Length(metres) => DVec2::splat(metres),
            // This is the cosine of the latitude.
            Ground::Mercator => DVec2::splat((north / EQUATOR_RADIUS).cosh().recip()),
            Ground::Unknown => return None,
        };
        Some(DVec2::new((self.transform.x_axis * metres).length(), (self.transform.y_axis * metres).length()))
    }

    /// Puts north up and east right, and returns what that does to the samples. A rotated map keeps its
    /// axes, and is only kept from being a mirror image.
    pub fn turn_upright(&mut self, size: UVec2) -> Orientation {
        let mirror_columns = !self.is_rotated() && self.transform.x_axis.x < 0.0;
        let mirror_rows = (self.transform.matrix2.determinant() > 0.0) ^ mirror_columns;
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
        Self { transform: self.transform * DAffine2::from_translation(first.as_dvec2()), ..self }
    }

    /// A part of the map after its axes are swapped, which keeps its spacing but is nowhere on Earth.
    pub fn transposed(self, region: Region) -> Self {
        let size = region.cells() + 1;
        let spacing = self.clone().cropped(region.first.yx()).spacing(size.yx());
        let ground = spacing.map_or(Ground::Unknown, |_| Ground::METRES);
        Self { ground, assumed: self.assumed, ..Self::local(spacing.unwrap_or(self.step()).yx(), size) }
    }
}

/// Along a parallel and along a meridian.
fn metres_in_a_degree(latitude: f64) -> DVec2 {
    let (sin, cos) = latitude.to_radians().sin_cos();
    let eccentricity_squared = FLATTENING * (2.0 - FLATTENING);
    let shrink = 1.0 - eccentricity_squared * sin * sin;
    let degree = (EQUATOR_RADIUS / shrink.sqrt()).to_radians();
    DVec2::new(degree * cos, degree * (1.0 - eccentricity_squared) / shrink)
}
