//! The colours of all but the ground. Colours are sRGB, from 0 to 1.
//!
//! What runs for every texel has no branch and no table, and is inlined, so that its loop takes four texels at once.

use glam::{Vec3, vec3};

use crate::fused::mul_add;

/// No light exceeds this. `terrain.frag` has the same constant.
pub(crate) const BRIGHTEST: f32 = 1.4;

pub(crate) const WIRE_FILL: Vec3 = vec3(0.07, 0.09, 0.12);
pub(crate) const EARTH: Vec3 = vec3(0.66, 0.55, 0.42);

const SHALLOWS: Vec3 = vec3(0.16, 0.44, 0.48);
const DEEPS: Vec3 = vec3(0.05, 0.20, 0.35);

/// `f32::clamp` takes twice the instructions, to pass on a NaN.
#[inline(always)]
pub(super) fn clamped(value: f32, min: f32, max: f32) -> f32 {
    value.max(min).min(max)
}

#[inline(always)]
pub(super) fn saturated(value: f32) -> f32 {
    clamped(value, 0.0, 1.0)
}

/// From 0 at `from` to 1 at `to`, easing in and out.
#[inline(always)]
pub(crate) fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let share = saturated((value - from) * (to - from).recip());
    share * share * mul_add(share, -2.0, 3.0)
}

/// From 0 at the shore towards 1 in the deep. Elevation models store a sea as exactly level, and that counts as deep.
pub(crate) fn deepness(metres: f32) -> f32 {
    if metres == 0.0 { 0.8 } else { metres.max(0.0) / (metres.max(0.0) + 9.0) }
}

pub(super) fn water(deepness: f32) -> Vec3 {
    SHALLOWS.lerp(DEEPS, deepness)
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
