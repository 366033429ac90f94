//! The coarse copy of streamed land that the modes which need a whole map draw.

use glam::{DVec2, UVec2};

use super::grid::Grid;
use super::in_memory::Terrain;
use super::region::{Region, tile_count};
use super::resample::resample;
use super::scale::Scale;
use super::source::Source;
use super::voids::VoidMask;
use crate::pyramid::SourceError;

const MAX_OVERVIEW_SAMPLES: u64 = 2049 * 2049;

/// The least stride at which a map of this many cells fits.
pub(super) fn overview_step(cells: UVec2) -> u32 {
    let fits = |step: &u32| {
        let size = tile_count(cells, *step) + 1;
        size.as_u64vec2().element_product() <= MAX_OVERVIEW_SAMPLES
            && size.max_element() <= Terrain::MOST_SAMPLES
    };
    (0..31).map(|bits| 1 << bits).find(fits).unwrap_or(1 << 30)
}

pub(crate) fn read_overview(land: &dyn Source) -> Result<Terrain, SourceError> {
    let (cells, step) = overview_grid(land);
    let scale = land.scale();
    let heights = resample(land, DVec2::ZERO, step, cells + 1)?;
    let gaps = land.gaps(Region::whole(land.cells()), overview_step(land.cells()))?;
    let terrain = Terrain::new(heights, Scale { spacing: scale.spacing * step, ..scale })?;
    Ok(terrain.with_gaps(gaps.as_ref().map(VoidMask::from_flags)))
}

/// The heights of an overview round a region of the land, and the first of its samples that they stand for.
pub(crate) fn read_overview_part(land: &dyn Source, part: Region) -> Result<(UVec2, Grid<f32>), SourceError> {
    let (cells, step) = overview_grid(land);
    let [first, last] = [part.first, part.last].map(|corner| (corner.as_dvec2() / step).as_uvec2());
    let region = Region { first, last }.grown(2).within(cells);
    Ok((region.first, resample(land, region.first.as_dvec2() * step, step, region.cells() + 1)?))
}

/// The overview's cells, and the land's cells in one of them.
fn overview_grid(land: &dyn Source) -> (UVec2, DVec2) {
    let cells = tile_count(land.cells(), overview_step(land.cells()));
    (cells, land.cells().as_dvec2() / cells.as_dvec2())
}
