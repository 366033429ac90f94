//! Opening a terrain as the options ask: streamed, whole, or a block at a time.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use glam::DVec2;

use super::terrain_args::TerrainArgs;
use crate::app::console::{notice, printable, with_override};
use crate::app::progress::ProgressBar;
use crate::formats::{HeightOptions, Heightmap, MapFile, OpenedLand, ReadError, ReadOptions, shell_word};

const SAMPLE: &[u8] = include_bytes!("../../../data/sample.png");
const SAMPLE_SPACING: DVec2 = DVec2::splat(12.0);
const SAMPLE_HEIGHT_RANGE: [f64; 2] = [0.0, 2600.0];

/// A map that has been found, and what the options say about it.
pub struct MapLoader<'a> {
    args: &'a TerrainArgs,
    /// `None` for the built-in sample.
    path: Option<&'a Path>,
    file: MapFile,
    bar: ProgressBar,
    pub heights: HeightOptions,
}

impl<'a> MapLoader<'a> {
    pub fn new(args: &'a TerrainArgs, path: Option<&'a Path>) -> Result<Self> {
        let (bar, mut heights) = (ProgressBar::new("Reading"), args.height_options());
        let mut options = ReadOptions { progress: bar.listener(), ..args.read_options() };
        let file = match path {
            Some(path) => MapFile::open(path, &options).with_context(|| cannot_read(Some(path)))?,
            None => {
                options.spacing.get_or_insert(SAMPLE_SPACING);
                heights.range.get_or_insert(SAMPLE_HEIGHT_RANGE);
                MapFile::built_in("sample.png", SAMPLE, options)
            }
        };
        Ok(Self { args, path, file, bar, heights })
    }

    pub fn name(&self) -> String {
        self.path.map_or("sample".into(), |path| printable(path.file_name().unwrap_or_default().display()))
    }

    /// Streamed if it can be.
    pub fn land(&self) -> Result<OpenedLand> {
        match self.with_file(|file| file.stream(&self.heights))?.filter(|_| !self.args.smooth) {
            Some(streamed) => self.announced(OpenedLand::streamed(streamed, &self.heights)),
            None => self.land_of(self.whole()?),
        }
    }

    pub fn land_of(&self, map: Heightmap) -> Result<OpenedLand> {
        self.announced(OpenedLand::in_memory(map, &self.heights))
    }

    /// Reads a map that must have some land in it, and smooths it if asked.
    pub fn whole(&self) -> Result<Heightmap> {
        let mut map = self.with_file(MapFile::read)?;
        ensure!(
            map.range.is_some(),
            "every sample read from {} is void; check --nodata, --band and --crop, or use another file",
            self.name()
        );
        if self.args.smooth {
            map.smooth();
        }
        Ok(map)
    }

    /// Does something with the file, and names it and the remedy in any error.
    pub fn with_file<T>(&self, read: impl FnOnce(&MapFile) -> Result<T, ReadError>) -> Result<T> {
        let result = read(&self.file);
        self.bar.clear();
        result.map_err(|error| self.with_advice(error)).with_context(|| cannot_read(self.path))
    }

    /// States each guess on standard error.
    fn announced(&self, opened: Result<OpenedLand, ReadError>) -> Result<OpenedLand> {
        let opened = opened.with_context(|| format!("cannot use {}", self.name()))?;
        opened.guesses.iter().map(with_override).for_each(notice);
        if opened.outline.voids > 0 {
            notice(format_args!(
                "{} void samples were filled from the land around them",
                opened.outline.voids
            ));
        }
        Ok(opened)
    }

    /// Adds the way out for a map that is too large to hold, if it has one.
    fn with_advice(&self, error: ReadError) -> anyhow::Error {
        let is_too_large = matches!(error, ReadError::TooLarge(_) | ReadError::OutOfMemory(_));
        let Some(path) = self.path.filter(|_| is_too_large && self.file.has_blocks()) else {
            return error.into();
        };
        let out =
            path.with_extension(if path.extension() == Some("drum".as_ref()) { "new.drum" } else { "drum" });
        let words: Vec<String> = [path, &out].map(shell_word).into_iter().chain(self.args.flags()).collect();
        anyhow!("{error}; or to view all of it, first run: drumlin convert {}", words.join(" "))
    }
}

fn cannot_read(path: Option<&Path>) -> String {
    format!("cannot read {}", path.unwrap_or("the built-in sample".as_ref()).display())
}
