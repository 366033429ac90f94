//! `bench --sweep`: the sizes of grid that it times.

use anyhow::Result;

use crate::app::cli::World;
use crate::app::contender::Contender;
use crate::app::platform::Canvas;
use crate::formats::limits;
use crate::lod::Camera;
use crate::render::{Mode, Resolution, Settings};
use crate::terrain::Wait;

pub(super) const MODES: [Mode; 3] = [Mode::Arrays, Mode::Triangles, Mode::Strip];

/// Every size is drawn from the same poses of the flight. Their number is odd, so that one of them has the median frame.
pub(super) const POSES: usize = 5;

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

/// Unindexed triangles need the most memory. Two small grids show what each takes, and what the textures leave.
fn triangles_that_fit(settings: Settings, world: &World, canvas: &dyn Canvas) -> Result<u32> {
    let bytes_with = |triangles| -> Result<u64> {
        let settings = Settings { resolution: Resolution::Triangles(triangles), ..settings };
        let mut renderer =
            world.renderer(canvas.gpu(), Contender::plain(Mode::Triangles).chosen_in(settings))?;
        let camera = Camera::overlooking(world.land(), canvas.size());
        Ok(canvas.draw(&mut renderer, &camera, Wait::ForDetail)?.peak_gpu_bytes)
    };
    let fixed_bytes = bytes_with(2)?;
    let triangle_bytes =
        bytes_with(MIN_TRIANGLES)?.saturating_sub(fixed_bytes).div_ceil(MIN_TRIANGLES.into());
    let room = settings.budget(canvas.gpu().capabilities()).saturating_sub(fixed_bytes);
    // Many GPUs use the program's memory, and a grid is there twice while it is uploaded.
    let room = room.min(limits::available_memory() / 3);
    // A grid has only about the triangles that were asked for, so a hundredth is kept back.
    let triangles = room / triangle_bytes.max(1) / 100 * 99;
    Ok(u32::try_from(triangles).unwrap_or(u32::MAX))
}

/// Each is four times the one before, so two devices share all but their last. If that makes too few, they are
/// spaced evenly.
fn sizes_up_to(most: u32) -> Vec<u32> {
    let multiples = std::iter::successors(Some(MIN_TRIANGLES), |size| size.checked_mul(4));
    let mut sizes: Vec<u32> = multiples.take_while(|&size| size <= most).collect();
    // A last size that is hardly larger would add nothing to the curve.
    if sizes.last().is_some_and(|&last| most - last > last / 4) {
        sizes.push(most);
    }
    if sizes.len() < MIN_SIZES {
        let least = f64::from(MIN_TRIANGLES).min(f64::from(most) / 4.0).max(1.0);
        let factor = (f64::from(most) / least).powf(1.0 / (MIN_SIZES - 1) as f64);
        sizes = (0..MIN_SIZES).map(|steps| (least * factor.powi(steps as i32)).round() as u32).collect();
        sizes.dedup();
    }
    sizes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_grow_evenly_and_end_with_about_the_most() {
        assert_eq!(sizes_up_to(800_000), [2048, 8192, 32_768, 131_072, 524_288, 800_000]);
        assert_eq!(sizes_up_to(540_000), [2048, 8192, 32_768, 131_072, 524_288]);
        assert_eq!(sizes_up_to(32_768), [2048, 4096, 8192, 16_384, 32_768]);
        assert_eq!(sizes_up_to(400), [100, 141, 200, 283, 400]);
        assert_eq!(sizes_up_to(1), [1]);
        assert_eq!(sizes_up_to(u32::MAX).len(), 12);
    }
}
