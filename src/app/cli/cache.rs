//! Copies, as .drum files in the user's cache folder, of maps that are too large for memory.
//!
//! A copy is a `.drum`, and a `.json` of the same name for what that does not keep. Each appears whole or not
//! at all, and the name is a hash of the sources' paths and stamps, so a stale copy is never found.
//!
//! Reading a whole copy at each start would take too long. So its stamp tells whether it has been changed, and the
//! tiles' checksums find what a failing disk does unseen.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use glam::UVec2;
use serde::{Deserialize, Serialize};

use super::cached_source::{CachedSource, DamagedCopy};
use crate::app::console::notice;
use crate::app::progress::ProgressBar;
use crate::app::stamp::Stamp;
use crate::formats::{
    self, ConversionSpace, Export, Guess, HeightOptions, MapFile, MapInfo, Output, Overview, Precision,
    ReadError, ReadOptions, Window,
};
use crate::memory::MEGABYTE;
use crate::terrain::{Region, Source};

/// The copies used longest ago are removed to keep the folder within this, or to make room on the disk.
const MAX_BYTES: u64 = 8 << 30;

/// Where the copy of one map is, or would be.
pub(super) struct CacheSlot {
    drum: PathBuf,
}

/// What a .drum file does not keep of its source.
#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    pub description: String,
    mean: Option<f64>,
    /// The samples that a sea is guessed by. A void is `None`, since JSON has no NaN.
    probes: Vec<Option<f32>>,
    /// What each guess assumed, and its flag.
    guesses: Vec<(String, String)>,
    /// The first and last samples of the crop, and the size of the whole.
    window: [[u32; 2]; 3],
    /// The .drum file's stamp, as it was written.
    stamp: Option<Stamp>,
}

pub(super) struct CachedCopy {
    pub file: MapFile,
    pub record: Record,
    record_path: PathBuf,
}

impl CachedCopy {
    /// Makes the copy's tiles discard it when they fail.
    pub fn guarded(&self, tiles: Arc<dyn Source>) -> Arc<dyn Source> {
        Arc::new(CachedSource::new(tiles, self.record_path.clone()))
    }

    /// Discards the copy if an error from reading it tells of damage, and returns the error to report.
    pub fn discard_if_damaged(&self, error: anyhow::Error) -> anyhow::Error {
        match error.downcast_ref() {
            Some(ReadError::Damaged(_)) => DamagedCopy::discard(&self.record_path).into(),
            _ => error,
        }
    }
}

impl CacheSlot {
    /// `flags` are the options that change what is read.
    pub fn of(paths: &[PathBuf], flags: &[String]) -> Self {
        let stamped = |path: PathBuf| {
            let stamp = Stamp::of(&path)?;
            Some((path.canonicalize().ok()?, stamp))
        };
        let stamps = BTreeMap::from_iter(formats::files_of(paths).into_iter().filter_map(stamped));
        let mut hasher = DefaultHasher::new();
        (env!("CARGO_PKG_VERSION"), stamps, flags, paths.iter().filter(|path| !path.exists()).count())
            .hash(&mut hasher);
        Self { drum: folder().join(format!("{:016x}.drum", hasher.finish())) }
    }

    /// `None` if there is no copy, or none that is sound.
    pub fn find(&self) -> Option<CachedCopy> {
        let stamp = Stamp::of_metadata(&self.drum)?;
        let record = Record::read(&self.record_path()).filter(|record| record.stamp == Some(stamp));
        let Some(copy) = record.and_then(|record| self.open(record).ok()) else {
            notice(format_args!(
                "the copy in {} is damaged or was changed, and is not used",
                self.drum.display()
            ));
            return None;
        };
        // The record's time is that of the copy's last use.
        let record = File::options().write(true).open(self.record_path());
        let _ = record.and_then(|file| file.set_modified(SystemTime::now()));
        notice(format_args!("this map is large, so it is read from its copy in {}", self.drum.display()));
        Some(copy)
    }

    /// Makes the copy of `source`, which `info` describes.
    pub fn fill(&self, source: &MapFile, info: &MapInfo) -> Result<CachedCopy> {
        let folder = folder();
        fs::create_dir_all(&folder).with_context(|| {
            format!("cannot make the cache folder {}; set XDG_CACHE_HOME to another", folder.display())
        })?;
        let space = source.space_to_convert(info)?;
        make_room(&folder, space)?;
        let UVec2 { x, y } = info.size();
        notice(format_args!(
            "{x}x{y} samples are too many for memory, so they are converted once, to about {} MB in {}",
            space.drum_bytes.div_ceil(MEGABYTE),
            self.drum.display()
        ));
        let overview = self.convert(source, &folder)?;
        return_freed_memory();
        let record = Record::new(overview, Stamp::of_metadata(&self.drum));
        record.write(&self.record_path())?;
        notice(format_args!(
            "the copy takes {} MB, and is used until the sources change",
            self.drum.metadata()?.len().div_ceil(MEGABYTE)
        ));
        self.open(record)
    }

