//! `drumlin bench`: every mode on one flight, with its quality beside its speed.

mod chart;
mod race;
mod results;
mod skyline;
mod table;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};

use self::race::Race;
use self::results::Results;

use super::console::{notice, print};
use super::contender::Contender;
use super::outputs;
use super::view_args::ViewArgs;
use crate::{Mode, formats};

#[derive(clap::Args)]
pub(super) struct BenchArgs {
    /// The modes to run, with commas between [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', hide_possible_values = true)]
    mode: Vec<Mode>,
    /// Times that each mode takes its turn [default: 3, or 2 on a slow device]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    rounds: Option<u32>,
    /// Timed frames in a turn [default: as many as fit a minute, spread over the flight]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// Untimed frames before those [default: enough to build every mesh]
    #[arg(long, value_name = "N")]
    warmup: Option<u32>,
    /// Print JSON in place of the table
    #[arg(long)]
    json: bool,
    /// Write a row for each timed frame
    #[arg(long, value_name = "FILE.csv", value_parser = outputs::named(&["csv", "txt"]))]
    csv: Option<PathBuf>,
    /// Draw the frame rates as a bar chart
    #[arg(long, value_name = "FILE.svg", value_parser = outputs::named(&["svg"]))]
    chart: Option<PathBuf>,
    #[command(flatten)]
    view: ViewArgs,
}

impl BenchArgs {
    /// In the order of the keys, which is roughly from the slowest to the fastest.
    fn contenders(&self) -> Vec<Contender> {
        let modes = Mode::ALL.into_iter().filter(|mode| self.mode.is_empty() || self.mode.contains(mode));
        let both_ways =
            |mode| [!self.view.no_instancing, false].map(|instancing| Contender::new(mode, instancing));
        let mut contenders: Vec<_> = modes.flat_map(both_ways).collect();
        contenders.dedup();
        contenders
    }
}

pub(super) fn run(args: &BenchArgs, process_start: Instant) -> Result<()> {
    args.view.check_outputs(&Vec::from_iter(args.csv.iter().chain(&args.chart).map(PathBuf::as_path)))?;
    let world = args.view.load()?;
    args.view.with_canvas(true, |canvas| {
        let start_up = process_start.elapsed();
        let records = Race::new(args, &world, canvas).run()?;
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
