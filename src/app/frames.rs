//! A run without a user: `--frames`, `--screenshot` and `--headless`.

use std::io::{Write, stdout};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

use super::cli::FlyArgs;
use super::flight::{Flight, Pose};
use super::report::{Report, TimedFrame};
use super::terrain_args::notice;
use crate::{Detail, Grid, Mode, Wait, formats};

/// The least time from one frame to the next under `--no-wait`. The pause is not counted.
const PACE: Duration = Duration::from_micros(16_667);

pub(super) fn run(args: &FlyArgs, process_start: Instant) -> Result<()> {
    args.screenshot.iter().try_for_each(|path| args.view.check_output(path))?;
    let world = args.view.load()?;
    args.view.with_canvas(false, |canvas| {
        let flight = world.flight.clone().unwrap_or_else(|| match args.frames {
            Some(_) => Flight::circuit(&world.land),
            None => Flight::still(Pose::overlooking(&world.land, canvas.size())),
        });
        let mut renderer = world.renderer(canvas.gpu(), args.view.settings(args.mode, &world))?;
        if args.mode != Mode::Adaptive && world.land.overview_step() > 1 {
            let step = world.land.overview_step();
            notice(format_args!(
                "{} needs the whole map, so it has one sample in {step} each way; --crop gives all of a part",
                args.mode
            ));
        }
        let count = args.frames.unwrap_or(1) as usize;

        let (mut load, wait) = (None, if args.no_wait { Wait::Never } else { Wait::ForDetail });
        let mut draw = |frame| {
            let timed = TimedFrame::draw(canvas, &mut renderer, flight.pose(frame), wait)?;
            if timed.stats.detail != Detail::Refining {
                load.get_or_insert_with(|| process_start.elapsed());
            }
            if args.no_wait {
                std::thread::sleep(PACE.saturating_sub(timed.time));
            }
            Ok(timed)
        };
        (0..args.warmup as usize).try_for_each(|frame| draw(frame).map(drop))?;
        let frames = (0..count).map(draw).collect::<Result<Vec<_>>>()?;

        let mut report = Report::new(args.mode, canvas, load, &frames);
        if args.no_wait {
            report.late_frames =
                Some(frames.iter().filter(|frame| frame.stats.detail == Detail::Refining).count());
        }
        if args.json {
            writeln!(stdout(), "{}", serde_json::to_string(&report)?)?;
        } else if args.frames.is_some() || args.screenshot.is_none() {
            writeln!(stdout(), "{report}")?;
        }
        if let Some(path) = &args.screenshot {
            // Showing a frame gives it away, so the last is drawn once more.
            let camera = flight.pose(count - 1).camera(&world.land, canvas.size());
            canvas.draw(&mut renderer, &camera, Wait::ForDetail)?;
            save_png(path, &canvas.picture()?).with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    })
}

fn save_png(path: &Path, picture: &Grid<[u8; 4]>) -> Result<()> {
    let rgb: Vec<u8> =
        picture.values().iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
    let mut png = Vec::new();
    PngEncoder::new(&mut png).write_image(
        &rgb,
        picture.size().x,
        picture.size().y,
        ExtendedColorType::Rgb8,
    )?;
    Ok(formats::write_atomically(path, |file| file.write_all(&png))?)
}
