//! The benchmark's figures, and the reasons to distrust them.

use std::time::Duration;

use serde::Serialize;

use super::race::{Entrant, Measurements};
use crate::app::contender::Contender;
use crate::app::platform::Canvas;
use crate::app::report::{Report, TimedFrame, refreshes_waited};
use crate::render::Mode;

#[derive(Serialize)]
pub(super) struct Results {
    #[serde(skip)]
    pub terrain: String,
    #[serde(skip)]
    pub device: String,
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
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Outcome {
    Measured(Box<Figures>),
    Unsupported { mode: String, unsupported: String },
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
    /// The frame rate, as a multiple of that of `triangles`.
    pub relative_speed: Option<f64>,
    pub skyline_error_px: Option<f64>,
    #[serde(skip)]
    record: Measurements,
}

impl Figures {
    fn new(mode: Mode, canvas: &dyn Canvas, start_up: Duration, record: Measurements) -> Self {
        let frames: Vec<TimedFrame> =
            record.turns.iter().flat_map(|turn| turn.frames.iter().copied()).collect();
        let rounds = record.turns.len();
        let set_up = record.turns.iter().map(|turn| turn.set_up).sum::<Duration>() / rounds as u32;
        let totals =
            record.turns.iter().map(|turn| turn.frames.iter().map(TimedFrame::milliseconds).sum::<f64>());
        let range = totals.clone().fold(f64::MIN, f64::max) - totals.clone().fold(f64::MAX, f64::min);
        let selecting: Duration = frames.iter().map(|frame| frame.stats.select_time).sum();
        Self {
            report: Report {
                frames: frames.len() / rounds,
                ..Report::new(mode, canvas, Some(start_up + set_up), &frames)
            },
            rounds,
            spread: range / (totals.sum::<f64>() / rounds as f64),
            setup_s: set_up.as_secs_f64(),
            select_ms: selecting.as_secs_f64() * 1e3 / frames.len() as f64,
            relative_speed: None,
            skyline_error_px: record.skyline_pixels,
            record,
        }
    }
}

impl Results {
    /// `start_up` is the time from the start of the process until a mode could be built.
    pub fn new(terrain: &str, canvas: &dyn Canvas, start_up: Duration, entries: Vec<Entrant>) -> Self {
        let rows = entries.into_iter().map(|(contender, record)| {
            let outcome = match record {
                Ok(record) => {
                    Outcome::Measured(Box::new(Figures::new(contender.mode, canvas, start_up, record)))
                }
                Err(reason) => Outcome::Unsupported { mode: contender.mode.to_string(), unsupported: reason },
            };
            Row { contender, outcome, instancing: contender.instancing() }
        });
        let device = canvas.gpu().capabilities();
        let mut results = Self {
            terrain: terrain.into(),
            device: format!("{}, {}", device.renderer, device.version),
            rows: rows.collect(),
            warnings: Vec::new(),
        };
        let baseline = results
            .measured()
            .find(|(who, _)| who.mode == Mode::Triangles)
            .map(|(_, figures)| figures.report.fps);
        for row in &mut results.rows {
            if let Outcome::Measured(figures) = &mut row.outcome {
                figures.relative_speed = baseline.map(|baseline| figures.report.fps / baseline);
            }
        }
        results.warnings = results.doubts(canvas);
        results
    }

    pub fn measured(&self) -> impl Iterator<Item = (Contender, &Figures)> {
        self.rows.iter().filter_map(|row| match &row.outcome {
            Outcome::Measured(figures) => Some((row.contender, &**figures)),
            Outcome::Unsupported { .. } => None,
        })
    }

    fn doubts(&self, canvas: &dyn Canvas) -> Vec<String> {
        const NOISY: f64 = 0.2;
        let figures = || self.measured().map(|(_, figures)| figures);
        let steps = || figures().map(|row| row.report.step.or(row.report.error.and(Some(1))));
        let unequal = steps().min() != steps().max();
        // Some compositors hold every window to the display's rate, whatever it asks for.
        let most_refreshes = if canvas.vsync() { u32::MAX } else { 1 };
        let is_capped = |row: &Figures| {
            let refreshes = canvas
                .refresh_rate()
                .and_then(|hertz| refreshes_waited(row.report.frame_ms.p50 / 1e3, hertz));
            refreshes.is_some_and(|count| count <= most_refreshes)
        };
        let doubts = [
            (
                canvas.gpu().capabilities().is_software(),
                "this is a software renderer: the figures are a CPU's, and a GPU may rank the modes otherwise",
            ),
            (figures().any(is_capped), "the window seems capped by vsync; --headless is never capped"),
            (unequal, "the modes are at different steps: some of them do not draw from every sample"),
            (
                figures().any(|row| row.spread > NOISY),
                "rounds differ by over a fifth: something else is using the machine, or it is throttling",
            ),
        ];
        doubts.into_iter().filter(|&(applies, _)| applies).map(|(_, text)| text.into()).collect()
    }

    /// A row for each timed frame. No field holds any text but a mode's name.
    pub fn csv(&self) -> String {
        let mut csv =
            String::from("mode,instancing,round,frame,ms,select_ms,triangles,draw_calls,gpu_bytes\n");
        for (contender, figures) in self.measured() {
            let instancing = contender.instancing().map(|on| on.to_string()).unwrap_or_default();
            for (round, turn) in (1..).zip(&figures.record.turns) {
                for (number, frame) in turn.frames.iter().enumerate() {
                    let (mode, time, stats) = (contender.mode, frame.milliseconds(), frame.stats);
                    let select = stats.select_time.as_secs_f64() * 1e3;
                    csv += &format!("{mode},{instancing},{round},{number},{time:.4},{select:.4},");
                    csv += &format!("{},{},{}\n", stats.triangles, stats.draw_calls, stats.gpu_bytes);
                }
            }
        }
        csv
    }
}
