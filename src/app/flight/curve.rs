//! A smooth curve through poses: a Catmull-Rom spline whose tangents are shortened so that it does not overshoot.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3};

use super::pose::Pose;
use crate::lod::{turned_by, yaw_and_pitch};

/// The pose a `share` of the way along, from 0 to 1. Each leg takes the same time, so a repeated pose is a pause.
/// If the last pose is the first, the curve is smooth there too.
pub(super) fn pose_along(poses: &[Pose], share: f64) -> Pose {
    let legs = poses.len() - 1;
    if legs == 0 {
        return poses[0];
    }
    let position = share * legs as f64;
    let leg = (position as usize).min(legs - 1);
    let from = poses[leg];
    let to = poses[leg + 1];
    let progress = position - leg as f64;
    let is_loop = poses[0] == poses[legs];
    let before = leg.checked_sub(1).or(is_loop.then(|| legs - 1)).map(|index| poses[index]);
    let after = poses.get(leg + 2).copied().or(is_loop.then(|| poses[1]));
    let steps = |step: fn(Pose, Pose) -> DVec3| {
        let this = step(from, to);
        [before.map_or(this, |before| step(before, from)), this, after.map_or(this, |after| step(to, after))]
    };

    let eye = from.eye + hermite(steps(|from, to| to.eye - from.eye), progress);
    // Following a target that passes underneath would whip the view round.
    if from.target == to.target && turn(from, to).x.abs() < TAU / 3.0 && eye != from.target {
        return Pose { eye, target: from.target };
    }
    let heading = heading(from) + hermite(steps(turn), progress).truncate();
    let ahead = turned_by(heading.x, heading.y) * DVec3::NEG_Z;
    Pose { eye, target: eye + ahead * from.eye.distance(from.target).max(eye.length()) }
}

/// Yaw in x and pitch in y.
fn heading(pose: Pose) -> DVec2 {
    yaw_and_pitch(pose.target - pose.eye).into()
}

/// The shorter way round.
fn turn(from: Pose, to: Pose) -> DVec3 {
    let turn = heading(to) - heading(from);
    DVec3::new((turn.x + PI).rem_euclid(TAU) - PI, turn.y, 0.0)
}

/// How far the curve has gone part of the way through a step, given the steps before and after.
fn hermite([before, step, after]: [DVec3; 3], t: f64) -> DVec3 {
    tangent(before, step) * t * (1.0 - t).powi(2) + step * t * t * (3.0 - 2.0 * t)
        - tangent(step, after) * t * t * (1.0 - t)
}

/// In y it keeps between the two ends of each step (Fritsch and Carlson, 1980), so a low pose is not a dive.
fn tangent(arriving: DVec3, leaving: DVec3) -> DVec3 {
    let mean = ((arriving + leaving) / 2.0).clamp_length_max(2.0 * arriving.length().min(leaving.length()));
    let steepest =
        if arriving.y * leaving.y > 0.0 { 2.0 * arriving.y.abs().min(leaving.y.abs()) } else { 0.0 };
    mean.with_y(mean.y.clamp(-steepest, steepest))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn poses(text: &str) -> Vec<Pose> {
        text.split(';').map(|pose| pose.parse().unwrap()).collect()
    }

    fn ahead(pose: Pose) -> DVec3 {
        (pose.target - pose.eye).normalize()
    }

    #[test]
    fn a_loop_passes_through_each_pose_with_no_jolt_and_never_below_them() {
        let poses = poses(
            "0 90 0 0 0 -99; 900 10 0 999 9 0; 950 10 40 0 0 999; 0 500 800 -99 400 790; 0 90 0 0 0 -99",
        );
        for (index, &pose) in poses.iter().enumerate() {
            let flown = pose_along(&poses, index as f64 / 4.0);
            assert!(flown.eye.abs_diff_eq(pose.eye, 1e-9) && ahead(flown).abs_diff_eq(ahead(pose), 1e-9));
        }
        const STEPS: u32 = 40_000;
        for step in 0..STEPS {
            let [a, b, c] =
                [0, 1, 2].map(|next| pose_along(&poses, f64::from((step + next) % STEPS) / f64::from(STEPS)));
            // A corner in a straight flight would change its step by about 0.1, and its direction by 1e-4.
            assert!((a.eye + c.eye - 2.0 * b.eye).length() < 1e-4, "{step}");
            assert!((ahead(a) + ahead(c) - 2.0 * ahead(b)).length() < 1e-6, "{step}");
            assert!((10.0..=500.0).contains(&a.eye.y));
        }
    }

    #[test]
    fn two_poses_make_a_steady_line_and_turn_the_shorter_way() {
        let quarter = pose_along(&poses("0 0 0 -1 0 9; 40 8 0 41 8 9"), 0.25);
        assert!(quarter.eye.abs_diff_eq(DVec3::new(10.0, 2.0, 0.0), 1e-9) && ahead(quarter).z > 0.99);
    }

    #[test]
    fn a_repeated_pose_is_a_pause_and_a_shared_target_stays_in_the_middle() {
        let poses = poses("0 9 0 5 0 5; 50 9 0 5 0 5; 50 9 0 5 0 5; 50 9 90 5 0 5");
        assert_eq!(pose_along(&poses, 0.45), poses[1]);
        assert_eq!(pose_along(&poses, 0.8).target, poses[0].target);
        assert_eq!(pose_along(&poses[..1], 0.7), poses[0]);
        let overhead = self::poses("0 9 5 5 0 5; 10 9 5 5 0 5");
        assert!(
            ahead(pose_along(&overhead, 0.49))
                .with_y(0.0)
                .angle_between(ahead(pose_along(&overhead, 0.51)).with_y(0.0))
                < 0.1
        );
    }
}
