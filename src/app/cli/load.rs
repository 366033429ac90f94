//! Opening a terrain as the options ask: streamed, whole, a block at a time, or through a copy in the cache.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use glam::{DVec2, UVec2};

use super::cache::{CacheSlot, CachedCopy};
use super::terrain_args::TerrainArgs;
use crate::app::console::{notice, printable, with_override};
use crate::app::platform::address_space;
use crate::app::progress::ProgressBar;
use crate::formats::{
    HeightOptions, Heightmap, LatLon, LazyMap, MapFile, MapInfo, OpenedLand, ReadError, ReadOptions,
    Streamed, limits,
};
use crate::memory::MEGABYTE;

const SAMPLE: &[u8] = include_bytes!("../../../data/sample.png");
const SAMPLE_SPACING: DVec2 = DVec2::splat(12.0);
const SAMPLE_HEIGHT_RANGE: [f64; 2] = [0.0, 2600.0];

/// Joining more samples than this at every start is slower than streaming a copy.
const MAX_JOINED: u64 = 8193 * 8193;

/// A map that has been named, and what the options say about it.
pub struct MapLoader<'a> {
    args: &'a TerrainArgs,
    /// Empty for the built-in sample.
    paths: &'a [PathBuf],
    bar: ProgressBar,
    pub heights: HeightOptions,
}

/// What `info` reads.
pub(super) enum Inspected {
    Blocks(LazyMap),
    Cached(CachedCopy),
}

impl<'a> MapLoader<'a> {
    pub fn new(args: &'a TerrainArgs, paths: &'a [PathBuf]) -> Self {
        let mut heights = args.height_options();
        heights.range = heights.range.or(paths.is_empty().then_some(SAMPLE_HEIGHT_RANGE));
        Self { args, paths, bar: ProgressBar::new("Reading"), heights }
    }

    pub fn name(&self) -> String {
        self.named(|path| printable(path.file_name().unwrap_or(path.as_os_str()).display()))
            .unwrap_or("sample".into())
    }

    /// Opens the map to be drawn. It is streamed if it can be, or if it is too large to hold.
    pub fn land(&self) -> Result<OpenedLand> {
        if self.args.smooth {
            return self.land_of(self.whole()?);
        }
        let slot = self.cache_slot();
        if let Some(copy) = slot.find() {
            return self.streamed_land(self.stream_copy(&copy)?);
        }
        let file = self.open()?;
        if let Some(streamed) = self.explained(file.stream(&self.heights))? {
            return self.streamed_land(streamed);
        }
        let pending = self.explained(file.start_reading())?;
        if needs_copy(&file, pending.info.size()) {
            let copy = self.make_copy(&slot, &file, &pending.into_info())?;
            return self.streamed_land(self.stream_copy(&copy)?);
        }
        let map = self.explained(pending.finish())?;
        self.land_of(self.with_land(map)?)
    }

    /// Opens the map for `info`. A single file is read where it is, unless it has a copy already.
    pub(super) fn inspect(&self) -> Result<Inspected> {
        let slot = self.cache_slot();
        if let Some(copy) = slot.find() {
            return Ok(Inspected::Cached(copy));
        }
        let file = self.open()?;
        if file.is_joined() {
            let info = self.explained(file.info())?;
            if needs_copy(&file, info.size()) {
                return Ok(Inspected::Cached(self.make_copy(&slot, &file, &info)?));
            }
        }
        self.explained(file.verify())?;
        Ok(Inspected::Blocks(self.explained(file.blocks(&std::env::temp_dir()))?))
    }

    /// Streams a copy's tiles, under the description of the map that it was made from.
    pub(super) fn stream_copy(&self, copy: &CachedCopy) -> Result<Streamed> {
        let mut streamed =
            self.explained(copy.file.stream(&self.heights))?.context("the cached copy is no .drum file")?;
        streamed.source = copy.guarded(streamed.source);
        copy.record.restore(&mut streamed.outline);
        Ok(streamed)
    }

    pub fn land_of(&self, map: Heightmap) -> Result<OpenedLand> {
        self.announced(map.into_land(&self.heights))
    }

    fn streamed_land(&self, streamed: Streamed) -> Result<OpenedLand> {
        self.announced(streamed.into_land(&self.heights))
    }

