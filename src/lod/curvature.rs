//! Land on a planet, as one eye sees it.
//!
//! The planet's surface is expanded to second order about the point of the map nearest to the eye. The quadratic terms
//! *bend* the land: they lower it by about d²/2R, and curve the map's grid across the ground. The linear terms are the
//! *metric*, which gives the map its true scale there. Culling works on bent land, with the metric in the camera.

use glam::{DMat3, DVec2, DVec3, Vec3Swizzles};

use crate::terrain::{Bounds, Land, Planet, Query};

/// With the first of these shares of the planet's radius in sight, the expansion starts to fail, and the map starts to
/// unroll. With the second, the map is flat.
const UNROLLING: [f64; 2] = [0.16, 0.5];
/// Near a pole the grid's curve is cut down, to move no land sideways by more than this share of its distance.
const MAX_SIDEWAYS_BEND: f64 = 0.2;
/// A ray is followed in straight steps that stray from it by this share of their distance.
const RAY_TOLERANCE: f64 = 1e-5;

/// Where land on a [`Planet`] appears from one eye. [`Camera::curvature`](super::Camera::curvature) makes one.
///
/// The land's own coordinates stay flat. To draw a thing that stands on it, draw it where it is
/// [`apparent`](Self::apparent).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Curvature {
    eye: DVec3,
    /// The world (x, z) that the terms count from.
    centre: DVec2,
    /// The factors of x², xz and z².
    pub(crate) terms: [DVec3; 3],
    /// From offsets on the bent map to true ones.
    pub(crate) metric: DMat3,
    /// On each axis, the most that the terms come to at a distance of 1.
    pub(super) largest: DVec3,
    /// No land that is further from the eye can be seen.
    pub(super) range: f64,
}

/// How the land in one box is bent.
#[derive(Clone, Copy, Default)]
pub(crate) struct Bend {
    /// How far the middle of the box is moved.
    pub shift: DVec3,
    /// How the shift changes along x and along z.
    pub slopes: [DVec3; 2],
    /// The most by which the shift of any point differs from that of the middle.
    pub spread: DVec3,
    /// The most by which the shift of any point differs from what the slopes give.
    pub remainder: f64,
}

/// How the land is bent at one place, to first order.
#[derive(Clone, Copy)]
pub(crate) struct Tangent {
    /// How far the place is moved.
    pub shift: DVec3,
    /// How the shift changes along x and along z.
    pub slopes: [DVec3; 2],
}

/// The least and the most that a metric multiplies a length by.
#[derive(Clone, Copy)]
pub(super) struct MetricScales {
    pub min: f64,
    pub max: f64,
}

/// A planet's surface about one point, to second order. Its fields are as those of [`Curvature`].
struct Expansion {
    metric: DMat3,
    terms: [DVec3; 3],
}

impl Bend {
    /// A box round the land of `bounds`, once it is bent.
    pub fn applied_to(&self, bounds: &Bounds) -> Bounds {
        Bounds { min: bounds.min + self.shift - self.spread, max: bounds.max + self.shift + self.spread }
    }
}

impl Curvature {
    pub(crate) fn flat(eye: DVec3) -> Self {
        let terms = [DVec3::ZERO; 3];
        let metric = DMat3::IDENTITY;
        Self { eye, centre: eye.xz(), terms, metric, largest: DVec3::ZERO, range: f64::INFINITY }
    }

