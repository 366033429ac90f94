//! Land read a piece at a time, which is all that the adaptive mode needs.

use glam::UVec2;

use super::grid::Grid;
use super::region::{HeightRange, Region, coordinates, tile_count};
use super::sampling::Sampling;
use super::scale::Scale;
use super::surface::{Surface, deepest_crease};
use super::thinning::thinning_error;
use crate::pyramid::{Request, SourceError};

/// Land that worker threads read a piece at a time, so that it need never be in memory whole.
/// Reads may be slow, or fail. One that fails, panics or breaks these rules is tried again later.
pub trait Source: Send + Sync {
    /// Cells across and down the whole map: one fewer than samples.
    fn cells(&self) -> UVec2;

    /// Where the heights lie in the world.
    fn scale(&self) -> Scale;

    /// A range that holds every height.
    fn range(&self) -> HeightRange;

    /// Every `stride`th sample of a region, and its last row and column. The stride is a power of two. The
    /// region starts at a multiple of it, and ends at one or at the map's edge.
    ///
    /// Above a stride of 1 the heights may be smoothed, as those of a web map's coarser levels are.
    fn samples(&self, region: Region, stride: u32) -> Result<Grid<f32>, SourceError>;

    /// One tile for a [`Land`](super::Land) to hold: the [`samples`](Self::samples) of a square of 256 strides, at a
    /// multiple of that side, cut off at the map's edge.
    ///
    /// Give this, with [`plan_patch`](Self::plan_patch), if a read can be [cancelled](Request::is_cancelled) or a tile can
    /// be absent. `None` says that there is nothing finer here than the tile's parent, which is then enlarged.
    fn tile(
        &self,
        region: Region,
        stride: u32,
        _request: &Request,
    ) -> Result<Option<Grid<f32>>, SourceError> {
        self.samples(region, stride).map(Some)
    }

    /// Whether a read may wait long for something other than the processor, such as a network. Another thread then
    /// builds meanwhile. A source that only computes should say no, or its threads could outnumber the cores.
    fn may_wait(&self) -> bool {
        true
    }

    /// The stride at which the source must read to give `stride`, if it keeps only some levels of detail. A
    /// [`Land`](super::Land) then holds those tiles, and thins them itself.
    fn stored_stride(&self, stride: u32) -> u32 {
        stride
    }

    /// The heights of a quadtree's node, at a stride of the source's choosing. The region is a square whose
    /// side is a power of two from 16 up, at a multiple of that side, cut off at the map's edge.
    ///
    /// By default the slack is measured by reading every sample, up to a side of 2048, and is the whole relief
    /// above that. So all the land in view is read. A source that knows a bound without reading should give it, here or
    /// in [`plan_patch`](Self::plan_patch).
    fn patch(&self, region: Region) -> Result<Patch, SourceError> {
        if let Some(plan) = self.plan_patch(region)? {
            return Ok(plan.with_heights(region, self.samples(region, plan.stride)?));
        }
        let stride = stride_giving(region, 256);
        if region.cells().max_element() <= 2048 {
            return Patch::measured(self, region, stride);
        }
        let heights = self.samples(region, stride)?;
        let range = self.range();
        Ok(Patch { heights, stride, region, range, slack: range.span() })
    }

    /// All of a patch but its heights, if the source knows that without reading them. A [`Land`](super::Land) then
    /// takes the heights from the tiles that it holds, and does not call `patch`.
    fn plan_patch(&self, _region: Region) -> Result<Option<PatchPlan>, SourceError> {
        Ok(None)
    }

    /// For each sample of a region, whether its height only stands in for missing data. By default none does.
    fn voids(&self, _region: Region) -> Result<Option<Grid<bool>>, SourceError> {
        Ok(None)
    }

    /// For each sample that [`samples`](Self::samples) would give, whether it lies in a void too large to pass for
    /// land. The triangles that touch those are not drawn. By default none does.
    ///
    /// `None` says that the samples between have no such void either. Any other answer makes a renderer look closer,
    /// until what could lie between them is within the error.
    fn gaps(&self, _region: Region, _stride: u32) -> Result<Option<Grid<bool>>, SourceError> {
        Ok(None)
    }
}

/// The least stride that leaves a region at most `cells` cells on a side.
pub(crate) fn stride_giving(region: Region, cells: u32) -> u32 {
    region.cells().max_element().div_ceil(cells).next_power_of_two()
}

