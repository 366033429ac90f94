//! The only caller of a streamed land's source. It checks each answer.

use std::sync::{Arc, Mutex};

use glam::UVec2;

use super::error::TerrainError;
use super::grid::Grid;
use super::in_memory::Terrain;
use super::region::{HeightRange, Region};
use super::sampling::Sampling;
use super::scale::Scale;
use super::source::{PatchPlan, Source, check_size, stride_giving};
use super::tile::Tile;
use super::voids::VoidMask;
use crate::lock::unpoisoned;
use crate::pyramid::{Attempt, Attempts, Request, SourceError, Subject, TileFailure};

/// A node's side and its corner must fit a `u32` together.
const MAX_CELLS: u32 = 1 << 30;

pub(super) struct CheckedSource {
    source: Arc<dyn Source>,
    pub cells: UVec2,
    pub scale: Scale,
    pub may_wait: bool,
    /// For each level of tiles, the level that the source reads to give it.
    pub stored_levels: [u32; 32],
    range: Mutex<HeightRange>,
    /// The pyramid keeps the attempts at tiles.
    attempts: Attempts<Read>,
}

/// A read that is not of a tile.
#[derive(PartialEq, Eq, Hash)]
enum Read {
    Plan(Region),
    Patch(Region),
    Gaps(Sampling),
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
        let stored_level =
            |level: usize| source.stored_stride(1_u32 << level).clamp(1, 1_u32 << level).ilog2();
        Ok(Self {
            cells,
            scale,
            may_wait: source.may_wait(),
            stored_levels: std::array::from_fn(stored_level),
            range: range.into(),
            attempts: Attempts::default(),
            source,
        })
    }

    pub fn range(&self) -> HeightRange {
        *unpoisoned(self.range.lock())
    }

    /// Asks the source for its range again, and lets failed reads of a region be tried at once.
    pub fn refresh(&self, region: Region) -> Result<(), TerrainError> {
        let range = self.source.range();
        self.scale.check(self.cells, range)?;
        *unpoisoned(self.range.lock()) = range;
        self.attempts.forget_failures(region);
        Ok(())
    }

    /// A tile without edits. `None` if it is absent.
    pub fn tile(&self, sampling: Sampling, request: &Request) -> Result<Option<Tile>, SourceError> {
        let Sampling { region, stride } = sampling;
        let Some(heights) = self.source.tile(region, stride, request)? else { return Ok(None) };
        check_size(&heights, sampling.size())?;
        check_heights(&heights, self.range())?;
        let voids = if stride == 1 { self.source.voids(region)? } else { None };
        if let Some(voids) = &voids {
            check_size(voids, sampling.size())?;
        }
        let gaps = self.read_gaps(sampling)?;
        let [voids, gaps] = [voids, gaps].map(|flags| flags.as_ref().map(VoidMask::from_flags));
        Ok(Some(Tile::new(sampling, heights, self.scale).with_masks(voids, gaps)))
    }

    pub fn gaps(&self, sampling: Sampling, request: &Request) -> Result<Option<Grid<bool>>, TileFailure> {
        let attempt = self.attempt(Read::Gaps(sampling), sampling.region);
        self.attempts.run(attempt, request, || self.read_gaps(sampling))
    }

    /// A patch's plan, with its heights unless the source leaves those to its tiles.
    pub fn patch(
        &self,
        region: Region,
        request: &Request,
    ) -> Result<(PatchPlan, Option<Grid<f32>>), TileFailure> {
        self.attempts.run(self.attempt(Read::Patch(region), region), request, || {
            if let Some(plan) = self.read_plan(region)? {
                return Ok((plan, None));
            }
            let patch = self.source.patch(region)?;
            let plan = PatchPlan { stride: patch.stride, range: patch.range, slack: patch.slack };
            check_plan(plan)?;
            require(patch.region == region, "a patch of another region")?;
            check_size(&patch.heights, Sampling { region, stride: patch.stride }.size())?;
            check_heights(&patch.heights, patch.range)?;
            check_heights(&patch.heights, self.range())?;
            Ok((plan, Some(patch.heights)))
        })
    }

    /// A patch's plan, if the source has one without reading its heights.
    pub fn plan(&self, region: Region, request: &Request) -> Result<Option<PatchPlan>, TileFailure> {
        self.attempts.run(self.attempt(Read::Plan(region), region), request, || self.read_plan(region))
    }

    fn read_plan(&self, region: Region) -> Result<Option<PatchPlan>, SourceError> {
        let Some(plan) = self.source.plan_patch(region)? else { return Ok(None) };
        check_plan(plan)?;
        require(plan.stride >= stride_giving(region, 4096), "a stride that leaves over 4096 cells")?;
        Ok(Some(plan))
    }

    fn attempt(&self, key: Read, region: Region) -> Attempt<Read> {
        Attempt { key, subject: Subject::Heights(region), may_wait: self.may_wait }
    }

    fn read_gaps(&self, sampling: Sampling) -> Result<Option<Grid<bool>>, SourceError> {
        let gaps = self.source.gaps(sampling.region, sampling.stride)?;
        if let Some(gaps) = &gaps {
            check_size(gaps, sampling.size())?;
        }
        Ok(gaps)
    }
}

fn require(holds: bool, fault: &str) -> Result<(), SourceError> {
    if holds { Ok(()) } else { Err(format!("its source gave {fault}").into()) }
}

fn check_plan(PatchPlan { stride, range, slack }: PatchPlan) -> Result<(), SourceError> {
    let is_in_world = |height: f32| f64::from(height).abs() <= 2.0 * Terrain::WORLD_LIMIT;
    require(
        stride.is_power_of_two() && stride <= MAX_CELLS,
        "a stride that is not a power of two up to 2^30",
    )?;
    require(slack >= 0.0 && is_in_world(slack), "a slack that is negative or not finite")?;
    require(is_in_world(range.low) && is_in_world(range.high), "a range that is not finite")?;
    require(range.non_empty().is_some(), "a range whose low is above its high")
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
