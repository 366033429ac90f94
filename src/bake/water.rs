//! The textures that water is drawn from: its waves, and a table of its colours.

use glam::{UVec2, Vec3};

use super::colours;
use super::light::Light;
use super::noise::{fractal, octave};
use super::patterns::{grainy_mipmaps, rises};
use crate::mipmaps::{Mipmaps, Rgba};
use crate::terrain::Grid;

const RIPPLE_SIDE: u32 = 256;
const TABLE_SIZE: UVec2 = UVec2::new(64, 16);

/// In red and green, the slopes of waves.
pub(crate) fn ripples() -> Mipmaps {
    let waves = fractal(
        RIPPLE_SIDE,
        &[octave(7, 5, 1.0), octave(19, 11, 0.55), octave(41, 27, 0.24), octave(83, 61, 0.08)],
    );
    let rises = rises(&waves);
    let slopes = Grid::from_fn(waves.size(), |at| {
        let [across, down] = (128.0 + 500.0 * rises[at]).to_array().map(|channel| channel as u8);
        [across, down, 0, u8::MAX]
    });
    grainy_mipmaps(slopes, &[0.5, 0.5, 0.5, 0.4, 0.2, 0.0])
}

/// The water's own colour with the sky mirrored in it, and its opacity. The table goes across by how squarely a wave
/// faces the eye, and down by how deep the water looks.
pub(crate) fn colour_table(light: &Light) -> Grid<Rgba> {
    let daylight = light.on_level_ground();
    Grid::from_fn(TABLE_SIZE, |at| {
        let [facing, deepness] = ((at.as_vec2() + 0.5) / TABLE_SIZE.as_vec2()).to_array();
        // Waves too small to see tilt the water, so that it never mirrors the very horizon.
        let lowness = 0.88 * (1.0 - (1.5 * facing).min(0.5 + 0.5 * facing));
        let sky: Vec3 = light.zenith.lerp(light.horizon, lowness.powi(3));
        let reflectance = 0.03 + 0.08 * (1.0 - facing) + 0.56 * (1.0 - facing).powi(4);
        let colour = (colours::water(deepness) * daylight).lerp(sky, reflectance);
        let murk = 0.2 + 4.0 * deepness;
        colour.extend(murk.max(reflectance + 0.2)).to_array().map(|channel| (channel * 255.0 + 0.5) as u8)
    })
}
