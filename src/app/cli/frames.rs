//! A run without a user: `--frames`, `--screenshot`, `--video` and `--headless`.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde::Serialize;

use super::film::Film;
use super::fly_args::FlyArgs;
use super::video::Video;
use super::view_args::Purpose;
use super::world::World;
use crate::app::conditions::{Conditions, Machine, Options};
use crate::app::console::{notice, print};
use crate::app::flight::{Flight, Pose, USUAL_FPS};
use crate::app::platform::Canvas;
use crate::app::progress::ProgressBar;
use crate::app::report::{Report, TimedFrame, labelled};
use crate::render::{Detail, Mode, Renderer};
use crate::terrain::Wait;

/// The most frames a second under `--no-wait`. The pauses are not counted.
const PACE: f64 = 60.0;

pub(crate) fn run(args: &FlyArgs, options: Options, process_start: Instant) -> Result<()> {
    Film::check(args, 1)?;
    args.video.iter().try_for_each(|path| Video::check(path, args.view.force))?;
    let world = args.view.load(args.frames)?;
    args.view.with_canvas(if args.saves_pictures() { Purpose::Pictures } else { Purpose::Timing }, |canvas| {
        let flight = world.flight(canvas.size()).unwrap_or_else(|| match (args.frames, &args.video) {
            (Some(_), _) => Flight::circuit(world.land()),
            (None, Some(_)) => Flight::tour(world.land(), None, args.view.camera.fps),
            (None, None) => Flight::still(world.lens.overlooking(world.land(), None, canvas.size())),
        });
        let is_flown = args.view.camera.is_timed() || Film::has_every_frame(args);
        let count = args.frames.map_or(if is_flown { flight.frames() } else { 1 }, |frames| frames as usize);
        ensure!(
            args.video.is_none() || args.frames.is_some() || count > 1,
            "this view is still, so --video would have one frame; give --path, --follow or --frames"
        );
        Film::check(args, count)?;
        let renderer = world.renderer(canvas.gpu(), args.settings(&world))?;
        if let step @ 2.. = world.land().overview_step()
            && args.mode != Mode::Adaptive
        {
            notice(format_args!(
                "{} needs the whole map, so it has one sample in {step} each way; --crop gives all of a part",
                args.mode
            ));
        }
        let machine = Machine::inspect();
        Run {
            args,
            options,
            machine,
            world: &world,
            canvas,
            renderer,
            process_start,
            load: None,
            most_asked: 0.0,
        }
        .fly(&flight, count)
    })
}

struct Run<'a> {
    args: &'a FlyArgs,
    options: Options,
    machine: Machine,
    world: &'a World,
    canvas: &'a mut dyn Canvas,
    renderer: Renderer,
    process_start: Instant,
    /// From then to the first complete frame.
    load: Option<Duration>,
    /// The most error that was asked of the mode.
    most_asked: f64,
}

impl Run<'_> {
    /// A flight that goes by the real clock has as many frames as it has time for, unless `--frames` says.
    fn fly(mut self, flight: &Flight, count: usize) -> Result<()> {
        let args = self.args;
        (0..args.warmup as usize).try_for_each(|frame| self.draw(frame, flight.pose(frame)).map(drop))?;
        // A picture that is saved must be the same in every run.
        let live_seconds = flight.live_seconds().filter(|_| !args.saves_pictures());
        let mut film = Film::start(args, count, self.canvas.size())?;
        let bar = ProgressBar::new("Filming");
        let mut frames = Vec::new();
        let mut start = None::<Instant>;
        let progress = bar.listener();
        loop {
            // The clock starts after the first frame, which may take long to build.
            let frame = frames.len();
            let flown = start.map(|start| start.elapsed()).unwrap_or_default();
            if live_seconds
                .filter(|_| args.frames.is_none())
                .map_or(frame >= count, |seconds| flown.as_secs_f64() >= seconds)
            {
                break;
            }
            let pose =
                if live_seconds.is_some() { flight.live_pose(frame, flown) } else { flight.pose(frame) };
            frames.push(self.draw(frame, pose)?);
            start.get_or_insert_with(Instant::now);
            if film.wants(frame) {
                self.save(&mut film, frame, pose)?;
                progress.report(frame as f64 / count as f64);
            }
        }
        film.finish()?;
        drop(bar);
        self.report(&frames)
    }

    fn draw(&mut self, frame: usize, pose: Pose) -> Result<TimedFrame> {
        let draw = if self.load.is_none() && frame == 0 { TimedFrame::draw_first } else { TimedFrame::draw };
        let wait = if self.args.no_wait { Wait::Never } else { Wait::ForDetail };
        // A single screenshot is the same however many frames come before it.
        if Film::has_every_frame(self.args) || !self.args.saves_pictures() {
            self.renderer.set_time(frame as f64 / self.args.view.camera.fps.unwrap_or(USUAL_FPS));
        }
        let timed = draw(self.canvas, &mut self.renderer, (pose, self.world.lens), wait)?;
        self.most_asked = self.most_asked.max(self.renderer.governed_error());
        if timed.stats.detail != Detail::Refining {
            self.load.get_or_insert_with(|| self.process_start.elapsed());
        }
        if self.args.no_wait {
            // A pause that took up all the time to spare would look like load to the governor.
            let period =
                Duration::from_secs_f64(self.args.target_fps.map_or(PACE, |fps| PACE.max(2.0 * fps)).recip());
            std::thread::sleep(period.saturating_sub(timed.time));
        }
        Ok(timed)
    }

    /// Showing a frame on a screen gives it away, so there it is drawn once more.
    fn save(&mut self, film: &mut Film, frame: usize, pose: Pose) -> Result<()> {
        let camera = self.world.lens.camera(pose, self.world.land(), self.canvas.size(), Wait::ForDetail);
        let camera = camera.clipped_to_water(self.world.look.water);
        let picture = if self.canvas.keeps_picture() && !self.args.no_wait {
            self.canvas.picture()?
        } else {
            self.canvas.screenshot(&mut self.renderer, &camera)?
        };
        film.add(frame, &picture, &camera, &self.world.map)
    }

    fn report(mut self, frames: &[TimedFrame]) -> Result<()> {
        let args = self.args;
        let contender = args.view.contender(args.mode);
        let mut report = Report::new(contender, self.canvas, self.load, frames);
        if args.no_wait {
            report.late_frames =
                Some(frames.iter().filter(|frame| frame.stats.detail == Detail::Refining).count());
        }
        if report.error.is_none_or(|error| error > self.most_asked) {
            args.view.note_shortfall(args.mode, report.detail(), self.world.land().overview_step());
        }
        let is_one_still = frames.len() == 1 && args.frames.is_none() && args.saves_pictures();
        if is_one_still && !args.json {
            return Ok(());
        }
        self.machine.read_sensors();
        let conditions = Conditions::new(&args.view, self.options, self.world, self.canvas, self.machine);
        if args.json {
            print(serde_json::to_string(&WholeReport { report, conditions })?)
        } else {
            print(format_args!("{}\n{report}", labelled(&conditions.summary())))
        }
    }
}

#[derive(Serialize)]
struct WholeReport {
    #[serde(flatten)]
    report: Report,
    conditions: Conditions,
}
