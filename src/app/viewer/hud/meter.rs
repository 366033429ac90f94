//! Each mode's drawing time, and the frame rate.
//!
//! A timed frame waits for the GPU, which costs smoothness. So frames are timed only for some seconds after a
//! switch, and once more whenever the view comes to rest somewhere new.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::app::contender::Contender;
use crate::app::times::Times;
use crate::lod::Camera;
use crate::render::{Mode, Settings};

/// A timing lasts this long, and has at least this many frames.
const TIMING: Duration = Duration::from_secs(3);
const MIN_FRAMES: usize = 5;
/// A view that has not changed for this long is at rest.
const SETTLING: Duration = Duration::from_millis(250);
/// Long enough to read a frame rate before it changes.
const RATE_INTERVAL: Duration = Duration::from_millis(500);

/// All but the contender that a drawing time depends on. Two times can be compared if their scenes are equal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Scene {
    camera: Camera,
    settings: Settings,
    revision: u64,
}

impl Scene {
    pub fn new(camera: Camera, settings: Settings, revision: u64) -> Self {
        Self { camera, revision, settings: Contender::plain(Mode::Adaptive).chosen_in(settings) }
    }
}

/// A frame that was shown.
pub(crate) struct ShownFrame {
    pub contender: Contender,
    /// `None` if the picture was not yet as fine as it will be.
    pub scene: Option<Scene>,
    /// The time since the frame before, with any wait for the display.
    pub period: Duration,
    /// From the first call until the GPU had finished, if the frame was timed.
    pub drawing_time: Option<Duration>,
}

/// A contender's drawing time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reading {
    pub median_ms: f64,
    /// As [`Times::spread`].
    pub spread: f64,
    /// `None` unless a whole timing was made of one scene.
    scene: Option<Scene>,
}

impl Reading {
    pub fn holds_for(&self, scene: &Scene) -> bool {
        self.scene.as_ref() == Some(scene)
    }
}

/// A reading that is being taken.
#[derive(Default)]
struct Timing {
    /// `None` if it began at a switch, and takes frames of any scene.
    scene: Option<Scene>,
    times: Times,
    elapsed: Duration,
}

#[derive(Default)]
pub(crate) struct Meter {
    readings: BTreeMap<Contender, Reading>,
    timing: Option<Timing>,
    /// The last frame's contender, unless there has been a switch since.
    contender: Option<Contender>,
    scene: Option<Scene>,
    still_for: Duration,
    rate: FrameRate,
}

impl Meter {
    /// Has the next contender timed afresh, even if it is the same one.
    pub fn note_switch(&mut self) {
        self.contender = None;
    }

    /// Keeps a pause that was no frame's fault out of the frame rate.
    pub fn note_pause(&mut self) {
        self.rate = FrameRate { fps: self.rate.fps, ..FrameRate::default() };
    }

    pub fn count(&mut self, frame: ShownFrame) {
        let is_switch = self.contender != Some(frame.contender);
        let is_still = !is_switch && frame.scene.is_some() && frame.scene == self.scene;
        self.contender = Some(frame.contender);
        self.scene = frame.scene;
        self.still_for = if is_still { self.still_for + frame.period } else { Duration::ZERO };
        if is_switch {
            // This frame includes the building of the mode, and does not count.
            self.readings.remove(&frame.contender);
            self.timing = Some(Timing::default());
            self.rate = FrameRate::default();
            return;
        }
        self.rate.count(frame.period);

        let timed_scene = self.timing.as_ref().and_then(|timing| timing.scene);
        let has_left_timed_scene = timed_scene.is_some() && timed_scene != frame.scene;
        let is_untimed = timed_scene.is_none() && frame.scene.is_some_and(|scene| !self.has_timed(&scene));
        if has_left_timed_scene {
            self.timing = None;
        } else if is_untimed && self.still_for >= SETTLING {
            self.timing = Some(Timing { scene: frame.scene, ..Timing::default() });
        } else {
            self.add_to_timing(frame);
        }
    }

    fn add_to_timing(&mut self, frame: ShownFrame) {
        let Some(timing) = &mut self.timing else { return };
        let Some(drawing_time) = frame.drawing_time else { return };
        timing.times.add(drawing_time);
        timing.elapsed += frame.period;
        if timing.times.count() < MIN_FRAMES {
            return;
        }
        let is_whole = timing.elapsed >= TIMING;
        let reading = Reading {
            median_ms: timing.times.median(),
            spread: timing.times.spread(),
            scene: if is_whole { timing.scene } else { None },
        };
        self.readings.insert(frame.contender, reading);
        if is_whole {
            self.timing = None;
        }
    }

    /// Whether the next frame should be timed.
    pub fn is_timing(&self) -> bool {
        self.timing.is_some()
    }

