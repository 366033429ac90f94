//! Flights: from a file or built in, a pose a frame or by the clock.

mod curve;
mod follow;
mod lens;
mod pose;

use std::f64::consts::TAU;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use glam::{DVec2, Vec3Swizzles};

use self::curve::pose_along;
pub(crate) use self::lens::Lens;
pub(crate) use self::pose::Pose;
use crate::pool::Pool;
use crate::terrain::{Land, Source};

/// Of a timed flight whose frames must be the same in every run.
pub(super) const USUAL_FPS: f64 = 30.0;

/// At least one pose. It starts again after the last.
#[derive(Clone, Debug)]
pub(super) struct Flight {
    poses: Vec<Pose>,
    /// Without it, frame i shows pose i.
    timing: Option<Timing>,
}

/// How a curve through the poses is flown.
#[derive(Clone, Copy, Debug)]
pub(super) struct Timing {
    pub seconds: f64,
    /// The frames to a second of the flight. Without it, the real clock decides where it can.
    pub fps: Option<f64>,
}

impl Flight {
    pub fn still(pose: Pose) -> Self {
        Self::through([pose])
    }

    pub fn through(poses: impl IntoIterator<Item = Pose>) -> Self {
        Self { poses: poses.into_iter().collect(), timing: None }
    }

    /// One pose a line. Blank lines, and anything after a `#`, are passed over.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes =
            std::fs::read(path).with_context(|| format!("cannot read the path {}", path.display()))?;
        let text = encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n");
        let lines = text.split(['\n', '\r']).map(|line| line.split('#').next().unwrap_or_default());
        let poses = (1..)
            .zip(lines)
            .filter(|(_, line)| line.contains(|letter: char| letter != ',' && !letter.is_whitespace()));
        let poses = poses.map(|(number, line)| {
            line.parse().map_err(|why| anyhow!("{}, line {number}: {why}", path.display()))
        });
        let poses: Vec<Pose> = poses.collect::<Result<_>>()?;
        ensure!(!poses.is_empty(), "{} has no poses; give one a line, as EX,EY,EZ,TX,TY,TZ", path.display());
        Ok(Self::through(poses))
    }

    /// The [`circuit`](Self::circuit) by the clock, high enough to see over what lies ahead, and at a pace
    /// to watch unless `seconds` says otherwise.
    pub fn tour(land: &Land, seconds: Option<f64>, fps: Option<f64>) -> Self {
        const SECONDS_A_POSE: f64 = 0.5;
        let Self { mut poses, .. } = Self::loop_over(land, &[0.0, 0.25, 0.5]);
        let seconds = seconds.unwrap_or(poses.len() as f64 * SECONDS_A_POSE);
        poses.push(poses[0]);
        Self::through(poses).timed(Timing { seconds, fps })
    }

    /// Along a line on the map, at a pace to watch unless `seconds` says otherwise.
    pub fn following(line: &[DVec2], land: &Land, seconds: Option<f64>, fps: Option<f64>) -> Self {
        let poses = follow::poses(line, land);
        let seconds = seconds.unwrap_or((poses.len() as f64 * follow::SECONDS_A_POSE).max(5.0));
        Self::through(poses).timed(Timing { seconds, fps })
    }

    pub fn timed(self, timing: Timing) -> Self {
        Self { timing: Some(timing), ..self }
    }

    /// A low loop round the map, looking ahead and a little inwards. On a larger map than `PACE_CELLS` it has more
    /// poses, to keep the same speed and height, and on a vast one it keeps to the middle.
    pub fn circuit(land: &Land) -> Self {
        Self::loop_over(land, &[0.0])
    }

    /// The eye clears the ground at each of these shares of the way to its target.
    fn loop_over(land: &Land, shares: &[f64]) -> Self {
        const PACE_CELLS: f64 = 2048.0;
        const MAX_CELLS: f64 = 16_384.0;
        const MIN_POSES: usize = 240;
        /// Poses before and after, whose ground the eye must also clear.
        const FORESIGHT: usize = 8;
        let bounds = land.bounds();
        let cells = land.cells().as_dvec2().min(DVec2::splat(MAX_CELLS));
        let size = cells * land.scale().spacing;
        let stretch = (cells.max_element() / PACE_CELLS).max(1.0);
        let count = (MIN_POSES as f64 * stretch) as usize;
        let place = |pose: usize| {
            bounds.centre().xz() + 0.33 * size * DVec2::from_angle(TAU * pose as f64 / count as f64)
        };
        let around = |pose: usize| pose + count - FORESIGHT..=pose + count + FORESIGHT;
        let ahead = |pose: usize| place(pose + count / 5) - place(pose);
        let ground = Pool::for_all_cores().map(&Vec::from_iter(0..count), |&pose| {
            let heights = shares.iter().map(|share| land.height_at(place(pose) + share * ahead(pose)));
            heights.map(|height| height.unwrap_or(bounds.max.y)).fold(f64::MIN, f64::max)
        });
        let highest = |pose| around(pose).map(|near| ground[near % count]).fold(f64::MIN, f64::max);
        let poses = (0..count).map(|pose| {
            let ground = around(pose).map(highest).sum::<f64>() / (2 * FORESIGHT + 1) as f64;
            let eye = place(pose).extend(ground + 0.02 * size.max_element() / stretch).xzy();
            let ahead = ahead(pose);
            Pose { eye, target: eye + ahead.extend(-0.2 * ahead.length()).xzy() }
        });
        Self::through(poses)
    }

    /// At most `count` of the frames, evenly spread.
    pub fn thinned_to(&self, count: usize) -> Self {
        let count = count.clamp(1, self.frames()) as u64;
        let frames = self.frames() as u64;
        Self::through((0..count).map(|i| self.pose((i * frames / count) as usize)))
    }

    /// What the first `frames` frames show.
    pub fn first(&self, frames: usize) -> Self {
        Self::through((0..frames.clamp(1, self.frames())).map(|frame| self.pose(frame)))
    }

    /// How many there are before it starts again.
    pub fn frames(&self) -> usize {
        let timed = |Timing { seconds, fps }| ((seconds * fps.unwrap_or(USUAL_FPS)).round() as usize).max(1);
        self.timing.map_or(self.poses.len(), timed)
    }

    /// The same in every run. The last frame shows the last pose.
    pub fn pose(&self, frame: usize) -> Pose {
        let frame = frame % self.frames();
        let last = self.frames() - 1;
        match self.timing {
            Some(_) => pose_along(&self.poses, frame as f64 / last.max(1) as f64),
            None => self.poses[frame],
        }
    }

    /// How long it lasts, if it goes by the real clock.
    pub fn live_seconds(&self) -> Option<f64> {
        self.timing.filter(|timing| timing.fps.is_none()).map(|timing| timing.seconds)
    }

    /// For a frame that is drawn `flown` after the first.
    pub fn live_pose(&self, frame: usize, flown: Duration) -> Pose {
        let by_clock = |seconds| pose_along(&self.poses, flown.as_secs_f64() % seconds / seconds);
        self.live_seconds().map_or_else(|| self.pose(frame), by_clock)
    }
}
