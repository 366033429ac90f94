//! The results as a chart: a bar for each mode, or for a sweep, a curve.

use glam::DVec2;

use super::chart::{Bar, BarGroup, Curve, GREEN, GREY, Page, Quantity, add_bars, add_curves};
use super::plan::Workload;
use super::results::{Outcome, Results, Row, figures_of, gain};
use super::table::sweep_gaps;
use crate::app::contender::Contender;
use crate::app::figures::three_figures;
use crate::render::Mode;

pub(super) fn of(results: &Results) -> String {
    let title = match (results.workload, results.score) {
        (Workload::Sweep, _) => "Ways of drawing one grid, by its number of triangles".into(),
        (_, Some(score)) => format!("Frames a second. The score is {}", three_figures(score)),
        (_, None) => "Frames a second".into(),
    };
    let mut page = Page::new(&title);
    for (label, text) in results.summary() {
        page.add_text(label, &text);
    }
    let mut notes = results.warnings.clone();
    if results.workload == Workload::Sweep {
        for quantity in [Quantity::Milliseconds, Quantity::Speed] {
            add_curves(&mut page, quantity, &curves(results, quantity));
        }
        notes.extend(sweep_gaps(results));
    } else {
        add_bars(&mut page, &results.rows.iter().map(bar).collect::<Vec<_>>());
    }
    page.finish(&notes)
}

fn bar(row: &Row) -> BarGroup {
    let colour = if row.contender.mode.has_levels() { GREEN } else { GREY };
    let bar = match &row.outcome {
        Outcome::Measured(figures) => {
            let fps = figures.report.fps;
            let skyline = figures.skyline_error_px.map(|pixels| format!(", skyline within {pixels:.1} px"));
            Bar { value: Some(fps), text: format!("{fps:.1} FPS{}", skyline.unwrap_or_default()), colour }
        }
        Outcome::Unsupported { unsupported, .. } => {
            Bar { value: None, text: format!("unsupported: {unsupported}"), colour }
        }
    };
    BarGroup { name: row.contender.to_string(), bars: vec![bar] }
}

fn curves(results: &Results, quantity: Quantity) -> Vec<Curve> {
    let mut curves = Vec::new();
    for (number, contender) in results.contenders().enumerate() {
        let point = |heat: &[Row]| {
            let report = &figures_of(contender, heat)?.report;
            let value = match quantity {
                Quantity::Milliseconds => report.frame_ms.p50,
                Quantity::Speed => gain(Contender::plain(Mode::Triangles), contender, heat)?,
            };
            Some(DVec2::new(report.triangles as f64, value))
        };
        let points: Vec<DVec2> = results.heats().filter_map(point).collect();
        if !points.is_empty() {
            curves.push(Curve { name: contender.to_string(), colour: number, is_dashed: false, points });
        }
    }
    curves
}
