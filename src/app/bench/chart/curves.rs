//! A time or a speed against a frame's triangles. Both scales are logarithmic, so equal gaps are equal ratios.

use glam::DVec2;
use svg::node::element::{Circle, Line, Polyline};

use super::page::{FAINT_INK, INK, MARGIN, Page, label};
use crate::app::figures::grouped;
use crate::formats::rounded;

const PLOT_LEFT: f64 = 76.0;
const PLOT_SIZE: DVec2 = DVec2::new(560.0, 280.0);
const GRID_INK: &str = "#dde2e8";
/// These colours stay apart for the colour-blind too.
const COLOURS: [&str; 4] = ["#999999", "#d55e00", "#0072b2", "#009e73"];

pub(crate) struct Curve {
    pub name: String,
    /// Curves with the same number have the same colour.
    pub colour: usize,
    pub is_dashed: bool,
    /// Triangles and a [`Quantity`], both above 0.
    pub points: Vec<DVec2>,
}

/// What the upright axis shows.
#[derive(Clone, Copy)]
pub(crate) enum Quantity {
    Milliseconds,
    /// As a multiple of that of unindexed triangles.
    Speed,
}

/// Where the plot is on the page, and the values at its corners.
struct Plot {
    top: f64,
    least: DVec2,
    most: DVec2,
}

impl Plot {
    fn place_of(&self, point: DVec2) -> DVec2 {
        let share = (point / self.least).map(f64::ln) / (self.most / self.least).map(f64::ln);
        (DVec2::new(PLOT_LEFT, self.top) + DVec2::new(share.x, 1.0 - share.y) * PLOT_SIZE).round()
    }
}

pub(crate) fn add_curves(page: &mut Page, quantity: Quantity, curves: &[Curve]) {
    /// The plot reaches this factor beyond its points.
    const ROOM: f64 = 1.25;
    let points = || curves.iter().flat_map(|curve| curve.points.iter().copied());
    let (Some(least), Some(most)) = (points().reduce(DVec2::min), points().reduce(DVec2::max)) else {
        return;
    };
    let plot = Plot { top: page.bottom + 3.0 * MARGIN, least: least / ROOM, most: most * ROOM };
    add_axes(page, &plot, quantity);
    for (row, curve) in (0_u32..).zip(curves) {
        let places: Vec<DVec2> = curve.points.iter().map(|&point| plot.place_of(point)).collect();
        add_line(page, curve, &places);
        for place in places {
            let dot = Circle::new().set("cx", place.x).set("cy", place.y).set("r", 3);
            page.add(dot.set("fill", colour_of(curve)));
        }
        let key = DVec2::new(PLOT_LEFT + PLOT_SIZE.x + MARGIN, plot.top + 10.0 + 22.0 * f64::from(row));
        add_line(page, curve, &[key, key + DVec2::X * 28.0]);
        page.add(label(key.x + 36.0, key.y + 4.0, INK, &curve.name));
    }
    page.bottom = plot.top + PLOT_SIZE.y + 52.0;
}

fn colour_of(curve: &Curve) -> &'static str {
    COLOURS[curve.colour % COLOURS.len()]
}

fn add_line(page: &mut Page, curve: &Curve, places: &[DVec2]) {
    let points: Vec<String> = places.iter().map(|place| format!("{},{}", place.x, place.y)).collect();
    let line = Polyline::new().set("points", points.join(" ")).set("fill", "none").set("stroke-width", 2);
    let dashes = if curve.is_dashed { "6 4" } else { "none" };
    page.add(line.set("stroke", colour_of(curve)).set("stroke-dasharray", dashes));
}

fn add_axes(page: &mut Page, plot: &Plot, quantity: Quantity) {
    let (heading, unit) = match quantity {
        Quantity::Milliseconds => ("The median frame's time: lower is better", " ms"),
        Quantity::Speed => ("Speed over that of unindexed triangles: higher is better", "x"),
    };
    page.add(label(PLOT_LEFT, plot.top - 12.0, INK, heading));
    let bottom = plot.top + PLOT_SIZE.y;
    let right = PLOT_LEFT + PLOT_SIZE.x;
    let grid_line = || Line::new().set("stroke", GRID_INK);
    for triangles in ticks(plot.least.x, plot.most.x) {
        let x = plot.place_of(plot.least.with_x(triangles)).x;
        page.add(grid_line().set("x1", x).set("x2", x).set("y1", plot.top).set("y2", bottom));
        page.add(label(x, bottom + 18.0, FAINT_INK, &grouped(triangles as u64)).set("text-anchor", "middle"));
    }
    for value in ticks(plot.least.y, plot.most.y) {
        let y = plot.place_of(plot.least.with_y(value)).y;
        page.add(grid_line().set("x1", PLOT_LEFT).set("x2", right).set("y1", y).set("y2", y));
        page.add(
            label(PLOT_LEFT - 8.0, y + 4.0, FAINT_INK, &format!("{value}{unit}")).set("text-anchor", "end"),
        );
    }
    page.add(
        label(PLOT_LEFT + PLOT_SIZE.x / 2.0, bottom + 38.0, INK, "triangles").set("text-anchor", "middle"),
    );
}

/// The roundest values in a range, of which there are at least three if that can be.
fn ticks(least: f64, most: f64) -> Vec<f64> {
    const LEADING_DIGITS: [&[f64]; 3] = [&[1.0], &[1.0, 2.0, 5.0], &[1.0, 1.2, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0]];
    let mut ticks = Vec::new();
    for digits in LEADING_DIGITS {
        ticks.clear();
        for power in -3..=10 {
            ticks.extend(digits.iter().map(|digit| rounded(digit * 10_f64.powi(power))));
        }
        ticks.retain(|tick| (least..=most).contains(tick));
        if ticks.len() >= 3 {
            break;
        }
    }
    ticks
}
