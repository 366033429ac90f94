//! Which pose each frame of a run shows.

use std::time::Duration;

use crate::navigation::{Flight, Pose};
use crate::terrain::Land;

/// The frames to a second of a flight, where they must be the same in every run and `--fps` does not say.
pub(super) const DEFAULT_FPS: f64 = 30.0;

/// The poses of a run's frames. They start again after the last.
#[derive(Clone, Debug)]
pub(super) enum Playback {
    /// Frame i shows pose i. There is at least one.
    PosePerFrame(Vec<Pose>),
    Timed {
        flight: Flight,
        /// The frames to a second of the flight. With `None`, the real clock decides, unless pictures are saved.
        fps: Option<f64>,
    },
}

impl Playback {
    pub fn still(pose: Pose) -> Self {
        Self::PosePerFrame(vec![pose])
    }

    /// The built-in circuit, a pose a frame. It ignores water, so that a benchmark's poses depend on the land alone.
    pub fn circuit(land: &Land) -> Self {
        let mut poses = Flight::circuit(land, None).poses().to_vec();
        // The loop's last pose is its first again.
        poses.pop();
        Self::PosePerFrame(poses)
    }

    /// The built-in tour, at its own pace.
    pub fn tour(land: &Land, fps: Option<f64>) -> Self {
        Self::Timed { flight: Flight::tour(land, None), fps }
    }

    /// At most `count` of the frames, evenly spread.
    pub fn thinned_to(&self, count: usize) -> Self {
        let count = count.clamp(1, self.frames()) as u64;
        let frames = self.frames() as u64;
        Self::PosePerFrame((0..count).map(|i| self.pose((i * frames / count) as usize)).collect())
    }

    /// At most `count` of the frames, from the start.
    pub fn first(&self, count: usize) -> Self {
        Self::PosePerFrame((0..count.clamp(1, self.frames())).map(|frame| self.pose(frame)).collect())
    }

    /// How many frames there are before the poses start again.
    pub fn frames(&self) -> usize {
        match self {
            Self::PosePerFrame(poses) => poses.len(),
            Self::Timed { flight, fps } => {
                ((flight.seconds() * fps.unwrap_or(DEFAULT_FPS)).round() as usize).max(1)
            }
        }
    }

    /// A frame's pose, which is the same in every run. The last frame shows the last pose.
    pub fn pose(&self, frame: usize) -> Pose {
        let frame = frame % self.frames();
        let last = self.frames() - 1;
        match self {
            Self::PosePerFrame(poses) => poses[frame],
            Self::Timed { flight, .. } => flight.pose_along(frame as f64 / last.max(1) as f64),
        }
    }

    /// The flight, if it goes by the real clock.
    pub fn live_flight(&self) -> Option<&Flight> {
        match self {
            Self::Timed { flight, fps: None } => Some(flight),
            _ => None,
        }
    }

    /// The pose of a frame that is drawn `flown` after the first.
    pub fn live_pose(&self, frame: usize, flown: Duration) -> Pose {
        match self.live_flight() {
            Some(flight) => flight.pose_at(flown.as_secs_f64()),
            None => self.pose(frame),
        }
    }
}
