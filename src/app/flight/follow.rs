//! The poses of a flight along a line on the ground: behind and above a point that moves along it, looking at that.

use std::f64::consts::{PI, TAU};
use std::ops::{Add, Div};

use glam::{DVec2, Vec3Swizzles};

use super::pose::Pose;
use crate::pool::Pool;
use crate::terrain::{Land, Source};

/// The eye trails by this share of the line's length, but by no fewer cells than this, and by no more than this.
const TRAIL_SHARE: f64 = 0.05;
const MIN_TRAIL_CELLS: f64 = 16.0;
const MAX_TRAIL: f64 = 3000.0;
/// To each length of that trail.
const POSES: f64 = 8.0;
pub(super) const SECONDS_A_POSE: f64 = 0.2;
const MAX_POSES: f64 = 3000.0;
/// As shares of the trail: the eye's usual height over its target, the most that it climbs to see that, and the least
/// that it is over the ground.
const HEIGHT: f64 = 0.4;
const MAX_HEIGHT: f64 = 1.5;
const CLEARANCE: f64 = 0.15;
/// It aims this far over the ground, to have some sky in view.
const AIM: f64 = 0.15;

/// `line` has at least two points, on the map.
pub(super) fn poses(line: &[DVec2], land: &Land) -> Vec<Pose> {
    let cell = land.scale().spacing.min_element();
    let extent = land.bounds().max.xz();
    let length: f64 = line.windows(2).map(|ends| ends[0].distance(ends[1])).sum();
    let trail =
        (TRAIL_SHARE * length).min(MAX_TRAIL).max(MIN_TRAIL_CELLS * cell).max(POSES * length / MAX_POSES);
    let legs = ((POSES * length / trail).ceil() as usize).max(POSES as usize);
    let targets = smoothed(&evenly_spaced(line, length, legs), 3);
    let headings = smoothed(&headings(&targets, 12), 10);
    let eyes = Vec::from_iter(
        targets.iter().zip(headings).map(|(target, heading)| target - DVec2::from_angle(heading) * trail),
    );

    let ground =
        |place: DVec2| land.height_at(place.clamp(DVec2::ZERO, extent)).unwrap_or(land.bounds().max.y);
    let along = |from: DVec2, to: DVec2| {
        let steps = (2.0 * from.distance(to) / cell).clamp(1.0, 256.0) as u32;
        (0..=steps)
            .map(move |step| f64::from(step) / f64::from(steps))
            .map(move |share| (share, ground(from.lerp(to, share))))
    };
    let target_heights = smoothed(&Vec::from_iter(targets.iter().copied().map(ground)), 3);
    let needed = Pool::for_all_cores().map(&Vec::from_iter(0..=legs), |&i| {
        let sight = along(targets[i], eyes[i]).filter(|&(share, _)| share > 0.2);
        let rise = sight.map(|(share, height)| (height - target_heights[i]) / share).fold(0.0, f64::max);
        let rise = (rise + CLEARANCE * trail).clamp(HEIGHT * trail, MAX_HEIGHT * trail);
        let leg = along(eyes[i], eyes[(i + 1).min(legs)]).map(|(_, height)| height + CLEARANCE * trail);
        leg.fold(target_heights[i] + rise, f64::max)
    });
    // Smoothing reaches less far than this does, so it leaves no pose below what its neighbours need.
    let highest = Vec::from_iter((0..=legs).map(|i| round(&needed, i, 7).fold(f64::MIN, f64::max)));
    let poses = smoothed(&highest, 3).into_iter().enumerate();
    poses
        .map(|(i, height)| Pose {
            eye: eyes[i].extend(height).xzy(),
            target: targets[i].extend(target_heights[i] + AIM * trail).xzy(),
        })
        .collect()
}

fn evenly_spaced(line: &[DVec2], length: f64, legs: usize) -> Vec<DVec2> {
    let mut segment = 0;
    let mut passed = 0.0;
    let point = |leg: usize| {
        let distance = length * leg as f64 / legs as f64;
        while segment + 2 < line.len() && passed + line[segment].distance(line[segment + 1]) < distance {
            passed += line[segment].distance(line[segment + 1]);
            segment += 1;
        }
        line[segment].move_towards(line[segment + 1], distance - passed)
    };
    (0..=legs).map(point).collect()
}

/// The way from `reach` points back to as many on, as angles that never jump by a turn.
fn headings(points: &[DVec2], reach: usize) -> Vec<f64> {
    let ways = (0..points.len())
        .map(|i| points[(i + reach).min(points.len() - 1)] - points[i.saturating_sub(reach)]);
    let unwound = ways.scan(0.0, |heading: &mut f64, way| {
        *heading += (way.to_angle() - *heading + PI).rem_euclid(TAU) - PI;
        Some(*heading)
    });
    unwound.collect()
}

/// Two running means, each of `radius` values to each side.
fn smoothed<T: Copy + Default + Add<Output = T> + Div<f64, Output = T>>(
    values: &[T],
    radius: usize,
) -> Vec<T> {
    let mean = |values: &[T]| {
        Vec::from_iter(
            (0..values.len())
                .map(|i| round(values, i, radius).fold(T::default(), T::add) / (2 * radius + 1) as f64),
        )
    };
    mean(&mean(values))
}

/// The first and the last go on for ever.
fn round<T: Copy>(values: &[T], middle: usize, radius: usize) -> impl Iterator<Item = T> {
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
            let poses = poses(&line, &land);
            for eye in (0..=2000).map(|step| pose_along(&poses, f64::from(step) / 2000.0).eye) {
                prop_assert!(eye.is_finite() && land.height_at(eye.xz()).is_none_or(|ground| eye.y > ground + 1.0));
            }
        }
    }
}
