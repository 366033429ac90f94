//! Rounding off the terraces that heights of too few bits leave on gentle slopes.

use crate::terrain::Grid;

/// Blurs from wide, for broad terraces, to narrow, for the creases that the wide ones leave.
const RADII: [usize; 6] = [16, 8, 4, 2, 1, 1];

/// Rows that are smoothed at a time, so that the map is never copied whole.
const BAND_ROWS: usize = 128;

/// Smooths heights while keeping each within half a step of where it was, so that it would round to the
/// same sample. The step is the least difference between neighbours, up to `highest_step`. NaN stays NaN.
pub(crate) fn remove_terraces(heights: &mut Grid<f32>, highest_step: f32) {
    let half_step = least_step(heights).min(highest_step) / 2.0;
    let width = heights.size().x as usize;
    let values = heights.values_mut();
    // A row depends on this many on each side.
    let margin = RADII.iter().sum::<usize>() * width;
    let mut original = Vec::new();
    for start in (0..values.len()).step_by((BAND_ROWS * width).max(1)) {
        let above = start.min(margin);
        let end = values.len().min(start + BAND_ROWS * width);
        original.extend_from_slice(&values[start..values.len().min(end + margin)]);
        let band = smoothed(&original, width, half_step);
        values[start..end].copy_from_slice(&band[above..][..end - start]);
        original.truncate(above + end - start);
        original.drain(..original.len().saturating_sub(margin));
    }
}

fn smoothed(original: &[f32], width: usize, half_step: f32) -> Vec<f32> {
    let mut heights = original.to_vec();
    let mut across = original.to_vec();
    let mut blurred = vec![0.0; width];
    for radius in RADII {
        for (row, across) in heights.chunks(width).zip(across.chunks_mut(width)) {
            for (column, mean) in across.chunks_mut(1).enumerate() {
                blur(row, column, radius, mean);
            }
        }
        for (row, (heights, original)) in heights.chunks_mut(width).zip(original.chunks(width)).enumerate() {
            blur(&across, row, radius, &mut blurred);
            for ((height, &blurred), &original) in heights.iter_mut().zip(&blurred).zip(original) {
                // A blur that strays far has met real relief, and would only wear it down.
                if (blurred - original).abs() <= 1.5 * half_step {
                    *height = blurred.clamp(original - half_step, original + half_step);
                }
            }
        }
    }
    heights
}

fn least_step(heights: &Grid<f32>) -> f32 {
    let values = heights.values();
    let pairs =
        [1, heights.size().x as usize].into_iter().flat_map(|apart| values.iter().zip(&values[apart..]));
    pairs.map(|(a, b)| (a - b).abs()).filter(|&step| step > 0.0).fold(f32::INFINITY, f32::min)
}

/// The mean of the rows round one, each as long as `means`. The span narrows near the ends to stay centred.
#[inline(always)]
fn blur(rows: &[f32], index: usize, radius: usize, means: &mut [f32]) {
    let width = means.len();
    let reach = radius.min(index).min(rows.len() / width - 1 - index);
    let centre = &rows[index * width..][..width];
    means.fill(0.0);
    for row in rows[(index - reach) * width..(index + reach + 1) * width].chunks_exact(width) {
        means.iter_mut().zip(row).zip(centre).for_each(|((sum, height), centre)| *sum += height - centre);
    }
    means.iter_mut().zip(centre).for_each(|(mean, centre)| *mean = centre + *mean / (2 * reach + 1) as f32);
}

#[cfg(test)]
mod tests {
    use glam::UVec2;

    use super::*;
    use crate::terrain::coordinates;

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
    fn bands_leave_no_seams() {
        let hills = |at: UVec2| (9.0 * (at.x as f32 / 17.0).sin() * (at.y as f32 / 45.0).cos()).round();
        let mut map = Grid::from_fn(UVec2::new(50, 2 * BAND_ROWS as u32 + 19), hills);
        let at_once = smoothed(map.values(), 50, 0.5);
        remove_terraces(&mut map, 1.0);
        assert_eq!(map.values(), at_once);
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
