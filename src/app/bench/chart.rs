//! The results as a bar chart in SVG.

use svg::Document;
use svg::node::element::{Rectangle, Text};

use super::results::{Outcome, Results};
use super::table::subject;

const WIDTH: f64 = 820.0;
const MARGIN: f64 = 16.0;
const BARS_START: f64 = 180.0;
const LONGEST_BAR: f64 = 420.0;
const ROW: f64 = 28.0;
const INK: &str = "#1c2430";
const FAINT_INK: &str = "#667080";

pub(super) fn of(results: &Results) -> String {
    let fastest = results.measured().map(|(_, figures)| figures.report.fps).fold(0.0, f64::max);
    let notes_start = 80.0 + ROW * results.rows.len() as f64 + MARGIN;
    let height = notes_start + 18.0 * results.warnings.len() as f64;
    let mut chart = Document::new()
        .set("viewBox", (0, 0, WIDTH, height))
        .set("font-family", "sans-serif")
        .set("font-size", 13)
        .add(Rectangle::new().set("width", WIDTH).set("height", height).set("fill", "white"))
        .add(label(MARGIN, 28.0, INK, &format!("Frames a second: {}", subject(results))).set("font-size", 16))
        .add(label(MARGIN, 50.0, FAINT_INK, &results.device));

    for (number, row) in (0_u32..).zip(&results.rows) {
        let top = 72.0 + ROW * f64::from(number);
        let (length, ink, text) = match &row.outcome {
            Outcome::Measured(figures) => {
                let (fps, skyline) = (
                    figures.report.fps,
                    figures.skyline_error_px.map(|pixels| format!(", skyline within {pixels:.1} px")),
                );
                (LONGEST_BAR * fps / fastest, INK, format!("{fps:.1} FPS{}", skyline.unwrap_or_default()))
            }
            Outcome::Unsupported { unsupported, .. } => {
                (0.0, FAINT_INK, format!("unsupported: {unsupported}"))
            }
        };
        let colour = if row.contender.mode.has_levels() { "#2f7d5b" } else { "#8a97a8" };
        let bar = Rectangle::new().set("x", BARS_START).set("y", top).set("width", length).set("height", 20);
        chart = chart
            .add(label(MARGIN, top + 15.0, INK, &row.contender.to_string()))
            .add(bar.set("fill", colour))
            .add(label(BARS_START + length + 8.0, top + 15.0, ink, &text));
    }
    for (number, warning) in (0_u32..).zip(&results.warnings) {
        chart = chart.add(label(
            MARGIN,
            notes_start + 18.0 * f64::from(number),
            FAINT_INK,
            &format!("Note: {warning}"),
        ));
    }
    chart.to_string()
}

/// `svg` escapes markup, but XML has no way at all to write most control characters.
fn label(x: f64, y: f64, colour: &str, text: &str) -> Text {
    let writable = text
        .replace(|letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'), "\u{fffd}");
    Text::new(writable).set("x", x).set("y", y).set("fill", colour)
}
