//! Flying, walking and orbiting by hand.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec2, DVec3, FloatExt, UVec2, Vec3Swizzles};

use super::controls::Controls;
use super::lens::Lens;
use super::orientation::Orientation;
use super::pose::Pose;
use crate::lod::Camera;
use crate::terrain::{Bounds, Land, Source};

const HURRY_BOOST: f64 = 4.0;
/// A notch of the wheel multiplies the throttle by this, or divides the distance of an orbit.
const WHEEL_FACTOR: f64 = 1.25;
const MAX_THROTTLE: f64 = 64.0;
/// Radians a second, with the stick at full tilt.
const TURN_RATE: f64 = 2.0;
/// A walker's, in metres.
const EYE_HEIGHT: f64 = 1.7;
/// In eye heights a second. It is brisk, since maps are large.
const WALKING_SPEED: f64 = 5.0;
/// Speed follows height, so a climb at full speed would run away. A climb straight up has this share of the speed.
const CLIMB_SHARE: f64 = 0.25;
/// How far the eye may fly from the land, and orbit from its pivot, in widths of the land.
const MAX_FLYING_RANGE: f64 = 1.5;
const MAX_ORBIT_RANGE: f64 = 20.0;
/// After a longer stall, the eye moves no further than it would in this time.
const MAX_FRAME_SECONDS: f64 = 1.0;
/// Speed follows height, so a slow frame is flown in steps of at most this time.
const MAX_STEP_SECONDS: f64 = 0.02;

/// How a [`Pilot`] gets about.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Movement {
    /// Moves the way that the eye faces, and faster the higher it is.
    Flying,
    /// Keeps to the map, and to a person's height above the ground.
    Walking,
    /// As in flight, but turning swings the eye round this point, and the wheel zooms to it.
    Orbiting(DVec3),
}

/// An eye that a user flies, walks or orbits. Its speeds suit land of any size, and it keeps out of the ground.
///
/// ```
/// use drumlin::glam::{DVec2, DVec3, UVec2};
/// use drumlin::{Controls, Grid, Land, Lens, Pilot, Scale, Terrain};
///
/// # let heights = Grid::from_fn(UVec2::splat(257), |at| 14.0 * (at.x as f32 / 19.0).sin());
/// # let land = Land::from(Terrain::new(heights, Scale::default()).unwrap());
/// # let viewport = UVec2::new(1280, 720);
/// let lens = Lens::default();
/// let mut pilot = Pilot::new(lens.overlooking(&land, None, viewport));
/// // When the mouse is dragged:
/// pilot.turn(DVec2::new(0.02, 0.0));
/// // In each frame:
/// let forwards = Controls { thrust: DVec3::NEG_Z, ..Controls::default() };
/// pilot.advance(forwards, 1.0 / 60.0, &land, |place| land.height_at(place));
/// let camera = pilot.camera(lens, &land, viewport);
/// ```
#[derive(Clone, Debug)]
pub struct Pilot {
    movement: Movement,
    eye: DVec3,
    orientation: Orientation,
    /// Multiplies the speed. The wheel sets it.
    throttle: f64,
}

impl Pilot {
    /// Starts in flight.
    pub fn new(pose: Pose) -> Self {
        Self { movement: Movement::Flying, eye: pose.eye, orientation: pose.orientation(), throttle: 1.0 }
    }

    /// Goes to a pose, in flight. The speed that the wheel has set is kept.
    pub fn jump_to(&mut self, pose: Pose) {
        *self = Self { throttle: self.throttle, ..Self::new(pose) };
    }

    /// Whether the eye flies, walks or orbits.
    pub fn movement(&self) -> Movement {
        self.movement
    }

    /// Stops walking or orbiting.
    pub fn start_flying(&mut self) {
        self.movement = Movement::Flying;
    }

    /// Looks level, and from the next [`advance`](Self::advance) stands on the ground below. An eye that is off the map
    /// goes to `landing` first.
    pub fn start_walking(&mut self, land: &Land, landing: DVec3) {
        if land.scale().position_on(land.cells(), self.eye.xz()).is_none() {
            self.eye = landing;
        }
        self.movement = Movement::Walking;
        self.look_level();
    }

    /// Orbits a point, which may be anywhere in the picture.
    pub fn start_orbiting(&mut self, pivot: DVec3) {
        self.movement = Movement::Orbiting(pivot);
    }

