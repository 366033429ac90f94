//! Running the rounds. Contenders take turns, so that a device that warms up or slows down treats them alike.

use std::io::{IsTerminal, stderr};
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::plan::{Frames, Plan, Workload};
use super::skyline::Skylines;
use crate::app::cli::World;
use crate::app::conditions::Machine;
use crate::app::console::notice;
use crate::app::contender::Contender;
use crate::app::platform::Canvas;
use crate::app::playback::Playback;
use crate::app::progress::ProgressBar;
use crate::app::report::{Shot, TimedFrame};
use crate::gl::GlError;
use crate::navigation::Pose;
use crate::render::{RenderError, Renderer, Resolution, Settings};
use crate::terrain::Wait;

/// The frames that a turn can have when it fills a time.
const FILLING_FRAMES: RangeInclusive<usize> = 4..=120;

/// All that was measured of one contender in one heat.
#[derive(Default)]
pub(super) struct Measurements {
    pub turns: Vec<Turn>,
    pub skyline_pixels: Option<f64>,
}

pub(super) struct Turn {
    /// From nothing to the first complete frame.
    pub set_up: Duration,
    pub frames: Vec<TimedFrame>,
}

pub(super) struct Entrant {
    pub contender: Contender,
    /// As in [`Plan::heats`].
    pub heat: Option<u32>,
    /// The error says why the contender cannot run.
    pub measurements: Result<Measurements, String>,
}

/// What every turn of a heat flies. It is settled in the first, when it is known how slow the device is.
struct Course {
    flight: Playback,
    frames: usize,
    skylines: Option<Skylines>,
}

pub(super) struct Race<'a> {
    pub plan: &'a Plan,
    pub world: &'a World,
    pub canvas: &'a mut dyn Canvas,
}

impl Race<'_> {
    /// The machine's sensors are read after each turn.
    pub fn run(mut self, machine: &mut Machine) -> Result<Vec<Entrant>> {
        let Plan { contenders, heats, rounds, .. } = self.plan;
        let mut entrants = Vec::new();
        for &heat in heats {
            for &contender in contenders {
                entrants.push(Entrant { contender, heat, measurements: Ok(Measurements::default()) });
            }
        }
        let mut courses: Vec<Option<Course>> = heats.iter().map(|_| None).collect();
        let bar = ProgressBar::new("Flying");
        let progress = bar.listener();
        let turns = f64::from(*rounds) * entrants.len() as f64;
        let mut taken = 0.0;
        for round in 1..=*rounds {
            if !stderr().is_terminal() {
                notice(format_args!("round {round} of {rounds}"));
            }
            for (heat, course) in entrants.chunks_mut(contenders.len()).zip(&mut courses) {
                for entrant in heat {
                    if let Err(error) = self.turn(entrant, course) {
                        entrant.measurements = Err(why_unsupported(error)?);
                    }
                    machine.read_sensors();
                    taken += 1.0;
                    progress.report(taken / turns);
                }
            }
        }
        Ok(entrants)
    }

    /// Each turn builds its mode afresh: all of them at once would not fit a small GPU.
    fn turn(&mut self, entrant: &mut Entrant, course: &mut Option<Course>) -> Result<()> {
        let Ok(measurements) = &mut entrant.measurements else { return Ok(()) };
        let start = Instant::now();
        let mut renderer = self.build(entrant.contender, entrant.heat)?;
        let set_up = start.elapsed();

        let Course { flight, frames, skylines } = match course {
            Some(course) => course,
            None => course.insert(self.settle_course(&mut renderer)?),
        };
        let warmup = match self.plan.warmup {
            Some(frames) => frames as usize,
            None if entrant.contender.mode.has_levels() => flight.frames(),
            None => 0,
        };
        for frame in 0..warmup {
            self.draw(&mut renderer, flight.pose(frame))?;
        }
        let timed = (0..*frames).map(|frame| self.draw(&mut renderer, flight.pose(frame)));
        measurements.turns.push(Turn { set_up, frames: timed.collect::<Result<_>>()? });
        if let Some(skylines) = skylines
            && measurements.turns.len() == 1
        {
            measurements.skyline_pixels = Some(skylines.greatest_offset(self.canvas, &mut renderer)?);
        }
        Ok(())
    }

    /// A renderer that has drawn its first frame.
    fn build(&mut self, contender: Contender, heat: Option<u32>) -> Result<Renderer> {
        let mode = contender.mode;
        let device = self.canvas.gpu().capabilities();
        if contender.instancing() == Some(true) && !device.instancing && mode.unsupported_on(device).is_none()
        {
            return Err(RenderError::Unsupported { mode, reason: "the device has no instancing" }.into());
        }
        let resolution = heat.map_or(self.plan.settings.resolution, Resolution::Triangles);
        let settings = contender.chosen_in(Settings { resolution, ..self.plan.settings });
        let mut renderer = self.world.renderer(self.canvas.gpu(), settings)?;
        let shot = Shot { pose: self.plan.flight.pose(0), lens: self.world.lens };
        TimedFrame::draw_first(self.canvas, &mut renderer, shot, Wait::ForDetail)?;
        Ok(renderer)
    }

    fn settle_course(&mut self, renderer: &mut Renderer) -> Result<Course> {
        let whole = &self.plan.flight;
        let (flight, frames) = match self.plan.frames {
            Frames::First(count) => (whole.first(count), count),
            Frames::Spread(count) => (whole.thinned_to(count), count),
            Frames::Filling(time) => {
                let count = self.frames_in(time, renderer)?;
                (whole.thinned_to(count), count)
            }
            Frames::Repeating(poses, time) => {
                (whole.thinned_to(poses), self.frames_in(time, renderer)?.next_multiple_of(poses))
            }
        };
        // Tracing takes a small device longer than the flying does, and the other workloads are about speed alone.
        let skylines = match self.plan.workload {
            Workload::Modes => {
                Skylines::trace(self.world.land(), &flight, self.world.lens, self.canvas.size())
            }
            Workload::Sweep | Workload::Standard => None,
        };
        Ok(Course { flight, frames, skylines })
    }

    /// How many frames fit in a time, going by how long one takes.
    fn frames_in(&mut self, time: Duration, renderer: &mut Renderer) -> Result<usize> {
        let pace = self.draw(renderer, self.plan.flight.pose(0))?.time;
        Ok((time.div_duration_f64(pace) as usize).clamp(*FILLING_FRAMES.start(), *FILLING_FRAMES.end()))
    }

    fn draw(&mut self, renderer: &mut Renderer, pose: Pose) -> Result<TimedFrame> {
        TimedFrame::draw(self.canvas, renderer, Shot { pose, lens: self.world.lens }, Wait::ForDetail)
    }
}

/// A mode that cannot run is a result. Any other error ends the benchmark.
fn why_unsupported(error: anyhow::Error) -> Result<String> {
    match error.downcast_ref() {
        Some(RenderError::Unsupported { reason, .. }) => Ok((*reason).into()),
        Some(RenderError::OverBudget { .. } | RenderError::Gl(GlError::OutOfMemory)) => Ok(error.to_string()),
        _ => Err(error),
    }
}