    /// Reads a map that must have some land in it, and smooths it if asked.
    pub fn whole(&self) -> Result<Heightmap> {
        let mut map = self.with_land(self.explained(self.open()?.read())?)?;
        if self.args.smooth {
            map.smooth();
        }
        Ok(map)
    }

    /// Opens the map a block at a time, unless smoothing needs all of it. Any working copy goes in `scratch`.
    pub fn blocks(&self, scratch: &Path) -> Result<LazyMap> {
        if self.args.smooth { Ok(self.whole()?.into()) } else { self.explained(self.open()?.blocks(scratch)) }
    }

    /// Names the map in any error, and the way out if it is too large to hold.
    pub fn explained<T>(&self, result: Result<T, ReadError>) -> Result<T> {
        self.bar.clear();
        let with_advice = |error| match error {
            ReadError::TooLarge(_) | ReadError::OutOfMemory(_) if self.args.smooth => {
                anyhow!("{}; or leave out --smooth", error.message().with_flags())
            }
            error => error.into(),
        };
        result.map_err(with_advice).with_context(|| self.cannot_read())
    }

    fn open(&self) -> Result<MapFile> {
        let mut options = ReadOptions { progress: self.bar.listener(), ..self.args.read_options() };
        let file = if self.paths.is_empty() {
            options.spacing.get_or_insert(SAMPLE_SPACING);
            MapFile::in_memory("sample.png", SAMPLE, &options)
        } else {
            MapFile::open_all(self.paths, &options)
        };
        let file = self.explained(file)?;
        let Some([west, south, east, north]) = self.args.bounds else { return Ok(file) };
        let south_west = LatLon { latitude: south, longitude: west };
        let north_east = LatLon { latitude: north, longitude: east };
        self.explained(file.within(south_west, north_east))
    }

    fn cache_slot(&self) -> CacheSlot {
        CacheSlot::of(self.paths, &self.args.reading_flags())
    }

    fn make_copy(&self, slot: &CacheSlot, file: &MapFile, info: &MapInfo) -> Result<CachedCopy> {
        let copy = slot.fill(file, info);
        self.bar.clear();
        copy.with_context(|| self.cannot_read())
    }

    /// Refuses a map that is all void.
    pub(super) fn with_land(&self, map: Heightmap) -> Result<Heightmap> {
        ensure!(
            map.range.is_some(),
            "every sample read from {} is void; check --nodata, --band and --crop, or use another file",
            self.name()
        );
        Ok(map)
    }

    /// States each guess on standard error.
    fn announced(&self, opened: Result<OpenedLand, ReadError>) -> Result<OpenedLand> {
        let opened = opened.with_context(|| format!("cannot use {}", self.name()))?;
        for guess in &opened.guesses {
            notice(with_override(guess));
        }
        if let voids @ 1.. = opened.info.voids {
            notice(format_args!(
                "{voids} void samples: small holes are filled, and larger ones are left out"
            ));
        }
        Ok(opened)
    }

    fn cannot_read(&self) -> String {
        format!(
            "cannot read {}",
            self.named(|path| path.display().to_string()).unwrap_or("the built-in sample".into())
        )
    }

    /// The first path, as `spell` writes it, and how many follow. `None` for the built-in sample.
    fn named(&self, spell: impl Fn(&Path) -> String) -> Option<String> {
        let (first, others) = self.paths.split_first()?;
        Some(if others.is_empty() {
            spell(first)
        } else {
            format!("{} and {} more", spell(first), others.len())
        })
    }
}

/// Whether a map of this size is drawn from a copy in the cache, and not from memory.
fn needs_copy(file: &MapFile, size: UVec2) -> bool {
    // Generated land could take days to copy.
    if file.is_generated() {
        return false;
    }
    let bytes = limits::area(size) * size_of::<f32>() as u64;
    // Streaming a small map would save nothing.
    let crowds_out_drawing =
        bytes > 64 * MEGABYTE && !address_space::has_room(bytes + bytes / 2 + address_space::DRAWING_BYTES);
    let is_slow_to_join = file.is_joined() && limits::area(size) > MAX_JOINED;
    !limits::fits_in_memory(size) || crowds_out_drawing || is_slow_to_join
}
