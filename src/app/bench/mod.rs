//! `drumlin bench`: every mode on one flight, with its quality beside its speed.

mod arguments;
mod chart;
mod race;
mod results;
mod skyline;
mod table;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};

pub(crate) use self::arguments::BenchArgs;
use self::race::Race;
use self::results::Results;
use super::cli::view_args::Purpose;
use super::console::{notice, print};
use crate::formats;

pub(super) fn run(args: &BenchArgs, process_start: Instant) -> Result<()> {
    args.view.check_outputs(&Vec::from_iter(args.csv.iter().chain(&args.chart).map(PathBuf::as_path)))?;
    let world = args.view.load(None)?;
    args.view.with_canvas(Purpose::Benchmark, |canvas| {
        let start_up = process_start.elapsed();
        let records = Race::new(args, &world, canvas).run()?;
        world.pictures.check()?;
        let results = Results::new(&world.name, canvas, start_up, records);
        if args.json {
            results.warnings.iter().for_each(notice);
        }
        // A file that cannot be written must not cost the figures, nor a closed pipe the files.
        let text = if args.json { serde_json::to_string(&results)? } else { table::of(&results) };
        let printed = print(text);
        let csv = args.csv.as_deref().map(|path| save(path, &results.csv()));
        let chart = args.chart.as_deref().map(|path| save(path, &chart::of(&results)));
        csv.transpose().and(chart.transpose())?;
        printed
    })
}

fn save(path: &Path, text: &str) -> Result<()> {
    let written = formats::write_atomically(path, |file| file.write_all(text.as_bytes()));
    written.with_context(|| format!("cannot write {}", path.display()))
}
