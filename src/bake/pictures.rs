//! All the imagery on a land, as one picture.

use std::sync::Arc;

use glam::{DVec2, UVec2};

use super::imagery::{Imagery, over};
use super::texels::{Texels, map_texels};
use crate::mipmaps::Rgba;
use crate::pyramid::{Attempt, Attempts, Subject};
use crate::terrain::{Grid, Land, LandReader, Region, Source};

/// A texture of the whole map has no more texels on a side than this for the sake of imagery.
pub(super) const MAX_IMAGERY_SIDE: u32 = 4096;

#[derive(Default)]
pub(crate) struct Pictures {
    /// The lowest first.
    pub imagery: Vec<Arc<dyn Imagery>>,
    attempts: Attempts<PaintKey>,
}

/// Tells one call for texels from another.
#[derive(PartialEq, Eq, Hash)]
struct PaintKey {
    imagery: usize,
    first: [u64; 2],
    step: [u64; 2],
}

impl Pictures {
    pub fn new(imagery: Vec<Arc<dyn Imagery>>) -> Self {
        Self { imagery, attempts: Attempts::default() }
    }

    /// The most pixels to a cell in a region of the land.
    pub fn density(&self, land: &Land, region: Region) -> f64 {
        let spacing = land.scale().spacing;
        let north_west = region.first.as_dvec2() * spacing;
        let south_east = region.last.as_dvec2() * spacing;
        let densities = self.imagery.iter().map(|imagery| imagery.density(north_west, south_east));
        densities.fold(0.0, f64::max) * spacing.max_element()
    }

    /// The size of a texture that shows all of the land's shape, and as much as it can of the imagery.
    pub fn map_texels(&self, land: &Land) -> UVec2 {
        let pixels = (land.cells().as_dvec2() * self.density(land, land.region())).as_uvec2();
        map_texels(land.cells()).max(pixels.map(|side| side.min(MAX_IMAGERY_SIDE).next_power_of_two()))
    }

    /// The size in pixels, if all that there is is [one plain picture](Imagery::plain_size).
    pub fn plain_size(&self) -> Option<UVec2> {
        let [only] = &self.imagery[..] else { return None };
        only.plain_size()
    }

    /// The colours at some texels, multiplied by their alphas. `None` if there is no imagery. What cannot be read is
    /// left transparent, and the reader's request notes the failure.
    pub fn paint(&self, land: &LandReader, texels: Texels) -> Option<Grid<Rgba>> {
        let painted = (0..self.imagery.len()).map(|index| self.paint_one(index, land, texels));
        painted.reduce(|back, front| Grid::from_fn(texels.count, |at| over(front[at], back[at])))
    }

    fn paint_one(&self, index: usize, land: &LandReader, texels: Texels) -> Grid<Rgba> {
        let imagery = &self.imagery[index];
        let spacing = land.scale().spacing;
        let bits = |vector: DVec2| vector.to_array().map(f64::to_bits);
        let attempt = Attempt {
            key: PaintKey { imagery: index, first: bits(texels.first), step: bits(texels.step) },
            subject: Subject::Imagery(texels.region(land.cells())),
            may_wait: imagery.may_wait(),
        };
        let mut picture = Grid::filled(texels.count, Rgba::default());
        let paint =
            || imagery.try_paint(texels.first * spacing, texels.step * spacing, &mut picture, land.request);
        if let Err(failure) = self.attempts.run(attempt, land.request, paint) {
            land.request.note(failure);
        }
        picture
    }
}