    pub(super) fn new(land: &Land, eye: DVec3) -> Self {
        let Some(planet) = &land.geography().planet else { return Self::flat(eye) };
        let map = land.bounds();
        let steepening = land.geography().exaggeration * (1.0 - planet.refraction);
        let centre = eye.clamp(map.min, map.max).xz();
        // At a distance d, the land is lowered by `drop` times d².
        let drop = steepening / (2.0 * planet.radius);
        let to_horizon = |height: f64| ((height - map.min.y).max(0.0) / drop).sqrt();
        let horizon = to_horizon(eye.y) + to_horizon(map.max.y);
        let furthest = (centre - map.min.xz()).max(map.max.xz() - centre).length();
        let [from, to] = UNROLLING.map(|share| share * planet.radius);
        // From 1 for the full curve to 0 for flat land.
        let strength = ((to - horizon.min(furthest)) / (to - from)).clamp(0.0, 1.0);
        if strength == 0.0 {
            return Self::flat(eye);
        }

        let Expansion { metric, terms } =
            expand(planet, centre).unwrap_or_else(|| Expansion::of_ball(planet.radius));
        let metric = metric * strength + DMat3::IDENTITY * (1.0 - strength);
        let horizon = horizon / strength.sqrt();
        let sideways_bend = largest(terms).xz().length() * furthest.min(horizon / scales(metric).min);
        let across = strength.min(MAX_SIDEWAYS_BEND / sideways_bend);
        let terms = terms.map(|term| term * DVec3::new(across, strength * steepening, across));
        let below = (eye.y - map.min.y).abs() + map.size().y + drop * strength * horizon * horizon;
        let range = 1.2 * (horizon + scales(metric).max * eye.xz().distance(centre)).hypot(below);
        // An eye on a level map would have no range at all.
        Self { eye, centre, terms, metric, largest: largest(terms), range: range.max(planet.radius / 1e3) }
    }

    /// Where a point of the land appears to be: give this to [`Camera::pixel_of`](super::Camera::pixel_of), or draw
    /// there.
    pub fn apparent(&self, point: DVec3) -> DVec3 {
        self.eye + self.metric * (point + self.shift_at(point.xz()) - self.eye)
    }

    /// The first point of the ground on a [ray through the picture](super::Camera::ray_through).
    pub fn cast_ray(&self, land: Query, origin: DVec3, direction: DVec3) -> Option<DVec3> {
        self.cast_segment(land, origin, direction.try_normalize()?, self.range, RAY_TOLERANCE)
    }

    /// The first point of the ground within `length` of `origin`. Over the flat map the ray is curved, so it is
    /// followed in straight steps, which stray from it by `tolerance` times their distance.
    pub(crate) fn cast_segment(
        &self,
        land: Query,
        origin: DVec3,
        direction: DVec3,
        length: f64,
        tolerance: f64,
    ) -> Option<DVec3> {
        if self.is_flat() {
            return land.cast_segment(origin, direction, length);
        }
        let first_step = tolerance / self.largest.length();
        let top = land.bounds().max.y;
        let mut from = self.unbent(origin);
        let to_map = self.metric.inverse();
        let mut shift = DVec3::ZERO;
        for distance in (1..).map(|step: u32| first_step * f64::from(step).powi(2)) {
            let bent = self.eye + to_map * (origin + direction * distance.min(length) - self.eye);
            let to = self.solve(bent, shift);
            let hit = land.cast_segment(from, to - from, from.distance(to));
            // A ray that has risen over the land never comes down to it.
            if hit.is_some() || distance >= length || to.y > top.max(from.y) || !to.is_finite() {
                return hit;
            }
            from = to;
            shift = bent - to;
        }
        None
    }

    pub(crate) fn is_flat(&self) -> bool {
        self.largest.y == 0.0
    }

    /// How far from the eye a sea can be drawn, and need be.
    pub(crate) fn sea_radius(&self) -> f64 {
        self.range.min(1.5 * MAX_SIDEWAYS_BEND / self.largest.xz().length())
    }

    /// The most that a straight edge is to one side of the bent grid, given the square of its length.
    pub(crate) fn sideways_sag(&self, length_squared: f64) -> f64 {
        self.largest.x.max(self.largest.z) * length_squared / 4.0
    }

    pub(super) fn scales(&self) -> MetricScales {
        scales(self.metric)
    }

    #[inline]
    pub(crate) fn bend(&self, bounds: &Bounds) -> Bend {
        if self.is_flat() {
            return Bend::default();
        }
        let place = bounds.centre().xz();
        let half = bounds.size().xz() / 2.0;
        let Tangent { shift, slopes } = self.tangent_at(place);
        let [along_x, along_z] = slopes;
        let remainder = self.largest * half.length_squared();
        let spread = along_x.abs() * half.x + along_z.abs() * half.y + remainder;
        Bend { shift, slopes, spread, remainder: remainder.element_sum() }
    }

