//! The heights that the ground's colours are spread between.

use glam::{DVec2, UVec2};

use super::look::Look;
use super::palette::{ALPINE_SNOW_LINE, Palette};
use crate::terrain::{Land, LandReader, Source, SourceError, resample};

/// On true heights, the snow's edge wanders up and down by about a fifth of this many metres.
const SNOW_LINE_SPREAD: f32 = 700.0;

/// Stored heights, and the stored lengths that count as 1 above them.
#[derive(Clone, Copy)]
pub(super) struct Zones {
    pub lowest: f32,
    pub span: f32,
    pub snow_line: f32,
    pub snow_span: f32,
}

impl Zones {
    /// Unless its heights are true ones, this reads the land. The floor of a `sea` counts as level with it.
    pub fn of(reader: &LandReader, sea: f32) -> Result<Self, SourceError> {
        const PROBES: u32 = 64;
        let land = reader.land;
        if land.geography().has_true_heights {
            let [lowest, snow_line, spread] =
                [0.0, ALPINE_SNOW_LINE, SNOW_LINE_SPREAD].map(|metres| stored(land, metres.into()));
            return Ok(Self { lowest, span: snow_line - lowest, snow_line, snow_span: spread - lowest });
        }
        let step = land.cells().as_dvec2() / f64::from(PROBES);
        let mut probes = resample(reader, DVec2::ZERO, step, UVec2::splat(PROBES + 1))?;
        let heights = probes.values_mut();
        heights.sort_unstable_by(f32::total_cmp);
        let [lowest, high, highest] =
            [0, 95, 100].map(|percent| heights[(heights.len() - 1) * percent / 100].max(sea));
        // Snow caps the peaks, and leaves a high plateau or a gentle hill bare.
        let per_width = land.geography().exaggeration / land.scale().height_unit;
        let gentle =
            (0.025 * (land.cells().as_dvec2() * land.scale().spacing).max_element() * per_width) as f32;
        let span = (high - lowest).max(0.68 * (highest - lowest)).max(gentle.min(1.3 * (highest - lowest)));
        Ok(Self { lowest, span, snow_line: lowest + span, snow_span: span })
    }

    /// The zones as a look moves them. `water` is the stored height of its water.
    pub fn for_look(self, land: &Land, look: &Look, water: Option<f32>) -> Self {
        let is_alpine = look.palette_of(land) == Palette::Alpine;
        let top = self.lowest + self.span;
        let given = look.snow_line.map(|height| stored(land, height).clamp(-1e30, 1e30));
        let snow_line = given.unwrap_or(if is_alpine { top } else { 1e30 });
        let shore = if land.geography().has_true_heights { None } else { water };
        let lowest = shore.map_or(self.lowest, |water| water.clamp(self.lowest, self.lowest.midpoint(top)));
        // Alpine plants end at the snow line, wherever that is.
        let top = if is_alpine && lowest < snow_line && snow_line < lowest + 3.0 * self.span {
            snow_line
        } else {
            top
        };
        let [span, snow_span] = [top - lowest, self.snow_span].map(|span| span.max(1e-6));
        Self { lowest, span, snow_line, snow_span }
    }
}

/// The stored height of a world one that is not exaggerated.
fn stored(land: &Land, height: f64) -> f32 {
    land.scale().stored_height(height * land.geography().exaggeration)
}
