//! The results as text.

use super::columns::aligned;
use super::plan::Workload;
use super::results::{Figures, Outcome, Results, Row, gain};
use crate::app::contender::Contender;
use crate::app::figures::{grouped, megabytes, three_figures};
use crate::app::report::labelled;
use crate::app::times::has_percentile;
use crate::render::Mode;

/// A heading, and its cell in a row. A column with no cell at all is left out.
type Column = (&'static str, fn(&Figures) -> Option<String>);

const COLUMNS: [Column; 13] = [
    ("detail", |row| Some(row.report.detail().to_string())),
    ("FPS", |row| Some(format!("{:.1}", row.report.fps))),
    ("p50 ms", |row| Some(format!("{:.2}", row.report.frame_ms.p50))),
    ("p95 ms", |row| percentile(row, 95, row.report.frame_ms.p95)),
    ("p99 ms", |row| percentile(row, 99, row.report.frame_ms.p99)),
    ("spread", |row| (row.rounds > 1).then(|| format!("{:.0}%", row.spread * 100.0))),
    ("triangles", |row| Some(grouped(row.report.triangles))),
    ("calls", |row| Some(format!("{:.0}", row.report.draw_calls))),
    ("GPU MB", |row| Some(format!("{:.1}", megabytes(row.report.gpu_bytes)))),
    ("client MB", |row| {
        let bytes = row.report.client_bytes;
        (bytes > 0).then(|| format!("{:.1}", megabytes(bytes)))
    }),
    ("set-up", |row| Some(format!("{:.2} s", row.setup_s))),
    ("speed", |row| row.relative_speed.map(|times| format!("{times:.2}x"))),
    ("skyline", |row| row.skyline_error_px.map(|pixels| format!("{pixels:.1} px"))),
];

pub(super) fn of(results: &Results) -> String {
    let mut lines = vec![labelled(&results.summary()), String::new()];
    lines.extend(if results.workload == Workload::Sweep { by_size(results) } else { by_mode(results) });
    lines.extend(results.warnings.iter().map(|warning| format!("note: {warning}")));
    if let Some(score) = results.score {
        lines.push(format!("\nscore: {}, the geometric mean of 1000 / p50", three_figures(score)));
    }
    lines.join("\n")
}

fn percentile(row: &Figures, percent: usize, milliseconds: f64) -> Option<String> {
    has_percentile(row.report.frames * row.rounds, percent).then(|| format!("{milliseconds:.2}"))
}

fn by_mode(results: &Results) -> Vec<String> {
    let is_used = |(_, cell): &Column| results.figures().any(|figures| cell(figures).is_some());
    let columns: Vec<Column> = COLUMNS.into_iter().filter(is_used).collect();
    let mut rows = vec![vec!["mode".to_string()]];
    rows[0].extend(columns.iter().map(|(heading, _)| heading.to_string()));
    for row in &results.rows {
        let mut cells = vec![row.contender.to_string()];
        match &row.outcome {
            Outcome::Measured(figures) => {
                cells.extend(columns.iter().map(|(_, cell)| cell(figures).unwrap_or("-".into())));
            }
            Outcome::Unsupported { unsupported, .. } => cells.push(format!("unsupported: {unsupported}")),
        }
        rows.push(cells);
    }
    let mut lines = aligned(&rows);
    lines.push(String::new());
    for (heading, meaning) in [
        ("speed", "speed is relative to triangles"),
        ("skyline", "skyline is the most that it is off from full resolution"),
    ] {
        if columns.iter().any(|column| column.0 == heading) {
            lines.push(meaning.into());
        }
    }
    lines
}

/// A sweep has a row for each size, with the strip's gain split into its two causes.
fn by_size(results: &Results) -> Vec<String> {
    let gains = [
        ("indexing", Contender::plain(Mode::Triangles), Contender::INDEXED),
        ("topology", Contender::INDEXED, Contender::plain(Mode::Strip)),
    ];
    let has_run = |contender| results.contenders().any(|other| other == contender);
    let gains: Vec<_> = gains.into_iter().filter(|&(_, from, to)| has_run(from) && has_run(to)).collect();
    let mut rows = vec![vec!["size".to_string()]];
    rows[0].extend(results.contenders().map(|contender| contender.to_string()));
    rows[0].extend(gains.iter().map(|(heading, ..)| heading.to_string()));
    rows[0].push("spread".into());

    for heat in results.heats() {
        let figures = || heat.iter().filter_map(Row::figures);
        let size = figures().map(|row| row.report.triangles).max().or(heat[0].sweep_triangles.map(u64::from));
        let spread = figures().filter(|row| row.rounds > 1).map(|row| row.spread).reduce(f64::max);
        let mut cells = vec![size.map(grouped)];
        cells.extend(heat.iter().map(|row| row.figures().map(|row| three_figures(row.report.frame_ms.p50))));
        for &(_, from, to) in &gains {
            cells.push(gain(from, to, heat).map(|times| format!("{times:.2}x")));
        }
        cells.push(spread.map(|spread| format!("{:.0}%", spread * 100.0)));
        rows.push(cells.into_iter().map(|cell| cell.unwrap_or("-".into())).collect());
    }
    let mut lines = aligned(&rows);
    lines.push("\nsize is in triangles, and times are of the median frame, in ms".into());
    lines.extend(
        gains.iter().map(|(heading, from, to)| format!("{heading} is the speed of {to} over {from}")),
    );
    lines.extend(sweep_gaps(results));
    lines
}

/// Why each contender that is missing from a sweep is so, at the first size where it is.
pub(super) fn sweep_gaps(results: &Results) -> Vec<String> {
    let mut missing = Vec::new();
    let mut reasons = Vec::new();
    for row in &results.rows {
        if let Outcome::Unsupported { unsupported, .. } = &row.outcome
            && !missing.contains(&row.contender)
        {
            missing.push(row.contender);
            let size = grouped(row.sweep_triangles.unwrap_or_default().into());
            reasons.push(format!("{} is unsupported at {size}: {unsupported}", row.contender));
        }
    }
    reasons
}
