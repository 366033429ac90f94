//! The colours and the light of the land. Colours are sRGB, from 0 to 1.
//!
//! What runs for every texel has no branch and no table, and is inlined, so that its loop takes four texels at once.

use glam::{Vec3, vec3};

/// No light exceeds this. `terrain.frag` has the same constant.
pub(crate) const BRIGHTEST: f32 = 1.4;

pub(crate) const WIRE_FILL: Vec3 = vec3(0.07, 0.09, 0.12);
pub(crate) const EARTH: Vec3 = vec3(0.66, 0.55, 0.42);

/// A whole texel: a grey that takes no light, so that the shape filled in under it does not show.
pub(super) const NO_DATA: [u8; 4] = [150, 150, 156, 0];

const SUNLIGHT: Vec3 = vec3(0.84, 0.78, 0.64);
const SKYLIGHT: Vec3 = vec3(0.54, 0.60, 0.72);

/// Level ground, from the lowest to the highest.
const GRASS: [Vec3; 6] = [
    vec3(0.36, 0.50, 0.25),
    vec3(0.31, 0.45, 0.23),
    vec3(0.42, 0.51, 0.27),
    vec3(0.56, 0.56, 0.33),
    vec3(0.62, 0.57, 0.40),
    vec3(0.60, 0.56, 0.48),
];
const FOREST: Vec3 = vec3(0.20, 0.34, 0.20);
const SAND: Vec3 = vec3(0.80, 0.74, 0.55);
const SCREE: Vec3 = vec3(0.57, 0.53, 0.42);
const ROCK: [Vec3; 2] = [vec3(0.52, 0.45, 0.37), vec3(0.48, 0.47, 0.46)];
const SNOW: Vec3 = vec3(0.93, 0.94, 0.96);

const SHALLOWS: Vec3 = vec3(0.22, 0.46, 0.60);
const DEEPS: Vec3 = vec3(0.10, 0.27, 0.46);

/// What decides a place's colour.
pub(crate) struct Site {
    /// 0 at the lowest land, and 1 at the snow line.
    pub altitude: f32,
    /// The sine of the slope.
    pub steepness: f32,
    /// Above 0 in valleys, and below on ridges.
    pub hollow: f32,
    /// From -1 to 1, to fray the borders between layers.
    pub noise: f32,
    /// 1 at the water's edge, falling to 0.
    pub shore: f32,
}

/// The nearest value from 0 to 1.
#[inline(always)]
#[expect(clippy::manual_clamp, reason = "`clamp` takes twice the instructions, to pass on a NaN")]
pub(super) fn saturated(value: f32) -> f32 {
    value.max(0.0).min(1.0)
}

/// From 0 at `from` to 1 at `to`, easing in and out.
#[inline(always)]
pub(crate) fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let share = saturated((value - from) * (to - from).recip());
    share * share * (3.0 - 2.0 * share)
}

#[inline(always)]
fn mix(from: Vec3, to: Vec3, share: f32) -> Vec3 {
    from + (to - from) * share
}

/// The unlit colour: grass and forest, then scree and rock as it steepens, and snow on top.
#[inline(always)]
pub(crate) fn ground(&Site { altitude, steepness, hollow, noise, shore }: &Site) -> Vec3 {
    let altitude = altitude + 0.06 * noise;
    // Valleys are damper than ridges, and stay green higher up and on steeper ground.
    let place = (altitude - 0.25 * hollow) * (GRASS.len() - 1) as f32;
    let grass = (1..GRASS.len())
        .fold(GRASS[0], |colour, i| colour + (GRASS[i] - GRASS[i - 1]) * saturated(place - (i - 1) as f32));
    let bareness = steepness + 0.05 * noise + 0.22 * (altitude.min(1.0) - 0.5) - 0.1 * hollow;
    let wooded = ramp(0.0, 0.7, noise * 0.6 + 1.5 * hollow + steepness) * ramp(0.65, 0.35, altitude);
    let snowy =
        ramp(0.96, 1.04, altitude + 0.3 * hollow) * ramp(0.88, 0.78, steepness + 0.08 * noise - 0.2 * hollow);
    let green = mix(mix(grass, FOREST, 0.7 * wooded), SAND, shore);
    let rock = mix(ROCK[0], ROCK[1], ramp(0.4, 0.9, altitude));
    mix(mix(mix(green, SCREE, ramp(0.44, 0.58, bareness)), rock, ramp(0.56, 0.68, bareness)), SNOW, snowy)
}

/// The colour of water whose depth is a share of the height from the lowest land to the snow line.
pub(crate) fn water(depth: f32, sunlit: f32) -> Vec3 {
    SHALLOWS.lerp(DEEPS, ramp(0.0, 0.12, depth)) * (0.85 + 0.15 * sunlit)
}

/// `sunlit` and `open` are the shares of the sun and of the sky that reach the place.
#[inline(always)]
pub(crate) fn light(normal: Vec3, towards_sun: Vec3, sunlit: f32, open: f32) -> Vec3 {
    let facing = normal.dot(towards_sun);
    // The sky is brighter on the sun's side, which keeps the shape of slopes in shade.
    let sky = open * (0.66 + 0.22 * normal.y + 0.14 * facing);
    SUNLIGHT * sunlit * facing.max(0.0) * (1.35 - 0.35 * facing) + SKYLIGHT * sky
}

/// A colour for each level of detail: red for the finest, then round the rainbow.
pub(crate) fn level(level: u32) -> Vec3 {
    const LEVELS: [Vec3; 8] = [
        vec3(0.94, 0.35, 0.33),
        vec3(0.97, 0.61, 0.25),
        vec3(0.95, 0.87, 0.32),
        vec3(0.45, 0.80, 0.38),
        vec3(0.28, 0.80, 0.80),
        vec3(0.35, 0.55, 0.95),
        vec3(0.65, 0.45, 0.92),
        vec3(0.93, 0.52, 0.78),
    ];
    LEVELS[level as usize % LEVELS.len()]
}
