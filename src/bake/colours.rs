//! The light, and the colours of all but the ground. Colours are sRGB, from 0 to 1.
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

const SHALLOWS: Vec3 = vec3(0.22, 0.46, 0.60);
const DEEPS: Vec3 = vec3(0.10, 0.27, 0.46);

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