    /// The eye's position in the world.
    pub fn eye(&self) -> DVec3 {
        self.eye
    }

    /// The way that the eye faces.
    pub fn orientation(&self) -> Orientation {
        self.orientation
    }

    /// The eye, and a point straight ahead of it.
    pub fn pose(&self) -> Pose {
        Pose::facing(self.eye, self.orientation.ahead())
    }

    /// What the eye sees through a lens, with the clip planes fitted to the land as by [`Camera::clipped_to`].
    pub fn camera(&self, lens: Lens, land: &Land, viewport: UVec2) -> Camera {
        lens.unclipped_camera(self.eye, self.orientation, land, viewport).clipped_to(land)
    }

    /// Turns right and down by these angles. In orbit the eye swings round, and the pivot keeps its place in view.
    pub fn turn(&mut self, radians: DVec2) {
        let before = self.orientation.rotation();
        self.orientation.yaw -= radians.x;
        self.set_pitch(self.orientation.pitch - radians.y);
        if let Movement::Orbiting(pivot) = self.movement {
            self.eye = pivot + self.orientation.rotation() * before.inverse() * (self.eye - pivot);
        }
    }

    /// Faces the horizon. Through the lens of a map, forwards is then up the picture.
    pub fn look_level(&mut self) {
        self.orientation.pitch = 0.0;
    }

    /// Moves level, to the right and backwards, by these world lengths.
    pub fn slide(&mut self, lengths: DVec2, land: &Land) {
        let eye = self.eye + self.level_rotation() * lengths.extend(0.0).xzy();
        self.eye = self.kept_in_range(eye, &land.bounds());
    }

    /// Follows two fingers that hold a point of the world. The eye comes `spread` times nearer to the point, and moves
    /// level so that the point slides right and down the picture by about the angles in `slide`.
    pub fn pinch(&mut self, point: DVec3, spread: f64, slide: DVec2, land: &Land) {
        let away = (self.eye - point) / spread;
        let aside = self.level_rotation() * DVec3::new(-slide.x, 0.0, -slide.y) * away.length();
        self.eye = self.kept_in_range(point + away + aside, &land.bounds());
    }

    /// Follows a wheel that is turned forwards: zooms in orbit, and otherwise raises the speed.
    pub fn roll_wheel(&mut self, notches: f64, land: &Land) {
        let factor = WHEEL_FACTOR.powf(notches);
        match self.movement {
            Movement::Orbiting(pivot) if pivot == self.eye => {}
            Movement::Orbiting(pivot) => {
                let nearest = land.scale().spacing.min_element();
                let furthest = MAX_ORBIT_RANGE * land.bounds().size().max_element();
                self.eye = pivot + ((self.eye - pivot) / factor).clamp_length(nearest, furthest);
            }
            Movement::Flying | Movement::Walking => {
                self.throttle = (self.throttle * factor).clamp(1.0 / MAX_THROTTLE, MAX_THROTTLE);
            }
        }
    }

    /// Moves as the controls say for the `seconds` of one frame, of which at most 1 counts.
    ///
    /// `floor_at` gives the height to keep above at a world (x, z). [`Renderer::floor_at`](crate::Renderer::floor_at)
    /// suits: it allows for water, and never waits for a tile.
    pub fn advance(
        &mut self,
        controls: Controls,
        seconds: f64,
        land: &Land,
        floor_at: impl Fn(DVec2) -> Option<f64>,
    ) {
        let seconds = if seconds > 0.0 { seconds.min(MAX_FRAME_SECONDS) } else { 0.0 };
        if controls.look != DVec2::ZERO {
            // The tilt is squared, so that a small one aims finely.
            self.turn(controls.look * controls.look.length() * TURN_RATE * seconds);
        }
        let thrust = controls.thrust.clamp(DVec3::NEG_ONE, DVec3::ONE);
        let hurry = if controls.hurry { HURRY_BOOST } else { 1.0 };
        let boost = self.throttle * thrust.length().min(1.0) * hurry;
        let steps = if thrust == DVec3::ZERO { 1.0 } else { (seconds / MAX_STEP_SECONDS).ceil().max(1.0) };
        let boosted_seconds = boost * seconds / steps;
        for _ in 0..steps as u32 {
            if self.movement == Movement::Walking {
                self.walk(thrust, boosted_seconds, land);
            } else {
                self.fly(thrust, boosted_seconds, land, floor_at(self.eye.xz()));
            }
            if let Some(floor) = floor_at(self.eye.xz()) {
                self.keep_above(floor, land);
            }
        }
    }

