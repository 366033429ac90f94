//! The colour of the ground, before it is lit.
//!
//! The materials form a chain: snow at -1, the palette's soft ground at 0, soil at 1, scree at 2 and rock at 3. A texel has
//! a place on it, and a colour that is blended between those of its two materials. `materials.frag` sharpens the blend.
//!
//! Each of these runs for every texel. But for a table, they have no branch and are inlined, so that their loop takes
//! four texels at once.

use std::fmt;

use glam::{Vec3, vec3};

use super::colours::{clamped, ramp, saturated};
use crate::fused::add_scaled;

/// True heights go by these metres. On any other land, its own range is spread over them.
pub(super) const ALPINE_SNOW_LINE: f32 = 3000.0;
/// How far past rock the chain goes on, to rock that is mapped wholly from the side.
pub(super) const CLIFF: f32 = 0.4;

pub(super) const SNOW: Vec3 = vec3(0.86, 0.87, 0.90);
/// What the tint is multiplied by, for each material.
const ELEVATION: [Vec3; 4] =
    [Vec3::ONE, vec3(0.99, 0.97, 0.95), vec3(0.95, 0.94, 0.95), vec3(0.86, 0.84, 0.86)];
/// Soil, scree and rock.
const ALPINE: [Vec3; 3] = [vec3(0.47, 0.44, 0.34), vec3(0.54, 0.51, 0.45), vec3(0.48, 0.45, 0.42)];
/// Soil and scree.
const DESERT: [Vec3; 2] = [vec3(0.68, 0.54, 0.39), vec3(0.66, 0.48, 0.35)];

/// How the ground is coloured where no picture covers it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Palette {
    /// Muted tints by height, with no green and no white that could be taken for plants or snow.
    Elevation,
    /// Grass, forest, scree, rock and snow.
    Alpine,
    /// Sand, and red rock in strata.
    Desert,
    /// One grey, so that only the light shows the land.
    Grey,
    /// Classes of slope: yellow from 30°, orange from 35°, red from 40°, and purple from 45°.
    Slope,
    /// Colours by height, which blend from each stop to the next. The lowest comes first. This is for a constant table.
    Table(&'static [ColourStop]),
    /// Colours by height, from the table that the renderer owns: see [`Renderer::set_colour_table`](crate::Renderer::set_colour_table).
    /// Without one it is [`Grey`](Self::Grey).
    OwnedTable,
}

/// One row of a [`Palette::Table`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColourStop {
    /// A world height, without any [exaggeration](crate::Geography::exaggeration).
    pub height: f32,
    /// sRGB, from 0 to 1.
    pub colour: Vec3,
}

impl Palette {
    /// All but a table, in the order of the viewer's key.
    pub const BUILT_IN: [Self; 5] = [Self::Elevation, Self::Alpine, Self::Desert, Self::Grey, Self::Slope];

    /// The typical colours of soft ground, soil, scree and rock.
    pub(crate) fn materials(self) -> [Vec3; 4] {
        match self {
            Self::Elevation => ELEVATION.map(|factor| factor * 0.6),
            Self::Alpine => [vec3(0.41, 0.49, 0.27), ALPINE[0], ALPINE[1], ALPINE[2]],
            Self::Desert => [vec3(0.71, 0.58, 0.43), DESERT[0], DESERT[1], vec3(0.66, 0.43, 0.31)],
            Self::Grey | Self::Slope | Self::Table(_) | Self::OwnedTable => [GREY; 4],
        }
    }

    pub(super) fn is_valid(self) -> bool {
        if let Self::Table(stops) = self { is_valid_table(stops) } else { true }
    }
}

pub(crate) fn is_valid_table(stops: &[ColourStop]) -> bool {
    !stops.is_empty()
        && stops.is_sorted_by_key(|stop| stop.height)
        && stops.iter().all(|stop| stop.height.is_finite() && stop.colour.is_finite())
}

impl fmt::Display for Palette {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Table(_) | Self::OwnedTable => formatter.pad("table"),
            built_in => formatter.pad(&format!("{built_in:?}").to_lowercase()),
        }
    }
}

/// What decides a place's colour. None of it is exaggerated.
#[derive(Clone, Copy)]
pub(super) struct Site {
    /// As it is stored.
    pub height: f32,
    /// 0 at sea level or the lowest land, and 1 at [`ALPINE_SNOW_LINE`].
    pub altitude: f32,
    /// 0 at the snow line, and about 1 well above it.
    pub over_snow_line: f32,
    /// The sine of the slope.
    pub steepness: f32,
    /// The share of rock's pattern that is mapped from the side. This alone goes by the slope as it is drawn.
    pub side_share: f32,
    /// Above 0 in valleys, and below on ridges.
    pub hollow: f32,
    /// From -1 to 1, to fray the borders between layers.
    pub noise: f32,
    /// 1 at the water's edge, falling to 0.
    pub shore: f32,
}

/// What a palette makes of a site: the colours there of soft ground, soil, scree and rock, and how bare it is, which is
/// about the sine of its slope.
pub(super) type Cover = ([Vec3; 4], f32);

/// A site's colour, and its place on the chain. Snow lies lower in gullies, and slides off cliffs.
#[inline(always)]
pub(super) fn blended(([soft, soil, scree, rock], bareness): Cover, site: &Site) -> (Vec3, f32) {
    let Site { over_snow_line, steepness, side_share, hollow, noise, .. } = *site;
    let snow = 0.5
        + (8.0 * (over_snow_line + 0.06 * noise + 0.3 * hollow))
            .min(6.0 * (0.76 - steepness - 0.08 * noise + 0.2 * hollow));
    // The chain has no link from snow to rock, so bare ground ends short of the snow.
    let material = (3.0 * saturated((bareness - 0.36) * (1.0 / 0.3))).min((-snow).max(-2.8 * snow)).max(-1.0);
    let colour = gradient([(-1.0, SNOW), (0.0, soft), (1.0, soil), (2.0, scree), (3.0, rock)], material);
    (colour, material + CLIFF * side_share * saturated(material - 2.0))
}

