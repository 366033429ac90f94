//! Flying, walking and orbiting by hand.

use std::collections::HashSet;
use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec2, DVec3, FloatExt, Vec3Swizzles};

use super::keys::thrust_of;
use crate::app::flight::Pose;
use crate::app::platform::{Key, Sticks};
use crate::lod::{turned_by, yaw_and_pitch};
use crate::terrain::{Bounds, Land, Source};

const SHIFT_BOOST: f64 = 4.0;
/// With the right stick at full tilt, in radians a second.
const STICK_TURN_RATE: f64 = 2.0;
const EYE_HEIGHT: f64 = 1.7;
/// Brisk, since maps are large. In eye heights a second.
const WALKING_SPEED: f64 = 5.0;
/// Speed follows height, so a climb at full speed would run away. Straight up has this share of it.
const CLIMB_SHARE: f64 = 0.25;
/// Flying goes no further from the land than this many times its width.
const RANGE: f64 = 1.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Movement {
    Flying,
    Walking,
    /// Round this point.
    Orbiting(DVec3),
}

pub(super) struct Pilot {
    pub movement: Movement,
    eye: DVec3,
    yaw: f64,
    pitch: f64,
    /// Set by the wheel.
    throttle: f64,
    held: HashSet<Key>,
    pub sticks: Sticks,
}

impl Pilot {
    pub fn new(pose: Pose) -> Self {
        let mut pilot = Self {
            movement: Movement::Flying,
            eye: pose.eye,
            yaw: 0.0,
            pitch: 0.0,
            throttle: 1.0,
            held: HashSet::new(),
            sticks: Sticks::default(),
        };
        pilot.jump_to(pose);
        pilot
    }

    pub fn jump_to(&mut self, Pose { eye, target }: Pose) {
        self.movement = Movement::Flying;
        self.eye = eye;
        (self.yaw, self.pitch) = yaw_and_pitch(target - eye);
    }

    /// Stands on the ground below, or from off the map, at `landing`.
    pub fn start_walking(&mut self, land: &Land, landing: DVec3) {
        if land.scale().position_on(land.cells(), self.eye.xz()).is_none() {
            self.eye = landing;
        }
        self.movement = Movement::Walking;
        self.pitch = 0.0;
    }

    pub fn eye(&self) -> DVec3 {
        self.eye
    }

    pub fn yaw_and_pitch(&self) -> (f64, f64) {
        (self.yaw, self.pitch)
    }

    pub fn pose(&self) -> Pose {
        Pose::facing(self.eye, self.rotation() * DVec3::NEG_Z)
    }

    /// Over a map, forwards is up the picture.
    pub fn keep_level(&mut self) {
        self.pitch = 0.0;
    }

    /// Moves to the right and backwards by these lengths.
    pub fn slide(&mut self, lengths: DVec2, land: &Land) {
        self.fly_to(
            self.eye + DQuat::from_rotation_y(self.yaw) * lengths.extend(0.0).xzy(),
            false,
            &land.bounds(),
        );
    }

    pub fn rotation(&self) -> DQuat {
        turned_by(self.yaw, self.pitch)
    }

    pub fn set_key(&mut self, key: Key, down: bool) {
        if down {
            self.held.insert(key)
        } else {
            self.held.remove(&key)
        };
    }

    /// A window that has lost the keyboard never hears of keys coming up.
    pub fn release_controls(&mut self) {
        self.held.clear();
        self.sticks = Sticks::default();
    }

    /// Whether a key or a stick is moving or turning it.
    pub fn is_steered(&self) -> bool {
        self.thrust() != DVec3::ZERO || self.sticks.right != DVec2::ZERO
    }

    /// Turns right and down by these angles. In orbit the eye swings round, and the pivot keeps its place in view.
    pub fn turn(&mut self, radians: DVec2) {
        let before = self.rotation();
        self.yaw -= radians.x;
        self.pitch = (self.pitch - radians.y).clamp(-FRAC_PI_2, FRAC_PI_2);
        if let Movement::Orbiting(pivot) = self.movement {
            self.eye = pivot + self.rotation() * before.inverse() * (self.eye - pivot);
        }
    }

    /// Zooms in orbit, and otherwise changes the speed.
    pub fn roll_wheel(&mut self, notches: f64, land: &Land) {
        let factor = 1.25_f64.powf(notches);
        match self.movement {
            Movement::Orbiting(pivot) => {
                let distances =
                    (land.scale().spacing.min_element(), 20.0 * land.bounds().size().max_element());
                self.eye = pivot + ((self.eye - pivot) / factor).clamp_length(distances.0, distances.1);
            }
            Movement::Flying | Movement::Walking => {
                self.throttle = (self.throttle * factor).clamp(1.0 / 64.0, 64.0)
            }
        }
    }