    fn walk(&mut self, thrust: DVec3, seconds: f64, land: &Land) {
        let bounds = land.bounds();
        let direction = self.level_rotation() * thrust.with_y(0.0).normalize_or_zero();
        let speed = WALKING_SPEED * EYE_HEIGHT * land.metre();
        self.eye = (self.eye + direction * speed * seconds).clamp(bounds.min, bounds.max);
    }

    /// `floor` is the height of the ground below, if the eye is over the map.
    fn fly(&mut self, thrust: DVec3, seconds: f64, land: &Land, floor: Option<f64>) {
        let bounds = land.bounds();
        let direction =
            (self.orientation.rotation() * thrust.with_y(0.0) + DVec3::Y * thrust.y).normalize_or_zero();
        let height = match floor {
            Some(floor) => (self.eye.y - floor).abs(),
            None => bounds.distance_to(self.eye),
        };
        let speed = flying_speed(height, land) * 1.0_f64.lerp(CLIMB_SHARE, direction.y.max(0.0));
        let eye = self.kept_in_range(self.eye + direction * speed * seconds, &bounds);
        if thrust.y != 0.0 {
            self.tilt_to_keep_land_in_view(eye, &bounds);
        }
        self.eye = eye;
    }

    fn keep_above(&mut self, floor: f64, land: &Land) {
        let eye_height = EYE_HEIGHT * land.metre();
        if self.movement == Movement::Walking {
            self.eye.y = floor + eye_height;
        } else {
            let cell = land.scale().spacing.min_element();
            self.eye.y = self.eye.y.max(floor + eye_height.min(0.1 * cell));
        }
    }

    /// The nearest place to `wanted` that is within range of the land. An eye that is already beyond may stay as far off.
    fn kept_in_range(&self, wanted: DVec3, land: &Bounds) -> DVec3 {
        let nearest = wanted.clamp(land.min, land.max);
        let range = land.distance_to(self.eye).max(MAX_FLYING_RANGE * land.size().max_element());
        nearest + (wanted - nearest).clamp_length_max(range)
    }

    /// Tilts so that the land's far side stays where it is in the picture when the eye rises or sinks to `new_eye`.
    fn tilt_to_keep_land_in_view(&mut self, new_eye: DVec3, land: &Bounds) {
        let to_far_corner = ((new_eye - land.centre()).abs() + land.size() / 2.0).xz().length();
        let dip = |eye: DVec3| (eye.y - land.max.y).max(0.0).atan2(to_far_corner);
        self.set_pitch(self.orientation.pitch + dip(self.eye) - dip(new_eye));
    }

    fn set_pitch(&mut self, pitch: f64) {
        self.orientation.pitch = pitch.clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    fn level_rotation(&self) -> DQuat {
        DQuat::from_rotation_y(self.orientation.yaw)
    }
}

/// World lengths a second at a height over the ground: that height, and a crawl so that a landed eye can move.
fn flying_speed(height: f64, land: &Land) -> f64 {
    /// The crawl crosses the map, or this many cells of a larger one, in 100 seconds.
    const MAX_CRAWL_CELLS: f64 = 4096.0;
    let land_size = land.bounds().size().max_element();
    let crawl = 0.01 * land_size.min(MAX_CRAWL_CELLS * land.scale().spacing.min_element());
    crawl + height.min(land_size)
}

#[cfg(test)]
mod tests {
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

    const FORWARDS: DVec3 = DVec3::NEG_Z;

    fn thrusting(thrust: DVec3) -> Controls {
        Controls { thrust, ..Controls::default() }
    }

    fn flown(spacing: f64, thrust: DVec3, frames: u32, seconds: f64) -> DVec3 {
        let (plain, mut pilot) = on_a_ramp(spacing, 0.0);
        for _ in 0..frames {
            pilot.advance(thrusting(thrust), seconds / f64::from(frames), &plain, |at| plain.height_at(at));
        }
        pilot.eye() / spacing
    }

