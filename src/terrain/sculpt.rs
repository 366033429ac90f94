//! Changing the ground, and changing it back.

use glam::UVec2;

use super::brush::Brush;
use super::edits::{Edit, EditSquare};
use super::grid::Grid;
use super::in_memory::Terrain;
use super::land::Land;
use super::region::Region;
use super::sampling::Sampling;
use super::source::Source;

/// The most samples of streamed land that one edit may span.
const MAX_SAMPLES_AT_ONCE: u64 = 4097 * 4097;

/// Why the land was left as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SculptError {
    /// The streamed land under the edit cannot be read.
    #[error("this part of the land cannot be read, so it cannot be sculpted")]
    Streamed,
    /// An edit of streamed land that spans more than 4097 by 4097 samples.
    #[error("one edit of streamed land can span at most 4097x4097 samples")]
    TooLarge,
    /// A number that is not finite, a radius that is not positive, or ground pushed past the world's limit.
    #[error("a brush needs finite numbers and a radius above 0, and must keep the ground within the world")]
    Brush,
    /// An [`Undo`] that reaches past the edge of this land.
    #[error("this edit was made to another map")]
    OtherMap,
}

/// The heights that an edit replaced.
#[derive(Clone, Debug)]
pub struct Undo {
    first: UVec2,
    heights: Grid<f32>,
    /// On streamed land, the source's own heights under them.
    unedited: Option<Grid<f32>>,
    /// Which of them stand in for voids, if the map has any.
    voids: Option<Grid<bool>>,
}

impl Undo {
    /// The samples that it would restore, unless the brush missed the map.
    pub fn region(&self) -> Option<Region> {
        let size = self.heights.size();
        (size.min_element() > 0).then(|| Region { first: self.first, last: self.first + size - 1 })
    }

    fn nothing() -> Self {
        Self { first: UVec2::ZERO, heights: Grid::filled(UVec2::ZERO, 0.0), unedited: None, voids: None }
    }
}

impl Land {
    /// Changes the ground under a brush, in a time that depends on the brush and not on the map. On streamed land
    /// it waits for the tiles there. A large void has no ground, and is left as it is.
    pub fn sculpt(&self, brush: &Brush) -> Result<Undo, SculptError> {
        if !brush.is_valid() {
            return Err(SculptError::Brush);
        }
        let scale = self.scale();
        let cells = self.cells();
        let _turn = self.turn_to_edit();
        let Some(region) = brush.region(scale, cells) else { return Ok(Undo::nothing()) };
        let around = region.grown(1).within(cells);
        let heights = self.heights_to_edit(around)?;
        let height = |sample: UVec2| heights[sample.min(cells) - around.first];
        let gaps = self.gaps(around, 1).map_err(|_| SculptError::Streamed)?;
        self.reshape(region, |at, old| {
            let sample = region.first + at;
            let is_in_gap = gaps.as_ref().is_some_and(|gaps| gaps[sample - around.first]);
            if is_in_gap { old } else { brush.applied_to(sample, scale, height) }
        })
    }

    /// Puts back the heights that an edit replaced, and returns what would redo it. Undo the newest first. Where
    /// the source has changed since, they move with it.
    pub fn undo(&self, undo: Undo) -> Result<Undo, SculptError> {
        let (Some(region), _turn) = (undo.region(), self.turn_to_edit()) else { return Ok(undo) };
        let redo = self.remember_exactly(region)?;
        let heights = Grid::from_fn(undo.heights.size(), |at| match (&undo.unedited, &redo.unedited) {
            (Some(then), Some(now)) => Edit { from: then[at], to: undo.heights[at] }.applied_to(now[at]),
            _ => undo.heights[at],
        });
        self.replace(&redo, &heights, undo.voids.as_ref());
        Ok(redo)
    }

    /// The heights of a region as they are now, to [`undo`](Self::undo) any number of edits to it at once.
    pub fn remember(&self, region: Region) -> Result<Undo, SculptError> {
        let region = region.within(self.cells());
        if region.first.cmple(region.last).all() {
            self.remember_exactly(region)
        } else {
            Ok(Undo::nothing())
        }
    }

    /// Makes stored edits again, except where they are made already. Returns the number of samples that were at
    /// neither of an edit's heights, and so were moved by as much as it moved them.
    #[cfg(feature = "app")]
    pub(crate) fn apply_edits(&self, square: &EditSquare) -> Result<usize, SculptError> {
        let mut changed = 0;
        let _turn = self.turn_to_edit();
        self.reshape(square.region(), |at, height| match square.edits[at] {
            edit if edit.is_none() || height == edit.to => height,
            edit => {
                changed += usize::from(height != edit.from);
                edit.applied_to(height)
            }
        })?;
        Ok(changed)
    }

    /// Gives each sample of a region a new height, from its offset there and its old height. A void stays one
    /// unless its height changes.
    fn reshape(
        &self,
        region: Region,
        mut height: impl FnMut(UVec2, f32) -> f32,
    ) -> Result<Undo, SculptError> {
        let old = self.remember_exactly(region)?;
        let scale = self.scale();
        let heights = Grid::from_fn(old.heights.size(), |at| height(at, old.heights[at]));
        let is_in_world = |&height: &f32| {
            [height.into(), scale.world_height(height)]
                .iter()
                .all(|height| height.abs() <= Terrain::WORLD_LIMIT)
        };
        if !heights.values().iter().all(is_in_world) {
            return Err(SculptError::Brush);
        }
        let voids = old
            .voids
            .as_ref()
            .map(|voids| Grid::from_fn(voids.size(), |at| voids[at] && heights[at] == old.heights[at]));
        self.replace(&old, &heights, voids.as_ref());
        Ok(old)
    }

    fn remember_exactly(&self, region: Region) -> Result<Undo, SculptError> {
        let heights = self.heights_to_edit(region)?;
        Ok(Undo {
            first: region.first,
            unedited: self.is_streamed().then(|| {
                self.tiles().state().edits.removed_from(Sampling { region, stride: 1 }, heights.clone())
            }),
            heights,
            voids: self.voids(region).map_err(|_| SculptError::Streamed)?,
        })
    }

    fn heights_to_edit(&self, region: Region) -> Result<Grid<f32>, SculptError> {
        if region.last.cmpgt(self.cells()).any() {
            return Err(SculptError::OtherMap);
        }
        if self.is_streamed() && region.area() > MAX_SAMPLES_AT_ONCE {
            return Err(SculptError::TooLarge);
        }
        self.samples(region, 1).map_err(|_| SculptError::Streamed)
    }

    fn replace(&self, old: &Undo, heights: &Grid<f32>, voids: Option<&Grid<bool>>) {
        let edits = Grid::from_fn(heights.size(), |at| Edit { from: old.heights[at], to: heights[at] });
        self.tiles().edit(&EditSquare { first: old.first, edits }, voids);
    }
}
