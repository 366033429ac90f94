//! `drumlin info`: what was read, and what was guessed.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use glam::UVec2;
use serde::Serialize;

use super::terrain_args::{Loaded, TerrainArgs, notice, numbers};
use crate::formats::rounded;

#[derive(Debug, clap::Args)]
pub struct InfoArgs {
    /// A heightmap file [default: the built-in sample]
    terrain: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Also print this sample, counted from 0; may be repeated
    #[arg(long, value_name = "COL,ROW", value_parser = probe, allow_hyphen_values = true)]
    probe: Vec<UVec2>,
    #[command(flatten)]
    terrain_args: TerrainArgs,
}

/// The file's own values, before any height range or guessed scale.
#[derive(Serialize)]
struct Report {
    width: u32,
    height: u32,
    min: Option<f32>,
    max: Option<f32>,
    mean: Option<f64>,
    nodata: u64,
    spacing: Option<[f64; 2]>,
    probes: Vec<(u32, u32, Option<f32>)>,
    guesses: Vec<String>,
}

pub fn run(args: &InfoArgs) -> anyhow::Result<()> {
    let loaded = args.terrain_args.load(args.terrain.as_deref())?;
    let report = Report::new(&loaded, &args.probe)?;
    let text = if args.json {
        report.guesses.iter().for_each(notice);
        serde_json::to_string(&report)?
    } else {
        report.for_people(&loaded)
    };
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

impl Report {
    fn new(Loaded { map, scale_guesses, .. }: &Loaded, probes: &[UVec2]) -> anyhow::Result<Self> {
        let size @ UVec2 { x: width, y: height } = map.samples.size();
        for at in probes {
            ensure!(
                at.cmplt(size).all(),
                "--probe {},{} is outside the {width}x{height} map; count from 0",
                at.x,
                at.y
            );
        }
        let known = |height: &f32| !height.is_nan();
        let sum: f64 = map.samples.values().iter().copied().filter(known).map(f64::from).sum();
        Ok(Self {
            width,
            height,
            min: map.range.map(|range| range.low),
            max: map.range.map(|range| range.high),
            mean: map.range.map(|_| sum / (map.samples.values().len() as u64 - map.voids) as f64),
            nodata: map.voids,
            spacing: map.spacing().map(Into::into),
            probes: probes.iter().map(|&at| (at.x, at.y, Some(map.samples[at]).filter(known))).collect(),
            guesses: map.guesses.iter().chain(scale_guesses).map(ToString::to_string).collect(),
        })
    }

    fn for_people(&self, Loaded { map, name, scale, .. }: &Loaded) -> String {
        let mut rows = vec![
            ("File", format!("{name} ({})", map.description())),
            ("Size", format!("{} x {} samples", self.width, self.height)),
            (
                "Spacing",
                self.spacing.map_or("unknown".into(), |[x, z]| format!("{} x {} m", rounded(x), rounded(z))),
            ),
            ("Voids", self.nodata.to_string()),
        ];
        if let (Some(min), Some(max), Some(mean)) = (self.min, self.max, self.mean) {
            let [wide, deep] = ((map.samples.size() - 1).as_dvec2() * scale.spacing).to_array().map(rounded);
            let [low, high] = [min, max].map(|height| rounded(scale.world_height(height)));
            rows.push(("Values", format!("{min} to {max}, mean {}", rounded(mean))));
            rows.push(("Drawn", format!("{wide} x {deep} across, heights {low} to {high}")));
        }
        rows.extend(self.probes.iter().map(|(column, row, value)| {
            ("Probe", format!("{column},{row}: {}", value.map_or("void".into(), |value| value.to_string())))
        }));
        rows.extend(self.guesses.iter().map(|guess| ("Guess", guess.clone())));
        rows.iter().map(|(label, text)| format!("{label:<8} {text}")).collect::<Vec<_>>().join("\n")
    }
}

fn probe(text: &str) -> Result<UVec2, &'static str> {
    numbers(text, &[',']).map(UVec2::from).ok_or("expected a column and a row from 0, such as 10,20")
}
