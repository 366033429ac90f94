//! `bench --compare`: two reports side by side.

mod comparison;
mod saved;

use std::path::Path;

use anyhow::{Context, Result};
use glam::DVec2;
use serde_json::Value;

use self::comparison::{Comparison, Pair, SIDES};
use self::saved::SavedReport;
use super::chart::{Bar, BarGroup, Curve, GREEN, GREY, Page, Quantity, add_bars, add_curves};
use super::columns::aligned;
use crate::app::console::printable;
use crate::app::contender::Contender;
use crate::app::figures::three_figures;
use crate::app::report::labelled;

/// The conditions that head a comparison if the two share them. Its JSON has the rest.
const HEADLINE_CONDITIONS: [&str; 9] =
    ["version", "standard", "board", "renderer", "terrain", "window", "shade", "emulate", "gpu_budget"];

pub(super) struct Compared {
    reports: [SavedReport; 2],
    comparison: Comparison,
}

impl Compared {
    pub fn read(a: &Path, b: &Path) -> Result<Self> {
        let read = |path: &Path| {
            SavedReport::read(path).with_context(|| format!("cannot compare {}", path.display()))
        };
        let reports = [read(a)?, read(b)?];
        Ok(Self { comparison: Comparison::of(&reports[0], &reports[1]), reports })
    }

    pub fn json(&self) -> Result<String> {
        Ok(serde_json::to_string(&self.comparison)?)
    }

    pub fn table(&self) -> String {
        let Comparison { scores, results, warnings, .. } = &self.comparison;
        let figure = |value: Option<f64>| value.map_or("-".into(), three_figures);
        let ratio = |ratio: Option<f64>| ratio.map_or("-".into(), |ratio| format!("{ratio:.2}x"));
        let mut rows = vec![["mode", "A p50 ms", "B p50 ms", "B's speed"].map(String::from).to_vec()];
        for pair in results {
            rows.push(vec![
                pair.name.clone(),
                figure(pair.p50_ms[0]),
                figure(pair.p50_ms[1]),
                ratio(pair.ratio),
            ]);
        }
        if let &Some([a, b]) = scores {
            rows.push(vec!["score".into(), three_figures(a), three_figures(b), ratio(Some(b / a))]);
        }
        let mut table = aligned(&rows);
        for (line, pair) in table[1..].iter_mut().zip(results) {
            if let Some(caveat) = &pair.caveat {
                *line += &format!("  {caveat}");
            }
        }

        let mut lines = vec![labelled(&self.summary()), String::new()];
        lines.extend(table);
        if !warnings.is_empty() {
            lines.push(String::new());
        }
        lines.extend(warnings.iter().map(|warning| format!("note: {warning}")));
        lines.join("\n")
    }

    pub fn chart(&self) -> String {
        let are_sweeps = self.reports.iter().all(SavedReport::is_sweep);
        let title = match self.comparison.scores {
            _ if are_sweeps => "Two sweeps".into(),
            Some([a, b]) => {
                format!(
                    "Frames a second, by the median frame. A scores {}, and B {}",
                    three_figures(a),
                    three_figures(b)
                )
            }
            None => "Frames a second, by the median frame".into(),
        };
        let mut page = Page::new(&title);
        for (label, text) in self.summary() {
            page.add_text(label, &text);
        }
        if are_sweeps {
            add_curves(&mut page, Quantity::Milliseconds, &self.curves());
        } else {
            add_bars(&mut page, &self.comparison.results.iter().map(bars).collect::<Vec<_>>());
        }
        page.finish(&self.comparison.warnings)
    }

    /// A label and a text for each line of the head.
    fn summary(&self) -> Vec<(&'static str, String)> {
        let Comparison { reports, conditions, differences, .. } = &self.comparison;
        let mut lines: Vec<_> = SIDES.into_iter().zip(reports.clone()).collect();
        if conditions.is_empty() && differences.is_empty() {
            return lines;
        }
        let shared = HEADLINE_CONDITIONS.into_iter().filter_map(|name| {
            let value = conditions.get(name).filter(|value| !value.is_null())?;
            Some(format!("{name} {}", written(value)))
        });
        lines.push(("in both", shared.collect::<Vec<_>>().join("; ")));
        if differences.is_empty() {
            lines.push(("differs", "nothing".into()));
        }
        for (name, [a, b]) in differences {
            lines.push(("differs", format!("{}: {} in A, {} in B", printable(name), written(a), written(b))));
        }
        lines
    }

    /// B's are dashed.
    fn curves(&self) -> Vec<Curve> {
        let mut contenders: Vec<Contender> =
            self.reports.iter().flat_map(|report| &report.rows).map(|row| row.contender).collect();
        contenders.sort();
        contenders.dedup();
        let mut curves = Vec::new();
        for (colour, &contender) in contenders.iter().enumerate() {
            for (side, report) in SIDES.into_iter().zip(&self.reports) {
                let rows = report.rows.iter().filter(|row| row.contender == contender);
                let figures = rows.filter_map(|row| row.figures.as_ref()).filter(|row| row.triangles > 0);
                let points = figures.map(|row| DVec2::new(row.triangles as f64, row.frame_ms.p50)).collect();
                curves.push(Curve {
                    name: format!("{side}: {contender}"),
                    colour,
                    is_dashed: side == "B",
                    points,
                });
            }
        }
        curves.retain(|curve| !curve.points.is_empty());
        curves
    }
}

fn bars(pair: &Pair) -> BarGroup {
    let bar = |side: usize, colour| {
        let fps = pair.p50_ms[side].map(|time| 1e3 / time);
        let figure = fps.map_or("no result".into(), |fps| format!("{} FPS", three_figures(fps)));
        Bar { value: fps, text: format!("{}: {figure}", SIDES[side]), colour }
    };
    let mut second = bar(1, GREEN);
    if let Some(caveat) = &pair.caveat {
        second.text += &format!(" ({caveat})");
    }
    BarGroup { name: pair.name.clone(), bars: vec![bar(0, GREY), second] }
}

/// A condition's value, for people.
fn written(value: &Value) -> String {
    match value {
        Value::Null => "none".into(),
        Value::Bool(is_on) => if *is_on { "on" } else { "off" }.into(),
        Value::String(text) => printable(text),
        Value::Number(number) => number.as_f64().unwrap_or_default().to_string(),
        Value::Array(parts) if parts.is_empty() => "none".into(),
        Value::Array(parts) => {
            let is_size = parts.iter().all(Value::is_number);
            parts.iter().map(written).collect::<Vec<_>>().join(if is_size { "x" } else { " and " })
        }
        Value::Object(_) => printable(value),
    }
}
