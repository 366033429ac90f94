//! Rounding off the terraces that heights of too few bits leave on gentle slopes.

use glam::UVec2;

use super::{Grid, coordinates};

/// Blurs from wide, for broad terraces, to narrow, for the creases that the wide ones leave.
const RADII: [u32; 6] = [16, 8, 4, 2, 1, 1];

/// Smooths heights while keeping each within half a step of where it was, so that it would round to the
/// same sample. The step is the least difference between neighbours, up to `highest_step`. NaN stays NaN.
pub(crate) fn remove_terraces(heights: &mut Grid<f32>, highest_step: f32) {
    let half_step = least_step(heights).min(highest_step) / 2.0;
    let original = heights.clone();
    for radius in RADII {
        let blurred = blur(&blur(heights, radius, UVec2::X), radius, UVec2::Y);
        let samples = heights.values_mut().iter_mut().zip(blurred.values()).zip(original.values());
        for ((height, &blurred), &original) in samples {
            // A blur that strays far has met real relief, and would only wear it down.
            if (blurred - original).abs() <= 1.5 * half_step {
                *height = blurred.clamp(original - half_step, original + half_step);
            }
        }
    }
}

fn least_step(heights: &Grid<f32>) -> f32 {
    let values = heights.values();
    let pairs =
        [1, heights.size().x as usize].into_iter().flat_map(|apart| values.iter().zip(&values[apart..]));
    pairs.map(|(a, b)| (a - b).abs()).filter(|&step| step > 0.0).fold(f32::INFINITY, f32::min)
}

/// The mean along one axis, over a span that narrows near the map's edge to stay centred.
fn blur(heights: &Grid<f32>, radius: u32, axis: UVec2) -> Grid<f32> {
    let last = heights.size() - 1;
    let stride = axis.dot(UVec2::new(1, heights.size().x)) as usize;
    let mut blurred = heights.clone();
    for (index, at) in coordinates(heights.size()).enumerate() {
        let reach = radius.min(at.dot(axis)).min((last - at).dot(axis)) as usize;
        let centre = heights.values()[index];
        let span = heights.values()[index - reach * stride..=index + reach * stride].iter().step_by(stride);
        blurred[at] += span.map(|height| height - centre).sum::<f32>() / (2 * reach + 1) as f32;
    }
    blurred
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gentle_hills_come_closer_to_what_was_rounded() {
        let size = UVec2::splat(150);
        let truth =
            Grid::from_fn(size, |at| 100.0 + 6.0 * (at.x as f32 / 40.0).sin() * (at.y as f32 / 55.0).cos());
        let terraced = Grid::from_fn(size, |at| truth[at].round());
        let mut smoothed = terraced.clone();
        remove_terraces(&mut smoothed, 1.0);

        let error = |map: &Grid<f32>| coordinates(size).map(|at| (map[at] - truth[at]).abs()).sum::<f32>();
        assert!(error(&smoothed) < error(&terraced) / 2.0, "{} of {}", error(&smoothed), error(&terraced));
        assert!(coordinates(size).all(|at| (smoothed[at] - terraced[at]).abs() <= 0.5));
        assert!(coordinates(size - 1).all(|at| (smoothed[at] - smoothed[at + UVec2::X]).abs() < 0.35));
    }

    #[test]
    fn cliffs_and_voids_stay() {
        let height = |at: UVec2| if at.x < 20 { 0.0 } else { 200.0 };
        let mut map = Grid::from_fn(UVec2::splat(40), |at| if at.y == 7 { f32::NAN } else { height(at) });
        remove_terraces(&mut map, 1.0);
        for at in coordinates(map.size()) {
            assert!(if at.y == 7 { map[at].is_nan() } else { (map[at] - height(at)).abs() <= 0.5 });
        }
    }
}