    #[test]
    fn flight_depends_on_time_and_map_size_and_not_on_the_frame_rate() {
        let smooth = flown(1.0, FORWARDS, 240, 2.0);
        assert!(smooth.z < 190.0);
        assert!(smooth.distance(flown(1.0, FORWARDS, 3, 2.0)) < 1e-9);
        assert!(smooth.distance(flown(30.0, FORWARDS, 240, 2.0)) < 1e-9);
    }

    #[test]
    fn a_climb_is_gentle_and_no_flight_goes_far_from_the_land() {
        assert!((10.0..25.0).contains(&flown(1.0, DVec3::Y, 50, 5.0).y), "from 5");
        assert!((flown(1.0, DVec3::Y, 100, 100.0).y - 300.0).abs() < 1e-6);
        assert!(flown(1.0, -FORWARDS, 100, 100.0).z <= 500.0);
    }

    #[test]
    fn a_stick_flies_as_gently_as_it_is_pushed_and_no_faster_than_a_key() {
        let ahead = flown(1.0, FORWARDS, 1, 0.5);
        let half_way = ahead.with_z(ahead.z.midpoint(200.0));
        assert!(flown(1.0, FORWARDS / 2.0, 1, 0.5).abs_diff_eq(half_way, 1e-9));
        assert_eq!(flown(1.0, FORWARDS * 2.0, 1, 0.5), ahead);

        let facing = |look| {
            let (plain, mut pilot) = on_a_ramp(1.0, 0.0);
            let controls = Controls { look, ..Controls::default() };
            assert!(controls.is_steering());
            pilot.advance(controls, 0.5, &plain, |at| plain.height_at(at));
            pilot.orientation().ahead()
        };
        assert!(facing(DVec2::X).x > 0.8);
        assert!(facing(DVec2::NEG_Y).y > 0.8);
    }

    #[test]
    fn a_stall_counts_as_one_second_and_a_bad_time_as_none() {
        assert_eq!(flown(1.0, FORWARDS, 1, 30.0), flown(1.0, FORWARDS, 1, 1.0));
        for seconds in [-1.0, f64::NAN] {
            assert_eq!(flown(1.0, FORWARDS, 1, seconds), flown(1.0, FORWARDS, 1, 0.0));
        }
    }

    #[test]
    fn the_ground_follows_two_fingers() {
        let (plain, mut pilot) = on_a_ramp(1.0, 0.0);
        let point = DVec3::new(100.0, 0.0, 180.0);
        let seen = |pilot: &Pilot| pilot.orientation().rotation().inverse() * (point - pilot.eye());
        let before = seen(&pilot);
        pilot.pinch(point, 2.0, DVec2::ZERO, &plain);
        assert!(seen(&pilot).abs_diff_eq(before / 2.0, 1e-9));
        pilot.pinch(point, 1.0, DVec2::splat(0.1), &plain);
        let after = seen(&pilot).normalize();
        assert!(after.x > 0.09 && after.y < before.normalize().y);
    }

    #[test]
    fn the_ground_stops_a_dive() {
        assert!((flown(1.0, DVec3::NEG_Y, 100, 20.0).y - 0.1).abs() < 1e-9);
    }

    #[test]
    fn a_walker_keeps_to_eye_height_and_to_the_map() {
        let (ramp, mut pilot) = on_a_ramp(1.0, 0.5);
        pilot.start_walking(&ramp, DVec3::ZERO);
        for _ in 0..100 {
            pilot.advance(thrusting(FORWARDS), 0.5, &ramp, |at| ramp.height_at(at));
            assert!((pilot.eye().y - 0.5 * (200.0 - pilot.eye().z) - EYE_HEIGHT).abs() < 1e-9);
        }
        assert_eq!(pilot.eye().z, 0.0);
    }

    #[test]
    fn an_orbit_keeps_its_pivot_at_the_same_place_in_view() {
        let (plain, mut pilot) = on_a_ramp(1.0, 0.0);
        let pivot = DVec3::new(120.0, 0.0, 150.0);
        pilot.start_orbiting(pivot);
        let seen = |pilot: &Pilot| pilot.orientation().rotation().inverse() * (pivot - pilot.eye());
        let before = seen(&pilot);
        pilot.turn(DVec2::new(2.0, 0.4));
        pilot.roll_wheel(1.0, &plain);
        assert!(seen(&pilot).abs_diff_eq(before / 1.25, 1e-9) && pilot.eye().y > 10.0);
    }
}
