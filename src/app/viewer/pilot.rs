//! Flying by keyboard and mouse.

use std::collections::HashSet;
use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec2, DVec3, EulerRot, Vec3Swizzles};
use winit::keyboard::KeyCode;

use crate::Terrain;
use crate::app::flight::Pose;

/// Keys by their place on the keyboard, so that WASD is the same shape in every layout, and the way that each
/// flies: to the right, straight up, and backwards.
const THRUST: [(KeyCode, DVec3); 10] = [
    (KeyCode::KeyW, DVec3::NEG_Z),
    (KeyCode::KeyS, DVec3::Z),
    (KeyCode::KeyA, DVec3::NEG_X),
    (KeyCode::KeyD, DVec3::X),
    (KeyCode::KeyE, DVec3::Y),
    (KeyCode::KeyQ, DVec3::NEG_Y),
    (KeyCode::ArrowUp, DVec3::NEG_Z),
    (KeyCode::ArrowDown, DVec3::Z),
    (KeyCode::ArrowLeft, DVec3::NEG_X),
    (KeyCode::ArrowRight, DVec3::X),
];
const SHIFT_BOOST: f64 = 4.0;

pub(super) struct Pilot {
    eye: DVec3,
    yaw: f64,
    pitch: f64,
    /// Set by the wheel.
    throttle: f64,
    held: HashSet<KeyCode>,
}

impl Pilot {
    pub fn new(pose: Pose) -> Self {
        let mut pilot = Self { eye: pose.eye, yaw: 0.0, pitch: 0.0, throttle: 1.0, held: HashSet::new() };
        pilot.jump_to(pose);
        pilot
    }

    pub fn jump_to(&mut self, Pose { eye, target }: Pose) {
        self.eye = eye;
        (self.yaw, self.pitch) = crate::lod::yaw_and_pitch(target - eye);
    }

    pub fn eye(&self) -> DVec3 {
        self.eye
    }

    pub fn rotation(&self) -> DQuat {
        DQuat::from_euler(EulerRot::YXZ, self.yaw, self.pitch, 0.0)
    }

    pub fn set_key(&mut self, key: KeyCode, down: bool) {
        if down {
            self.held.insert(key)
        } else {
            self.held.remove(&key)
        };
    }

    /// A window that has lost the keyboard never hears of keys coming up.
    pub fn release_keys(&mut self) {
        self.held.clear();
    }

    pub fn holds_shift(&self) -> bool {
        self.held.contains(&KeyCode::ShiftLeft) || self.held.contains(&KeyCode::ShiftRight)
    }

    pub fn is_thrusting(&self) -> bool {
        self.thrust() != DVec3::ZERO
    }

    /// Turns right and down by these angles.
    pub fn turn(&mut self, radians: DVec2) {
        self.yaw -= radians.x;
        self.pitch = (self.pitch - radians.y).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    pub fn change_throttle(&mut self, wheel_notches: f64) {
        self.throttle = (self.throttle * 1.25_f64.powf(wheel_notches)).clamp(1.0 / 64.0, 64.0);
    }

    /// Moves as the held keys say: faster the further from the land, and never into it.
    pub fn advance(&mut self, seconds: f64, terrain: &Terrain) {
        /// Speed follows height, so a slow frame is flown in short hops.
        const LONGEST_HOP: f64 = 0.02;
        let thrust = self.thrust();
        if thrust == DVec3::ZERO {
            return;
        }
        let direction = (self.rotation() * thrust.with_y(0.0) + DVec3::Y * thrust.y).normalize_or_zero();
        let boost = self.throttle * if self.holds_shift() { SHIFT_BOOST } else { 1.0 };
        let bounds = terrain.bounds();
        let map_size = bounds.size().max_element();
        let headroom = 0.1 * terrain.scale().spacing.min_element();
        let hops = (seconds / LONGEST_HOP).ceil();
        for _ in 0..hops as u32 {
            let below = terrain.height_at(self.eye.xz());
            let height =
                below.map_or_else(|| bounds.distance_to(self.eye), |ground| (self.eye.y - ground).abs());
            let speed = boost * (0.01 * map_size + height.min(map_size));
            self.eye += direction * speed * seconds / hops;
            if let Some(ground) = terrain.height_at(self.eye.xz()) {
                self.eye.y = self.eye.y.max(ground + headroom);
            }
        }
    }

    fn thrust(&self) -> DVec3 {
        THRUST.iter().filter(|(key, _)| self.held.contains(key)).map(|(_, way)| *way).sum()
    }
}

#[cfg(test)]
mod tests {
    use glam::UVec2;

    use super::*;
    use crate::{Grid, Scale};

    fn flown(spacing: f64, key: KeyCode, frames: u32, seconds: f64) -> DVec3 {
        let scale = Scale { spacing: DVec2::splat(spacing), ..Scale::default() };
        let plain = Terrain::new(Grid::from_fn(UVec2::splat(101), |_| 0.0), scale).unwrap();
        let eye = DVec3::new(50.0, 5.0, 90.0) * spacing;
        let mut pilot = Pilot::new(Pose { eye, target: eye + DVec3::NEG_Z });
        pilot.set_key(key, true);
        (0..frames).for_each(|_| pilot.advance(seconds / f64::from(frames), &plain));
        pilot.eye() / spacing
    }

    #[test]
    fn flight_depends_on_time_and_map_size_and_not_on_the_frame_rate() {
        let smooth = flown(1.0, KeyCode::KeyW, 240, 2.0);
        assert!(smooth.z < 85.0);
        assert!(smooth.distance(flown(1.0, KeyCode::KeyW, 3, 2.0)) < 1e-9);
        assert!(smooth.distance(flown(30.0, KeyCode::KeyW, 240, 2.0)) < 1e-9);
    }

    #[test]
    fn the_ground_stops_a_dive() {
        assert!((flown(1.0, KeyCode::KeyQ, 100, 20.0).y - 0.1).abs() < 1e-9);
    }
}
