//! Filling voids, so that every sample has a height and the land can be drawn.

use glam::{UVec2, Vec2};

use crate::terrain::{Grid, VoidMask};

/// Passes of averaging at full size. Each coarser level, a quarter the size, gets twice as many.
const RELAXATIONS: usize = 8;

/// Stretches a smooth membrane over each patch of NaN, within the range of the other heights. It starts
/// from a map of half the size, filled likewise, so the time is linear. A map that is all NaN stays so.
pub(crate) fn fill_voids(heights: &mut Grid<f32>) -> VoidMask {
    fill(heights, RELAXATIONS)
}

fn fill(heights: &mut Grid<f32>, relaxations: usize) -> VoidMask {
    let voids = VoidMask::matching(heights, |height| height.is_nan());
    let last = heights.size() - 1;
    if voids.count() == 0 || last == UVec2::ZERO {
        return voids;
    }
    let mut coarse = halved(heights);
    fill(&mut coarse, 2 * relaxations);
    voids.for_each(|at| heights[at] = interpolate(&coarse, (at.as_vec2() - 0.5) / 2.0));
    for _ in 0..relaxations {
        voids.for_each(|at| {
            let [across, down] = UVec2::AXES
                .map(|step| heights[at.saturating_sub(step)].midpoint(heights[(at + step).min(last)]));
            heights[at] = across.midpoint(down);
        });
    }
    voids
}

/// The mean of each block of four, leaving out NaN.
fn halved(heights: &Grid<f32>) -> Grid<f32> {
    let last = heights.size() - 1;
    Grid::from_fn(last / 2 + 1, |at| {
        let block =
            [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|corner| heights[(at * 2 + corner).min(last)]);
        let known = block.into_iter().filter(|height| !height.is_nan());
        (known.clone().map(f64::from).sum::<f64>() / known.count() as f64) as f32
    })
}

fn interpolate(heights: &Grid<f32>, position: Vec2) -> f32 {
    let last = heights.size() - 1;
    let position = position.clamp(Vec2::ZERO, last.as_vec2());
    let first = position.as_uvec2();
    let within = position.fract();
    let mix = |a: f32, b: f32, share: f32| a + (b - a) * share;
    let along = |west: UVec2| mix(heights[west], heights[(west + UVec2::X).min(last)], within.x);
    mix(along(first), along((first + UVec2::Y).min(last)), within.y)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terrain::coordinates;

    #[test]
    fn a_hole_in_a_slope_is_filled_with_the_slope() {
        let slope = |at: UVec2| 1000.0 + 3.0 * at.x as f32 - 2.0 * at.y as f32;
        let in_hole = |at: UVec2| at.as_vec2().distance(Vec2::new(70.0, 45.0)) < 30.0;
        let size = UVec2::new(131, 100);
        let mut heights = Grid::from_fn(size, |at| if in_hole(at) { f32::NAN } else { slope(at) });
        let voids = fill_voids(&mut heights);
        for at in coordinates(size) {
            assert_eq!(voids.contains(at), in_hole(at));
            // The slope falls by 216 across the hole, and by 3.6 from one sample to the next.
            let tolerance = if in_hole(at) { 3.6 } else { 0.0 };
            assert!((heights[at] - slope(at)).abs() <= tolerance, "{} at {at}", heights[at] - slope(at));
        }
    }

    #[test]
    fn one_sample_fills_a_map_of_any_shape() {
        for size in [UVec2::new(2, 2), UVec2::new(3, 500), UVec2::new(65, 1)] {
            let mut heights = Grid::from_fn(size, |at| if at == size - 1 { 7.5 } else { f32::NAN });
            assert_eq!(fill_voids(&mut heights).count(), u64::from(size.element_product()) - 1);
            assert!(heights.values().iter().all(|&height| height == 7.5));
        }
    }
}