/// The heights of one region.
pub struct Patch {
    /// As [`Source::samples`] gives them.
    pub heights: Grid<f32>,
    /// A power of two.
    pub stride: u32,
    /// The samples that it spans.
    pub region: Region,
    /// Holds the full-resolution heights of the region.
    pub range: HeightRange,
    /// The full-resolution surface is nowhere further than this above or below the one through `heights`.
    pub slack: f32,
}

/// What a [`Patch`] says of its heights.
#[derive(Clone, Copy, Debug)]
pub struct PatchPlan {
    /// A power of two, which leaves at most 4096 cells on a side.
    pub stride: u32,
    /// As [`Patch::range`]. It may be loose: once the heights are read, it is narrowed to theirs and the slack.
    pub range: HeightRange,
    /// As [`Patch::slack`].
    pub slack: f32,
}

impl PatchPlan {
    pub(super) fn with_heights(self, region: Region, heights: Grid<f32>) -> Patch {
        let Self { stride, range, slack } = self;
        let by_heights = HeightRange::of(heights.values()).widened(slack);
        // The two ranges can miss each other by rounding.
        let range = range.intersection(by_heights).non_empty().unwrap_or(range);
        Patch { heights, stride, region, range, slack }
    }
}

impl Patch {
    /// Slack costs triangles, so land in memory is thinned only in regions of more than 1024 cells a side.
    pub(super) fn from_memory(source: &impl Source, region: Region) -> Result<Self, SourceError> {
        Self::measured(source, region, stride_giving(region, 1024))
    }

    /// Finds the range and the slack by reading every sample, a block at a time.
    pub(crate) fn measured(
        source: &(impl Source + ?Sized),
        region: Region,
        stride: u32,
    ) -> Result<Self, SourceError> {
        let heights = read_samples(source, Sampling { region, stride })?;
        let mut patch =
            Self { range: HeightRange::of(heights.values()), heights, stride, region, slack: 0.0 };
        if stride == 1 {
            return Ok(patch);
        }
        let side = stride.max(256);
        // A smoothed level is off at its own samples too.
        let mut smoothing = 0.0_f32;
        for at in coordinates(tile_count(region.cells(), side)) {
            let first = region.first + at * side;
            let block = Region { first, last: (first + side).min(region.last) };
            let fine = read_samples(source, Sampling { region: block, stride: 1 })?;
            patch.range = patch.range.union(HeightRange::of(fine.values()));
            patch.slack = patch.slack.max(thinning_error(&fine, stride));
            for corner in coordinates(tile_count(block.cells(), stride) + 1) {
                let coarse = patch.heights[at * side / stride + corner];
                smoothing = smoothing.max((coarse - fine[(corner * stride).min(block.cells())]).abs());
            }
        }
        patch.slack += smoothing;
        Ok(patch)
    }

    pub(crate) fn surface(&self) -> Surface<'_> {
        Surface::new(&self.heights, self.stride, self.region.cells())
    }

    /// The slack, plus the deepest crease of a narrow cell at the map's edge. A mesh's error is measured along
    /// the diagonals of whole cells only, and leaves those creases out.
    pub(crate) fn unmeasured_error(&self) -> f32 {
        let surface = self.surface();
        let last = self.heights.size() - 2;
        let edge =
            (0..=last.x).map(|column| last.with_x(column)).chain((0..=last.y).map(|row| last.with_y(row)));
        let narrow = edge.filter(|&cell| surface.position(cell + 1) != (cell + 1) * self.stride);
        self.slack + deepest_crease(&self.heights, narrow)
    }
}

/// Reads samples, and refuses a grid of the wrong size.
fn read_samples(source: &(impl Source + ?Sized), sampling: Sampling) -> Result<Grid<f32>, SourceError> {
    let heights = source.samples(sampling.region, sampling.stride)?;
    check_size(&heights, sampling.size())?;
    Ok(heights)
}

pub(super) fn check_size<T>(grid: &Grid<T>, wanted: UVec2) -> Result<(), SourceError> {
    let UVec2 { x, y } = grid.size();
    if grid.size() == wanted {
        return Ok(());
    }
    Err(format!("its source gave {x}x{y} samples, not {}x{}", wanted.x, wanted.y).into())
}
