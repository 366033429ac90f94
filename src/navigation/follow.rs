//! The poses of a flight along a line on the ground. A target moves along the line, and the eye trails behind and above.

use std::ops::{Add, Div};

use glam::{DVec2, Vec3Swizzles};

use super::curve::shorter_way_round;
use super::pose::Pose;
use crate::pool::Pool;
use crate::terrain::{Land, Source};

/// The trail is the level distance from the eye to its target. It is this share of the line's length, within limits.
const TRAIL_SHARE: f64 = 0.05;
const MIN_TRAIL_CELLS: f64 = 16.0;
const MAX_TRAIL: f64 = 3000.0;

const POSES_PER_TRAIL: f64 = 8.0;
const MAX_POSES: f64 = 3000.0;
pub(super) const SECONDS_PER_POSE: f64 = 0.2;

/// The eye's height over its target, in trails. It climbs from the least to the most to see over a ridge.
const MIN_RISE: f64 = 0.4;
const MAX_RISE: f64 = 1.5;
/// The eye's least height over the ground, in trails.
const CLEARANCE: f64 = 0.15;
/// The eye aims this many trails over the ground, to have some sky in view.
const AIM_HEIGHT: f64 = 0.15;
/// Ground within this share of the trail from the target may hide it. Seeing over that would take too steep a view.
const NEAR_TARGET: f64 = 0.2;

/// The radii, in poses, over which positions and headings are smoothed.
const POSITION_SMOOTHING: usize = 3;
const HEADING_SMOOTHING: usize = 10;
/// A heading is the way from this many poses back to as many on.
const HEADING_REACH: usize = 12;

/// The flight as seen on a map, before the eye has its heights. Each list has one entry for each pose.
struct Chase<'a> {
    land: &'a Land,
    trail: f64,
    eyes: Vec<DVec2>,
    targets: Vec<DVec2>,
    target_heights: Vec<f64>,
}

/// The height of the ground at a share of the way between two places.
struct ProfilePoint {
    share: f64,
    height: f64,
}

/// `None` if the line has fewer than two points, or no finite length.
pub(super) fn poses(line: &[DVec2], land: &Land) -> Option<Vec<Pose>> {
    let length: f64 = line.windows(2).map(|ends| ends[0].distance(ends[1])).sum();
    if line.len() < 2 || !length.is_finite() {
        return None;
    }
    let chase = Chase::new(line, length, land);
    let eye_heights = chase.eye_heights();
    let pose = |i: usize| Pose {
        eye: chase.eyes[i].extend(eye_heights[i]).xzy(),
        target: chase.targets[i].extend(chase.target_heights[i] + AIM_HEIGHT * chase.trail).xzy(),
    };
    Some((0..eye_heights.len()).map(pose).collect())
}

impl<'a> Chase<'a> {
    fn new(line: &[DVec2], length: f64, land: &'a Land) -> Self {
        let cell = land.scale().spacing.min_element();
        let min_trail = (MIN_TRAIL_CELLS * cell).max(POSES_PER_TRAIL * length / MAX_POSES);
        let trail = (TRAIL_SHARE * length).min(MAX_TRAIL).max(min_trail);
        let legs = (POSES_PER_TRAIL * length / trail).ceil().max(POSES_PER_TRAIL) as usize;

        let targets = smoothed(&evenly_spaced(line, length, legs), POSITION_SMOOTHING);
        let headings = smoothed(&headings(&targets), HEADING_SMOOTHING);
        let eyes = Vec::from_iter((0..=legs).map(|i| targets[i] - DVec2::from_angle(headings[i]) * trail));
        let ground = Vec::from_iter(targets.iter().map(|&target| nearest_ground(land, target)));
        Self { land, trail, eyes, targets, target_heights: smoothed(&ground, POSITION_SMOOTHING) }
    }

    fn eye_heights(&self) -> Vec<f64> {
        let indices = Vec::from_iter(0..self.eyes.len());
        let needed = Pool::for_all_cores()
            .map(&indices, |&i| self.height_to_see_target(i).max(self.height_to_clear_leg(i)));
        // The maximum reaches further than the two means of the smoothing, so no pose ends below what it needs.
        let highest_near = |i| window(&needed, i, 2 * POSITION_SMOOTHING + 1).fold(f64::MIN, f64::max);
        smoothed(&Vec::from_iter(indices.into_iter().map(highest_near)), POSITION_SMOOTHING)
    }

