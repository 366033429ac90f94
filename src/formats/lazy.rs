//! Maps that are read a block at a time, so that their size does not matter.

use std::path::Path;

use glam::{DVec2, UVec2};

use super::drum::TILE;
use super::map::{Assembler, Heightmap, Input, MOST_SIDE, Progress, ReadOptions, Result, limits, range_of};
use super::open::read;
use super::read::{detect, generated};
use crate::terrain::{Grid, HeightRange, Region, coordinates};

/// 64 MB of heights.
const BLOCK_CELLS: u32 = 1 << 24;

/// Whoever takes the blocks holds something for each tile across one. Files in strips are read most quickly
/// in whole rows.
const WIDEST_BLOCK: u32 = 1 << 15;

/// A map that need not be in memory. Large headerless, TIFF and .drum files stay on disk, and generated land
/// is made as it is wanted; other formats are read whole.
pub struct LazyMap {
    /// All that is known without the samples, of which it has none.
    pub(super) outline: Heightmap,
    /// For land that is known, unread, to have no voids and to lie on no even steps: a range that holds it.
    pub(super) predicted_range: Option<HeightRange>,
    read: Box<dyn Fn(Region) -> Result<Grid<f32>>>,
}

/// What one pass over a map finds.
#[derive(Clone, Debug)]
pub struct Overview {
    /// The map with its range and its count of voids, but no samples.
    pub outline: Heightmap,
    /// Of the samples that are not void.
    pub mean: Option<f64>,
}

impl From<Heightmap> for LazyMap {
    fn from(mut map: Heightmap) -> Self {
        let samples = std::mem::replace(&mut map.samples, Grid::from_fn(UVec2::ZERO, |_| 0.0));
        let read =
            move |region: Region| Ok(Grid::from_fn(region.cells() + 1, |at| samples[region.first + at]));
        Self { outline: map, predicted_range: None, read: Box::new(read) }
    }
}

impl LazyMap {
    /// Opens whatever [`read`](super::read) does.
    pub fn open(path: &Path, options: &ReadOptions) -> Result<Self> {
        let mut settled = options.clone();
        let header = match generated::named(path, options)? {
            Some(land) => Some(generated::describe(&land)),
            None => detect::describe(&Input::open(path)?, &mut settled)?,
        };
        let outline = header.map(|header| Assembler::outline(header, options)).transpose()?;
        let is_large = |outline: &Heightmap| {
            limits::area(outline.size() - 1) > BLOCK_CELLS.into() || outline.size().max_element() > MOST_SIDE
        };
        let Some(outline) = outline.filter(is_large) else { return Ok(read(path, options)?.into()) };

        let predicted_range =
            outline.whole_range.filter(|_| outline.format == generated::FORMAT && options.nodata.is_none());
        let (path, corner) = (path.to_owned(), outline.window.region.first);
        // With no spacing, each block would be a reason to look for the whole map's range.
        let options = ReadOptions { spacing: Some(DVec2::ONE), progress: Progress::default(), ..settled };
        let read_block = move |Region { first, last }| {
            let crop = Some(Region { first: corner + first, last: corner + last });
            Ok(read(&path, &ReadOptions { crop, ..options.clone() })?.samples)
        };
        Ok(Self { outline, predicted_range, read: Box::new(read_block) })
    }

    /// All that is known of the map without its samples, of which this has none.
    pub fn outline(&self) -> &Heightmap {
        &self.outline
    }

    /// Reads some samples. Voids are NaN.
    ///
    /// # Panics
    /// The region must lie within the map.
    pub fn read(&self, region: Region) -> Result<Grid<f32>> {
        (self.read)(region)
    }

    /// Whether measuring it would mean generating land for minutes, or for days.
    pub fn is_too_vast_to_measure(&self) -> bool {
        self.outline.format == generated::FORMAT && limits::area(self.outline.size()) > 1 << 29
    }

    /// Reads every sample once.
    pub fn overview(&self, progress: &Progress) -> Result<Overview> {
        let mut statistics = Statistics::default();
        for (region, done) in self.blocks() {
            statistics.add(region, &self.read(region)?);
            progress.report(done);
        }
        Ok(statistics.overview(&self.outline))
    }

    /// Regions of whole tiles that cover the map and share their borders, each with the share of the map that
    /// is done once it is. They run from north to south, and then from west to east.
    pub(super) fn blocks(&self) -> impl Iterator<Item = (Region, f64)> {
        let cells = self.outline.size() - 1;
        let width = cells.x.max(1).next_multiple_of(TILE).min(WIDEST_BLOCK);
        let side = UVec2::new(width, (BLOCK_CELLS / width / TILE * TILE).min(WIDEST_BLOCK));
        let count = ((cells + side - 1) / side).max(UVec2::ONE);
        (1..).zip(coordinates(UVec2::new(count.y, count.x))).map(move |(done, at)| {
            let first = UVec2::new(at.y, at.x) * side;
            (Region { first, last: (first + side).min(cells) }, f64::from(done) / limits::area(count) as f64)
        })
    }
}

/// Counts over a map's blocks.
pub(super) struct Statistics {
    range: HeightRange,
    voids: u64,
    sum: f64,
}

impl Default for Statistics {
    fn default() -> Self {
        Self { range: HeightRange::EMPTY, voids: 0, sum: 0.0 }
    }
}

impl Statistics {
    pub fn add(&mut self, region: Region, block: &Grid<f32>) {
        let shared = region.first.min(UVec2::ONE);
        for row in (shared.y..block.size().y).map(|row| &block.row(row)[shared.x as usize..]) {
            self.range = self.range.union(range_of(row));
            self.voids += row.iter().filter(|height| height.is_nan()).count() as u64;
            self.sum += row.iter().filter(|height| !height.is_nan()).copied().map(f64::from).sum::<f64>();
        }
    }

    pub fn overview(&self, outline: &Heightmap) -> Overview {
        let range = (self.range.low <= self.range.high).then_some(self.range);
        let whole_range = outline.whole_range.or(range);
        Overview {
            outline: Heightmap { range, whole_range, voids: self.voids, ..outline.clone() },
            mean: range.map(|_| self.sum / (limits::area(outline.size()) - self.voids) as f64),
        }
    }
}
