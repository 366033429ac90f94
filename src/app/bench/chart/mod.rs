//! The parts of a chart in SVG.

mod bars;
mod curves;
mod page;

pub(super) use self::bars::{Bar, BarGroup, add_bars};
pub(super) use self::curves::{Curve, Quantity, add_curves};
pub(super) use self::page::{CHART, Page};

pub(super) const GREY: &str = "#8a97a8";
pub(super) const GREEN: &str = "#2f7d5b";
