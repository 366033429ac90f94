//! One picture at every scale. A level comes from the file if it can, and is otherwise halved from the one below.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DVec2, UVec2};

use super::store::{TileId, TileStore};
use crate::formats::map::{Progress, ReadError, Result, limits};
use crate::formats::read::{ColourImage, PhotoFile, PhotoPixels, read_rows};
use crate::mipmaps::{Rgba, halve};
use crate::pool::Pool;
use crate::pyramid::{Request, SourceError, Subject, TileSource};
use crate::terrain::{Grid, Region, coordinates, tile_count};

const TILE: UVec2 = UVec2::splat(256);
/// The last level has no more pixels on a side than this.
const SMALLEST: u32 = 16;
/// A tile that is this many halvings from the file takes 64 of the file's to make, and so is kept.
const KEPT_FROM: u32 = 3;

pub(super) struct Levels {
    path: PathBuf,
    /// Tells its tiles from those of other pictures in the store.
    photo: usize,
    store: Arc<TileStore>,
    levels: Vec<Level>,
    /// The pixels of the full picture that lie on the map. Others may be left out.
    wanted: Region,
}

struct Level {
    size: UVec2,
    /// The full picture's pixels in one of these.
    scale: DVec2,
    tile: UVec2,
    source: LevelSource,
}

enum LevelSource {
    Tiles(Box<ColourImage>),
    /// Its file could only be read from start to end, so all its tiles are in the store.
    Kept,
    /// So many times, from a level of another kind.
    Halved(u32),
}

impl Level {
    fn of_image(image: ColourImage, tile: UVec2, full_size: UVec2) -> Self {
        let size = image.size();
        Self {
            size,
            scale: full_size.as_dvec2() / size.as_dvec2(),
            tile,
            source: LevelSource::Tiles(image.into()),
        }
    }

    /// Takes the overview that is about half as large, if the file has one in tiles.
    fn next_among(&self, overviews: &mut Vec<ColourImage>, full_size: UVec2) -> Option<Self> {
        let is_next = |image: &ColourImage| {
            (1.5..2.6).contains(&(self.size.as_dvec2() / image.size().as_dvec2()).max_element())
        };
        let image = overviews.remove(overviews.iter().position(is_next)?);
        let tile = image.tile_size()?;
        Some(Self::of_image(image, tile, full_size))
    }

    fn halved(&self) -> Self {
        let times = if let LevelSource::Halved(times) = self.source { times + 1 } else { 1 };
        Self {
            size: tile_count(self.size, 2),
            scale: 2.0 * self.scale,
            tile: TILE,
            source: LevelSource::Halved(times),
        }
    }
}

impl Levels {
    /// Reads all of the wanted part, unless the file has tiles and overviews.
    pub fn new(
        path: &Path,
        photo: usize,
        file: PhotoFile,
        wanted: Region,
        store: Arc<TileStore>,
        progress: &Progress,
    ) -> Result<Self> {
        let full = Level { size: file.size, scale: DVec2::ONE, tile: TILE, source: LevelSource::Kept };
        let mut levels = Self { path: path.into(), photo, store, levels: vec![full], wanted };
        let mut overviews = Vec::new();
        match file.pixels {
            PhotoPixels::Bitmap(input, format) => {
                levels.keep_rows(progress, |put| read_rows(&input, format, put))?
            }
            PhotoPixels::Tiff(images) => {
                overviews = images;
                let image = overviews.remove(0);
                match image.tile_size() {
                    Some(tile) => levels.levels[0] = Level::of_image(image, tile, file.size),
                    None => levels.keep_strips(&image, progress)?,
                }
            }
        }
        while let Some(last) = levels.levels.last()
            && last.size.max_element() > SMALLEST
        {
            let next = last.next_among(&mut overviews, file.size).unwrap_or_else(|| last.halved());
            levels.levels.push(next);
        }
        levels.make_kept_level(progress)?;
        Ok(levels)
    }

    /// The coarsest level whose pixels are no larger than so many of the full picture's, and its scale.
    pub fn level_for(&self, pixels: f64) -> (usize, DVec2) {
        let level = self.levels.iter().rposition(|level| level.scale.max_element() <= pixels).unwrap_or(0);
        (level, self.levels[level].scale)
    }

