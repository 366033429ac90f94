//! Resampling a tile that is rotated, or is in another coordinate system than its mosaic.

use glam::{DAffine2, DVec2, UVec2};

use crate::formats::map::{Result, height_between};
use crate::geo::{Locator, box_round};
use crate::terrain::{Grid, Region, coordinates};

/// A tile's outline is curved in another system, so it is followed in this many steps each way.
const OUTLINE_STEPS: u32 = 16;

/// Projecting is slow, so it is done at every so many samples, and interpolated between them.
const LATTICE_STEP: u32 = 8;

/// Between the samples of the tile that gives a mosaic its grid, and those of another.
pub(super) enum Warp {
    /// To the other's samples.
    Affine(DAffine2),
    Projected {
        reference: Locator,
        tile: Locator,
    },
}

impl Warp {
    fn to_tile(&self, at: DVec2) -> Option<DVec2> {
        match self {
            Self::Affine(affine) => Some(affine.transform_point2(at)),
            Self::Projected { reference, tile } => tile.world_at(reference.lat_lon_at(at)?),
        }
    }

    fn to_reference(&self, at: DVec2) -> Option<DVec2> {
        match self {
            Self::Affine(affine) => Some(affine.inverse().transform_point2(at)),
            Self::Projected { reference, tile } => reference.world_at(tile.lat_lon_at(at)?),
        }
    }

    /// The rectangle round a tile of this size. `None` if some of it is beyond the reference's projection.
    pub fn edges(&self, size: UVec2) -> Option<[DVec2; 2]> {
        let step = size.as_dvec2() / f64::from(OUTLINE_STEPS);
        let points = coordinates(UVec2::splat(OUTLINE_STEPS + 1))
            .map(|at| self.to_reference(at.as_dvec2() * step - 0.5));
        box_round(points.collect::<Option<Vec<_>>>()?.into_iter())
    }

    /// A tile's heights at some of the mosaic's samples, among which the reference's first is at `origin`. They are
    /// void beyond the tile. `read` gives the tile's own.
    pub fn resample(
        &self,
        tile_size: UVec2,
        origin: DVec2,
        part: Region,
        read: impl FnOnce(Region) -> Result<Grid<f32>>,
    ) -> Result<Grid<f32>> {
        let lattice = Grid::from_fn(part.cells() / LATTICE_STEP + 2, |node| {
            self.to_tile((part.first + node * LATTICE_STEP).as_dvec2() - origin).unwrap_or(DVec2::NAN)
        });
        let last = (tile_size - 1).as_dvec2();
        let reached = box_round(lattice.values().iter().copied().filter(|at| at.is_finite()));
        let [low, high] = reached.unwrap_or_default().map(|corner| corner.clamp(DVec2::ZERO, last));
        let needed = Region { first: low.floor().as_uvec2(), last: high.ceil().as_uvec2() };
        let heights = read(needed)?;

        Ok(Grid::from_fn(part.cells() + 1, |at| {
            let node = at / LATTICE_STEP;
            let share = (at % LATTICE_STEP).as_dvec2() / f64::from(LATTICE_STEP);
            let along_row = |left: UVec2| lattice[left].lerp(lattice[left + UVec2::X], share.x);
            let position = along_row(node).lerp(along_row(node + UVec2::Y), share.y);
            if position.cmpge(DVec2::splat(-0.5)).all() && position.cmple(last + 0.5).all() {
                height_between(&heights, position.clamp(low, high) - needed.first.as_dvec2())
            } else {
                f32::NAN
            }
        }))
    }
}
