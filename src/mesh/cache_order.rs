//! An order of triangles that suits a GPU's vertex cache, which remembers only the last 16 or so vertices that it shaded.
//!
//! The land is swept in lanes, from the western one to the eastern. Each is a few vertices wide, and runs from north to
//! south. A triangle is drawn when the sweep first reaches one of its corners. The cache then holds all of the sweep's
//! front, and only the vertices between two lanes are shaded twice. This takes one bucket sort, where a general method
//! has to follow each vertex's neighbours.

use glam::Vec2;

/// The width of a lane, in vertices. A wider one has fewer borders, but its front overflows the cache.
const LANE_WIDTH: f32 = 4.5;
/// Ends a chain of triangles.
const END: u32 = u32::MAX;

/// Visits the triangles lane by lane. They are indices into `points`, which lie between the origin and `extent`.
#[inline(always)]
pub(crate) fn in_cache_order(
    points: impl ExactSizeIterator<Item = Vec2>,
    triangles: &[[u32; 3]],
    extent: Vec2,
    mut visit: impl FnMut([u32; 3]),
) {
    let count = points.len() as f32;
    let lanes = ((count * extent.x / extent.y).sqrt() / LANE_WIDTH).round().clamp(1.0, count);
    // A lane has a step for each of its vertices. Those that share a step are in no order.
    let steps = (count / lanes).ceil();
    // The far sides fall just inside the last lane and the last step.
    let scale = 0.9999 * Vec2::new(lanes, steps) / extent;
    let steps = steps as u32;
    let reached_at = Vec::from_iter(points.map(|point| {
        let at = (point * scale).as_uvec2();
        at.x * steps + at.y
    }));

    // The triangles of each step are chained together.
    let mut first_at = vec![END; lanes as usize * steps as usize];
    let next = Vec::from_iter(triangles.iter().enumerate().map(|(triangle, &[a, b, c])| {
        let step = reached_at[a as usize].min(reached_at[b as usize]).min(reached_at[c as usize]);
        std::mem::replace(&mut first_at[step as usize], triangle as u32)
    }));
    for mut triangle in first_at {
        while triangle != END {
            visit(triangles[triangle as usize]);
            triangle = next[triangle as usize];
        }
    }
}
