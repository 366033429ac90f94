//! The only caller of a streamed land's source. It checks each answer, and backs off after a failure.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use glam::UVec2;
use rustc_hash::FxHashMap;
use web_time::Instant;

use super::error::TerrainError;
use super::failure::TileFailure;
use super::grid::Grid;
use super::in_memory::Terrain;
use super::region::{HeightRange, Region};
use super::sampling::Sampling;
use super::scale::Scale;
use super::source::{Patch, PatchPlan, Source, SourceError, check_size, read_samples, stride_giving};
use super::voids::VoidMask;
use crate::lock::unpoisoned;

/// A node's side and its corner must fit a `u32` together.
const MAX_CELLS: u32 = 1 << 30;

pub(super) struct CheckedSource {
    source: Arc<dyn Source>,
    pub cells: UVec2,
    pub scale: Scale,
    /// For each level of tiles, the one that the source reads to give it.
    pub stored_levels: [u32; 32],
    range: Mutex<HeightRange>,
    /// By region, and by stride unless it was a patch that failed.
    failures: Mutex<FxHashMap<(Region, Option<u32>), TileFailure>>,
}

/// A tile as the source has it, without edits.
pub(super) struct SourceTile {
    pub heights: Grid<f32>,
    /// Only a tile at full resolution has these.
    pub voids: Option<VoidMask>,
    pub gaps: Option<VoidMask>,
}

impl CheckedSource {
    pub fn new(source: Arc<dyn Source>) -> Result<Self, TerrainError> {
        let cells = source.cells();
        let scale = source.scale();
        let range = source.range();
        if cells.min_element() == 0 || cells.max_element() > MAX_CELLS {
            return Err(TerrainError::Size(cells.saturating_add(UVec2::ONE)));
        }
        scale.check(cells, range)?;
        let stored_levels =
            std::array::from_fn(|level| source.stored_stride(1 << level).clamp(1, 1 << level).ilog2());
        Ok(Self { source, cells, scale, stored_levels, range: range.into(), failures: Mutex::default() })
    }

    pub fn range(&self) -> HeightRange {
        *unpoisoned(self.range.lock())
    }

    /// Asks the source for its range again, and lets failed reads of a region be tried at once.
    pub fn refresh(&self, region: Region) -> Result<(), TerrainError> {
        let range = self.source.range();
        self.scale.check(self.cells, range)?;
        *unpoisoned(self.range.lock()) = range;
        let failures = unpoisoned(self.failures.lock());
        failures.values().filter(|failure| failure.region().touches(region)).for_each(TileFailure::expire);
        Ok(())
    }

    pub fn tile(&self, sampling: Sampling) -> Result<SourceTile, TileFailure> {
        self.attempt(sampling.region, Some(sampling.stride), |source| {
            let heights = read_samples(source, sampling)?;
            check_heights(&heights, self.range())?;
            let voids = if sampling.stride == 1 { source.voids(sampling.region)? } else { None };
            voids.iter().try_for_each(|voids| check_size(voids, heights.size()))?;
            let gaps = read_gaps(source, sampling)?;
            Ok(SourceTile {
                heights,
                voids: voids.as_ref().map(VoidMask::from_flags),
                gaps: gaps.as_ref().map(VoidMask::from_flags),
            })
        })
    }

    pub fn gaps(&self, sampling: Sampling) -> Result<Option<Grid<bool>>, TileFailure> {
        self.attempt(sampling.region, Some(sampling.stride), |source| read_gaps(source, sampling))
    }

    /// With the heights, unless the source leaves those to its tiles.
    pub fn patch(&self, region: Region) -> Result<(PatchPlan, Option<Grid<f32>>), TileFailure> {
        self.attempt(region, None, |source| {
            if let Some(plan) = source.plan_patch(region)? {
                let is_small = plan.stride >= stride_giving(region, 4096);
                return check_plan(plan, (is_small, "a stride that leaves over 4096 cells"))
                    .map(|()| (plan, None));
            }
            let patch @ Patch { stride, range, slack, .. } = source.patch(region)?;
            let plan = PatchPlan { stride, range, slack };
            check_plan(plan, (patch.region == region, "a patch of another region"))?;
            check_size(&patch.heights, Sampling { region, stride }.size())?;
            [range, self.range()].into_iter().try_for_each(|range| check_heights(&patch.heights, range))?;
            Ok((plan, Some(patch.heights)))
        })
    }

    fn attempt<T>(
        &self,
        region: Region,
        stride: Option<u32>,
        read: impl FnOnce(&dyn Source) -> Result<T, SourceError>,
    ) -> Result<T, TileFailure> {
        let previous = unpoisoned(self.failures.lock()).get(&(region, stride)).cloned();
        if let Some(failure) = previous.as_ref().filter(|failure| !failure.is_due(Instant::now())) {
            return Err(failure.clone());
        }
        let result = catch_unwind(AssertUnwindSafe(|| read(&*self.source)));
        let result = result.unwrap_or_else(|_| Err("its source panicked".into()));
        let result = result.map_err(|cause| TileFailure::new(region, cause, previous.as_ref()));
        let mut failures = unpoisoned(self.failures.lock());
        failures.retain(|&read, failure| read != (region, stride) && !failure.is_abandoned());
        failures.extend(result.as_ref().err().map(|failure| ((region, stride), failure.clone())));
        result
    }
}

fn read_gaps(source: &dyn Source, sampling: Sampling) -> Result<Option<Grid<bool>>, SourceError> {
    let gaps = source.gaps(sampling.region, sampling.stride)?;
    gaps.iter().try_for_each(|gaps| check_size(gaps, sampling.size()))?;
    Ok(gaps)
}

/// Also checks one more rule, given as whether it holds and the fault if not.
fn check_plan(PatchPlan { stride, range, slack }: PatchPlan, other: (bool, &str)) -> Result<(), SourceError> {
    let is_in_world = |height: f32| f64::from(height).abs() <= 2.0 * Terrain::WORLD_LIMIT;
    let rules = [
        (stride.is_power_of_two() && stride <= MAX_CELLS, "a stride that is not a power of two up to 2^30"),
        (slack >= 0.0 && is_in_world(slack), "a slack that is negative or not finite"),
        (is_in_world(range.low) && is_in_world(range.high), "a range that is not finite"),
        (range.non_empty().is_some(), "a range whose low is above its high"),
        other,
    ];
    rules
        .into_iter()
        .find(|&(holds, _)| !holds)
        .map_or(Ok(()), |(_, fault)| Err(format!("its source gave {fault}").into()))
}

fn check_heights(heights: &Grid<f32>, HeightRange { low, high }: HeightRange) -> Result<(), SourceError> {
    let rounding = 1e-5 * low.abs().max(high.abs());
    let is_inside = |height: &f32| (*height >= low - rounding) & (*height <= high + rounding);
    // A search that cannot stop early is vectorised.
    if heights.values().iter().fold(true, |so_far, height| so_far & is_inside(height)) {
        return Ok(());
    }
    match heights.values().iter().find(|height| !is_inside(height)) {
        Some(height) => {
            Err(format!("its source gave a height of {height}, outside its range of {low} to {high}").into())
        }
        None => Ok(()),
    }
}
