//! Running the rounds. Modes take turns, so that a device that warms up or slows down treats them alike.

use std::io::{IsTerminal, stderr};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::arguments::BenchArgs;
use super::skyline::Skylines;
use crate::app::cli::World;
use crate::app::console::notice;
use crate::app::contender::Contender;
use crate::app::flight::Flight;
use crate::app::platform::Canvas;
use crate::app::progress::ProgressBar;
use crate::app::report::TimedFrame;
use crate::gl::GlError;
use crate::render::{RenderError, Settings};
use crate::terrain::Wait;

const DEFAULT_ROUNDS: u32 = 3;
/// With no `--rounds`, the last is left out if it would end later than this.
const TIME_LIMIT: Duration = Duration::from_secs(70);
/// With no `--frames`, a turn has as many as the slowest mode draws in this time, within `FRAMES`.
const TURN: Duration = Duration::from_millis(1500);
const FRAMES: std::ops::RangeInclusive<usize> = 4..=120;

/// All that was measured of one contender.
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

/// A record, or why the contender cannot run.
pub(super) type Entrant = (Contender, Result<Measurements, String>);

pub(super) struct Race<'a> {
    args: &'a BenchArgs,
    world: &'a World,
    canvas: &'a mut dyn Canvas,
    /// Settled in the first turn, when it is known how slow the device is.
    course: Option<Course>,
}

struct Course {
    flight: Flight,
    frames: usize,
    skylines: Option<Skylines>,
}

impl<'a> Race<'a> {
    pub fn new(args: &'a BenchArgs, world: &'a World, canvas: &'a mut dyn Canvas) -> Self {
        Self { args, world, canvas, course: None }
    }

    pub fn run(mut self) -> Result<Vec<Entrant>> {
        let mut entries: Vec<Entrant> =
            self.args.contenders().into_iter().map(|who| (who, Ok(Measurements::default()))).collect();
        let (start, rounds) = (Instant::now(), self.args.rounds.unwrap_or(DEFAULT_ROUNDS));
        let (bar, turns) = (ProgressBar::new("Flying"), f64::from(rounds) * entries.len() as f64);
        let (progress, mut taken) = (bar.listener(), 0.0);
        for round in 0..rounds {
            if self.args.rounds.is_none() && round >= 2 && start.elapsed() / round * (round + 1) > TIME_LIMIT
            {
                break;
            }
            if !stderr().is_terminal() {
                notice(format_args!("round {} of {rounds}", round + 1));
            }
            for (contender, outcome) in &mut entries {
                if let Some(Err(error)) = outcome.as_mut().ok().map(|record| self.turn(*contender, record)) {
                    *outcome = Err(why_unsupported(error)?);
                }
                taken += 1.0;
                progress.report(taken / turns);
            }
        }
        Ok(entries)
    }

    /// Each turn builds its mode afresh: all of them at once would not fit a small GPU.
    fn turn(&mut self, contender: Contender, record: &mut Measurements) -> Result<()> {
        let Self { args, world, canvas, course } = self;
        let (mode, device) = (contender.mode, canvas.gpu().capabilities());
        if contender.instancing() == Some(true) && !device.instancing && mode.unsupported_on(device).is_none()
        {
            return Err(RenderError::Unsupported { mode, reason: "the device has no instancing" }.into());
        }
        let whole_flight = world.flight(canvas.size()).unwrap_or_else(|| Flight::circuit(world.land()));
        let start = Instant::now();
        let settings =
            Settings { instancing: !contender.forgoes_instancing, ..args.view.settings(mode, world) };
        let mut renderer = world.renderer(canvas.gpu(), settings)?;
        TimedFrame::draw_first(*canvas, &mut renderer, (whole_flight.pose(0), world.lens), Wait::ForDetail)?;
        let set_up = start.elapsed();

        let Course { flight, frames, skylines } = match course {
            Some(course) => course,
            None => {
                let pace = TimedFrame::draw(
                    *canvas,
                    &mut renderer,
                    (whole_flight.pose(0), world.lens),
                    Wait::ForDetail,
                )?
                .time;
                let affordable = (TURN.div_duration_f64(pace) as usize).clamp(*FRAMES.start(), *FRAMES.end());
                let (flight, frames) = match args.frames {
                    Some(frames) => (whole_flight.first(frames as usize), frames as usize),
                    None => (whole_flight.thinned_to(affordable), affordable),
                };
                course.insert(Course {
                    skylines: Skylines::trace(world.land(), &flight, world.lens, canvas.size()),
                    flight,
                    frames,
                })
            }
        };
        let needed_warmup = if mode.has_levels() { flight.frames() } else { 0 };
        let mut draw = |frame| {
            TimedFrame::draw(*canvas, &mut renderer, (flight.pose(frame), world.lens), Wait::ForDetail)
        };
        (0..args.warmup.map_or(needed_warmup, |frames| frames as usize))
            .try_for_each(|frame| draw(frame).map(drop))?;
        record.turns.push(Turn { set_up, frames: (0..*frames).map(draw).collect::<Result<_>>()? });
        if record.turns.len() == 1 {
            record.skyline_pixels =
                skylines.as_ref().map(|truth| truth.greatest_offset(*canvas, &mut renderer)).transpose()?;
        }
        Ok(())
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
