//! A smooth curve through poses: a Catmull-Rom spline whose tangents are shortened so that it does not overshoot.

use std::f64::consts::{PI, TAU};

use glam::DVec3;

use super::orientation::Orientation;
use super::pose::Pose;

/// A leg that turns further than this does not keep its target in the middle. Following a target that passes underneath
/// would whip the view round.
const MAX_TRACKING_TURN: f64 = TAU / 3.0;

/// The part of the curve between two poses, with their neighbours where they have them.
struct Leg {
    before: Option<Pose>,
    from: Pose,
    to: Pose,
    after: Option<Pose>,
}

/// The pose a `share` of the way along, from 0 to 1. Each leg has the same share, so a repeated pose is a pause.
/// If the last pose is the first, the curve is smooth there too.
pub(super) fn pose_along(poses: &[Pose], share: f64) -> Pose {
    let legs = poses.len() - 1;
    if legs == 0 {
        return poses[0];
    }
    let position = share * legs as f64;
    let index = (position as usize).min(legs - 1);
    Leg::new(poses, index).pose(position - index as f64)
}

impl Leg {
    fn new(poses: &[Pose], index: usize) -> Self {
        let last = poses.len() - 1;
        let is_loop = poses[0] == poses[last];
        let before = if index > 0 { Some(poses[index - 1]) } else { is_loop.then(|| poses[last - 1]) };
        let after = if index + 1 < last { Some(poses[index + 2]) } else { is_loop.then(|| poses[1]) };
        Self { before, from: poses[index], to: poses[index + 1], after }
    }

    /// `progress` runs from 0 to 1.
    fn pose(&self, progress: f64) -> Pose {
        let Self { from, to, .. } = *self;
        let eye = from.eye + self.change_so_far(|from, to| to.eye - from.eye, progress);
        let tracks_target = from.target == to.target && turn(from, to).x.abs() < MAX_TRACKING_TURN;
        if tracks_target && eye != from.target {
            return Pose { eye, target: from.target };
        }
        let start = from.orientation();
        let turned = self.change_so_far(turn, progress);
        let ahead = Orientation { yaw: start.yaw + turned.x, pitch: start.pitch + turned.y }.ahead();
        Pose { eye, target: eye + ahead * from.eye.distance(from.target).max(eye.length()) }
    }

    /// How much of the `change` from one pose to the next has been made at `t`, by a cubic Hermite spline.
    fn change_so_far(&self, change: fn(Pose, Pose) -> DVec3, t: f64) -> DVec3 {
        let step = change(self.from, self.to);
        let step_before = self.before.map_or(step, |before| change(before, self.from));
        let step_after = self.after.map_or(step, |after| change(self.to, after));
        let start_tangent = tangent(step_before, step);
        let end_tangent = tangent(step, step_after);
        start_tangent * t * (1.0 - t).powi(2) + step * t * t * (3.0 - 2.0 * t)
            - end_tangent * t * t * (1.0 - t)
    }
}

/// The change of yaw in x, the shorter way round, and the change of pitch in y.
fn turn(from: Pose, to: Pose) -> DVec3 {
    let from = from.orientation();
    let to = to.orientation();
    DVec3::new(shorter_way_round(to.yaw - from.yaw), to.pitch - from.pitch, 0.0)
}

/// The same turn, between -π and π.
pub(super) fn shorter_way_round(radians: f64) -> f64 {
    (radians + PI).rem_euclid(TAU) - PI
}

/// The tangent between two steps. Its y is limited so that the curve keeps between the heights of each step's ends
/// (Fritsch and Carlson, 1980), and so a low pose is not a dive.
fn tangent(arriving: DVec3, leaving: DVec3) -> DVec3 {
    let mean = ((arriving + leaving) / 2.0).clamp_length_max(2.0 * arriving.length().min(leaving.length()));
    let is_monotonic = arriving.y * leaving.y > 0.0;
    let steepest = if is_monotonic { 2.0 * arriving.y.abs().min(leaving.y.abs()) } else { 0.0 };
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
