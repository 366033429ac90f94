//! A report that `bench --json` or `--frames --json` printed, read back from a file.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use serde::Deserialize;
use serde_json::Value;

use crate::app::console::printable;
use crate::app::contender::Contender;
use crate::memory::MEGABYTE;
use crate::render::Mode;

/// A sweep's report is a twentieth of this.
const MAX_BYTES: u64 = MEGABYTE;

pub(super) struct SavedReport {
    pub name: String,
    pub conditions: Option<BTreeMap<String, Value>>,
    pub score: Option<f64>,
    pub rows: Vec<SavedRow>,
    pub warnings: Vec<String>,
}

pub(super) struct SavedRow {
    pub contender: Contender,
    pub sweep_triangles: Option<u64>,
    /// `None` if the mode was unsupported.
    pub figures: Option<SavedFigures>,
}

#[derive(Deserialize)]
pub(super) struct SavedFigures {
    pub frame_ms: Median,
    pub triangles: u64,
    pub step: Option<u32>,
    pub error: Option<f64>,
    pub spread: Option<f64>,
}

#[derive(Deserialize)]
pub(super) struct Median {
    pub p50: f64,
}

/// What a report has round its results.
#[derive(Deserialize)]
struct Envelope {
    conditions: Option<BTreeMap<String, Value>>,
    score: Option<f64>,
    results: Option<Vec<Value>>,
    #[serde(default)]
    warnings: Vec<String>,
}

/// What says which result a row is.
#[derive(Deserialize)]
struct Identity {
    mode: String,
    #[serde(default)]
    indexed: bool,
    instancing: Option<bool>,
    sweep_triangles: Option<u64>,
    unsupported: Option<String>,
}

impl SavedReport {
    pub fn read(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= MAX_BYTES, "it is over {} MB, and no report is", MAX_BYTES / MEGABYTE);
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let json: Value = serde_json::from_str(&text).context("it is not JSON; make it with --json")?;
        Self::of(printable(path.display()), json).context("it is no report of bench or --frames")
    }

    fn of(name: String, json: Value) -> Result<Self> {
        let Envelope { conditions, score, results, warnings } = Envelope::deserialize(&json)?;
        // The report of --frames is its one result.
        let rows = results.unwrap_or(vec![json]).iter().map(SavedRow::of).collect::<Result<Vec<_>>>()?;
        ensure!(!rows.is_empty(), "it has no results");
        ensure!(score.is_none_or(|score| score > 0.0), "its score is not above 0");
        Ok(Self { name, conditions, score, rows, warnings })
    }

    pub fn is_sweep(&self) -> bool {
        self.rows.iter().all(|row| row.sweep_triangles.is_some())
    }
}

impl SavedRow {
    fn of(json: &Value) -> Result<Self> {
        let Identity { mode, indexed, instancing, sweep_triangles, unsupported } =
            Identity::deserialize(json)?;
        let mode =
            Mode::from_str(&mode, false).ok().with_context(|| format!("there is no mode {mode:.24}"))?;
        let figures = if unsupported.is_some() { None } else { Some(SavedFigures::deserialize(json)?) };
        if let Some(figures) = &figures {
            ensure!(figures.frame_ms.p50 > 0.0, "the times of {mode} are not above 0");
        }
        let contender = Contender::new(mode, indexed, instancing.unwrap_or(true));
        Ok(Self { contender, sweep_triangles, figures })
    }
}
