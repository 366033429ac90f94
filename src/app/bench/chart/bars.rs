//! A bar chart.

use svg::node::element::Rectangle;

use super::page::{FAINT_INK, INK, MARGIN, Page, label};

const BARS_START: f64 = 190.0;
const LONGEST_BAR: f64 = 420.0;
const BAR_HEIGHT: f64 = 20.0;
const BAR_GAP: f64 = 2.0;
const GROUP_GAP: f64 = 8.0;

/// The bars that share a name.
pub(crate) struct BarGroup {
    pub name: String,
    pub bars: Vec<Bar>,
}

pub(crate) struct Bar {
    /// `None` leaves only the text.
    pub value: Option<f64>,
    pub text: String,
    pub colour: &'static str,
}

pub(crate) fn add_bars(page: &mut Page, groups: &[BarGroup]) {
    let greatest =
        groups.iter().flat_map(|group| &group.bars).filter_map(|bar| bar.value).fold(0.0, f64::max);
    page.bottom += MARGIN;
    for group in groups {
        page.add(label(MARGIN, page.bottom + 15.0, INK, &group.name));
        for bar in &group.bars {
            let length = bar.value.map_or(0.0, |value| (LONGEST_BAR * value / greatest).round());
            let ink = if bar.value.is_some() { INK } else { FAINT_INK };
            let shape = Rectangle::new().set("x", BARS_START).set("y", page.bottom).set("fill", bar.colour);
            page.add(shape.set("width", length).set("height", BAR_HEIGHT));
            page.add(label(BARS_START + length + 8.0, page.bottom + 15.0, ink, &bar.text));
            page.bottom += BAR_HEIGHT + BAR_GAP;
        }
        page.bottom += GROUP_GAP;
    }
}
