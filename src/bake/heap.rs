//! Angular stones, dropped on each other at random, in a square that tiles.

use std::f32::consts::TAU;

use glam::{IVec2, UVec2, Vec2};

use super::noise::random;
use crate::terrain::Grid;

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
        let size = warp.size();
        let [least, most] = self.radii;
        let [mut shades, mut heights] = [(); 2].map(|()| Grid::filled(size, 0.0));
        let warp_down = Grid::from_fn(size, |at| warp[(at + 171) & (size - 1)]);
        for stone in 0..self.count {
            let random = |seed| random(UVec2::new(stone % 1024, stone / 1024), self.count % 97 * 32 + seed);
            let centre = ((Vec2::new(random(0), random(1)) + 1.0) / 2.0 * size.as_vec2()).as_uvec2() % size;
            if !is_stony(centre) {
                continue;
            }
            let radius = (least * (1.0 - stone as f32 / self.count as f32).sqrt().recip()).min(most);
            // Each has its way out, and its distance from the middle.
            let faces: [(Vec2, f32); 8] = std::array::from_fn(|face| {
                let way = Vec2::from_angle(TAU / 8.0 * (face as f32 + 0.6 * random(4 + face as u32)));
                (way / Vec2::new(self.length, 1.0), radius * (0.75 + 0.25 * random(12 + face as u32)))
            });
            let shade = random(2);
            let base = 0.3 * most.min(3.0 * least) * (1.0 + random(3));
            let tilt = 0.3 * Vec2::new(random(20) / self.length, random(21));
            let reach = (1.2 * radius * Vec2::new(self.length, 1.0) + self.roughness).as_ivec2();
            let first = centre.wrapping_add_signed(-reach).x % size.x;
            let width = 2 * reach.x as u32 + 1;
            // A row is one run of texels, or two if it wraps. A run has no branch, and is vectorised.
            let before_wrap = width.min(size.x - first);
            let runs = [(first, 0, before_wrap), (0, before_wrap, width - before_wrap)];
            for ((column, skipped, count), down) in
                runs.into_iter().flat_map(|run| (-reach.y..=reach.y).map(move |down| (run, down)))
            {
                let row = centre.y.wrapping_add_signed(down) % size.y;
                let run = column as usize..(column + count) as usize;
                let texels =
                    shades.row_mut(row)[run.clone()].iter_mut().zip(&mut heights.row_mut(row)[run.clone()]);
                let warps = warp.row(row)[run.clone()].iter().zip(&warp_down.row(row)[run]);
                for (index, ((own_shade, own_height), (&x, &y))) in texels.zip(warps).enumerate() {
                    let step = IVec2::new(index as i32 + skipped as i32 - reach.x, down);
                    let out = step.as_vec2() + self.roughness * Vec2::new(x, y);
                    let inside = faces
                        .iter()
                        .fold(f32::MAX, |least, (way, distance)| least.min(distance - way.dot(out)));
                    let height = base + inside.min(0.3 * radius + tilt.dot(out));
                    let is_on_top = inside.min(height - *own_height) > 0.0;
                    (*own_shade, *own_height) =
                        if is_on_top { (shade, height) } else { (*own_shade, *own_height) };
                }
            }
        }
        [shades, heights]
    }
}
