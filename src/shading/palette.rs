//! The colours and the light of the land. Colours are sRGB, from 0 to 1.

use glam::{Vec3, vec3};

/// No light exceeds this. `terrain.frag` has the same constant.
pub(super) const BRIGHTEST: f32 = 1.25;

pub(super) const WIRE_FILL: Vec3 = vec3(0.07, 0.09, 0.12);

/// From the west-north-west, 35° up: lit from the top left, a map does not look inside out.
const TOWARDS_SUN: Vec3 = vec3(-0.791, 0.574, -0.212);
const SUNLIGHT: Vec3 = vec3(0.80, 0.75, 0.64);
const SKYLIGHT: Vec3 = vec3(0.47, 0.52, 0.62);

/// Level ground, from the map's lowest point to its highest.
const GROUND: [Vec3; 7] = [
    vec3(0.27, 0.42, 0.24),
    vec3(0.34, 0.48, 0.26),
    vec3(0.47, 0.54, 0.31),
    vec3(0.60, 0.58, 0.38),
    vec3(0.63, 0.56, 0.44),
    vec3(0.70, 0.67, 0.62),
    vec3(0.94, 0.95, 0.96),
];
const ROCK: Vec3 = vec3(0.57, 0.50, 0.44);

/// The unlit colour at an altitude from 0 to 1. Steep ground is bare.
pub(super) fn ground(altitude: f32, normal: Vec3) -> Vec3 {
    let place = altitude.clamp(0.0, 1.0) * (GROUND.len() - 1) as f32;
    let below = (place as usize).min(GROUND.len() - 2);
    let bareness = ((0.88 - normal.y) / 0.2).clamp(0.0, 1.0);
    GROUND[below].lerp(GROUND[below + 1], place - below as f32).lerp(ROCK, bareness)
}

pub(super) fn light(normal: Vec3) -> Vec3 {
    SUNLIGHT * normal.dot(TOWARDS_SUN).max(0.0) + SKYLIGHT * (0.55 + 0.45 * normal.y)
}

/// A colour for each level of detail: red for the finest, then round the rainbow.
pub(super) fn level(level: u32) -> Vec3 {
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
