//! Maps that are read a block at a time, so that their size does not matter.

use std::rc::Rc;

use glam::UVec2;

use super::error::{ReadError, Result};
use super::heightmap::Heightmap;
use super::limits;
use super::options::Progress;
use super::sea::SEA_PROBES;
use crate::terrain::{Grid, HeightRange, Region, Sampling, coordinates};

/// What generated land gives as its format.
pub(crate) const GENERATED_FORMAT: &str = "generated";

pub(crate) const MOSAIC_FORMAT: &str = "tiles";
/// A mosaic's blocks are square, so that few of them cut any one tile.
pub(crate) const MOSAIC_BLOCK: u32 = BLOCK_CELLS.isqrt();

/// 64 MB of heights.
pub(crate) const BLOCK_CELLS: u32 = 1 << 24;
/// Blocks start at multiples of this, so that each holds whole tiles of a .drum file.
pub(crate) const BLOCK_STEP: u32 = 256;

/// Wide blocks suit files in strips, but the .drum writer holds a coarse tile for every few tiles across one.
const WIDEST_BLOCK: u32 = 1 << 15;

/// A map that need not be in memory. Tiles, TIFFs, .drum files and uncompressed formats stay on disk, and generated
/// land is made as it is wanted. Other formats are read whole, or if too large, decoded into a temporary file.
pub struct LazyMap {
    /// All that is known without the samples, of which it has none.
    pub(crate) outline: Heightmap,
    /// For land that is known, unread, to have no voids and to lie on no even steps: a range that holds it.
    pub(crate) predicted_range: Option<HeightRange>,
    /// All the samples, if they are in memory, so that measuring them copies none.
    held: Option<Rc<Grid<f32>>>,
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

/// What a pass finds that an outline does not hold.
#[derive(Default)]
pub(crate) struct Measured {
    pub mean: Option<f64>,
    /// The samples that a sea is guessed by.
    pub probes: Vec<f32>,
}

impl From<Heightmap> for LazyMap {
    fn from(mut map: Heightmap) -> Self {
        let has_samples = map.has_samples();
        let samples = Rc::new(map.take_samples());
        let held = has_samples.then(|| Rc::clone(&samples));
        let lazy = Self::new(map, move |region| {
            if region.last.cmplt(samples.size()).all() {
                Ok(samples.thinned(region, 1))
            } else {
                Err(ReadError::Option("the map has no such samples".into()))
            }
        });
        Self { held, ..lazy }
    }
}

impl LazyMap {
    pub(crate) fn new(outline: Heightmap, read: impl Fn(Region) -> Result<Grid<f32>> + 'static) -> Self {
        Self { outline, predicted_range: None, held: None, read: Box::new(read) }
    }

    /// Reads all of it into memory.
    pub fn into_heightmap(self) -> Result<Heightmap> {
        let whole = Sampling { region: Region::whole(self.outline.size() - 1), stride: 1 };
        let mut statistics = Statistics::default();
        limits::check_size(whole.size())?;
        let mut samples = limits::zeroed_grid(whole.size())?;
        for (region, _) in self.blocks() {
            let block = self.read(region)?;
            statistics.add(region, &block);
            whole.fill(&mut samples, (&block, Sampling { region, stride: 1 }));
        }
        Ok(Heightmap { samples, ..statistics.overview(&self.outline).outline })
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
        self.outline.format == GENERATED_FORMAT && limits::area(self.outline.size()) > 1 << 29
    }

    /// Reads every sample once.
    pub fn overview(&self, progress: &Progress) -> Result<Overview> {
        let (outline, Measured { mean, .. }) = self.measure(|_, _, done| progress.report(done))?;
        Ok(Overview { outline, mean })
    }

    /// Shows each block to `visit`, with the share that is done. The outline has its range and its count of voids.
    pub(crate) fn measure(
        &self,
        mut visit: impl FnMut(Region, &Grid<f32>, f64),
    ) -> Result<(Heightmap, Measured)> {
        let mut statistics = Statistics::default();
        let mut probes = Grid::filled(SEA_PROBES, f32::NAN);
        let place = |probe: UVec2| {
            (probe.as_u64vec2() * (self.outline.size() - 1).as_u64vec2() / (SEA_PROBES - 1).as_u64vec2())
                .as_uvec2()
        };
        let whole = self.held.as_ref().map(|samples| (Region::whole(samples.size() - 1), 1.0));
        for (region, done) in whole.into_iter().chain(self.blocks().filter(|_| whole.is_none())) {
            let block = self.held.clone().map_or_else(|| self.read(region).map(Rc::new), Ok)?;
            statistics.add(region, &block);
            for probe in coordinates(SEA_PROBES)
                .filter(|&probe| region.touches(Region { first: place(probe), last: place(probe) }))
            {
                probes[probe] = block[place(probe) - region.first];
            }
            visit(region, &block, done);
        }
        let Overview { outline, mean } = statistics.overview(&self.outline);
        Ok((outline, Measured { mean, probes: probes.values().into() }))
    }

    /// Regions of whole tiles that cover the map and share their borders, each with the share of the map that
    /// is done once it is. They run from north to south, and then from west to east.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = (Region, f64)> {
        let cells = self.outline.size() - 1;
        let width = cells
            .x
            .max(1)
            .next_multiple_of(BLOCK_STEP)
            .min(if self.outline.format == MOSAIC_FORMAT { MOSAIC_BLOCK } else { WIDEST_BLOCK });
        let side = UVec2::new(width, (BLOCK_CELLS / width / BLOCK_STEP * BLOCK_STEP).min(WIDEST_BLOCK));
        let count = ((cells + side - 1) / side).max(UVec2::ONE);
        (1..).zip(coordinates(UVec2::new(count.y, count.x))).map(move |(done, at)| {
            let first = UVec2::new(at.y, at.x) * side;
            (Region { first, last: (first + side).min(cells) }, f64::from(done) / limits::area(count) as f64)
        })
    }
}

/// Counts over a map's blocks.
struct Statistics {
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
            self.range = self.range.union(HeightRange::of(row));
            self.voids += row.iter().filter(|height| height.is_nan()).count() as u64;
            self.sum += row.iter().filter(|height| !height.is_nan()).copied().map(f64::from).sum::<f64>();
        }
    }

    pub fn overview(&self, outline: &Heightmap) -> Overview {
        let range = self.range.non_empty();
        let whole_range = outline.whole_range.or(range);
        Overview {
            outline: Heightmap { range, whole_range, voids: self.voids, ..outline.clone() },
            mean: range.map(|_| self.sum / (limits::area(outline.size()) - self.voids) as f64),
        }
    }
}