    #[inline]
    pub(crate) fn tangent_at(&self, place: DVec2) -> Tangent {
        let DVec2 { x, y: z } = place - self.centre;
        let [xx, xz, zz] = self.terms;
        let slopes = [xx * (2.0 * x) + xz * z, xz * x + zz * (2.0 * z)];
        Tangent { shift: slopes[0] * (x / 2.0) + slopes[1] * (z / 2.0), slopes }
    }

    fn shift_at(&self, place: DVec2) -> DVec3 {
        self.tangent_at(place).shift
    }

    /// The reverse of [`apparent`](Self::apparent).
    fn unbent(&self, apparent: DVec3) -> DVec3 {
        self.solve(self.eye + self.metric.inverse() * (apparent - self.eye), DVec3::ZERO)
    }

    /// The point that is bent to `bent`, by iterating from a guess at its shift.
    fn solve(&self, bent: DVec3, mut shift: DVec3) -> DVec3 {
        let tolerance = RAY_TOLERANCE / 10.0 * bent.distance(self.eye);
        for _ in 0..32 {
            let better = self.shift_at((bent - shift).xz());
            let has_settled = shift.abs_diff_eq(better, tolerance);
            shift = better;
            if has_settled {
                break;
            }
        }
        bent - shift
    }
}

impl Expansion {
    /// A sphere's surface, on a map whose scale is taken to be true.
    fn of_ball(radius: f64) -> Self {
        let drop = DVec3::NEG_Y / (2.0 * radius);
        Self { metric: DMat3::IDENTITY, terms: [drop, DVec3::ZERO, drop] }
    }
}

/// Expands a planet's surface about a world (x, z), by central differences. The grid's columns keep
/// their direction. `None` where the map has no true scale, as at a pole.
fn expand(planet: &Planet, centre: DVec2) -> Option<Expansion> {
    let surface = planet.surface.as_ref()?;
    let step = planet.radius / 1e3;
    let at = |x: f64, z: f64| surface(centre + DVec2::new(x, z) * step);
    let middle = at(0., 0.)?;
    let east = at(1., 0.)?;
    let west = at(-1., 0.)?;
    let south = at(0., 1.)?;
    let north = at(0., -1.)?;
    let along_x = (east - west) / (2.0 * step);
    let along_z = (south - north) / (2.0 * step);
    let xx = east + west - 2.0 * middle;
    let zz = south + north - 2.0 * middle;
    let xz = at(1., 1.)? + at(-1., -1.)? - 2.0 * middle - xx - zz;

    let up = along_z.cross(along_x).try_normalize()?;
    let up = up * up.dot(middle).signum();
    let back = along_z.normalize();
    let to_local = DMat3::from_cols(along_x.reject_from_normalized(back).normalize(), up, back).transpose();
    let metric = DMat3::from_cols((to_local * along_x).with_y(0.0), DVec3::Y, DVec3::Z * along_z.length());
    let MetricScales { min, max } = scales(metric);
    let terms = [xx, xz, zz].map(|term| metric.inverse() * to_local * term / (2.0 * step * step));
    (min > 0.05 && max < 20.0).then_some(Expansion { metric, terms })
}

/// On each axis, the most that the terms come to at a distance of 1.
fn largest([xx, xz, zz]: [DVec3; 3]) -> DVec3 {
    xx.abs().max(zz.abs()) + xz.abs() / 2.0
}

/// A metric's least and greatest singular values. A metric leaves heights as they are, so 1 lies between the two.
fn scales(metric: DMat3) -> MetricScales {
    let x = metric.x_axis;
    let z = metric.z_axis;
    let mean = x.length_squared().midpoint(z.length_squared());
    let apart = (x.length_squared() - z.length_squared()) / 2.0;
    let deviation = apart.hypot(x.dot(z));
    MetricScales { min: (mean - deviation).max(0.0).sqrt().min(1.0), max: (mean + deviation).sqrt().max(1.0) }
}
