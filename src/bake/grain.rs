//! Tiling noise: to fray the borders of ground layers, and as the detail that shows close up.

use std::sync::LazyLock;

use glam::{FloatExt, UVec2, Vec2, Vec3Swizzles};

use super::colours::ramp;
use super::look::Sun;
use super::texels::Texels;
use crate::gl::Rgba;
use crate::terrain::Grid;

const MOTTLE_SIDE: u32 = 256;
pub(crate) const DETAIL_SIDE: u32 = 512;
/// The cells of the map that the detail texture covers before it repeats.
pub(crate) const DETAIL_CELLS: f64 = 12.0;

/// From about -1 to 1, with a copy of the first row and column after the last.
static MOTTLE: LazyLock<Grid<f32>> =
    LazyLock::new(|| fractal(MOTTLE_SIDE, &[(5, 0.55), (13, 0.45), (31, 0.35), (67, 0.25)]));

/// Value noise in octaves of (waves across the tile, height). Odd counts keep the octaves' lattices apart.
fn fractal(side: u32, octaves: &[(u32, f32)]) -> Grid<f32> {
    let octave = |at: UVec2, waves: u32| {
        let random = |corner: UVec2| {
            let hash = (corner % waves)
                .dot(UVec2::new(1, 1 << 10))
                .wrapping_add(waves << 20)
                .wrapping_mul(0x9e37_79b1);
            let hash = (hash ^ hash >> 15).wrapping_mul(0x85eb_ca6b);
            ((hash ^ hash >> 13).wrapping_mul(0xc2b2_ae35) >> 8) as f32 / (1 << 23) as f32 - 1.0
        };
        let place = (at * waves).as_vec2() / side as f32;
        let (cell, eased) =
            (place.as_uvec2(), (place - place.as_uvec2().as_vec2()).map(|share| ramp(0.0, 1.0, share)));
        let along = |west: UVec2| random(west).lerp(random(west + UVec2::X), eased.x);
        along(cell).lerp(along(cell + UVec2::Y), eased.y)
    };
    Grid::from_fn(UVec2::splat(side + 1), |at| {
        octaves.iter().map(|&(waves, height)| height * octave(at, waves)).sum()
    })
}

/// The noise at each texel. It repeats every 512 samples.
pub(super) fn mottle(texels: Texels) -> Grid<f32> {
    texels.read(&MOTTLE, |position, _| {
        let place = position / 2.0;
        place - f64::from(place as u32 / MOTTLE_SIDE * MOTTLE_SIDE)
    })
}

/// What lightens and darkens the ground: red in sunlight, where bumps are lit, and green in shade.
/// Both average a half, so the texture fades away by itself in its smaller mipmaps.
pub(crate) fn detail(sun: Sun) -> Grid<Rgba> {
    static BUMPS: LazyLock<Grid<f32>> =
        LazyLock::new(|| fractal(DETAIL_SIDE, &[(13, 0.55), (25, 0.7), (47, 0.6), (97, 0.45), (197, 0.3)]));
    let towards_sun = sun.direction().xz().as_vec2();
    Grid::from_fn(UVec2::splat(DETAIL_SIDE), |at| {
        let slope = Vec2::new(BUMPS[at + UVec2::X], BUMPS[at + UVec2::Y]) - BUMPS[at];
        let shaded = 0.5 + 0.028 * BUMPS[at];
        let [sunlit, shaded] =
            [shaded - 0.16 * slope.dot(towards_sun), shaded].map(|share| (share * 255.0 + 0.5) as u8);
        [sunlit, shaded, 0, 255]
    })
}
