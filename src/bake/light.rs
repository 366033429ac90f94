//! The sun, the sky and the haze. `shaders/light.glsl` has the same sums, for a host's own things.

use glam::{DVec2, DVec3, Vec2, Vec3, Vec4, vec3};

use super::colours::ramp;
use super::look::Look;
use crate::fused::add_scaled;
use crate::lod::Camera;
use crate::terrain::{Land, Query, Source};

/// Each of these colours is given under a high sun, and under one that is setting.
const SUNLIGHT: [Vec3; 2] = [vec3(0.78, 0.72, 0.58), vec3(1.22, 0.72, 0.32)];
const SKYLIGHT: [Vec3; 2] = [vec3(0.62, 0.67, 0.78), vec3(0.64, 0.65, 0.82)];
const HORIZON: [Vec3; 2] = [Look::HAZE, vec3(0.90, 0.74, 0.63)];
const ZENITH: [Vec3; 2] = [vec3(0.27, 0.47, 0.80), vec3(0.22, 0.32, 0.58)];
/// The sun's elevations, in degrees, between which a high sun turns into a setting one.
const SETTING: [f32; 2] = [22.0, 2.0];

/// A real place is half hidden by haze at this many metres. Other land is at this many times its width, or on a vast
/// map, at this many cells.
const HAZE_METRES: f64 = 70_000.0;
const HAZE_WIDTHS: f64 = 3.0;
const HAZE_CELLS: f64 = 12_000.0;

/// What a [`Look`] comes to. Colours are sRGB.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// The way to the sun, of length 1.
    pub towards_sun: Vec3,
    /// The light on a surface that faces the sun.
    pub sunlight: Vec3,
    /// The light from the whole sky.
    pub skylight: Vec3,
    /// The sky's colour at the horizon, which distant things fade to. Clear the frame to it.
    pub horizon: Vec3,
    /// The sky's colour overhead.
    pub zenith: Vec3,
    has_haze: bool,
    haze_distance: Option<f64>,
}

impl Light {
    /// GLSL, of any version, that lights and fogs your own things like the land:
    ///
    /// ```glsl
    #[doc = include_str!("../../shaders/light.glsl")]
    /// ```
    pub const GLSL: &str = include_str!("../../shaders/light.glsl");

    /// A low sun warms every colour that the look leaves as it is.
    pub fn of(look: &Look) -> Self {
        let lowness = ramp(SETTING[0], SETTING[1], look.sun.elevation as f32);
        let by_sun = |[high, low]: [Vec3; 2]| high.lerp(low, lowness);
        Self {
            towards_sun: look.sun.direction().as_vec3(),
            sunlight: look.sunlight.unwrap_or(by_sun(SUNLIGHT)),
            skylight: look.skylight.unwrap_or(by_sun(SKYLIGHT)),
            horizon: look.haze.filter(|&haze| haze != Look::HAZE).unwrap_or(by_sun(HORIZON)),
            zenith: look.zenith.unwrap_or(by_sun(ZENITH)),
            has_haze: look.haze.is_some(),
            haze_distance: look.haze_distance,
        }
    }

    /// The values of the array `drumlin_light` in [`GLSL`](Self::GLSL), for one frame.
    pub fn uniforms(&self, camera: &Camera, land: &Land) -> [Vec4; 4] {
        let air = self.air(camera, land);
        [
            self.towards_sun.extend(air.x),
            self.sunlight.extend(air.y),
            self.skylight.extend(0.0),
            self.horizon.extend(0.0),
        ]
    }

    /// Whether the land stands between a point and the sun. The shadows that are drawn are softer, and end at 256
    /// cells.
    pub fn is_in_shadow(&self, land: Query, point: DVec3) -> bool {
        // A point on the very ground must not shade itself.
        let lift = 1e-3 * land.cell_width();
        land.cast_ray(point + DVec3::Y * lift, self.towards_sun.as_dvec3()).is_some()
    }

    /// From a depth to the thickness of the air: times x, plus y. At 1, things are half hidden.
    pub(crate) fn air(&self, camera: &Camera, land: &Land) -> Vec2 {
        if !self.has_haze || !camera.is_perspective() {
            return Vec2::ZERO;
        }
        // The air starts at the map and thins with height, so that the whole of it stays clear from far away.
        let map = land.bounds();
        let cell = land.scale().spacing.max_element();
        let away = map.distance_to(camera.eye);
        let set_distance = self.haze_distance.or(land.geography().has_true_heights.then_some(HAZE_METRES));
        let half_hidden = match set_distance {
            Some(distance) => distance + 4.0 * away,
            None => (HAZE_WIDTHS * map.size().max_element()).min(HAZE_CELLS * cell + 10.0 * away),
        };
        (DVec2::new(1.0, -0.5 * away) / half_hidden).as_vec2()
    }

    /// The light on ground with this normal. `sunlit` and `open` are the shares of the sun and of the sky that reach
    /// the place.
    #[inline(always)]
    pub(crate) fn on(&self, normal: Vec3, sunlit: f32, open: f32) -> Vec3 {
        let facing = normal.dot(self.towards_sun);
        // The sky is brighter on the sun's side, which keeps the shape of slopes in shade.
        let sky = open * (0.72 + 0.16 * normal.y + 0.16 * facing);
        add_scaled(self.skylight * sky, self.sunlight, sunlit * facing.max(0.0) * (1.35 - 0.35 * facing))
    }

    pub(crate) fn on_level_ground(&self) -> Vec3 {
        self.on(Vec3::Y, 1.0, 1.0)
    }
}

/// Above 0.8 a lit colour rises more slowly, so that sunlit snow keeps its shape.
#[inline(always)]
pub(super) fn with_shoulder(lit: Vec3) -> Vec3 {
    lit.min(add_scaled(Vec3::splat(0.58), lit, 0.275))
}
