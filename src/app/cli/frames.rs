//! A run without a user: `--frames`, `--screenshot`, `--video` and `--headless`.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use glam::UVec2;
use serde::Serialize;

use super::film::Film;
use super::fly_args::FlyArgs;
use super::video::Video;
use super::view_args::Purpose;
use super::world::World;
use crate::app::conditions::{Conditions, Machine, Options};
use crate::app::console::{notice, print};
use crate::app::platform::Canvas;
use crate::app::playback::{DEFAULT_FPS, Playback};
use crate::app::progress::ProgressBar;
use crate::app::report::{Report, Shot, TimedFrame, labelled};
use crate::navigation::Pose;
use crate::render::{Detail, Mode, Renderer};
use crate::terrain::Wait;

/// The most frames a second under `--no-wait`. The pauses are not counted.
const PACE: f64 = 60.0;

pub(crate) fn run(args: &FlyArgs, options: Options, process_start: Instant) -> Result<()> {
    Film::check(args, 1)?;
    if let Some(path) = &args.video {
        Video::check(path, args.view.force)?;
    }
    let world = args.view.load(args.frames)?;
    let purpose = if args.saves_pictures() { Purpose::Pictures } else { Purpose::Timing };
    args.view.with_canvas(purpose, |canvas| {
        let playback =
            world.playback(canvas.size()).unwrap_or_else(|| default_playback(args, &world, canvas.size()));
        let count = frame_count(args, &playback)?;
        Film::check(args, count)?;
        let renderer = world.renderer(canvas.gpu(), args.settings(&world))?;
        notice_thinning(args.mode, &world);
        let run = Run {
            args,
            options,
            machine: Machine::inspect(),
            world: &world,
            canvas,
            renderer,
            process_start,
            load: None,
            max_asked_error: 0.0,
        };
        run.fly(&playback, count)
    })
}

/// What a run shows when the options ask for no view.
fn default_playback(args: &FlyArgs, world: &World, viewport: UVec2) -> Playback {
    if args.frames.is_some() {
        Playback::circuit(world.land())
    } else if args.video.is_some() {
        Playback::tour(world.land(), args.view.camera.fps)
    } else {
        Playback::still(world.lens.overlooking(world.land(), None, viewport))
    }
}

fn frame_count(args: &FlyArgs, playback: &Playback) -> Result<usize> {
    if let Some(frames) = args.frames {
        return Ok(frames as usize);
    }
    let is_flown = args.view.camera.is_timed() || Film::has_every_frame(args);
    let count = if is_flown { playback.frames() } else { 1 };
    ensure!(
        args.video.is_none() || count > 1,
        "this view is still, so --video would have one frame; give --path, --follow or --frames"
    );
    Ok(count)
}

fn notice_thinning(mode: Mode, world: &World) {
    let step = world.land().overview_step();
    if step > 1 && mode != Mode::Adaptive {
        notice(format_args!(
            "{mode} needs the whole map, so it has one sample in {step} each way; --crop gives all of a part"
        ));
    }
}

struct Run<'a> {
    args: &'a FlyArgs,
    options: Options,
    machine: Machine,
    world: &'a World,
    canvas: &'a mut dyn Canvas,
    renderer: Renderer,
    process_start: Instant,
    /// The time from the process's start to the first complete frame.
    load: Option<Duration>,
    /// The most error that was asked of the mode.
    max_asked_error: f64,
}

impl Run<'_> {
    /// A flight that goes by the real clock has as many frames as it has time for, unless `--frames` says.
    fn fly(mut self, playback: &Playback, count: usize) -> Result<()> {
        let args = self.args;
        for frame in 0..args.warmup as usize {
            self.draw(frame, playback.pose(frame))?;
        }
        // A picture that is saved must be the same in every run.
        let live_flight = if args.saves_pictures() { None } else { playback.live_flight() };
        let mut film = Film::start(args, count, self.canvas.size())?;
        let bar = ProgressBar::new("Filming");
        let progress = bar.listener();
        let mut frames = Vec::new();
        let mut start = None::<Instant>;
        for frame in 0.. {
            let flown = start.map_or(0.0, |start| start.elapsed().as_secs_f64());
            let is_over = match live_flight {
                Some(flight) if args.frames.is_none() => flown >= flight.seconds(),
                _ => frame >= count,
            };
            if is_over {
                break;
            }
            let pose = match live_flight {
                Some(flight) => flight.pose_at(flown),
                None => playback.pose(frame),
            };
            frames.push(self.draw(frame, pose)?);
            // The clock starts after the first frame, which may take long to build.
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
            self.renderer.set_time(frame as f64 / self.args.view.camera.fps.unwrap_or(DEFAULT_FPS));
        }
        let timed = draw(self.canvas, &mut self.renderer, Shot { pose, lens: self.world.lens }, wait)?;
        self.max_asked_error = self.max_asked_error.max(self.renderer.governed_error());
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
        let shot = Shot { pose, lens: self.world.lens };
        let camera = shot.camera(&self.renderer, self.canvas.size(), Wait::ForDetail);
        if !self.canvas.keeps_picture() {
            let picture = self.canvas.screenshot(&mut self.renderer, &camera)?;
            return film.add(frame, &picture, &camera, &self.world.map);
        }
        // A frame that did not wait may be incomplete.
        if self.args.no_wait {
            self.canvas.draw(&mut self.renderer, &camera, Wait::ForDetail)?;
        }
        self.canvas.lend_picture(&mut |picture| film.add(frame, picture, &camera, &self.world.map))
    }

    fn report(mut self, frames: &[TimedFrame]) -> Result<()> {
        let args = self.args;
        let contender = args.view.contender(args.mode);
        let mut report = Report::new(contender, self.canvas, self.load, frames);
        if args.no_wait {
            report.late_frames =
                Some(frames.iter().filter(|frame| frame.stats.detail == Detail::Refining).count());
        }
        if report.error.is_none_or(|error| error > self.max_asked_error) {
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
