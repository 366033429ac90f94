//! Guessing whether a map has a sea.

use glam::UVec2;

use super::guess::Guess;
use super::info::MapInfo;
use super::scaling::HeightOptions;
use crate::formats::message::message;
use crate::formats::setting::Setting;

/// The guess goes by this many samples each way, evenly spread.
pub(crate) const SEA_PROBES: UVec2 = UVec2::splat(49);

/// The Dead Sea's shore is at -430 m, and the deepest trench at -10,935 m.
const SEA_FLOOR: std::ops::Range<f64> = -11_500.0..-450.0;

/// Whether a map seems to have a sea.
#[derive(Default)]
pub(crate) struct SeaGuess {
    /// Whether to draw water up to height 0.
    pub has_sea: bool,
    /// What to tell the user, if there was any doubt.
    pub notice: Option<Guess>,
}

impl SeaGuess {
    fn sea_over(what: &str) -> Self {
        let alternative = message![Setting::Water, " LEVEL or ", Setting::Water, " none"];
        Self { has_sea: true, notice: Some(Guess::new(format!("{what} is drawn as sea"), alternative)) }
    }
}

impl MapInfo {
    /// `probes` are evenly spread samples of the map.
    pub(crate) fn guess_sea(&self, probes: &[f32], options: &HeightOptions) -> SeaGuess {
        let scale = self.scale(&HeightOptions { exaggeration: None, ..*options }).0;
        let heights = Vec::from_iter(probes.iter().map(|&probe| scale.world_height(probe)));
        let share = |is_counted: &dyn Fn(f64) -> bool| {
            heights.iter().filter(|&&height| is_counted(height)).count() as f64 / heights.len() as f64
        };
        let at_zero = share(&|height| height == 0.0);
        let below = share(&|height| height < 0.0);
        // Elevation models store the sea as exactly 0. In a polder of whole metres, that is one terrace of several.
        let is_flat_sea = (0.05..0.99).contains(&at_zero) && below < at_zero / 4.0;
        let is_off_earth = self.place.as_ref().is_some_and(|place| !place.ellipsoid().is_earth());
        let may_be_sea_floor =
            self.holds_heights() && (self.has_position() || self.is_packed()) && below >= 0.05;
        let lowest = heights.iter().copied().fold(0.0, f64::min);
        if is_off_earth {
            SeaGuess::default()
        } else if is_flat_sea {
            SeaGuess::sea_over("the flat at height 0")
        } else if !may_be_sea_floor {
            SeaGuess::default()
        } else if below < 0.99 && SEA_FLOOR.contains(&lowest) {
            SeaGuess::sea_over("what lies below height 0")
        } else {
            let notice = Guess::new("what lies below height 0 is drawn dry", message![Setting::Water, " 0"]);
            SeaGuess { has_sea: false, notice: Some(notice) }
        }
    }
}
