//! The options of the default look.

use glam::DVec2;

use super::terrain_args::numbers;
use crate::app::console::notice;
use crate::bake::{Look, Sun};
use crate::terrain::{Land, Source, resample};

#[derive(clap::Args)]
pub(super) struct LookArgs {
    /// Degrees from north, and up from the horizon [default: 265,30]
    #[arg(long, value_name = "AZ,EL", value_parser = parse_sun, allow_hyphen_values = true)]
    sun: Option<Sun>,
    /// Height of the water, or none [default: 0 if much is flat there]
    #[arg(long, value_name = "LEVEL", value_parser = parse_water, allow_hyphen_values = true)]
    water: Option<Water>,
    /// Leave out the close-up grain, which is costly on a small GPU
    #[arg(long)]
    no_detail: bool,
}

#[derive(Clone, Copy)]
struct Water(Option<f64>);

impl LookArgs {
    /// With no `--water`, looks for a sea if `may_guess`, and says so if it is to `announce` one.
    pub fn look(&self, land: &Land, may_guess: bool, announce: bool) -> Look {
        let water =
            self.water.map_or_else(|| (may_guess && has_sea(land)).then_some(0.0), |Water(level)| level);
        if self.water.is_none() && water.is_some() && announce {
            notice("the flat at height 0 is drawn as sea; override with --water LEVEL or --water none");
        }
        Look { sun: self.sun.unwrap_or_default(), water, detail: !self.no_detail, ..Look::default() }
    }
}

/// Elevation models store the sea as exactly 0.
fn has_sea(land: &Land) -> bool {
    const PROBES: u32 = 48;
    let step = land.cells().as_dvec2() / f64::from(PROBES);
    resample(land, DVec2::ZERO, step, glam::UVec2::splat(PROBES + 1)).is_ok_and(|heights| {
        let at_zero =
            heights.values().iter().filter(|&&height| land.scale().world_height(height) == 0.0).count();
        (0.05..0.99).contains(&(at_zero as f64 / heights.values().len() as f64))
    })
}

fn parse_sun(text: &str) -> Result<Sun, &'static str> {
    let sun = numbers(text, &[',']).map(|[azimuth, elevation]| Sun { azimuth, elevation });
    sun.filter(|&sun| Look { sun, ..Look::default() }.is_valid())
        .ok_or("expected an azimuth and an elevation from 0 to 90, such as 135,20")
}

fn parse_water(text: &str) -> Result<Water, &'static str> {
    let level = text.parse().ok().filter(|level: &f64| level.is_finite());
    (level.is_some() || text == "none").then_some(Water(level)).ok_or("expected a height, or none")
}
