//! The governor, on made-up devices with a made-up clock.

use std::time::Duration;

use glam::{DVec3, UVec2};
use web_time::Instant;

use super::Governor;
use super::error_lever::MAX_ERROR;
use crate::lod::Camera;
use crate::render::mode::Mode;
use crate::render::settings::Settings;

/// A governor that is asked for 1 pixel at 60 frames a second.
struct Flight {
    governor: Governor,
    settings: Settings,
    now: Instant,
    place: f64,
}

/// What one frame was drawn with.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Drawn {
    error: f64,
    scale: f64,
}

const AS_ASKED: Drawn = Drawn { error: 1.0, scale: 1.0 };

impl Flight {
    /// With only the error to change.
    fn new() -> Self {
        let settings = Settings { target_fps: Some(60.0), ..Settings::default() };
        Self { governor: Governor::new(), settings, now: Instant::now(), place: 1.0 }
    }

    fn with_both_levers() -> Self {
        let mut flight = Self::new();
        flight.settings.min_scale = 0.4;
        flight
    }

    /// `milliseconds` gives each frame's time.
    fn frames(&mut self, seconds: u64, speed: f64, mut milliseconds: impl FnMut(Drawn) -> f64) -> Vec<Drawn> {
        let mut frames = Vec::new();
        let end = self.now + Duration::from_secs(seconds);
        while self.now < end {
            self.place += speed;
            let camera = Camera::looking_at(DVec3::X * self.place, DVec3::ZERO, UVec2::ONE);
            self.governor.start_frame(&self.settings, &camera, self.now);
            let drawn =
                Drawn { error: self.governor.raised(1.0), scale: self.governor.lowered(self.settings.scale) };
            self.now += Duration::from_secs_f64(milliseconds(drawn) / 1e3);
            frames.push(drawn);
        }
        frames
    }

    /// The error of each frame. `milliseconds` gives a frame's time from its error.
    fn fly(&mut self, seconds: u64, speed: f64, milliseconds: impl Fn(f64) -> f64) -> Vec<f64> {
        let frames = self.frames(seconds, speed, |drawn| milliseconds(drawn.error));
        frames.iter().map(|drawn| drawn.error).collect()
    }

    /// Three minutes of frames, after a minute to settle.
    fn steady(&mut self, mut milliseconds: impl FnMut(Drawn) -> f64) -> Vec<Drawn> {
        self.frames(60, 1.0, &mut milliseconds);
        self.frames(STEADY_SECONDS, 1.0, milliseconds)
    }
}

const STEADY_SECONDS: u64 = 180;

/// The milliseconds that a frame's parts take, at an error of 1 and a scale of 1.
#[derive(Clone, Copy, Debug)]
struct Device {
    triangles: f64,
    pixels: f64,
    enlarging: f64,
    has_vsync: bool,
}

impl Device {
    /// Without vsync, and with it.
    fn pair(triangles: f64, pixels: f64, enlarging: f64) -> [Self; 2] {
        [false, true].map(|has_vsync| Self { triangles, pixels, enlarging, has_vsync })
    }

    fn time(self, drawn: Drawn) -> f64 {
        let enlarging = if drawn.scale < 1.0 { self.enlarging } else { 0.0 };
        let time = 2.0 + self.triangles / drawn.error + self.pixels * drawn.scale.powi(2) + enlarging;
        if self.has_vsync { vsynced(time) } else { time }
    }
}

fn share(frames: &[Drawn], test: impl Fn(Drawn) -> bool) -> f64 {
    frames.iter().filter(|&&drawn| test(drawn)).count() as f64 / frames.len() as f64
}

fn fps(steady: &[Drawn]) -> f64 {
    steady.len() as f64 / STEADY_SECONDS as f64
}

fn changes_of_scale(frames: &[Drawn]) -> usize {
    frames.windows(2).filter(|pair| pair[0].scale != pair[1].scale).count()
}

/// Holds the rate from an error of 3 on.
fn heavy(error: f64) -> f64 {
    6.667 + 30.0 / error
}

fn vsynced(milliseconds: f64) -> f64 {
    (milliseconds / 16.667).ceil() * 16.667
}

