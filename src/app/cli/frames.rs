//! A run without a user: `--frames`, `--screenshot` and `--headless`.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::fly_args::FlyArgs;
use super::screenshot;
use crate::app::console::{notice, print};
use crate::app::flight::{Flight, Pose};
use crate::app::report::{Report, TimedFrame};
use crate::formats::Output;
use crate::render::{Detail, Mode};
use crate::terrain::Wait;

/// The most frames a second under `--no-wait`. The pauses are not counted.
const PACE: f64 = 60.0;

pub(crate) fn run(args: &FlyArgs, process_start: Instant) -> Result<()> {
    args.view.check_outputs(args.screenshot.as_deref().as_slice())?;
    let world = args.view.load()?;
    args.view.with_canvas(false, |canvas| {
        let flight = world.flight.clone().unwrap_or_else(|| match args.frames {
            Some(_) => Flight::circuit(&world.land),
            None => Flight::still(Pose::overlooking(&world.land, canvas.size())),
        });
        let mut renderer = world.renderer(canvas.gpu(), args.settings(&world))?;
        if args.mode != Mode::Adaptive && world.land.overview_step() > 1 {
            let step = world.land.overview_step();
            notice(format_args!(
                "{} needs the whole map, so it has one sample in {step} each way; --crop gives all of a part",
                args.mode
            ));
        }

        let (mut load, wait) = (None, if args.no_wait { Wait::Never } else { Wait::ForDetail });
        // A pause that took up all the time to spare would look like load to the governor.
        let period = Duration::from_secs_f64(args.target_fps.map_or(PACE, |fps| PACE.max(2.0 * fps)).recip());
        let mut most_asked: f64 = 0.0;
        let mut draw = |frame, pose| -> Result<TimedFrame> {
            let draw = if load.is_none() && frame == 0 { TimedFrame::draw_first } else { TimedFrame::draw };
            let timed = draw(canvas, &mut renderer, pose, wait)?;
            most_asked = most_asked.max(renderer.governed_error());
            if timed.stats.detail != Detail::Refining {
                load.get_or_insert_with(|| process_start.elapsed());
            }
            if args.no_wait {
                std::thread::sleep(period.saturating_sub(timed.time));
            }
            Ok(timed)
        };
        (0..args.warmup as usize).try_for_each(|frame| draw(frame, flight.pose(frame)).map(drop))?;
        let (mut frames, mut start) = (Vec::new(), None::<Instant>);
        while let Some(pose) = next_pose(args, &flight, frames.len(), start.map(|start| start.elapsed())) {
            frames.push(draw(frames.len(), pose)?);
            start.get_or_insert_with(Instant::now);
        }

        let mut report = Report::new(args.mode, canvas, load, &frames);
        if args.no_wait {
            report.late_frames =
                Some(frames.iter().filter(|frame| frame.stats.detail == Detail::Refining).count());
        }
        if report.error.is_none_or(|error| error > most_asked) {
            args.view.note_shortfall(args.mode, report.detail(), world.land.overview_step());
        }
        // Figures that cannot be printed must not cost the picture.
        let printed = match args.json {
            true => print(serde_json::to_string(&report)?),
            false if frames.len() > 1 || args.frames.is_some() || args.screenshot.is_none() => print(report),
            false => Ok(()),
        };
        if let Some(path) = &args.screenshot {
            // Showing a frame gives it away, so the last is drawn once more.
            let camera = flight.pose(frames.len() - 1).camera(&world.land, canvas.size(), Wait::ForDetail);
            screenshot::save(Output { path, replace: true }, &canvas.screenshot(&mut renderer, &camera)?)?;
        }
        printed
    })
}

/// `None` at the end of the run. `flown` counts from the end of the first frame, which may take long to build.
fn next_pose(args: &FlyArgs, flight: &Flight, frame: usize, flown: Option<Duration>) -> Option<Pose> {
    // A picture that is saved must be the same in every run.
    let live_seconds = flight.live_seconds().filter(|_| args.screenshot.is_none());
    let flown = flown.unwrap_or_default();
    let goes_on = match (args.frames, live_seconds) {
        (Some(frames), _) => frame < frames as usize,
        (None, Some(seconds)) => flown.as_secs_f64() < seconds,
        (None, None) => frame < if args.view.is_timed() { flight.frames() } else { 1 },
    };
    goes_on.then(|| if live_seconds.is_some() { flight.live_pose(frame, flown) } else { flight.pose(frame) })
}
