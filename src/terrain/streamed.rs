//! Questions about land that is not in memory, answered by reading as little as will do.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::error::TerrainError;
use super::in_memory::Terrain;
use super::region::{Region, tile_count};
use super::scale::{Bounds, Scale};
use super::source::{Source, SourceError, resample};
use super::surface::Surface;

const OVERVIEW_SAMPLES: u64 = 2049 * 2049;
/// The land kept round the last point asked for its clearance reaches at least this many cells from it.
const NEARBY: u32 = 16;
/// A ray advances by this share of the way that it has come.
const RAY_STEP: f64 = 0.01;

pub(super) struct Streamed {
    pub source: Arc<dyn Source>,
    nearby: Mutex<Option<(Region, Terrain)>>,
    overview: OnceLock<Arc<Terrain>>,
}

impl Streamed {
    pub fn new(source: Arc<dyn Source>) -> Result<Self, TerrainError> {
        /// A node's side and its corner must fit a `u32` together.
        const MOST_CELLS: u32 = 1 << 30;
        let cells = source.cells();
        if cells.min_element() == 0 || cells.max_element() > MOST_CELLS {
            return Err(TerrainError::Size(cells.saturating_add(UVec2::ONE)));
        }
        source.scale().check(cells, source.range())?;
        Ok(Self { source, nearby: Mutex::default(), overview: OnceLock::new() })
    }

    pub fn height_at(&self, place: DVec2) -> Option<f64> {
        self.height_at_stride(place, 1)
    }

    pub fn normal_at(&self, place: DVec2) -> Option<DVec3> {
        self.in_cell(place, 1, |surface, position| self.source.scale().normal(surface.slope_at(position)))
    }

    pub fn cast_ray(&self, origin: DVec3, direction: DVec3) -> Option<DVec3> {
        let (direction, cell) = (direction.try_normalize()?, self.source.scale().spacing.min_element());
        let Bounds { min, max } = self.bounds();
        let (entry, exit) = Bounds { min: min - DVec3::Y * cell, max: max + DVec3::Y * cell }
            .crossed_by(origin, direction)?;
        let point =
            |distance: f64| (origin + direction * distance).clamp(min.with_y(f64::MIN), max.with_y(f64::MAX));
        let is_above =
            |distance, stride| Some(point(distance).y > self.height_at_stride(point(distance).xz(), stride)?);

        let starts_above = is_above(entry, 1)?;
        let (mut before, mut after) = (entry, entry);
        loop {
            if after >= exit {
                return None;
            }
            let step = (after * RAY_STEP).max(cell / 2.0);
            after = (after + step).min(exit);
            // Coarse heights are cheap to read, and the full ones have the last word.
            let stride = 1 << ((step / cell) as u32).max(1).ilog2();
            if is_above(after, stride)? == starts_above {
                before = after;
            } else if is_above(after, 1)? != starts_above {
                break;
            }
        }
        while before > entry && is_above(before, 1)? != starts_above {
            before = entry.max(before - (before * RAY_STEP).max(cell));
        }
        for _ in 0..40 {
            let middle = f64::midpoint(before, after);
            *(if is_above(middle, 1)? == starts_above { &mut before } else { &mut after }) = middle;
        }
        Some(point(after))
    }

    pub fn clearance(&self, point: DVec3) -> f64 {
        let (scale, cells) = (self.source.scale(), self.source.cells());
        let block = (point.xz() / scale.spacing).as_uvec2().min(cells - 1) / NEARBY;
        let region = Region::tile(block, NEARBY, cells).grown(NEARBY).within(cells);
        let mut nearby = self.nearby.lock().unwrap_or_else(PoisonError::into_inner);
        if nearby.as_ref().is_none_or(|(kept, _)| *kept != region) {
            let heights = self.source.samples(region, 1).ok();
            *nearby = heights.and_then(|heights| Some((region, Terrain::new(heights, scale).ok()?)));
        }
        let corner = (region.first.as_dvec2() * scale.spacing).extend(0.0).xzy();
        let near = nearby.as_ref().map_or(0.0, |(_, terrain)| terrain.clearance(point - corner));
        near.min(f64::from(NEARBY) * scale.spacing.min_element()).max(self.bounds().distance_to(point))
    }

    pub fn overview_step(&self) -> u32 {
        let fits = |step: &u32| {
            let size = tile_count(self.source.cells(), *step) + 1;
            size.as_u64vec2().element_product() <= OVERVIEW_SAMPLES
                && size.max_element() <= Terrain::MOST_SAMPLES
        };
        (0..31).map(|bits| 1 << bits).find(fits).unwrap_or(1 << 30)
    }

    pub fn overview(&self) -> Result<Arc<Terrain>, SourceError> {
        if let Some(overview) = self.overview.get() {
            return Ok(Arc::clone(overview));
        }
        let (scale, cells) = (self.source.scale(), tile_count(self.source.cells(), self.overview_step()));
        let step = self.source.cells().as_dvec2() / cells.as_dvec2();
        let heights = resample(&*self.source, DVec2::ZERO, step, cells + 1)?;
        let overview = Terrain::new(heights, Scale { spacing: scale.spacing * step, ..scale })?;
        Ok(Arc::clone(self.overview.get_or_init(|| Arc::new(overview))))
    }

    fn bounds(&self) -> Bounds {
        self.source.scale().bounds(Region::whole(self.source.cells()), self.source.range())
    }

    fn height_at_stride(&self, place: DVec2, stride: u32) -> Option<f64> {
        let scale = self.source.scale();
        self.in_cell(place, stride, |surface, position| {
            scale.height_offset + scale.height_unit * surface.height_at(position)
        })
    }

    /// Reads the one cell, of `stride` samples, under a place, and asks about the position within it.
    fn in_cell<T>(&self, place: DVec2, stride: u32, ask: impl FnOnce(Surface, DVec2) -> T) -> Option<T> {
        let cells = self.source.cells();
        let position = self.source.scale().position_on(cells, place)?;
        let cell = Region::tile(position.as_uvec2().min(cells - 1) / stride, stride, cells);
        let heights = self.source.samples(cell, stride).ok()?;
        Some(ask(Surface::new(&heights, stride, cell.cells()), position - cell.first.as_dvec2()))
    }
}