    /// Whether the present contender's reading is from the timing under way.
    pub fn has_live_reading(&self) -> bool {
        self.timing.as_ref().is_some_and(|timing| timing.times.count() >= MIN_FRAMES)
    }

    /// Whether the present contender has a whole timing of this scene, made since it was last chosen.
    pub fn has_timed(&self, scene: &Scene) -> bool {
        let reading = self.contender.and_then(|contender| self.readings.get(&contender));
        reading.is_some_and(|reading| reading.holds_for(scene))
    }

    pub fn readings(&self) -> &BTreeMap<Contender, Reading> {
        &self.readings
    }

    /// The frames that are shown in a second, which vsync may hold back.
    pub fn fps(&self) -> Option<f64> {
        self.rate.fps
    }
}

#[derive(Default)]
struct FrameRate {
    /// The rate over the last whole interval.
    fps: Option<f64>,
    frames: u32,
    elapsed: Duration,
}

impl FrameRate {
    fn count(&mut self, period: Duration) {
        self.frames += 1;
        self.elapsed += period;
        if self.elapsed >= RATE_INTERVAL {
            let fps = f64::from(self.frames) / self.elapsed.as_secs_f64();
            *self = Self { fps: Some(fps), ..Self::default() };
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::{DVec3, UVec2};

    use super::*;

    const REFRESH: Duration = Duration::from_millis(20);

    fn seen_from(x: f64) -> Scene {
        Scene::new(Camera::looking_at(DVec3::X * x, DVec3::ZERO, UVec2::ONE), Settings::default(), 0)
    }

    /// Shows one frame on a display of 50 Hz, as the viewer does. True if it was timed.
    fn show(meter: &mut Meter, mode: Mode, scene: Scene, milliseconds: u64) -> bool {
        let drawing_time = meter.is_timing().then_some(Duration::from_millis(milliseconds));
        let contender = Contender::plain(mode);
        meter.count(ShownFrame { contender, scene: Some(scene), period: REFRESH, drawing_time });
        drawing_time.is_some()
    }

    /// Chooses a mode, and returns the time until the viewer could rest.
    fn visit(meter: &mut Meter, mode: Mode, milliseconds: u64) -> Duration {
        meter.note_switch();
        let mut elapsed = Duration::ZERO;
        while !meter.has_timed(&seen_from(1.0)) {
            show(meter, mode, seen_from(1.0), milliseconds);
            elapsed += REFRESH;
        }
        elapsed
    }

    fn medians(meter: &Meter) -> Vec<f64> {
        meter.readings().values().map(|reading| reading.median_ms.round()).collect()
    }

    #[test]
    fn every_switch_times_afresh_and_vsync_holds_back_only_the_rate() {
        let mut meter = Meter::default();
        visit(&mut meter, Mode::Strip, 15);
        visit(&mut meter, Mode::Triangles, 8);
        assert_eq!(medians(&meter), [8.0, 15.0]);
        assert!(visit(&mut meter, Mode::Strip, 4) >= TIMING);
        assert_eq!(medians(&meter), [8.0, 4.0]);
        assert!(visit(&mut meter, Mode::Strip, 3) >= TIMING);
        assert_eq!(medians(&meter), [8.0, 3.0]);
        assert_eq!(meter.fps().map(f64::round), Some(50.0));
        assert!(meter.readings().values().all(|reading| reading.holds_for(&seen_from(1.0))));
        assert!(!meter.readings().values().any(|reading| reading.holds_for(&seen_from(2.0))));
    }

    #[test]
    fn a_flight_is_timed_only_after_a_switch_and_a_rest_is_timed_again() {
        let mut meter = Meter::default();
        // The camera moves in every other frame, as it does under a slow mouse.
        let timed =
            (2..1000).filter(|frame| show(&mut meter, Mode::Strip, seen_from(f64::from(frame / 2)), 6));
        assert_eq!(REFRESH * timed.count() as u32, TIMING);
        assert_eq!(medians(&meter), [6.0]);
        assert!(!meter.has_timed(&seen_from(499.0)));

        (0..200).for_each(|_| _ = show(&mut meter, Mode::Strip, seen_from(499.0), 2));
        assert_eq!(medians(&meter), [2.0]);
        assert!(meter.has_timed(&seen_from(499.0)) && !meter.is_timing());
    }

    #[test]
    fn a_timing_that_is_cut_short_holds_for_no_scene() {
        let mut meter = Meter::default();
        (0..50).for_each(|_| _ = show(&mut meter, Mode::Strip, seen_from(1.0), 6));
        show(&mut meter, Mode::Strip, seen_from(2.0), 6);
        assert!(!meter.is_timing() && !meter.has_timed(&seen_from(1.0)));
        (0..200).for_each(|_| _ = show(&mut meter, Mode::Strip, seen_from(1.0), 6));
        assert!(meter.has_timed(&seen_from(1.0)));
    }
}
