//! A camera's path through time.

use glam::DVec2;

use super::circuit::{self, Clearing};
use super::pose::Pose;
use super::{curve, follow};
use crate::terrain::Land;

/// A smooth path through some poses, which takes a set time and then starts again.
///
/// ```
/// use drumlin::glam::UVec2;
/// use drumlin::{Flight, Grid, Land, Lens, Scale, Terrain, Wait};
///
/// # let heights = Grid::from_fn(UVec2::splat(257), |at| 14.0 * (at.x as f32 / 19.0).sin());
/// # let land = Land::from(Terrain::new(heights, Scale::default()).unwrap());
/// let tour = Flight::tour(&land, None).lasting(60.0);
/// // In each frame:
/// # let seconds = 12.5;
/// let camera = Lens::default().camera(tour.pose_at(seconds), &land, UVec2::new(1280, 720), Wait::Never);
/// # assert!(camera.eye.y > 0.0);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Flight {
    /// At least one.
    poses: Vec<Pose>,
    seconds: f64,
}

impl Flight {
    /// Passes through each pose in turn. Each leg takes the same time, so a repeated pose is a pause. If the last pose
    /// is the first, the flight is a smooth loop. `None` if there are no poses.
    pub fn through(poses: impl IntoIterator<Item = Pose>, seconds: f64) -> Option<Self> {
        let poses = Vec::from_iter(poses);
        (!poses.is_empty()).then_some(Self { poses, seconds })
    }

    /// A loop round the map, high enough to see over the land ahead, and above any [water](crate::Look::water). It takes
    /// two minutes, or longer on a map of more than 2048 cells a side. On streamed land, this waits for the tiles below.
    pub fn tour(land: &Land, water: Option<f64>) -> Self {
        Self::looping(circuit::poses(land, water, Clearing::GroundAhead))
    }

    /// The loop of [`tour`](Self::tour), flown low: it clears only the ground below. The benchmark flies this.
    pub fn circuit(land: &Land, water: Option<f64>) -> Self {
        Self::looping(circuit::poses(land, water, Clearing::GroundBelow))
    }

    fn looping(mut poses: Vec<Pose>) -> Self {
        let seconds = poses.len() as f64 * circuit::SECONDS_PER_POSE;
        poses.push(poses[0]);
        Self { poses, seconds }
    }

    /// Follows a line of world (x, z) points from behind and above, at a pace to watch. `None` if the line has fewer than
    /// two points, or no finite length. On streamed land, this waits for the tiles below.
    pub fn following(line: &[DVec2], land: &Land) -> Option<Self> {
        const MIN_SECONDS: f64 = 5.0;
        let poses = follow::poses(line, land)?;
        let seconds = (poses.len() as f64 * follow::SECONDS_PER_POSE).max(MIN_SECONDS);
        Some(Self { poses, seconds })
    }

    /// The same path, flown in another time. With no time, the flight stays at its first pose.
    #[must_use]
    pub fn lasting(self, seconds: f64) -> Self {
        Self { seconds, ..self }
    }

    /// How long the flight takes before it starts again.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// The poses that the flight passes through. A loop ends with its first.
    pub fn poses(&self) -> &[Pose] {
        &self.poses
    }

    /// The pose at a time after the start.
    pub fn pose_at(&self, seconds: f64) -> Pose {
        self.pose_along(seconds.rem_euclid(self.seconds) / self.seconds)
    }

    /// The pose at a share of the way, from 0 for the first to 1 for the last.
    pub fn pose_along(&self, share: f64) -> Pose {
        let share = if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) };
        curve::pose_along(&self.poses, share)
    }
}

#[cfg(test)]
mod tests {
    use glam::{UVec2, Vec3Swizzles};

    use super::*;
    use crate::terrain::{Grid, Scale, Terrain};

    /// Hills from -50 to 10.
    fn coast() -> Land {
        let heights = Grid::from_fn(UVec2::splat(257), |at| 30.0 * (at.x as f32 / 40.0).sin() - 20.0);
        Terrain::new(heights, Scale::default()).unwrap().into()
    }

    fn lowest_eye(flight: &Flight) -> f64 {
        (0..1000).map(|step| flight.pose_along(f64::from(step) / 1000.0).eye.y).fold(f64::MAX, f64::min)
    }

    #[test]
    fn a_loop_keeps_above_the_water_that_it_is_told_of() {
        let land = coast();
        for looped in [Flight::tour, Flight::circuit] {
            assert!(lowest_eye(&looped(&land, None)) < 0.0);
            assert!(lowest_eye(&looped(&land, Some(0.0))) > 5.0);
        }
    }

    #[test]
    fn a_flight_starts_again_and_any_time_gives_a_pose() {
        let line = ["0 9 0 0 0 -9", "100 9 0 100 0 -9"].map(|pose| pose.parse().unwrap());
        let flight = Flight::through(line, 8.0).unwrap();
        let flown = [2.0, 10.0, -2.0, f64::NAN, f64::INFINITY].map(|seconds| flight.pose_at(seconds).eye.x);
        assert_eq!(flown, [25.0, 25.0, 75.0, 0.0, 0.0]);
        assert_eq!(flight.pose_along(7.0).eye.x, 100.0);
        for seconds in [0.0, -1.0, f64::NAN] {
            assert_eq!(flight.clone().lasting(seconds).pose_at(2.5).eye.x, 0.0);
        }
    }

    #[test]
    fn there_is_no_flight_through_nothing_or_along_a_point() {
        let land = coast();
        let middle = land.bounds().centre().xz();
        assert_eq!(Flight::through([], 1.0), None);
        assert_eq!(Flight::following(&[middle], &land), None);
        assert_eq!(Flight::following(&[middle, DVec2::NAN], &land), None);
        assert!(Flight::following(&[middle, middle], &land).unwrap().pose_at(1.0).eye.is_finite());
    }
}
