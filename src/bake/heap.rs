//! Angular stones, dropped on each other at random, in a square that tiles.

use std::f32::consts::TAU;

use glam::{IVec2, UVec2, Vec2, Vec4};

use super::noise::random;
use crate::terrain::{Grid, coordinates};

/// Lengths are in texels.
pub(super) struct Heap {
    pub count: u32,
    /// The least and the most. There are many small stones, and few large ones.
    pub radii: [f32; 2],
    /// Width over height. Unless it is 1, they lie in beds.
    pub length: f32,
    /// How far the outlines wander.
    pub roughness: f32,
}

impl Heap {
    /// For each texel the shade of its stone, from -1 to 1, and its height. Bare ground has 0 for both. `warp` is noise,
    /// and the stones keep to the places where `is_stony`.
    pub fn build(&self, warp: &Grid<f32>, is_stony: impl Fn(UVec2) -> bool) -> [Grid<f32>; 2] {
        let (size, [least, most]) = (warp.size(), self.radii);
        let [mut shades, mut heights] = [(); 2].map(|()| Grid::filled(size, 0.0));
        for stone in 0..self.count {
            let random = |seed| random(UVec2::new(stone % 1024, stone / 1024), self.count % 97 * 32 + seed);
            let centre = ((Vec2::new(random(0), random(1)) + 1.0) / 2.0 * size.as_vec2()).as_uvec2() % size;
            if !is_stony(centre) {
                continue;
            }
            let radius = (least * (1.0 - stone as f32 / self.count as f32).sqrt().recip()).min(most);
            // Eight faces, in two vectors of four: each has its way out, and its distance from the middle.
            let faces = [0, 4].map(|first| {
                let ways = [0, 1, 2, 3].map(|face| {
                    Vec2::from_angle(TAU / 8.0 * ((first + face) as f32 + 0.6 * random(4 + first + face)))
                });
                let distances = [0, 1, 2, 3].map(|face| radius * (0.75 + 0.25 * random(12 + first + face)));
                [ways.map(|way| way.x / self.length), ways.map(|way| way.y), distances].map(Vec4::from)
            });
            let (shade, base, tilt) = (
                random(2),
                0.3 * most.min(3.0 * least) * (1.0 + random(3)),
                0.3 * Vec2::new(random(20) / self.length, random(21)),
            );
            let reach = (1.2 * radius * Vec2::new(self.length, 1.0) + self.roughness).as_ivec2();
            for step in coordinates((2 * reach + 1).as_uvec2()).map(|at| at.as_ivec2() - reach) {
                let at = centre.wrapping_add_signed(step) & (size - 1);
                let out = step.as_vec2()
                    + self.roughness
                        * Vec2::new(warp[at], warp[at.wrapping_add_signed(IVec2::splat(171)) & (size - 1)]);
                let [a, b] = faces.map(|[x, y, distances]| distances - x * out.x - y * out.y);
                let inside = a.min(b).min_element();
                let height = base + inside.min(0.3 * radius + tilt.dot(out));
                if inside > 0.0 && height > heights[at] {
                    (shades[at], heights[at]) = (shade, height);
                }
            }
        }
        [shades, heights]
    }
}
