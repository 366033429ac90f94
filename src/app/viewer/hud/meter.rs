//! Frame rates: the present one, and the last of each mode visited.

use std::time::Duration;

use crate::app::contender::Contender;
use crate::lod::Camera;
use crate::render::{Mode, Settings};

/// Long enough to read a figure before it changes.
const INTERVAL: Duration = Duration::from_millis(500);

/// All else that a frame rate depends on. Two figures can be compared if these are equal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Conditions {
    camera: Camera,
    settings: Settings,
    revision: u64,
}

impl Conditions {
    pub fn new(camera: Camera, settings: Settings, revision: u64) -> Self {
        Self { camera, revision, settings: Settings { mode: Mode::Adaptive, instancing: true, ..settings } }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Reading {
    pub contender: Contender,
    pub frame_time: Duration,
    pub vsync: bool,
    /// `None` if they changed during the reading, or the picture was not yet as fine as it will be.
    conditions: Option<Conditions>,
}

impl Reading {
    pub fn fps(&self) -> f64 {
        self.frame_time.as_secs_f64().recip()
    }

    pub fn holds_for(&self, conditions: &Conditions) -> bool {
        self.conditions.as_ref() == Some(conditions)
    }
}

#[derive(Default)]
pub(crate) struct Meter {
    /// In the order of the modes' keys.
    readings: Vec<Reading>,
    /// The reading being taken, with the total time of its frames, and their number.
    running: Option<(Reading, u32)>,
}

impl Meter {
    /// A frame that is not yet as fine as it will be has no `conditions`.
    pub fn count(
        &mut self,
        time: Duration,
        contender: Contender,
        vsync: bool,
        conditions: Option<Conditions>,
    ) {
        let fresh = Reading { contender, frame_time: Duration::ZERO, vsync, conditions };
        let same_run =
            |(reading, _): &&mut (Reading, u32)| (reading.contender, reading.vsync) == (contender, vsync);
        let Some((reading, frames)) = self.running.as_mut().filter(same_run) else {
            // The first frame after a switch includes the building of the mode, and does not count.
            self.running = Some((fresh, 0));
            return;
        };
        reading.frame_time += time;
        reading.conditions.take_if(|earlier| Some(*earlier) != conditions);
        *frames += 1;
        if reading.frame_time < INTERVAL {
            return;
        }
        let finished = Reading { frame_time: reading.frame_time / *frames, ..*reading };
        self.readings.retain(|reading| reading.contender != contender);
        self.readings.push(finished);
        self.readings.sort_by_key(|reading| reading.contender);
        self.running = Some((fresh, 0));
    }

    /// Forgets the reading being taken, after a pause that was no frame's fault.
    pub fn restart(&mut self) {
        self.running = None;
    }

    pub fn readings(&self) -> &[Reading] {
        &self.readings
    }
}

#[cfg(test)]
mod tests {
    use glam::{DVec3, UVec2};

    use super::*;

    #[test]
    fn each_mode_keeps_its_figure_which_holds_only_for_the_same_view() {
        let seen_from = |x| {
            Conditions::new(Camera::looking_at(DVec3::X * x, DVec3::ZERO, UVec2::ONE), Settings::default(), 0)
        };
        let mut meter = Meter::default();
        let mut run = |mode, milliseconds: &[u64]| {
            for &time in milliseconds {
                let contender = Contender::new(mode, true);
                meter.count(Duration::from_millis(time), contender, false, Some(seen_from(1.0)));
            }
        };
        run(Mode::Adaptive, &[3000, 100, 100, 100, 100, 100]);
        run(Mode::Strip, &[9000, 250, 250]);

        let figures: Vec<_> =
            meter.readings().iter().map(|reading| (reading.contender.mode, reading.fps())).collect();
        assert_eq!(figures, [(Mode::Strip, 4.0), (Mode::Adaptive, 10.0)]);
        assert!(meter.readings().iter().all(|reading| reading.holds_for(&seen_from(1.0))));
        assert!(!meter.readings().iter().any(|reading| reading.holds_for(&seen_from(2.0))));
    }
}