    /// Comes `spread` times nearer to a point, and moves level so that the point slides right and down the picture
    /// by about these angles.
    pub fn pinch(&mut self, point: DVec3, spread: f64, slide: DVec2, land: &Land) {
        let away = (self.eye - point) / spread;
        let aside = DQuat::from_rotation_y(self.yaw) * DVec3::new(-slide.x, 0.0, -slide.y) * away.length();
        self.fly_to(point + away + aside, false, &land.bounds());
    }

    /// Moves as the keys and sticks say: in flight, faster the further from the land. Then gets out of the ground.
    pub fn advance(
        &mut self,
        seconds: f64,
        hurry: bool,
        land: &Land,
        floor_at: impl Fn(DVec2) -> Option<f64>,
    ) {
        /// Speed follows height, so a slow frame is flown in short hops.
        const LONGEST_HOP: f64 = 0.02;
        let thrust = self.thrust();
        let bounds = land.bounds();
        let cell = land.scale().spacing.min_element();
        // Squared, so that a small tilt aims finely.
        let look = self.sticks.right * self.sticks.right.length();
        if look != DVec2::ZERO {
            self.turn(look * STICK_TURN_RATE * seconds);
        }
        let boost = self.throttle * thrust.length().min(1.0) * if hurry { SHIFT_BOOST } else { 1.0 };
        let eye_height = EYE_HEIGHT * land.metre();
        let crawl = 0.01 * bounds.size().max_element().min(4096.0 * cell);
        let hops = if thrust == DVec3::ZERO { 1.0 } else { (seconds / LONGEST_HOP).ceil().max(1.0) };
        for _ in 0..hops as u32 {
            if self.movement == Movement::Walking {
                let direction = DQuat::from_rotation_y(self.yaw) * thrust.with_y(0.0).normalize_or_zero();
                self.eye += direction * boost * WALKING_SPEED * eye_height * seconds / hops;
                self.eye = self.eye.clamp(bounds.min, bounds.max);
            } else {
                let direction =
                    (self.rotation() * thrust.with_y(0.0) + DVec3::Y * thrust.y).normalize_or_zero();
                let below = floor_at(self.eye.xz());
                let height =
                    below.map_or_else(|| bounds.distance_to(self.eye), |ground| (self.eye.y - ground).abs());
                let speed = boost * (crawl + height.min(bounds.size().max_element()));
                let share = 1.0_f64.lerp(CLIMB_SHARE, direction.y.max(0.0));
                self.fly_to(self.eye + direction * speed * share * seconds / hops, thrust.y != 0.0, &bounds);
            }
            if let Some(ground) = floor_at(self.eye.xz()) {
                self.eye.y = if self.movement == Movement::Walking {
                    ground + eye_height
                } else {
                    self.eye.y.max(ground + eye_height.min(0.1 * cell))
                };
            }
        }
    }

    /// With `keeps_aim`, tilts so that the land's far side stays where it is in the picture.
    fn fly_to(&mut self, eye: DVec3, keeps_aim: bool, land: &Bounds) {
        let nearest = eye.clamp(land.min, land.max);
        let range = land.distance_to(self.eye).max(RANGE * land.size().max_element());
        let eye = nearest + (eye - nearest).clamp_length_max(range);
        if keeps_aim {
            let across = ((eye - land.centre()).abs() + land.size() / 2.0).xz().length();
            let dip = |eye: DVec3| (eye.y - land.max.y).max(0.0).atan2(across);
            self.pitch = (self.pitch + dip(self.eye) - dip(eye)).clamp(-FRAC_PI_2, FRAC_PI_2);
        }
        self.eye = eye;
    }

    fn thrust(&self) -> DVec3 {
        let keys = self.held.iter().copied().filter_map(thrust_of);
        let Sticks { left, triggers, .. } = self.sticks;
        (keys.sum::<DVec3>() + left.extend(triggers).xzy()).clamp(DVec3::NEG_ONE, DVec3::ONE)
    }
}

#[cfg(test)]
mod tests {
    use glam::UVec2;

    use super::*;
    use crate::terrain::{Grid, Scale, Terrain};

    /// A ramp that climbs northwards from 0, and a pilot who faces up it.
    fn on_a_ramp(spacing: f64, slope: f32) -> (Land, Pilot) {
        let scale = Scale { spacing: DVec2::splat(spacing), height_unit: spacing, height_offset: 0.0 };
        let ramp =
            Terrain::new(Grid::from_fn(UVec2::splat(201), |at| slope * (200 - at.y) as f32), scale).unwrap();
        let eye = DVec3::new(100.0, 5.0, 200.0) * spacing;
        (ramp.into(), Pilot::new(Pose { eye, target: eye + DVec3::NEG_Z }))
    }