    fn height_to_see_target(&self, i: usize) -> f64 {
        let target_height = self.target_heights[i];
        let in_the_way =
            self.profile(self.targets[i], self.eyes[i]).filter(|point| point.share > NEAR_TARGET);
        let rise = in_the_way.map(|point| (point.height - target_height) / point.share).fold(0.0, f64::max);
        target_height + (rise + CLEARANCE * self.trail).clamp(MIN_RISE * self.trail, MAX_RISE * self.trail)
    }

    /// The least height that clears the ground on the way to the next pose.
    fn height_to_clear_leg(&self, i: usize) -> f64 {
        let next = (i + 1).min(self.eyes.len() - 1);
        let highest =
            self.profile(self.eyes[i], self.eyes[next]).map(|point| point.height).fold(f64::MIN, f64::max);
        highest + CLEARANCE * self.trail
    }

    /// The ground between two places, at about every half cell.
    fn profile(&self, from: DVec2, to: DVec2) -> impl Iterator<Item = ProfilePoint> {
        const MAX_STEPS: f64 = 256.0;
        let cell = self.land.scale().spacing.min_element();
        let steps = (2.0 * from.distance(to) / cell).clamp(1.0, MAX_STEPS) as u32;
        (0..=steps).map(move |step| {
            let share = f64::from(step) / f64::from(steps);
            ProfilePoint { share, height: nearest_ground(self.land, from.lerp(to, share)) }
        })
    }
}

/// The height at the point of the map that is nearest to a place. Land that cannot be read counts as the highest.
fn nearest_ground(land: &Land, place: DVec2) -> f64 {
    let bounds = land.bounds();
    land.height_at(place.clamp(DVec2::ZERO, bounds.max.xz())).unwrap_or(bounds.max.y)
}

/// The points that divide a line into legs of one length.
fn evenly_spaced(line: &[DVec2], length: f64, legs: usize) -> Vec<DVec2> {
    let segment_length = |segment: usize| line[segment].distance(line[segment + 1]);
    let last_segment = line.len() - 2;
    let mut segment = 0;
    let mut passed = 0.0;
    let mut points = Vec::with_capacity(legs + 1);
    for leg in 0..=legs {
        let distance = length * leg as f64 / legs as f64;
        while segment < last_segment && passed + segment_length(segment) < distance {
            passed += segment_length(segment);
            segment += 1;
        }
        points.push(line[segment].move_towards(line[segment + 1], distance - passed));
    }
    points
}

/// The way that the line runs at each point, as angles that never jump by a whole turn.
fn headings(points: &[DVec2]) -> Vec<f64> {
    let mut heading = 0.0;
    let mut headings = Vec::with_capacity(points.len());
    for i in 0..points.len() {
        let behind = points[i.saturating_sub(HEADING_REACH)];
        let ahead = points[(i + HEADING_REACH).min(points.len() - 1)];
        heading += shorter_way_round((ahead - behind).to_angle() - heading);
        headings.push(heading);
    }
    headings
}

/// A running mean of a running mean, each over `radius` values to either side.
fn smoothed<T>(values: &[T], radius: usize) -> Vec<T>
where
    T: Copy + Default + Add<Output = T> + Div<f64, Output = T>,
{
    let running_mean = |values: &[T]| {
        let mean = |i| window(values, i, radius).fold(T::default(), T::add) / (2 * radius + 1) as f64;
        Vec::from_iter((0..values.len()).map(mean))
    };
    running_mean(&running_mean(values))
}

/// The values within `radius` of the middle one. Past the ends, the first and the last value repeat.
fn window<T: Copy>(values: &[T], middle: usize, radius: usize) -> impl Iterator<Item = T> {
    (middle..=middle + 2 * radius).map(move |i| values[i.saturating_sub(radius).min(values.len() - 1)])
}

#[cfg(test)]
mod tests {
    use proptest::array::uniform2;
    use proptest::prelude::*;

    use super::super::curve::pose_along;
    use super::*;
    use crate::terrain::{land, seeded};

    proptest! {
        #![proptest_config(seeded(60))]

        #[test]
        fn the_eye_keeps_clear_of_the_ground(terrain in land(120), shares in prop::collection::vec(uniform2(0.0..1.0), 2..12)) {
            let land = Land::from(terrain);
            let line = Vec::from_iter(shares.into_iter().map(|share| DVec2::from(share) * land.bounds().max.xz()));
            let poses = poses(&line, &land).unwrap();
            for eye in (0..=2000).map(|step| pose_along(&poses, f64::from(step) / 2000.0).eye) {
                prop_assert!(eye.is_finite() && land.height_at(eye.xz()).is_none_or(|ground| eye.y > ground + 1.0));
            }
        }
    }
}
