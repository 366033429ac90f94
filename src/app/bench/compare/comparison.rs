//! Two reports, matched result by result.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::Value;

use super::saved::{SavedFigures, SavedReport, SavedRow};
use crate::app::console::printable;
use crate::app::figures::grouped;

/// What the two reports are called. Every array of two here is in this order.
pub(super) const SIDES: [&str; 2] = ["A", "B"];

/// The field names are those of the JSON, which is a contract.
#[derive(Serialize)]
pub(super) struct Comparison {
    pub reports: [String; 2],
    /// The conditions that the two have in common.
    pub conditions: BTreeMap<String, Value>,
    pub differences: BTreeMap<String, [Value; 2]>,
    /// Only if both are of the same standard.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scores: Option<[f64; 2]>,
    pub results: Vec<Pair>,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Pair {
    pub name: String,
    /// The median frames, which a stall does not move.
    pub p50_ms: [Option<f64>; 2],
    /// B's speed over A's.
    pub ratio: Option<f64>,
    /// Why the ratio may not be a difference in speed.
    pub caveat: Option<String>,
}

impl Comparison {
    pub fn of(a: &SavedReport, b: &SavedReport) -> Self {
        let mut comparison = Self {
            reports: [a.name.clone(), b.name.clone()],
            conditions: BTreeMap::new(),
            differences: BTreeMap::new(),
            scores: None,
            results: pairs(&a.rows, &b.rows),
            warnings: Vec::new(),
        };
        if let Some(of_a) = &a.conditions
            && let Some(of_b) = &b.conditions
        {
            comparison.sort_conditions(of_a, of_b);
        }
        for (side, report) in SIDES.into_iter().zip([a, b]) {
            if report.conditions.is_none() {
                comparison.warnings.push(format!("{side} does not say what was run, so anything may differ"));
            }
            comparison
                .warnings
                .extend(report.warnings.iter().map(|text| format!("{side}: {}", printable(text))));
        }
        if comparison.results.iter().all(|pair| pair.ratio.is_none()) {
            comparison.warnings.push("the two have no result in common".into());
        }
        if let Some(of_a) = a.score
            && let Some(of_b) = b.score
        {
            if comparison.conditions.contains_key("standard") {
                comparison.scores = Some([of_a, of_b]);
            } else {
                comparison
                    .warnings
                    .push("the scores are of different standards, and cannot be compared".into());
            }
        }
        comparison
    }

    /// A condition that one report lacks counts as null there.
    fn sort_conditions(&mut self, a: &BTreeMap<String, Value>, b: &BTreeMap<String, Value>) {
        for name in a.keys().chain(b.keys()) {
            let [of_a, of_b] = [a, b].map(|conditions| conditions.get(name).cloned().unwrap_or_default());
            if are_equal(&of_a, &of_b) {
                self.conditions.insert(name.clone(), of_a);
            } else {
                self.differences.insert(name.clone(), [of_a, of_b]);
            }
        }
    }
}

/// A tool that has rewritten a report may have made 48.0 into 48.
fn are_equal(a: &Value, b: &Value) -> bool {
    if a.is_number() { a.as_f64() == b.as_f64() } else { a == b }
}

fn pairs(a: &[SavedRow], b: &[SavedRow]) -> Vec<Pair> {
    // Two runs of --frames are set side by side whatever their modes.
    if let [a] = a
        && let [b] = b
        && a.contender != b.contender
    {
        return vec![Pair::new(
            format!("{} and {}", a.contender, b.contender),
            a.figures.as_ref(),
            b.figures.as_ref(),
        )];
    }
    let key_of = |row: &SavedRow| (row.sweep_triangles, row.contender);
    let keys: BTreeSet<_> = a.iter().chain(b).map(key_of).collect();
    let pair = |key @ (size, contender): (Option<u64>, _)| {
        let [a, b] = [a, b].map(|rows| rows.iter().find(|row| key_of(row) == key)?.figures.as_ref());
        let name = match size {
            Some(size) => format!("{contender} at {}", grouped(size)),
            None => format!("{contender}"),
        };
        Pair::new(name, a, b)
    };
    keys.into_iter().map(pair).collect()
}

impl Pair {
    fn new(name: String, a: Option<&SavedFigures>, b: Option<&SavedFigures>) -> Self {
        let p50_ms = [a, b].map(|figures| figures.map(|figures| figures.frame_ms.p50));
        let both = a.zip(b);
        let ratio = both.map(|(a, b)| a.frame_ms.p50 / b.frame_ms.p50);
        Self { name, p50_ms, ratio, caveat: both.and_then(|(a, b)| caveat(a, b)) }
    }
}

fn caveat(a: &SavedFigures, b: &SavedFigures) -> Option<String> {
    let gap = (a.frame_ms.p50 - b.frame_ms.p50).abs() / a.frame_ms.p50.midpoint(b.frame_ms.p50);
    let spread = a.spread.into_iter().chain(b.spread).fold(0.0, f64::max);
    let has_other_triangles = a.triangles.abs_diff(b.triangles) > a.triangles / 100;
    if let Some(a) = a.step
        && let Some(b) = b.step
        && a != b
    {
        Some(format!("step {a} and {b}"))
    } else if let Some(a) = a.error
        && let Some(b) = b.error
        && a != b
    {
        Some(format!("error {a:.2} and {b:.2} px"))
    } else if has_other_triangles {
        Some(format!("{} and {} triangles", grouped(a.triangles), grouped(b.triangles)))
    } else if gap < spread {
        Some("within the spread".into())
    } else {
        None
    }
}
