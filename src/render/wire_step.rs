//! A step at which the triangles of a full grid can be told apart. Finer than that, their lines fill the land.

use glam::{DVec2, UVec2};

use crate::lod::Camera;
use crate::terrain::{Land, Source, Wait, coordinates};

/// A cell is at least this wide. Seen at a slant, it is much less high.
const MIN_CELL_PIXELS: f64 = 12.0;
/// However far off the map is, it keeps about this many cells a side.
const MIN_CELLS: u32 = 16;
/// The ground is looked for at this many places across the picture, and as many down.
const RAYS: u32 = 9;

/// The least power of two that makes a cell wide enough on the nearer half of the ground in view.
pub(super) fn legible_step(land: &Land, camera: &Camera) -> u32 {
    let curvature = camera.curvature(land);
    let pixel_length_at = |pixel: DVec2| {
        let (origin, direction) = camera.ray_through(pixel);
        let ground = curvature.cast_ray(land.query(Wait::Never), origin, direction)?;
        Some(pixel_length(camera, pixel, origin.distance(ground)))
    };
    let viewport = camera.viewport.as_dvec2();
    let pixels =
        coordinates(UVec2::splat(RAYS)).map(|ray| (ray.as_dvec2() + 0.5) / f64::from(RAYS) * viewport);
    let mut lengths: Vec<f64> = pixels.filter_map(pixel_length_at).collect();
    lengths.sort_by(f64::total_cmp);
    let median = match lengths.get(lengths.len() / 2) {
        Some(&length) => length,
        None => pixel_length(camera, viewport / 2.0, camera.eye.distance(land.bounds().centre())),
    };
    let step = (MIN_CELL_PIXELS * median / land.scale().cell_width()).ceil() as u32;
    step.min(land.cells().max_element() / MIN_CELLS).next_power_of_two()
}

/// The world length of one pixel, at a distance along its ray.
fn pixel_length(camera: &Camera, pixel: DVec2, distance: f64) -> f64 {
    let point_on_ray = |pixel| {
        let (origin, direction) = camera.ray_through(pixel);
        origin + distance * direction.normalize()
    };
    point_on_ray(pixel).distance(point_on_ray(pixel + DVec2::X))
}