    fn flown(spacing: f64, key: char, frames: u32, seconds: f64) -> DVec3 {
        let (plain, mut pilot) = on_a_ramp(spacing, 0.0);
        pilot.set_key(Key::Character(key), true);
        (0..frames).for_each(|_| {
            pilot.advance(seconds / f64::from(frames), false, &plain, |at| plain.height_at(at))
        });
        pilot.eye() / spacing
    }

    #[test]
    fn flight_depends_on_time_and_map_size_and_not_on_the_frame_rate() {
        let smooth = flown(1.0, 'w', 240, 2.0);
        assert!(smooth.z < 190.0);
        assert!(smooth.distance(flown(1.0, 'w', 3, 2.0)) < 1e-9);
        assert!(smooth.distance(flown(30.0, 'w', 240, 2.0)) < 1e-9);
    }

    #[test]
    fn a_climb_is_gentle_and_no_flight_goes_far_from_the_land() {
        assert!((10.0..25.0).contains(&flown(1.0, 'e', 50, 5.0).y), "from 5");
        assert!((flown(1.0, 'e', 100, 100.0).y - 300.0).abs() < 1e-6);
        assert!(flown(1.0, 's', 100, 100.0).z <= 500.0);
    }

    #[test]
    fn a_stick_flies_as_a_key_does_but_as_gently_as_it_is_pushed() {
        let pushed = |sticks| {
            let (plain, mut pilot) = on_a_ramp(1.0, 0.0);
            pilot.sticks = sticks;
            assert!(pilot.is_steered());
            pilot.advance(0.5, false, &plain, |at| plain.height_at(at));
            (pilot.eye(), pilot.rotation() * DVec3::NEG_Z)
        };
        let rest = Sticks::default();
        let ahead = flown(1.0, 'w', 1, 0.5);
        assert_eq!(pushed(Sticks { left: DVec2::NEG_Y, ..rest }).0, ahead);
        assert_eq!(pushed(Sticks { triggers: 1.0, ..rest }).0, flown(1.0, 'e', 1, 0.5));
        assert!(
            pushed(Sticks { left: DVec2::NEG_Y / 2.0, ..rest })
                .0
                .abs_diff_eq(ahead.with_z(ahead.z.midpoint(200.0)), 1e-9)
        );
        assert!(pushed(Sticks { right: DVec2::X, ..rest }).1.x > 0.8);
        assert!(pushed(Sticks { right: DVec2::NEG_Y, ..rest }).1.y > 0.8);
    }

    #[test]
    fn the_ground_follows_two_fingers() {
        let (plain, mut pilot) = on_a_ramp(1.0, 0.0);
        let point = DVec3::new(100.0, 0.0, 180.0);
        let seen = |pilot: &Pilot| pilot.rotation().inverse() * (point - pilot.eye());
        let before = seen(&pilot);
        pilot.pinch(point, 2.0, DVec2::ZERO, &plain);
        assert!(seen(&pilot).abs_diff_eq(before / 2.0, 1e-9));
        pilot.pinch(point, 1.0, DVec2::splat(0.1), &plain);
        let after = seen(&pilot).normalize();
        assert!(after.x > 0.09 && after.y < before.normalize().y);
    }

    #[test]
    fn the_ground_stops_a_dive() {
        assert!((flown(1.0, 'q', 100, 20.0).y - 0.1).abs() < 1e-9);
    }

    #[test]
    fn a_walker_keeps_to_eye_height_and_to_the_map() {
        let (ramp, mut pilot) = on_a_ramp(1.0, 0.5);
        pilot.start_walking(&ramp, DVec3::ZERO);
        pilot.set_key(Key::Up, true);
        for _ in 0..100 {
            pilot.advance(0.5, false, &ramp, |at| ramp.height_at(at));
            assert!((pilot.eye().y - 0.5 * (200.0 - pilot.eye().z) - EYE_HEIGHT).abs() < 1e-9);
        }
        assert_eq!(pilot.eye().z, 0.0);
    }

    #[test]
    fn an_orbit_keeps_its_pivot_at_the_same_place_in_view() {
        let (plain, mut pilot) = on_a_ramp(1.0, 0.0);
        let pivot = DVec3::new(120.0, 0.0, 150.0);
        pilot.movement = Movement::Orbiting(pivot);
        let seen = |pilot: &Pilot| pilot.rotation().inverse() * (pivot - pilot.eye());
        let before = seen(&pilot);
        pilot.turn(DVec2::new(2.0, 0.4));
        pilot.roll_wheel(1.0, &plain);
        assert!(seen(&pilot).abs_diff_eq(before / 1.25, 1e-9) && pilot.eye().y > 10.0);
    }
}