#[test]
fn the_error_rises_smoothly_to_what_the_rate_needs_and_stays_there() {
    for cost in [heavy, |error| vsynced(heavy(error))] {
        let mut flight = Flight::new();
        let rise = flight.fly(4, 1.0, cost);
        assert!(rise.windows(2).all(|pair| pair[1] < 1.2 * pair[0]));
        assert!(cost(rise[rise.len() - 1]) < 18.0);
        flight.fly(60, 1.0, cost);
        let steady = flight.fly(120, 1.0, cost);
        assert!(steady.len() > 57 * 120, "{} frames", steady.len());
        assert!(steady.iter().all(|error| (2.4..4.8).contains(error)));
        let rises = steady.windows(3).filter(|errors| errors[0] >= errors[1] && errors[1] < errors[2]);
        assert!(rises.count() <= 3, "it hunts");
    }
}

#[test]
fn it_returns_at_rest_and_picks_up_where_it_was() {
    let mut flight = Flight::new();
    flight.fly(5, 1.0, heavy);
    assert_eq!(flight.fly(1, 0.0, heavy).pop(), Some(1.0));
    assert_eq!(flight.fly(30, 0.0, heavy).pop(), Some(1.0));
    assert!(flight.fly(1, 1.0, heavy).len() > 45);
}

#[test]
fn it_returns_over_easy_land_even_under_vsync() {
    for easy in [5.0, vsynced(5.0)] {
        let mut flight = Flight::new();
        flight.fly(3, 1.0, heavy);
        assert_eq!(flight.fly(20, 1.0, |_| easy).pop(), Some(1.0));
    }
}

#[test]
fn a_pause_raises_nothing_and_a_hopeless_rate_meets_the_limit() {
    let mut flight = Flight::new();
    flight.fly(1, 1.0, |_| 16.0);
    flight.fly(1, 1.0, |_| 5000.0);
    assert!(flight.fly(2, 1.0, |_| 16.0).iter().all(|&error| error == 1.0));
    assert_eq!(flight.fly(10, 1.0, |_| 50.0).pop(), Some(MAX_ERROR));
}

#[test]
fn a_device_short_of_pixels_gets_the_highest_scale_that_holds_and_keeps_its_error() {
    for (pixels, best_scale) in [(20.0, 0.7), (43.0, 0.5), (65.0, 0.4)] {
        for device in Device::pair(0.0, pixels, 3.0) {
            let mut flight = Flight::with_both_levers();
            let start = flight.frames(7, 1.0, |drawn| device.time(drawn));
            assert!(share(&start[start.len() - 30..], |drawn| device.time(drawn) < 17.6) > 0.3, "{device:?}");
            let steady = flight.steady(|drawn| device.time(drawn));
            assert!(fps(&steady) > 57.0, "{device:?}: {}", fps(&steady));
            assert!(
                share(&steady, |drawn| drawn == Drawn { error: 1.0, scale: best_scale }) > 0.97,
                "{device:?}"
            );
            assert!(changes_of_scale(&steady) <= 6, "{device:?} hunts");
        }
    }
}

#[test]
fn a_device_short_of_triangles_keeps_its_scale() {
    for triangles in [20.0, 40.0, 150.0] {
        for device in Device::pair(triangles, 1.0, 0.3) {
            let steady = Flight::with_both_levers().steady(|drawn| device.time(drawn));
            assert!(fps(&steady) > 56.5, "{device:?}: {}", fps(&steady));
            assert!(steady.iter().all(|drawn| drawn.scale == 1.0), "{device:?}");
        }
    }
}

#[test]
fn a_device_short_of_both_gives_up_some_of_each() {
    for device in Device::pair(20.0, 20.0, 2.0) {
        let steady = Flight::with_both_levers().steady(|drawn| device.time(drawn));
        assert!(fps(&steady) > 56.5, "{device:?}: {}", fps(&steady));
        assert!(
            share(&steady, |drawn| drawn.error < 12.0 && (0.45..1.0).contains(&drawn.scale)) > 0.97,
            "{device:?}"
        );
        assert!(changes_of_scale(&steady) <= 6, "{device:?} hunts");
    }
}

#[test]
fn a_rate_out_of_reach_costs_only_the_detail_that_buys_time() {
    for device in Device::pair(0.0, 150.0, 3.0) {
        let steady = Flight::with_both_levers().steady(|drawn| device.time(drawn));
        assert!(share(&steady, |drawn| drawn == Drawn { error: 1.0, scale: 0.4 }) > 0.9, "{device:?}");
    }
    for device in Device::pair(400.0, 1.0, 0.3) {
        let steady = Flight::with_both_levers().steady(|drawn| device.time(drawn));
        assert!(share(&steady, |drawn| drawn == Drawn { error: MAX_ERROR, scale: 1.0 }) > 0.9, "{device:?}");
    }
    let steady = Flight::with_both_levers().steady(|_| 40.0);
    assert!(share(&steady, |drawn| drawn == AS_ASKED) > 0.85);
}

