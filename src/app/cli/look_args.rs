//! The options of the default look.

use super::terrain_args::numbers;
use crate::app::console::{notice, with_override};
use crate::bake::{Look, Sun};
use crate::formats::{HeightOptions, Heightmap, SEA_PROBES};
use crate::terrain::{Land, Source, resample};

#[derive(clap::Args)]
pub(super) struct LookArgs {
    /// Degrees from north, and up from the horizon [default: 265,30]
    #[arg(long, value_name = "AZ,EL", value_parser = parse_sun, allow_hyphen_values = true)]
    sun: Option<Sun>,
    /// Height of the water, or none [default: 0 if there seems to be a sea]
    #[arg(long, value_name = "LEVEL", value_parser = parse_water, allow_hyphen_values = true)]
    pub water: Option<Water>,
    /// Leave out the close-up grain, which is costly on a small GPU
    #[arg(long)]
    no_detail: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Water(Option<f64>);

impl LookArgs {
    pub fn look(&self, water: Option<f64>) -> Look {
        Look { sun: self.sun.unwrap_or_default(), water, detail: !self.no_detail, ..Look::default() }
    }
}

/// With none `given`, looks for a sea on any `map`, and says what it took if it is to `announce` that.
pub(super) fn water_level(
    given: Option<Water>,
    map: Option<(&Land, &Heightmap, &HeightOptions)>,
    announce: bool,
) -> Option<f64> {
    if let Some(Water(level)) = given {
        return level;
    }
    let (land, outline, heights) = map?;
    let step = land.cells().as_dvec2() / (SEA_PROBES - 1).as_dvec2();
    let (has_sea, guess) =
        outline.guess_sea(resample(land, glam::DVec2::ZERO, step, SEA_PROBES).ok()?.values(), heights);
    guess.iter().filter(|_| announce).map(with_override).for_each(notice);
    has_sea.then_some(0.0)
}

fn parse_sun(text: &str) -> Result<Sun, &'static str> {
    let sun = numbers(text, &[',']).map(|[azimuth, elevation]| Sun { azimuth, elevation });
    sun.filter(|&sun| Look { sun, ..Look::default() }.is_valid())
        .ok_or("expected an azimuth and an elevation from 0 to 90, such as 135,20")
}

pub(super) fn parse_water(text: &str) -> Result<Water, &'static str> {
    let level = text.parse().ok().filter(|level: &f64| level.is_finite());
    (level.is_some() || text == "none").then_some(Water(level)).ok_or("expected a height, or none")
}
