//! Poses, and flights made of them: from a file, or built in.

use std::f64::consts::TAU;
use std::fmt;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, ensure};
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use crate::lod::Camera;
use crate::pool::Pool;
use crate::terrain::{Land, Source, Terrain, Wait};

/// An eye and the point that it looks at, in world units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pose {
    pub eye: DVec3,
    pub target: DVec3,
}

impl Pose {
    pub fn overlooking(land: &Land, viewport: UVec2) -> Self {
        let camera = Camera::overlooking(land, viewport);
        Self { eye: camera.eye, target: camera.eye + camera.forward() * camera.far / 2.0 }
    }

    pub fn camera(self, land: &Land, viewport: UVec2, wait: Wait) -> Camera {
        Camera::looking_at(self.eye, self.target, viewport).clipped_with(land, wait)
    }
}

impl FromStr for Pose {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let words = text
            .split(|letter: char| letter == ',' || letter.is_whitespace())
            .filter(|word| !word.is_empty());
        let numbers = words.map(|word| match word.parse::<f64>() {
            Ok(number) if number.abs() <= Terrain::WORLD_LIMIT => Ok(number),
            Ok(number) if number.is_finite() => Err(format!("{word} is beyond {:e}", Terrain::WORLD_LIMIT)),
            _ => Err(format!("{:?} is not a finite number", word.chars().take(24).collect::<String>())),
        });
        let numbers: Vec<f64> = numbers.collect::<Result<_, _>>()?;
        let [ex, ey, ez, tx, ty, tz] = numbers[..] else {
            return Err(format!("a pose is six numbers, EX,EY,EZ,TX,TY,TZ, and this has {}", numbers.len()));
        };
        let (eye, target) = (DVec3::new(ex, ey, ez), DVec3::new(tx, ty, tz));
        if eye == target {
            return Err("the eye is at its target, so it faces nowhere; move one of them".into());
        }
        Ok(Self { eye, target })
    }
}

impl fmt::Display for Pose {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { eye, target } = self;
        write!(formatter, "{},{},{},{},{},{}", eye.x, eye.y, eye.z, target.x, target.y, target.z)
    }
}

/// At least one pose. Frame i shows pose i, and starts again after the last.
#[derive(Clone, Debug)]
pub(super) struct Flight(Vec<Pose>);

impl Flight {
    pub fn still(pose: Pose) -> Self {
        Self(vec![pose])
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
        Ok(Self(poses))
    }

    /// A low loop round the map, looking ahead and a little inwards. On a larger map than `PACE_CELLS` it has more
    /// poses, to keep the same speed and height, and on a vast one it keeps to the middle.
    pub fn circuit(land: &Land) -> Self {
        const PACE_CELLS: f64 = 2048.0;
        const MOST_CELLS: f64 = 16_384.0;
        const LEAST_POSES: usize = 240;
        /// Poses before and after, whose ground the eye must also clear.
        const FORESIGHT: usize = 8;
        let (bounds, cells) = (land.bounds(), land.cells().as_dvec2().min(DVec2::splat(MOST_CELLS)));
        let (size, stretch) = (cells * land.scale().spacing, (cells.max_element() / PACE_CELLS).max(1.0));
        let count = (LEAST_POSES as f64 * stretch) as usize;
        let place = |pose: usize| {
            bounds.centre().xz() + 0.33 * size * DVec2::from_angle(TAU * pose as f64 / count as f64)
        };
        let around = |pose: usize| pose + count - FORESIGHT..=pose + count + FORESIGHT;
        let ground = Pool::for_all_cores()
            .map(&Vec::from_iter(0..count), |&pose| land.height_at(place(pose)).unwrap_or(bounds.max.y));
        let highest = |pose| around(pose).map(|near| ground[near % count]).fold(f64::MIN, f64::max);
        let poses = (0..count).map(|pose| {
            let ground = around(pose).map(highest).sum::<f64>() / (2 * FORESIGHT + 1) as f64;
            let eye = place(pose).extend(ground + 0.02 * size.max_element() / stretch).xzy();
            let ahead = place(pose + count / 5) - place(pose);
            Pose { eye, target: eye + ahead.extend(-0.2 * ahead.length()).xzy() }
        });
        Self(poses.collect())
    }

    /// At most `count` of the poses, evenly spread.
    pub fn thinned_to(&self, count: usize) -> Self {
        let count = count.clamp(1, self.0.len());
        Self((0..count).map(|i| self.0[i * self.0.len() / count]).collect())
    }

    /// What the first `frames` frames show.
    pub fn first(&self, frames: usize) -> Self {
        Self(self.0[..frames.clamp(1, self.0.len())].to_vec())
    }

    pub fn poses(&self) -> &[Pose] {
        &self.0
    }

    pub fn pose(&self, frame: usize) -> Pose {
        self.0[frame % self.0.len()]
    }
}