#[test]
fn a_scale_that_costs_more_to_enlarge_than_it_saves_is_given_up() {
    let device = Device { triangles: 33.0, pixels: 12.0, enlarging: 14.0, has_vsync: true };
    let mut flight = Flight::with_both_levers();
    assert!(flight.frames(10, 1.0, |drawn| device.time(drawn)).iter().any(|drawn| drawn.scale < 1.0));
    let steady = flight.steady(|drawn| device.time(drawn));
    assert!(fps(&steady) > 56.5, "{}", fps(&steady));
    assert!(steady.iter().all(|drawn| drawn.scale == 1.0));
}

#[test]
fn land_whose_cost_wanders_still_lowers_mostly_the_right_one() {
    let wandering = |device: Device| {
        let mut frame = 0.0_f64;
        Flight::with_both_levers().steady(|drawn| {
            frame += 1.0;
            let cost =
                1.0 + 0.25 * (frame / 200.0).sin() + 0.1 * (frame / 23.0).sin() + 0.1 * (frame * 2.4).sin();
            Device { triangles: device.triangles * cost, pixels: device.pixels * cost, ..device }.time(drawn)
        })
    };
    for device in Device::pair(0.0, 30.0, 3.0) {
        let steady = wandering(device);
        assert!(fps(&steady) > 55.0, "{device:?}: {}", fps(&steady));
        assert!(share(&steady, |drawn| drawn.error < 1.5) > 0.8, "{device:?}");
        // The cost rises and falls by three rungs about nine times.
        assert!(changes_of_scale(&steady) < 90, "{device:?} hunts: {}", changes_of_scale(&steady));
    }
    for device in Device::pair(40.0, 1.0, 0.3) {
        let steady = wandering(device);
        assert!(fps(&steady) > 55.0, "{device:?}: {}", fps(&steady));
        assert!(share(&steady, |drawn| drawn.scale == 1.0) > 0.9, "{device:?}");
    }
    for device in Device::pair(20.0, 20.0, 2.0) {
        let steady = wandering(device);
        assert!(share(&steady, |drawn| drawn.scale > 0.4) > 0.8, "{device:?} sinks to the lowest scale");
    }
}

#[test]
fn a_mode_with_no_levels_has_its_scale_lowered_if_that_helps() {
    let in_strip = |device: Device| {
        let mut flight = Flight::with_both_levers();
        flight.settings.mode = Mode::Strip;
        flight.steady(|drawn| device.time(drawn))
    };
    for device in Device::pair(2.0, 35.0, 3.0) {
        assert!(
            share(&in_strip(device), |drawn| drawn == Drawn { error: 1.0, scale: 0.5 }) > 0.97,
            "{device:?}"
        );
    }
    for device in Device::pair(40.0, 1.0, 0.3) {
        assert!(share(&in_strip(device), |drawn| drawn == AS_ASKED) > 0.95, "{device:?}");
    }
}

#[test]
fn the_scale_asked_for_returns_at_rest_and_over_easy_land() {
    for asked in [1.0, 0.6] {
        for device in Device::pair(0.0, 43.0, 3.0) {
            let mut flight = Flight::with_both_levers();
            flight.settings.scale = asked;
            let moving = flight.frames(20, 1.0, |drawn| device.time(drawn));
            assert!(moving.iter().all(|drawn| drawn.scale <= asked && !(0.71..1.0).contains(&drawn.scale)));
            let resting = flight.frames(2, 0.0, |drawn| device.time(drawn));
            assert_eq!(resting.last(), Some(&Drawn { error: 1.0, scale: asked }));
            assert_eq!(flight.frames(1, 1.0, |drawn| device.time(drawn))[0].scale, 0.5);

            let easy = Device { pixels: 3.0, ..device };
            let seconds = if device.has_vsync { 120 } else { 3 };
            let over_easy_land = flight.frames(seconds, 1.0, |drawn| easy.time(drawn));
            assert_eq!(over_easy_land.last(), Some(&Drawn { error: 1.0, scale: asked }), "{device:?}");
        }
    }
}

#[test]
fn the_scale_is_left_alone_by_default() {
    let [device, _] = Device::pair(0.0, 43.0, 3.0);
    let steady = Flight::new().steady(|drawn| device.time(drawn));
    assert!(steady.iter().all(|&drawn| drawn == Drawn { error: MAX_ERROR, scale: 1.0 }));
}
