//! Contour lines, from a repeating texture that is indexed by height.
//!
//! Every one of its mipmaps has a line of the same two texels. The GPU chooses the mipmap in which a texel is about a
//! pixel, so the line has the same width at any distance and on any slope, with no derivatives in the shader.

use glam::{DVec2, UVec2};

use crate::lod::{ContourStretch, View};
use crate::mipmaps::Mipmaps;
use crate::terrain::{Bounds, Grid};

/// From one line to the next. A Pi 0-3 has no wider textures.
const TEXELS: UVec2 = UVec2::new(2048, 1);
/// One line in this many is an index contour, and is heavier. `terrain.vert` has the same number.
const INDEX_EVERY: f64 = 5.0;
/// Lines are this share of their interval too high, so that a plain at exactly a line's height is not filled.
const LIFT: f64 = 1.2 * INDEX_EVERY / TEXELS.x as f64;

/// A pixel of error is at most one part in this many of the interval, and so of the distance between two lines.
const PARTS: f64 = 20.0;
/// It is a pixel on ground that rises by 1 in the first of these, and need not be on ground gentler than the second.
const RUNS: [f64; 2] = [3.0, 50.0];

/// Red is the line. Green fades it out where lines would be only a few pixels apart.
pub(super) fn mipmaps() -> Mipmaps {
    let level = |width: u32| {
        let opacity = match width {
            ..4 => 0,
            4 => 60,
            8 => 215,
            _ => 255,
        };
        Grid::from_fn(UVec2::new(width, 1), |at| {
            [if at.x == 0 || at.x == width - 1 { 255 } else { 0 }, opacity, 0, 255]
        })
    };
    Mipmaps((0..=TEXELS.x.ilog2()).map(|halvings| level(TEXELS.x >> halvings).into()).collect())
}

/// The factor and the offset that give the contours under a height of a mesh, which counts in `unit` from the world
/// height `base`.
pub(super) fn window(interval: f64, base: f64, unit: f64) -> DVec2 {
    DVec2::new(unit / interval, (base / interval - LIFT).rem_euclid(INDEX_EVERY))
}

/// Seen from above, an error in height moves no land, but it moves contours. This is what it counts for.
pub(super) fn stretch(interval: f64, view: &View, map: &Bounds) -> ContourStretch {
    let pixel = view.nearest_pixel_length(map.distance_to(view.camera.eye));
    let on_plains = (pixel * PARTS / interval).clamp(RUNS[0], RUNS[1]) * view.camera.forward().y.abs();
    ContourStretch::new(on_plains, map)
}
