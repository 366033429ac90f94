//! The results as text.

use super::results::{Figures, Outcome, Results};
use crate::app::report::{grouped, megabytes};

const HEADINGS: [&str; 12] = [
    "detail",
    "FPS",
    "p50 ms",
    "p95 ms",
    "p99 ms",
    "spread",
    "triangles",
    "calls",
    "GPU MB",
    "set-up",
    "speed",
    "skyline",
];

fn cells(figures: &Figures) -> [String; HEADINGS.len()] {
    let Figures { report, spread, setup_s, relative_speed, skyline_error_px, rounds, .. } = figures;
    [
        report.detail().to_string(),
        format!("{:.1}", report.fps),
        format!("{:.2}", report.frame_ms.p50),
        format!("{:.2}", report.frame_ms.p95),
        format!("{:.2}", report.frame_ms.p99),
        if *rounds > 1 { format!("{:.0}%", spread * 100.0) } else { "-".into() },
        grouped(report.triangles),
        format!("{:.0}", report.draw_calls),
        format!("{:.1}", megabytes(report.gpu_bytes)),
        format!("{setup_s:.2} s"),
        relative_speed.map_or("-".into(), |times| format!("{times:.2}x")),
        skyline_error_px.map_or("-".into(), |pixels| format!("{pixels:.1} px")),
    ]
}

/// The terrain, and the flight if any mode flew it.
pub(super) fn subject(results: &Results) -> String {
    let flown = results.measured().next().map(|(_, Figures { report, rounds, .. })| {
        let ([width, height], frames) = (report.window, report.frames);
        format!(" at {width}x{height}; rounds: {rounds}; frames in each: {frames}")
    });
    format!("{}{}", results.terrain, flown.unwrap_or_default())
}

pub(super) fn of(results: &Results) -> String {
    let mut widths = HEADINGS.map(str::len);
    for (_, figures) in results.measured() {
        widths.iter_mut().zip(cells(figures)).for_each(|(width, cell)| *width = cell.len().max(*width));
    }
    let name_width = results.rows.iter().map(|row| row.contender.to_string().len()).max().unwrap_or_default();
    let aligned = |cells: [String; HEADINGS.len()]| -> String {
        cells.iter().zip(widths).map(|(cell, width)| format!("  {cell:>width$}")).collect()
    };

    let mut lines = vec![results.device.clone(), subject(results), String::new()];
    lines.push(format!("{:name_width$}{}", "mode", aligned(HEADINGS.map(String::from))));
    lines.extend(results.rows.iter().map(|row| match &row.outcome {
        Outcome::Measured(figures) => format!("{:name_width$}{}", row.contender, aligned(cells(figures))),
        Outcome::Unsupported { unsupported, .. } => {
            format!("{:name_width$}  unsupported: {unsupported}", row.contender)
        }
    }));
    lines.push(
        "\nspeed is relative to triangles; skyline is the most that it is off from full resolution".into(),
    );
    lines.extend(results.warnings.iter().map(|warning| format!("note: {warning}")));
    lines.join("\n")
}