    /// The pixels of a level round a rectangle of them, and the first of those.
    pub fn read_round(
        &self,
        level: usize,
        low: DVec2,
        high: DVec2,
        request: &Request,
    ) -> Result<(UVec2, Grid<Rgba>)> {
        let region =
            Region { first: low.as_uvec2(), last: high.as_uvec2() }.within(self.levels[level].size).grown(1);
        let region = region.within(self.levels[level].size - 1);
        Ok((region.first, self.pixels(level, region, request)?))
    }

    fn pixels(&self, level: usize, region: Region, request: &Request) -> Result<Grid<Rgba>> {
        let mut pixels = Grid::filled(region.cells() + 1, Rgba::default());
        let side = self.levels[level].tile;
        for at in self.tiles_in(level, region) {
            self.with_tile(level, at, request, |tile| {
                for row in 0..tile.size().y {
                    copy_run(&mut pixels, region, at * side + UVec2::Y * row, tile.row(row));
                }
            })?;
        }
        Ok(pixels)
    }

    fn with_tile(
        &self,
        level: usize,
        at: UVec2,
        request: &Request,
        ask: impl FnMut(&Grid<Rgba>),
    ) -> Result<()> {
        let asked = self.store.pyramid.with_tile(self, TileId { photo: self.photo, level, at }, request, ask);
        asked.map_err(|failure| ReadError::Source(failure.cause().to_string().into()))
    }

    /// The tiles that hold any of a level's region, and of the wanted part.
    fn tiles_in(&self, level: usize, region: Region) -> impl Iterator<Item = UVec2> + use<> {
        let Level { scale, tile, .. } = self.levels[level];
        let [first, last] =
            [self.wanted.first, self.wanted.last].map(|corner| (corner.as_dvec2() / scale).as_uvec2());
        let wanted = Region { first, last }.grown(2);
        let first = region.first.max(wanted.first) / tile;
        let last = region.last.min(wanted.last) / tile;
        coordinates((last + 1).saturating_sub(first)).map(move |at| first + at)
    }

    /// A tile's pixels, in its level.
    fn region_of(&self, id: TileId) -> Region {
        let Level { size, tile, .. } = self.levels[id.level];
        Region { first: id.at * tile, last: ((id.at + 1) * tile).min(size) - 1 }
    }

    /// `None` for a tile that was left out, since it is off the map.
    fn make_tile(&self, id: TileId, request: &Request) -> Result<Option<Grid<Rgba>>> {
        if let Some(kept) = self.store.kept(id)? {
            return Ok(Some(kept));
        }
        let region = self.region_of(id);
        match &self.levels[id.level].source {
            LevelSource::Kept => Ok(None),
            LevelSource::Tiles(image) => {
                let mut tile = Grid::filled(region.cells() + 1, Rgba::default());
                image.read(region, &mut |first, run| copy_run(&mut tile, region, first, run))?;
                Ok(Some(tile))
            }
            LevelSource::Halved(times) => {
                let below = Region { first: 2 * region.first, last: 2 * region.last + 1 };
                let mut finer =
                    self.pixels(id.level - 1, below.within(self.levels[id.level - 1].size - 1), request)?;
                if finer.size() != below.cells() + 1 {
                    // An odd last row or column is repeated.
                    finer = Grid::from_fn(below.cells() + 1, |at| finer[at.min(finer.size() - 1)]);
                }
                let tile = halve(&finer);
                if *times >= KEPT_FROM {
                    self.store.keep(id, &tile)?;
                }
                Ok(Some(tile))
            }
        }
    }

    /// Makes the finest level that is kept, on all cores. Otherwise one job would have to, for the first frame.
    fn make_kept_level(&self, progress: &Progress) -> Result<()> {
        let Some(level) =
            self.levels.iter().position(|level| matches!(level.source, LevelSource::Halved(KEPT_FROM)))
        else {
            return Ok(());
        };
        let tiles = Vec::from_iter(self.tiles_in(level, Region::whole(self.levels[level].size - 1)));
        let pool = Pool::for_all_cores();
        let batches = tiles.chunks(2 * pool.threads().max(1));
        let count = batches.len() as f64;
        for (done, batch) in (0..).zip(batches) {
            progress.report(f64::from(done) / count);
            pool.map(batch, |&at| self.with_tile(level, at, &Request::default(), |_| ()))
                .into_iter()
                .collect::<Result<()>>()?;
        }
        Ok(())
    }

