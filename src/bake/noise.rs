//! Noise that tiles.

use std::sync::LazyLock;

use glam::UVec2;

use super::colours::ramp;
use super::texels::Texels;
use crate::terrain::{Grid, interpolate};

const MOTTLE_SIDE: u32 = 256;

/// From about -1 to 1, with a copy of the first row and column after the last.
static MOTTLE: LazyLock<Grid<f32>> = LazyLock::new(|| {
    let tile = fractal(MOTTLE_SIDE, &[([5, 5], 0.55), ([13, 13], 0.45), ([31, 31], 0.35), ([67, 67], 0.25)]);
    Grid::from_fn(tile.size() + 1, |at| tile[at % MOTTLE_SIDE])
});

/// What frays the borders of the palette's colours, at each texel. It repeats every 512 samples.
pub(super) fn mottle(texels: Texels) -> Grid<f32> {
    texels.read(&MOTTLE, |position, _| {
        let place = position / 2.0;
        place - f64::from(place as u32 / MOTTLE_SIDE * MOTTLE_SIDE)
    })
}

/// From -1 to 1.
pub(super) fn random(at: UVec2, seed: u32) -> f32 {
    let hash = at.dot(UVec2::new(1, 1 << 10)).wrapping_add(seed << 20).wrapping_mul(0x9e37_79b1);
    let hash = (hash ^ hash >> 15).wrapping_mul(0x85eb_ca6b);
    ((hash ^ hash >> 13).wrapping_mul(0xc2b2_ae35) >> 8) as f32 / (1 << 23) as f32 - 1.0
}

/// Value noise in octaves, each of some waves across and down, and a height. Odd counts keep their lattices apart.
pub(super) fn fractal(side: u32, octaves: &[([u32; 2], f32)]) -> Grid<f32> {
    let mut sum = Grid::filled(UVec2::splat(side), 0.0);
    for &(waves, height) in octaves {
        let lattice =
            Grid::from_fn(UVec2::from(waves) + 1, |at| height * random(at % UVec2::from(waves), waves[0]));
        let [columns, rows] = waves.map(|waves| {
            (0..side).map(move |texel| {
                (texel * waves / side, ramp(0.0, side as f32, (texel * waves % side) as f32))
            })
        });
        let octave = interpolate(&lattice, columns, rows);
        sum.values_mut().iter_mut().zip(octave.values()).for_each(|(sum, octave)| *sum += octave);
    }
    sum
}
