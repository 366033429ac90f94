//! `drumlin bench`: every mode on one flight, a sweep of sizes, the standard workload, or two reports compared.

mod arguments;
mod chart;
mod columns;
mod compare;
mod plan;
mod race;
mod results;
mod results_chart;
mod skyline;
mod standard;
mod sweep;
mod table;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};

pub(crate) use self::arguments::BenchArgs;
use self::chart::CHART;
use self::compare::Compared;
use self::plan::{Plan, Workload};
use self::race::Race;
use self::results::{Results, TABLE};
use super::cli::outputs::{self, Kind};
use super::cli::view_args::Purpose;
use super::conditions::{Conditions, Machine, Options};
use super::console::{notice, print};
use crate::formats;
use crate::render::Mode;

pub(super) fn run(args: &BenchArgs, options: Options, process_start: Instant) -> Result<()> {
    let outputs = Vec::from_iter(args.csv.iter().chain(&args.chart).map(PathBuf::as_path));
    args.view.check_distinct(&outputs)?;
    let force = args.view.force;
    if let Some(path) = &args.csv {
        TABLE.check_may_replace(path, force)?;
    }
    if let Some(path) = &args.chart {
        CHART.check_may_replace(path, force)?;
    }
    if let [a, b] = &args.compare[..] {
        outputs::check_distinct(&args.compare, &outputs)?;
        let compared = Compared::read(a, b)?;
        let printed = print(if args.json { compared.json()? } else { compared.table() });
        return save(args.chart.as_deref(), &CHART, force, || compared.chart()).and(printed);
    }

    let workload = Workload::of(args);
    let contenders = args.contenders(workload.modes(args)?);
    let mut world = args.view.load(None)?;
    let settings = args.view.settings(Mode::Adaptive, &world);
    workload.drape(&mut world, &settings);
    args.view.with_canvas(Purpose::Benchmark, |canvas| {
        let start_up = process_start.elapsed();
        let plan = Plan::new(args, contenders, settings, &world, canvas)?;
        let mut machine = Machine::inspect();
        let entrants = Race { plan: &plan, world: &world, canvas }.run(&mut machine)?;
        let conditions = Conditions::new(&args.view, options, &world, canvas, machine);
        let results = Results::new(&plan, entrants, conditions, canvas, start_up);
        if args.json {
            results.warnings.iter().for_each(notice);
        }
        // A file that cannot be written must not cost the figures, nor a closed pipe the files.
        let printed = print(if args.json { serde_json::to_string(&results)? } else { table::of(&results) });
        let csv = save(args.csv.as_deref(), &TABLE, force, || results.csv());
        let chart = save(args.chart.as_deref(), &CHART, force, || results_chart::of(&results));
        csv.and(chart).and(printed)
    })
}

/// Writes a file, if one was asked for.
fn save(path: Option<&Path>, kind: &Kind, force: bool, text: impl FnOnce() -> String) -> Result<()> {
    let Some(path) = path else { return Ok(()) };
    // Another program may have taken the name during the run.
    kind.check_may_replace(path, force)?;
    let written = formats::write_atomically(path, |file| file.write_all(text().as_bytes()));
    written.with_context(|| format!("cannot write {}", path.display()))
}