    fn keep_strips(&self, image: &ColourImage, progress: &Progress) -> Result<()> {
        let rows = self.kept_region();
        // Large tiles give each row in several runs, far apart, so they are read a band at a time.
        let band = if image.is_in_strips() { rows.cells().y + 1 } else { TILE.y };
        self.keep_rows(progress, |put| {
            (rows.first.y..=rows.last.y).step_by(band as usize).try_for_each(|row| {
                image.read(
                    Region {
                        first: rows.first.with_y(row),
                        last: rows.last.with_y(rows.last.y.min(row + band - 1)),
                    },
                    put,
                )
            })
        })
    }

    /// The whole tiles of the full picture that hold the wanted part.
    fn kept_region(&self) -> Region {
        let wanted = self.wanted.grown(2);
        Region { first: wanted.first / TILE * TILE, last: (wanted.last / TILE + 1) * TILE - 1 }
            .within(self.levels[0].size - 1)
    }

    /// Cuts runs of pixels into tiles. The last pixel of each band of tiles must come after all its others.
    fn keep_rows(
        &self,
        progress: &Progress,
        read: impl FnOnce(&mut dyn FnMut(UVec2, &[Rgba])) -> Result<()>,
    ) -> Result<()> {
        let kept = self.kept_region();
        let mut outcome = Ok(());
        let mut pixels = limits::zeroed_grid((kept.cells() + 1).with_y(TILE.y))?;
        read(&mut |first, run| {
            let top = first.y / TILE.y * TILE.y;
            let band = Region {
                first: kept.first.with_y(top),
                last: kept.last.with_y(kept.last.y.min(top + TILE.y - 1)),
            };
            copy_run(&mut pixels, band, first, run);
            if first.y == band.last.y && first.x + run.len() as u32 > band.last.x && outcome.is_ok() {
                progress.report(f64::from(first.y) / f64::from(kept.last.y + 1));
                outcome = self.tiles_in(0, band).try_for_each(|at| {
                    let west = at.x * TILE.x - band.first.x;
                    let size = (band.last + 1 - at * TILE).min(TILE);
                    let tile = Grid::from_fn(size, |pixel| pixels[pixel + UVec2::X * west]);
                    self.store.keep(TileId { photo: self.photo, level: 0, at }, &tile)
                });
            }
        })?;
        outcome
    }
}

impl TileSource<TileId, Grid<Rgba>> for Levels {
    fn subject(&self, id: TileId) -> Subject {
        Subject::Imagery(self.region_of(id))
    }

    fn may_wait(&self) -> bool {
        false
    }

    fn read(&self, id: TileId, request: &Request) -> Result<Option<Grid<Rgba>>, SourceError> {
        self.make_tile(id, request).map_err(|error| {
            let cause = error.to_string();
            if !request.is_cancelled() {
                self.store.first_error.get_or_init(|| error.in_file(&self.path));
            }
            cause.into()
        })
    }

    /// Where a picture lacks a tile, what lies under it shows.
    fn parent(&self, _: TileId) -> Option<TileId> {
        None
    }

    fn stand_in(&self, id: TileId, _: Option<&Grid<Rgba>>) -> Grid<Rgba> {
        Grid::filled(self.region_of(id).cells() + 1, Rgba::default())
    }

    fn bytes(&self, tile: &Grid<Rgba>) -> u64 {
        size_of_val(tile.values()) as u64
    }
}

/// Copies what a region has of a run along a row, into a grid that starts where the region does.
fn copy_run(pixels: &mut Grid<Rgba>, region: Region, first: UVec2, run: &[Rgba]) {
    let start = first.x.max(region.first.x);
    let end = (first.x + run.len() as u32).min(region.last.x + 1);
    if start < end && (region.first.y..=region.last.y).contains(&first.y) {
        let from = &run[(start - first.x) as usize..(end - first.x) as usize];
        pixels.row_mut(first.y - region.first.y)[(start - region.first.x) as usize..][..from.len()]
            .copy_from_slice(from);
    }
}
