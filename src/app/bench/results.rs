//! The benchmark's figures, and the reasons to distrust them.

use std::time::Duration;

use serde::Serialize;

use super::plan::{Frames, Plan, Workload};
use super::race::{Entrant, Measurements};
use super::standard;
use crate::app::cli::outputs::{Kind, starts_with};
use crate::app::conditions::Conditions;
use crate::app::contender::Contender;
use crate::app::figures::counted;
use crate::app::platform::Canvas;
use crate::app::report::{Report, TimedFrame, refreshes_waited};
use crate::app::times::milliseconds;
use crate::render::Mode;

/// The CSV's header. A table from an older version has only its first part.
const FIRST_COLUMNS: &str = "mode,instancing,round,frame,ms,select_ms,triangles,draw_calls,gpu_bytes";
const LATER_COLUMNS: &str = ",indexed,client_bytes";

pub(super) const TABLE: Kind = Kind {
    name: "table",
    is_one: |path| {
        [LATER_COLUMNS, ""].iter().any(|later| starts_with(path, &format!("{FIRST_COLUMNS}{later}\n")))
    },
};

#[derive(Serialize)]
pub(super) struct Results {
    #[serde(skip)]
    pub workload: Workload,
    pub conditions: Conditions,
    /// The standard's score, if every contender ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    #[serde(rename = "results")]
    pub rows: Vec<Row>,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Row {
    #[serde(skip)]
    pub contender: Contender,
    #[serde(flatten)]
    pub outcome: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    instancing: Option<bool>,
    /// In a sweep, the count that was asked for. A grid has about as many.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sweep_triangles: Option<u32>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Outcome {
    Measured(Box<Figures>),
    Unsupported { mode: String, indexed: bool, unsupported: String },
}

#[derive(Serialize)]
pub(super) struct Figures {
    /// Over the frames of all rounds.
    #[serde(flatten)]
    pub report: Report,
    pub rounds: usize,
    /// The slowest round's time less the fastest's, as a share of the mean.
    pub spread: f64,
    pub setup_s: f64,
    /// The mean CPU time of choosing what to draw.
    pub select_ms: f64,
    /// The frame rate, as a multiple of that of unindexed `triangles` in the same heat.
    pub relative_speed: Option<f64>,
    pub skyline_error_px: Option<f64>,
    #[serde(skip)]
    measurements: Measurements,
}

impl Figures {
    fn new(
        contender: Contender,
        canvas: &dyn Canvas,
        start_up: Duration,
        measurements: Measurements,
    ) -> Self {
        let turns = &measurements.turns;
        let frames: Vec<TimedFrame> = turns.iter().flat_map(|turn| turn.frames.iter().copied()).collect();
        let rounds = turns.len();
        let set_up = turns.iter().map(|turn| turn.set_up).sum::<Duration>() / rounds as u32;
        let totals = turns.iter().map(|turn| turn.frames.iter().map(TimedFrame::milliseconds).sum::<f64>());
        let range = totals.clone().fold(f64::MIN, f64::max) - totals.clone().fold(f64::MAX, f64::min);
        let selecting: Duration = frames.iter().map(|frame| frame.stats.select_time).sum();
        Self {
            report: Report {
                frames: frames.len() / rounds,
                ..Report::new(contender, canvas, Some(start_up + set_up), &frames)
            },
            rounds,
            spread: range / (totals.sum::<f64>() / rounds as f64),
            setup_s: set_up.as_secs_f64(),
            select_ms: milliseconds(selecting) / frames.len() as f64,
            relative_speed: None,
            skyline_error_px: measurements.skyline_pixels,
            measurements,
        }
    }

    /// Whether the median frame lasts a whole number of the display's refreshes.
    fn seems_capped_by(&self, canvas: &dyn Canvas) -> bool {
        let Some(hertz) = canvas.refresh_rate() else { return false };
        let Some(refreshes) = refreshes_waited(self.report.frame_ms.p50 / 1e3, hertz) else { return false };
        // Some compositors hold every window to the display's rate, even with vsync off.
        canvas.vsync() || refreshes <= 1
    }
}

impl Row {
    fn new(entrant: Entrant, canvas: &dyn Canvas, start_up: Duration) -> Self {
        let contender = entrant.contender;
        let outcome = match entrant.measurements {
            Ok(measurements) => {
                Outcome::Measured(Figures::new(contender, canvas, start_up, measurements).into())
            }
            Err(reason) => Outcome::Unsupported {
                mode: contender.mode.to_string(),
                indexed: contender.is_indexed(),
                unsupported: reason,
            },
        };
        Self { contender, outcome, instancing: contender.instancing(), sweep_triangles: entrant.heat }
    }

    pub fn figures(&self) -> Option<&Figures> {
        match &self.outcome {
            Outcome::Measured(figures) => Some(figures),
            Outcome::Unsupported { .. } => None,
        }
    }

