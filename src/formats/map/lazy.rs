//! Maps that are read a block at a time, so that their size does not matter.

use std::rc::Rc;

use glam::UVec2;

use super::error::{ReadError, Result};
use super::heightmap::Heightmap;
use super::info::MapInfo;
use super::limits;
use super::options::Progress;
use super::sea::SEA_PROBES;
use super::void_guess::{VoidSurvey, make_void};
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
    pub(crate) info: MapInfo,
    /// A range that holds the land, if that is known without reading it to have no voids and no even steps.
    pub(crate) predicted_range: Option<HeightRange>,
    /// All the samples, if they are in memory, so that measuring them copies none.
    held: Option<Rc<Grid<f32>>>,
    read: Box<dyn Fn(Region) -> Result<Grid<f32>>>,
}

/// What one pass over a map finds.
#[derive(Clone, Debug)]
pub struct Overview {
    /// The map's description, with its range and its count of voids.
    pub outline: MapInfo,
    /// The mean of the samples that are not void.
    pub mean: Option<f64>,
    /// Evenly spread samples, by which a sea is guessed.
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "the library probes land once it is open"))]
    pub(crate) sea_probes: Vec<f32>,
}

impl Overview {
    /// Stands in for a pass that was not made.
    pub(crate) fn unmeasured(info: MapInfo) -> Self {
        Self { outline: info, mean: None, sea_probes: Vec::new() }
    }
}

impl From<Heightmap> for LazyMap {
    fn from(Heightmap { info, samples }: Heightmap) -> Self {
        let samples = Rc::new(samples);
        let held = Some(Rc::clone(&samples));
        let lazy = Self::new(info, move |region| {
            if region.last.cmplt(samples.size()).all() {
                Ok(samples.thinned(region, 1))
            } else {
                Err(ReadError::option("the map has no such samples"))
            }
        });
        Self { held, ..lazy }
    }
}

impl LazyMap {
    pub(crate) fn new(info: MapInfo, read: impl Fn(Region) -> Result<Grid<f32>> + 'static) -> Self {
        Self { info, predicted_range: None, held: None, read: Box::new(read) }
    }

    /// The map's description.
    pub fn outline(&self) -> &MapInfo {
        &self.info
    }

    /// Reads some samples. Voids are NaN.
    ///
    /// # Panics
    /// The region must lie within the map.
    pub fn read(&self, region: Region) -> Result<Grid<f32>> {
        (self.read)(region)
    }

    /// Reads all the samples into memory.
    pub fn into_heightmap(self) -> Result<Heightmap> {
        let whole = Sampling { region: Region::whole(self.info.size() - 1), stride: 1 };
        limits::check_size(whole.size())?;
        let mut samples = limits::zeroed_grid(whole.size())?;
        let overview = self.measure(|region, block, _| {
            whole.fill(&mut samples, (block, Sampling { region, stride: 1 }));
        })?;
        Ok(Heightmap { info: overview.outline, samples })
    }

    /// Whether measuring the map would mean generating land for minutes, or for days.
    pub fn is_too_vast_to_measure(&self) -> bool {
        self.info.format == GENERATED_FORMAT && limits::area(self.info.size()) > 1 << 29
    }

    /// Reads every sample once.
    pub fn overview(&self, progress: &Progress) -> Result<Overview> {
        self.measure(|_, _, done| progress.report(done))
    }

    /// Reads every sample once, and shows each block to `visit`, with the share of the map that is done.
    pub(crate) fn measure(&self, mut visit: impl FnMut(Region, &Grid<f32>, f64)) -> Result<Overview> {
        let mut statistics = Statistics::new(&self.info);
        if let Some(samples) = &self.held {
            let whole = Region::whole(self.info.size() - 1);
            statistics.add(whole, samples);
            visit(whole, samples, 1.0);
        } else {
            for (region, done) in self.blocks() {
                let block = self.read(region)?;
                statistics.add(region, &block);
                visit(region, &block, done);
            }
        }
        Ok(statistics.finish())
    }

    /// Makes a pass to look for voids that the file does not declare, and from then on reads them as void.
    pub(crate) fn with_guessed_voids(mut self, progress: &Progress) -> Result<Self> {
        let mut survey = VoidSurvey::new(&self.info);
        for (region, done) in self.blocks() {
            survey.add(region, &self.read(region)?);
            progress.report(done);
        }
        let found = survey.finish();
        if found.values.is_empty() {
            return Ok(self);
        }
        self.info.guesses.extend(found.guesses);
        Ok(Self::new(self.info, move |region| {
            let mut block = (self.read)(region)?;
            make_void(&mut block, &found.values);
            Ok(block)
        }))
    }

    /// Regions of whole tiles that cover the map and share their borders, each with the share of the map that
    /// is done once it is. They run from north to south, and then from west to east.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = (Region, f64)> {
        let cells = self.info.size() - 1;
        let max_width = if self.info.format == MOSAIC_FORMAT { MOSAIC_BLOCK } else { WIDEST_BLOCK };
        let width = cells.x.max(1).next_multiple_of(BLOCK_STEP).min(max_width);
        let height = (BLOCK_CELLS / width / BLOCK_STEP * BLOCK_STEP).min(WIDEST_BLOCK);
        let side = UVec2::new(width, height);
        let count = ((cells + side - 1) / side).max(UVec2::ONE);
        let by_columns = (0..count.x).flat_map(move |x| (0..count.y).map(move |y| UVec2::new(x, y)));
        (1..).zip(by_columns).map(move |(number, block)| {
            let first = block * side;
            let region = Region { first, last: (first + side).min(cells) };
            (region, f64::from(number) / limits::area(count) as f64)
        })
    }
}

/// Gathers an [`Overview`] from a map's blocks.
struct Statistics<'a> {
    info: &'a MapInfo,
    range: HeightRange,
    voids: u64,
    sum: f64,
    sea_probes: Grid<f32>,
}

impl<'a> Statistics<'a> {
    fn new(info: &'a MapInfo) -> Self {
        let sea_probes = Grid::filled(SEA_PROBES, f32::NAN);
        Self { info, range: HeightRange::EMPTY, voids: 0, sum: 0.0, sea_probes }
    }

    fn add(&mut self, region: Region, block: &Grid<f32>) {
        // A block's first row and column were counted with its neighbours, if it has those.
        let shared = region.first.min(UVec2::ONE);
        for row in (shared.y..block.size().y).map(|row| &block.row(row)[shared.x as usize..]) {
            self.range = self.range.union(HeightRange::of(row));
            self.voids += row.iter().filter(|height| height.is_nan()).count() as u64;
            self.sum += row.iter().filter(|height| !height.is_nan()).copied().map(f64::from).sum::<f64>();
        }
        let cells = (self.info.size() - 1).as_u64vec2();
        for probe in coordinates(SEA_PROBES) {
            let at = (probe.as_u64vec2() * cells / (SEA_PROBES - 1).as_u64vec2()).as_uvec2();
            if region.touches(Region { first: at, last: at }) {
                self.sea_probes[probe] = block[at - region.first];
            }
        }
    }

    fn finish(self) -> Overview {
        let range = self.range.non_empty();
        let whole_range = self.info.whole_range.or(range);
        let known_samples = limits::area(self.info.size()) - self.voids;
        Overview {
            outline: MapInfo { range, whole_range, voids: self.voids, ..self.info.clone() },
            mean: (known_samples > 0).then(|| self.sum / known_samples as f64),
            sea_probes: self.sea_probes.values().into(),
        }
    }
}
