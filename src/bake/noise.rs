//! Value noise that tiles.

use std::sync::LazyLock;

use glam::UVec2;

use super::colours::ramp;
use super::texels::Texels;
use crate::terrain::{Grid, interpolate};

/// One layer of fractal noise.
#[derive(Clone, Copy)]
pub(super) struct Octave {
    /// The waves in one repeat. Odd counts keep the lattices of different octaves apart.
    waves: UVec2,
    amplitude: f32,
}

/// An octave with so many waves across and down.
pub(super) const fn octave(across: u32, down: u32, amplitude: f32) -> Octave {
    Octave { waves: UVec2::new(across, down), amplitude }
}

const MOTTLE_SIDE: u32 = 256;

/// One repeat of the mottle, from about -1 to 1, with a copy of the first row and column after the last.
static MOTTLE: LazyLock<Grid<f32>> = LazyLock::new(|| {
    let tile = fractal(
        MOTTLE_SIDE,
        &[octave(5, 5, 0.55), octave(13, 13, 0.45), octave(31, 31, 0.35), octave(67, 67, 0.25)],
    );
    Grid::from_fn(tile.size() + 1, |at| tile[at % MOTTLE_SIDE])
});

/// What frays the borders of the palette's colours, at each texel. It repeats every 512 samples.
pub(super) fn mottle(texels: Texels) -> Grid<f32> {
    texels.read(&MOTTLE, |position, _| {
        let place = position / 2.0;
        place - f64::from(place as u32 / MOTTLE_SIDE * MOTTLE_SIDE)
    })
}

/// A hash of a place and a seed, from -1 to 1.
pub(super) fn random(at: UVec2, seed: u32) -> f32 {
    let hash = at.dot(UVec2::new(1, 1 << 10)).wrapping_add(seed << 20).wrapping_mul(0x9e37_79b1);
    let hash = (hash ^ hash >> 15).wrapping_mul(0x85eb_ca6b);
    ((hash ^ hash >> 13).wrapping_mul(0xc2b2_ae35) >> 8) as f32 / (1 << 23) as f32 - 1.0
}

/// A square of noise that is the sum of some octaves.
pub(super) fn fractal(side: u32, octaves: &[Octave]) -> Grid<f32> {
    let mut sum = Grid::filled(UVec2::splat(side), 0.0);
    for &Octave { waves, amplitude } in octaves {
        let lattice = Grid::from_fn(waves + 1, |at| amplitude * random(at % waves, waves.x));
        let [columns, rows] = waves.to_array().map(|waves| {
            (0..side).map(move |texel| {
                let index = texel * waves / side;
                let eased_share = ramp(0.0, side as f32, (texel * waves % side) as f32);
                (index, eased_share)
            })
        });
        let layer = interpolate(&lattice, columns, rows);
        for (sum, value) in sum.values_mut().iter_mut().zip(layer.values()) {
            *sum += value;
        }
    }
    sum
}