    fn is_in_heat_of(&self, other: &Self) -> bool {
        self.sweep_triangles == other.sweep_triangles
    }
}

impl Results {
    /// `start_up` is the time from the start of the process until a mode could be built.
    pub fn new(
        plan: &Plan,
        entrants: Vec<Entrant>,
        conditions: Conditions,
        canvas: &dyn Canvas,
        start_up: Duration,
    ) -> Self {
        let mut rows: Vec<Row> =
            entrants.into_iter().map(|entrant| Row::new(entrant, canvas, start_up)).collect();
        rows.chunk_by_mut(Row::is_in_heat_of).for_each(set_relative_speeds);
        let mut results =
            Self { workload: plan.workload, conditions, score: None, rows, warnings: Vec::new() };
        let frames = results.figures().map(|figures| figures.report.frames).max();
        results.conditions.poses = match plan.frames {
            Frames::First(_) => None,
            Frames::Spread(poses) | Frames::Repeating(poses, _) => Some(poses),
            Frames::Filling(_) => frames,
        };
        if plan.workload == Workload::Standard {
            let medians: Option<Vec<f64>> =
                results.rows.iter().map(|row| Some(row.figures()?.report.frame_ms.p50)).collect();
            results.score = medians.as_deref().map(standard::score);
            results.conditions.standard = Some(standard::VERSION);
        }
        results.warnings = results.doubts(canvas);
        results
    }

    pub fn figures(&self) -> impl Iterator<Item = &Figures> {
        self.rows.iter().filter_map(Row::figures)
    }

    pub fn heats(&self) -> impl Iterator<Item = &[Row]> {
        self.rows.chunk_by(Row::is_in_heat_of)
    }

    /// Every heat has the same contenders.
    pub fn contenders(&self) -> impl Iterator<Item = Contender> {
        self.heats().take(1).flatten().map(|row| row.contender)
    }

    /// The conditions, and what was flown, as a label and a text for each line.
    pub fn summary(&self) -> Vec<(&'static str, String)> {
        let frames = || self.figures().map(|figures| figures.report.frames);
        let turn = match (frames().min(), frames().max()) {
            (Some(fewest), Some(most)) if fewest < most => format!("{fewest} to {most} frames a turn"),
            (_, Some(most)) => format!("{} a turn", counted(most as u64, "frame")),
            (_, None) => "nothing could run".into(),
        };
        let workload = match self.workload {
            Workload::Modes => "one flight".into(),
            Workload::Sweep => "a sweep".into(),
            Workload::Standard => format!("standard {}", standard::VERSION),
        };
        let mut lines = self.conditions.summary();
        lines.push(("work", format!("{workload}, {turn}")));
        lines
    }

    fn doubts(&self, canvas: &dyn Canvas) -> Vec<String> {
        const NOISY: f64 = 0.2;
        let mut doubts = Vec::new();
        if canvas.gpu().capabilities().is_software() {
            doubts.push("this is a software renderer: the figures are a CPU's, and a GPU may rank the modes otherwise");
        }
        if cfg!(debug_assertions) {
            doubts.push("this is a debug build, which is slower; build with --release");
        }
        if self.figures().any(|row| row.seems_capped_by(canvas)) {
            doubts.push("the window seems capped by vsync; --headless is never capped");
        }
        if self.workload == Workload::Modes && self.has_different_steps() {
            doubts.push("the modes are at different steps: some of them do not draw from every sample");
        }
        if !self.conditions.machine.throttling.is_empty() {
            doubts.push("the machine was throttled, and can do better");
        }
        if self.figures().any(|row| row.spread > NOISY) {
            doubts.push(
                "rounds differ by over a fifth: something else is using the machine, or it is throttling",
            );
        }
        if self.workload == Workload::Standard && self.score.is_none() {
            doubts.push("there is no score, as a mode did not run");
        }
        doubts.into_iter().map(String::from).collect()
    }

    /// A mode that keeps to an error draws from every sample, and so counts as step 1.
    fn has_different_steps(&self) -> bool {
        let steps = || self.figures().map(|row| row.report.step.or(row.report.error.and(Some(1))));
        steps().min() != steps().max()
    }

    /// A row for each timed frame. No field holds any text but a mode's name.
    pub fn csv(&self) -> String {
        let mut csv = format!("{FIRST_COLUMNS}{LATER_COLUMNS}\n");
        for row in &self.rows {
            let Some(figures) = row.figures() else { continue };
            let mode = row.contender.mode;
            let instancing = row.instancing.map(|on| on.to_string()).unwrap_or_default();
            let indexed = row.contender.is_indexed();
            for (round, turn) in (1..).zip(&figures.measurements.turns) {
                for (number, frame) in turn.frames.iter().enumerate() {
                    let time = frame.milliseconds();
                    let stats = frame.stats;
                    let select = milliseconds(stats.select_time);
                    csv += &format!("{mode},{instancing},{round},{number},{time:.4},{select:.4},");
                    csv += &format!("{},{},{},", stats.triangles, stats.draw_calls, stats.gpu_bytes);
                    csv += &format!("{indexed},{}\n", stats.client_bytes);
                }
            }
        }
        csv
    }
}

pub(super) fn figures_of(contender: Contender, heat: &[Row]) -> Option<&Figures> {
    heat.iter().find(|row| row.contender == contender)?.figures()
}

/// How many times as fast one contender's median frame is as another's.
pub(super) fn gain(from: Contender, to: Contender, heat: &[Row]) -> Option<f64> {
    Some(figures_of(from, heat)?.report.frame_ms.p50 / figures_of(to, heat)?.report.frame_ms.p50)
}

fn set_relative_speeds(heat: &mut [Row]) {
    let Some(baseline) = figures_of(Contender::plain(Mode::Triangles), heat) else { return };
    let baseline_fps = baseline.report.fps;
    for row in heat {
        if let Outcome::Measured(figures) = &mut row.outcome {
            figures.relative_speed = Some(figures.report.fps / baseline_fps);
        }
    }
}
