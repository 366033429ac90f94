//! Angular stones, dropped on each other at random, in a square that tiles.

use std::f32::consts::TAU;

use glam::{IVec2, UVec2, Vec2};

use super::noise::random;
use crate::fused::mul_add;
use crate::terrain::Grid;

/// What kind of stones to drop. Lengths are in texels.
pub(super) struct Heap {
    pub count: u32,
    /// The least and the greatest radius. There are many small stones, and few large ones.
    pub radii: [f32; 2],
    /// A stone's width over its height. Unless that is 1, the stones lie in beds.
    pub length: f32,
    /// How far the outlines wander.
    pub roughness: f32,
}

/// A heap as it is seen from above. Bare ground has 0 in both grids.
pub(super) struct Stones {
    /// The shade of the stone on top, from -1 to 1.
    pub shades: Grid<f32>,
    pub heights: Grid<f32>,
}

/// A convex stone, which rises from its outline to a tilted top.
struct Stone {
    centre: UVec2,
    radius: f32,
    faces: [Face; 8],
    shade: f32,
    /// The height at which it lies.
    base: f32,
    /// The slope of its top.
    tilt: Vec2,
}

/// One side of a stone's outline.
struct Face {
    outward: Vec2,
    /// From the stone's centre.
    distance: f32,
}

/// The texels of a stone's row that lie side by side in the square.
struct Run {
    first_column: u32,
    /// The texels of the row that come before these.
    skipped: u32,
    count: u32,
}

impl Heap {
    /// Drops the stones on a square of the size of `warp`, which is the noise that roughens their outlines. They keep
    /// to the places where `is_stony`.
    pub fn build(&self, warp: &Grid<f32>, is_stony: impl Fn(UVec2) -> bool) -> Stones {
        let size = warp.size();
        let mut stones = Stones { shades: Grid::filled(size, 0.0), heights: Grid::filled(size, 0.0) };
        // Another part of the same noise moves the outlines the other way.
        let warp_down = Grid::from_fn(size, |at| warp[(at + 171) & (size - 1)]);
        for number in 0..self.count {
            let dice = |seed| random(UVec2::new(number % 1024, number / 1024), self.count % 97 * 32 + seed);
            let centre = ((Vec2::new(dice(0), dice(1)) + 1.0) / 2.0 * size.as_vec2()).as_uvec2() % size;
            if is_stony(centre) {
                self.drop_stone(&self.stone(number, centre, dice), warp, &warp_down, &mut stones);
            }
        }
        stones
    }

    /// The shape of a stone. Later numbers are larger. `dice` gives its own random numbers, by their seeds.
    fn stone(&self, number: u32, centre: UVec2, dice: impl Fn(u32) -> f32) -> Stone {
        let [min_radius, max_radius] = self.radii;
        let radius = (min_radius * (1.0 - number as f32 / self.count as f32).sqrt().recip()).min(max_radius);
        let faces = std::array::from_fn(|face| {
            let way = Vec2::from_angle(TAU / 8.0 * (face as f32 + 0.6 * dice(4 + face as u32)));
            Face {
                outward: way / Vec2::new(self.length, 1.0),
                distance: radius * (0.75 + 0.25 * dice(12 + face as u32)),
            }
        });
        Stone {
            centre,
            radius,
            faces,
            shade: dice(2),
            base: 0.3 * max_radius.min(3.0 * min_radius) * (1.0 + dice(3)),
            tilt: 0.3 * Vec2::new(dice(20) / self.length, dice(21)),
        }
    }

    /// Draws a stone wherever it is higher than those before it.
    fn drop_stone(&self, stone: &Stone, warp_across: &Grid<f32>, warp_down: &Grid<f32>, stones: &mut Stones) {
        let size = warp_across.size();
        let reach = (1.2 * stone.radius * Vec2::new(self.length, 1.0) + self.roughness).as_ivec2();
        let first_column = stone.centre.wrapping_add_signed(-reach).x % size.x;
        let width = 2 * reach.x as u32 + 1;
        // A row is one run of texels, or two if it wraps. A run has no branch, and is vectorised.
        let before_wrap = width.min(size.x - first_column);
        let runs = [
            Run { first_column, skipped: 0, count: before_wrap },
            Run { first_column: 0, skipped: before_wrap, count: width - before_wrap },
        ];
        for Run { first_column, skipped, count } in runs {
            let columns = first_column as usize..(first_column + count) as usize;
            for down in -reach.y..=reach.y {
                let row = stone.centre.y.wrapping_add_signed(down) % size.y;
                let shades = &mut stones.shades.row_mut(row)[columns.clone()];
                let heights = &mut stones.heights.row_mut(row)[columns.clone()];
                let warps =
                    warp_across.row(row)[columns.clone()].iter().zip(&warp_down.row(row)[columns.clone()]);
                for (index, ((shade, top), (&x, &y))) in shades.iter_mut().zip(heights).zip(warps).enumerate()
                {
                    let step = IVec2::new(index as i32 + skipped as i32 - reach.x, down);
                    let from_centre = step.as_vec2() + self.roughness * Vec2::new(x, y);
                    let inside = stone.distance_inside(from_centre);
                    let height = stone.base + inside.min(0.3 * stone.radius + stone.tilt.dot(from_centre));
                    let is_on_top = inside.min(height - *top) > 0.0;
                    *shade = if is_on_top { stone.shade } else { *shade };
                    *top = if is_on_top { height } else { *top };
                }
            }
        }
    }
}

impl Stone {
    /// How far within the outline a place is. It is negative outside.
    #[inline(always)]
    fn distance_inside(&self, from_centre: Vec2) -> f32 {
        let inside = |Face { outward, distance }: &Face| {
            mul_add(outward.x, -from_centre.x, mul_add(outward.y, -from_centre.y, *distance))
        };
        self.faces.iter().map(inside).fold(f32::MAX, f32::min)
    }
}
