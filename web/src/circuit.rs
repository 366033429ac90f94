//! A low loop over a map.

use std::f64::consts::TAU;

use drumlin::Land;
use drumlin::glam::{DVec2, DVec3, Vec3Swizzles};

const SECONDS: f64 = 120.0;
/// The ground is measured at this many stations, and the eye clears those within `REACH` of it.
const STATIONS: usize = 240;
const REACH: usize = 8;

pub struct Circuit {
    centre: DVec2,
    radii: DVec2,
    heights: Vec<f64>,
}

impl Circuit {
    pub fn over(land: &Land, water: Option<f64>) -> Self {
        let map = land.bounds();
        let centre = map.centre().xz();
        let radii = 0.33 * map.size().xz();
        let ground = |station: usize| {
            let place = centre + radii * DVec2::from_angle(TAU * station as f64 / STATIONS as f64);
            land.height_at(place).unwrap_or(map.max.y)
        };
        let heights = (STATIONS..2 * STATIONS).map(|station| {
            let highest =
                (station - REACH..=station + REACH).map(ground).fold(water.unwrap_or(f64::MIN), f64::max);
            highest + 0.1 * radii.max_element()
        });
        Self { centre, radii, heights: heights.collect() }
    }

    /// The eye, and the yaw that faces ahead and a little inwards.
    pub fn pose(&self, seconds: f64) -> (DVec3, f64) {
        let share = (seconds / SECONDS).rem_euclid(1.0) + 1.0;
        let position = share * STATIONS as f64;
        // Each station counts for less the further off it is, and the weights always come to 1.
        let weighted = (position as usize + 1 - REACH..=position as usize + REACH).map(|station| {
            self.heights[station % STATIONS] * (REACH as f64 - (station as f64 - position).abs())
                / REACH.pow(2) as f64
        });
        let [place, ahead] =
            [share, share + 0.25].map(|share| self.centre + self.radii * DVec2::from_angle(TAU * share));
        (place.extend(weighted.sum()).xzy(), (place.x - ahead.x).atan2(place.y - ahead.y))
    }
}
