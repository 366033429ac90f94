//! Guessing whether a map has a sea.

use glam::UVec2;

use super::heightmap::{Guess, Heightmap};
use super::scaling::HeightOptions;

/// The guess goes by this many samples each way, evenly spread.
pub(crate) const SEA_PROBES: UVec2 = UVec2::splat(49);

/// The Dead Sea's shore is at -430 m, and the deepest trench at -10,935 m.
const SEA_FLOOR: std::ops::Range<f64> = -11_500.0..-450.0;

impl Heightmap {
    /// Whether to draw water up to 0, and the notice of that.
    pub(crate) fn guess_sea(&self, probes: &[f32], options: &HeightOptions) -> (bool, Option<Guess>) {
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
        let drawn = |what| {
            (true, Some(Guess::new(format!("{what} is drawn as sea"), "--water LEVEL or --water none")))
        };
        match () {
            () if is_off_earth => (false, None),
            () if is_flat_sea => drawn("the flat at height 0"),
            () if may_be_sea_floor && below < 0.99 && SEA_FLOOR.contains(&lowest) => {
                drawn("what lies below height 0")
            }
            () => (
                false,
                may_be_sea_floor.then(|| Guess::new("what lies below height 0 is drawn dry", "--water 0")),
            ),
        }
    }
}