    /// Writes the .drum file, and returns what that found out about the map.
    fn convert(&self, source: &MapFile, scratch: &Path) -> Result<Overview> {
        let map = source.blocks(scratch)?;
        let bar = ProgressBar::new("Converting");
        let output = Output { path: &self.drum, replace: true };
        let exported = Export::new(output, &HeightOptions::default(), bar.listener())
            .drum(&map, Precision::Exact)
            .with_context(|| format!("cannot write {}", self.drum.display()))?;
        Ok(exported.overview.expect("writing a .drum file starts with an overview"))
    }

    fn open(&self, record: Record) -> Result<CachedCopy> {
        let file = MapFile::open(&self.drum, &ReadOptions::default())?;
        file.stream(&HeightOptions::default())?.context("the cached copy is no .drum file")?;
        Ok(CachedCopy { file, record, record_path: self.record_path() })
    }

    fn record_path(&self) -> PathBuf {
        self.drum.with_extension("json")
    }
}

impl Record {
    fn new(Overview { outline: info, mean, sea_probes }: Overview, stamp: Option<Stamp>) -> Self {
        let Window { region, whole } = info.window;
        Self {
            description: info.description(),
            mean,
            probes: sea_probes.into_iter().map(|probe| (!probe.is_nan()).then_some(probe)).collect(),
            guesses: info.guesses.into_iter().map(|guess| (guess.assumed, guess.flag)).collect(),
            window: [region.first, region.last, whole].map(Into::into),
            stamp,
        }
    }

    /// The file is a line of JSON, and a line with its checksum.
    fn write(&self, path: &Path) -> Result<()> {
        let json = serde_json::to_string(self)?;
        Ok(formats::write_atomically(path, |file| {
            write!(file, "{json}\n{}", crc32fast::hash(json.as_bytes()))
        })?)
    }

    /// `None` if the file is missing or damaged.
    fn read(path: &Path) -> Option<Self> {
        let text = fs::read_to_string(path).ok()?;
        let (json, checksum) = text.split_once('\n')?;
        let is_sound = checksum.parse() == Ok(crc32fast::hash(json.as_bytes()));
        if is_sound { serde_json::from_str(json).ok() } else { None }
    }

    /// Makes the copy's description tell of its source.
    pub fn restore(&self, info: &mut MapInfo) {
        let [first, last, whole] = self.window.map(UVec2::from);
        info.window = Window { region: Region { first, last }, whole };
        // The program only prints these guesses, and so needs none of their settings.
        let guess = |(assumed, flag)| Guess { assumed, flag, settings: Vec::new() };
        info.guesses = self.guesses.iter().cloned().map(guess).collect();
    }

    /// What a pass over the source found. `info` is the copy's restored description.
    pub fn overview(&self, info: MapInfo) -> Overview {
        let sea_probes = self.probes.iter().map(|probe| probe.unwrap_or(f32::NAN)).collect();
        Overview { outline: info, mean: self.mean, sea_probes }
    }
}

/// The folder for nameless files. The system's own folder for them may be in memory, so it is the second choice.
pub(super) fn scratch_folder() -> PathBuf {
    Some(folder()).filter(|folder| fs::create_dir_all(folder).is_ok()).unwrap_or_else(std::env::temp_dir)
}

fn folder() -> PathBuf {
    dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("drumlin").join("maps")
}

/// A copy that is in the cache's folder.
struct StoredCopy {
    drum: PathBuf,
    bytes: u64,
    /// `None` if the copy has lost its record.
    last_use: Option<SystemTime>,
}

impl StoredCopy {
    /// `None` if the path is not that of a copy.
    fn at(drum: PathBuf) -> Option<Self> {
        if drum.extension()? != "drum" {
            return None;
        }
        let bytes = drum.metadata().ok()?.len();
        let last_use = drum.with_extension("json").metadata().and_then(|record| record.modified()).ok();
        Some(Self { drum, bytes, last_use })
    }
}

/// Removes the copies used longest ago, until there is room. Removes none if even all would not be enough.
fn make_room(folder: &Path, space: ConversionSpace) -> Result<()> {
    let entries = fs::read_dir(folder)?.flatten();
    let mut copies = Vec::from_iter(entries.filter_map(|entry| StoredCopy::at(entry.path())));
    copies.sort_by_key(|copy| (copy.last_use, copy.bytes));
    let needed = space.drum_bytes + space.scratch_bytes;
    let mut held: u64 = copies.iter().map(|copy| copy.bytes).sum();
    let mut free = fs4::available_space(folder)?;
    ensure!(
        free + held >= needed,
        "converting it needs about {} MB in {}, which has {} MB; make room, set XDG_CACHE_HOME, or read a part with --bounds or --crop",
        needed.div_ceil(MEGABYTE),
        folder.display(),
        (free + held) / MEGABYTE
    );
    for StoredCopy { drum, bytes, .. } in copies {
        let lacks_room = held + space.drum_bytes > MAX_BYTES || free < needed;
        if lacks_room && fs::remove_file(&drum).is_ok() {
            let _ = fs::remove_file(drum.with_extension("json"));
            held -= bytes;
            free += bytes;
        }
    }
    Ok(())
}

/// glibc would keep what the conversion freed, on top of all that drawing takes.
#[allow(unsafe_code)]
fn return_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        // SAFETY: this is its declaration in malloc.h, and it touches only free memory.
        unsafe extern "C" {
            safe fn malloc_trim(padding: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}