/// Of a palette that has one colour for a site.
#[inline(always)]
pub(super) fn plain(colour: Vec3, site: &Site) -> Cover {
    ([colour; 4], site.steepness)
}

#[inline(always)]
fn mix(from: Vec3, to: Vec3, share: f32) -> Vec3 {
    add_scaled(from, to - from, share)
}

#[inline(always)]
fn gradient<const N: usize>(stops: [(f32, Vec3); N], value: f32) -> Vec3 {
    (1..N).fold(stops[0].1, |colour, i| {
        let (from, below) = stops[i - 1];
        let (to, above) = stops[i];
        add_scaled(colour, (above - below) * (to - from).recip(), clamped(value - from, 0.0, to - from))
    })
}

#[inline(always)]
pub(super) fn elevation(site: &Site) -> Cover {
    const TINTS: [(f32, Vec3); 6] = [
        (0.0, vec3(0.47, 0.53, 0.46)),
        (500.0, vec3(0.61, 0.61, 0.47)),
        (1300.0, vec3(0.76, 0.67, 0.49)),
        (2300.0, vec3(0.69, 0.55, 0.42)),
        (3500.0, vec3(0.59, 0.51, 0.46)),
        (5500.0, vec3(0.64, 0.58, 0.58)),
    ];
    let tint = gradient(TINTS, site.altitude * ALPINE_SNOW_LINE);
    ([tint, tint * ELEVATION[1], tint * ELEVATION[2], tint * ELEVATION[3]], site.steepness)
}

#[inline(always)]
pub(super) fn alpine(
    &Site { altitude, over_snow_line, steepness, hollow, noise, shore, .. }: &Site,
) -> Cover {
    const GRASS: [(f32, Vec3); 6] = [
        (0.0, vec3(0.36, 0.50, 0.25)),
        (0.2, vec3(0.31, 0.45, 0.23)),
        (0.4, vec3(0.39, 0.48, 0.26)),
        (0.6, vec3(0.49, 0.51, 0.31)),
        (0.8, vec3(0.54, 0.52, 0.38)),
        (1.0, vec3(0.55, 0.52, 0.47)),
    ];
    const FOREST: Vec3 = vec3(0.24, 0.36, 0.21);
    const SAND: Vec3 = vec3(0.80, 0.74, 0.55);
    let altitude = altitude + 0.06 * noise;
    // Valleys are damper than ridges, and stay green higher up and on steeper ground, until they hold snow.
    let grass = gradient(GRASS, (altitude - 0.25 * hollow).max(1.1 + 2.0 * over_snow_line + 0.6 * hollow));
    let bareness = steepness + 0.05 * noise + 0.22 * (altitude.min(1.0) - 0.5) - 0.1 * hollow;
    let wooded = ramp(0.0, 0.7, noise * 0.6 + 1.5 * hollow + steepness) * ramp(0.65, 0.35, altitude);
    let green = mix(mix(grass, FOREST, 0.7 * wooded), SAND, shore);
    ([green, ALPINE[0], ALPINE[1], ALPINE[2]], bareness - 0.04)
}

#[inline(always)]
pub(super) fn desert(&Site { altitude, steepness, hollow, noise, .. }: &Site) -> Cover {
    const SAND: [Vec3; 2] = [vec3(0.76, 0.62, 0.46), vec3(0.66, 0.55, 0.41)];
    const STRATA: [Vec3; 2] = [vec3(0.62, 0.37, 0.26), vec3(0.72, 0.53, 0.39)];
    // Two waves of different lengths, so that the strata do not repeat.
    let wave = |count: f32| {
        let phase = (altitude * count).abs();
        (2.0 * (phase - phase as i32 as f32) - 1.0).abs()
    };
    let rock = mix(STRATA[0], STRATA[1], ramp(0.6, 1.5, wave(6.3) + wave(17.0)));
    let sand = mix(SAND[0], SAND[1], ramp(0.0, 1.2, altitude + 0.2 * noise + hollow));
    ([sand, DESERT[0], DESERT[1], rock], steepness + 0.05 * noise + 0.14)
}

pub(super) const GREY: Vec3 = Vec3::splat(0.7);

#[inline(always)]
pub(super) fn slope(site: &Site) -> Vec3 {
    /// The sines of 30°, 35°, 40° and 45°.
    const CLASSES: [(f32, Vec3); 4] = [
        (0.5, vec3(0.93, 0.84, 0.20)),
        (0.5736, vec3(0.94, 0.55, 0.16)),
        (0.6428, vec3(0.84, 0.16, 0.16)),
        (std::f32::consts::FRAC_1_SQRT_2, vec3(0.56, 0.30, 0.68)),
    ];
    CLASSES.iter().fold(GREY, |gentler, &(from, colour)| {
        mix(gentler, colour, ramp(-0.003, 0.003, site.steepness - from))
    })
}

/// Beyond its ends, a table keeps their colours.
pub(super) fn table(stops: &[ColourStop], height: f32) -> Vec3 {
    let next = stops.partition_point(|stop| stop.height <= height);
    let below = stops[next.max(1) - 1];
    let above = stops[next.min(stops.len() - 1)];
    mix(below.colour, above.colour, saturated((height - below.height) / (above.height - below.height)))
}
