//! `bench --sweep`: the sizes of grid that it times.

use anyhow::Result;

use crate::app::cli::World;
use crate::app::platform::Canvas;
use crate::lod::Camera;
use crate::modes::UNINDEXED_TRIANGLE_BYTES;
use crate::render::{Mode, Resolution, Settings};
use crate::terrain::Wait;

pub(super) const MODES: [Mode; 3] = [Mode::Arrays, Mode::Triangles, Mode::Strip];

/// 32x32 cells.
const MIN_TRIANGLES: u32 = 2048;
/// Fewer would make no curve.
const MIN_SIZES: usize = 5;

/// The counts of triangles to time, up to any that `settings` names.
pub(super) fn sizes(settings: Settings, world: &World, canvas: &dyn Canvas) -> Result<Vec<u32>> {
    let fitting = triangles_that_fit(settings, world, canvas)?;
    Ok(sizes_up_to(match settings.resolution {
        Resolution::Triangles(wanted) => wanted.min(fitting),
        Resolution::Fit | Resolution::Step(_) => fitting,
    }))
}

/// Unindexed triangles need the most memory, and have what a frame of two triangles leaves of the budget.
fn triangles_that_fit(settings: Settings, world: &World, canvas: &dyn Canvas) -> Result<u32> {
    let smallest = Settings { mode: Mode::Triangles, resolution: Resolution::Triangles(2), ..settings };
    let mut renderer = world.renderer(canvas.gpu(), smallest)?;
    let stats =
        canvas.draw(&mut renderer, &Camera::overlooking(world.land(), canvas.size()), Wait::ForDetail)?;
    let room = settings.budget(canvas.gpu().capabilities()).saturating_sub(stats.peak_gpu_bytes);
    // A grid has only about the triangles that were asked for, so a hundredth is kept back.
    let triangles = room / UNINDEXED_TRIANGLE_BYTES / 100 * 99;
    Ok(u32::try_from(triangles).unwrap_or(u32::MAX))
}

/// Each is four times the one before, or twice if that makes too few. So two devices share all but their last.
fn sizes_up_to(most: u32) -> Vec<u32> {
    let growing_by = |factor: u32| {
        let multiples = std::iter::successors(Some(MIN_TRIANGLES), move |size| size.checked_mul(factor));
        let mut sizes: Vec<u32> = multiples.take_while(|&size| size <= most).collect();
        // A last size that is hardly larger would add nothing to the curve.
        if sizes.last().is_none_or(|&last| most - last > last / 4) {
            sizes.push(most);
        }
        sizes
    };
    let sizes = growing_by(4);
    if sizes.len() >= MIN_SIZES { sizes } else { growing_by(2) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_grow_evenly_and_end_with_about_the_most() {
        assert_eq!(sizes_up_to(800_000), [2048, 8192, 32_768, 131_072, 524_288, 800_000]);
        assert_eq!(sizes_up_to(540_000), [2048, 8192, 32_768, 131_072, 524_288]);
        assert_eq!(sizes_up_to(30_000), [2048, 4096, 8192, 16_384, 30_000]);
        assert_eq!(sizes_up_to(500), [500]);
        assert_eq!(sizes_up_to(u32::MAX).len(), 12);
    }
}
