//! The poses of a loop round the map, looking ahead and a little inwards.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use glam::{DVec2, Vec3Swizzles};

use super::pose::Pose;
use crate::pool::Pool;
use crate::terrain::{Land, Source};

pub(super) const SECONDS_PER_POSE: f64 = 0.5;
/// A map of up to `BASE_CELLS` a side has `BASE_POSES`. A larger one has more, to keep the same speed and height.
const BASE_CELLS: f64 = 2048.0;
const BASE_POSES: f64 = 240.0;
/// On a larger map than this, the loop keeps to the middle.
const MAX_CELLS: f64 = 16_384.0;
/// The loop's radius, and the eye's height over the ground, as shares of the map's size.
const RADIUS: f64 = 0.33;
const HEIGHT: f64 = 0.02;
/// The line of sight falls by this share of its length.
const DOWNWARD_SLOPE: f64 = 0.2;
/// The eye also clears the ground of this many poses before and after its own.
const NEIGHBOURS: usize = 8;

/// Which ground the eye keeps above.
#[derive(Clone, Copy)]
pub(super) enum Clearing {
    GroundBelow,
    /// The ground below, and up to half way to the point that the eye faces.
    GroundAhead,
}

/// Evenly spaced places on an ellipse. Their numbers wrap round.
struct Ring {
    centre: DVec2,
    radii: DVec2,
    count: usize,
}

/// The last pose is the one before the first.
pub(super) fn poses(land: &Land, water: Option<f64>, clearing: Clearing) -> Vec<Pose> {
    let cells = land.cells().as_dvec2().min(DVec2::splat(MAX_CELLS));
    let size = cells * land.scale().spacing;
    let stretch = (cells.max_element() / BASE_CELLS).max(1.0);
    let ring = Ring {
        centre: land.bounds().centre().xz(),
        radii: RADIUS * size,
        count: (BASE_POSES * stretch) as usize,
    };
    let height = HEIGHT * size.max_element() / stretch;

    let indices = Vec::from_iter(0..ring.count);
    let floors = Pool::for_all_cores()
        .map(&indices, |&index| ring.highest_ground(index, land, clearing).max(water.unwrap_or(f64::MIN)));
    let pose = |index| {
        let eye = ring.place(index).extend(ring.smoothed_floor(index, &floors) + height).xzy();
        let ahead = ring.ahead(index);
        Pose { eye, target: eye + ahead.extend(-DOWNWARD_SLOPE * ahead.length()).xzy() }
    };
    indices.into_iter().map(pose).collect()
}

impl Ring {
    fn place(&self, index: usize) -> DVec2 {
        self.centre + self.radii * DVec2::from_angle(TAU * index as f64 / self.count as f64)
    }

    /// From a place to the one that its pose faces, a fifth of the way further round.
    fn ahead(&self, index: usize) -> DVec2 {
        self.place(index + self.count / 5) - self.place(index)
    }

    fn neighbours(&self, index: usize) -> RangeInclusive<usize> {
        index + self.count - NEIGHBOURS..=index + self.count + NEIGHBOURS
    }

    fn highest_ground(&self, index: usize, land: &Land, clearing: Clearing) -> f64 {
        let shares_ahead: &[f64] = match clearing {
            Clearing::GroundBelow => &[0.0],
            Clearing::GroundAhead => &[0.0, 0.25, 0.5],
        };
        let ground = |share: &f64| {
            land.height_at(self.place(index) + share * self.ahead(index)).unwrap_or(land.bounds().max.y)
        };
        shares_ahead.iter().map(ground).fold(f64::MIN, f64::max)
    }

    /// A running mean of a running maximum, which is smooth and never below the place's own floor.
    fn smoothed_floor(&self, index: usize, floors: &[f64]) -> f64 {
        let highest_near =
            |index| self.neighbours(index).map(|near| floors[near % self.count]).fold(f64::MIN, f64::max);
        self.neighbours(index).map(highest_near).sum::<f64>() / (2 * NEIGHBOURS + 1) as f64
    }
}
