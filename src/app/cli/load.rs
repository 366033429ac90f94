//! Opening a terrain as the options ask: streamed, whole, or a block at a time.

use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use glam::DVec2;

use super::terrain_args::TerrainArgs;
use crate::app::console::{notice, printable};
use crate::app::progress::ProgressBar;
use crate::formats;
use crate::formats::{
    HeightOptions, Heightmap, LazyMap, Origin, ReadError, ReadOptions, Readout, Streamed, Window,
};
use crate::memory::{MEGABYTE, can_allocate};
use crate::terrain::{Grid, Land};

const SAMPLE: &[u8] = include_bytes!("../../../data/sample.png");
const SAMPLE_SPACING: DVec2 = DVec2::splat(12.0);
const SAMPLE_HEIGHT_RANGE: [f64; 2] = [0.0, 2600.0];

/// A map as its file holds it, and what the options say about its heights.
pub struct Loaded<Map = Heightmap> {
    pub map: Map,
    pub name: String,
    pub heights: HeightOptions,
}

/// A terrain that is ready to draw.
pub struct Opened {
    pub terrain: Land,
    pub origin: Origin,
    pub name: String,
    pub readout: Readout,
    window: Window,
}

impl TerrainArgs {
    /// Opens a file, or the built-in sample, and states each guess on standard error.
    pub fn open(&self, terrain: Option<&Path>) -> anyhow::Result<Opened> {
        if let Some(path) = terrain.filter(|_| !self.smooth) {
            let stream =
                |path: &Path, options: &ReadOptions| formats::stream(path, options, &self.height_options());
            if let Loaded { map: Some(map), name, heights } = self.load_with(path, stream)? {
                return Loaded { map, name, heights }.into_opened();
            }
        }
        self.load_land(terrain)?.into_opened()
    }

    /// Reads a map that must have some land in it, and smooths it if asked.
    pub fn load_land(&self, terrain: Option<&Path>) -> anyhow::Result<Loaded> {
        let mut loaded = match terrain {
            Some(path) => self.load_with(path, formats::read)?,
            None => self.load_sample()?,
        };
        ensure!(
            loaded.map.range.is_some(),
            "every sample read from {} is void; check --nodata, --band and --crop, or use another file",
            loaded.name
        );
        if self.smooth {
            loaded.map.smooth();
        }
        Ok(loaded)
    }

    /// Opens a map that may be larger than memory, and changes nothing in it.
    pub fn load_lazily(&self, terrain: Option<&Path>) -> anyhow::Result<Loaded<LazyMap>> {
        match terrain {
            Some(path) => self.load_with(path, LazyMap::open),
            None => Ok(self.load_sample()?.into_lazy()),
        }
    }

    /// The same, but smoothed if asked, which needs all of it in memory.
    pub fn load_land_lazily(&self, path: &Path) -> anyhow::Result<Loaded<LazyMap>> {
        if self.smooth { Ok(self.load_land(Some(path))?.into_lazy()) } else { self.load_lazily(Some(path)) }
    }

    fn load_with<Map>(
        &self,
        path: &Path,
        read: impl FnOnce(&Path, &ReadOptions) -> Result<Map, ReadError>,
    ) -> anyhow::Result<Loaded<Map>> {
        let bar = ProgressBar::new("Reading");
        let map = read(path, &ReadOptions { progress: bar.listener(), ..self.read_options() })
            .map_err(|error| self.with_advice(error, path))
            .with_context(|| format!("cannot read {}", path.display()))?;
        let name = printable(path.file_name().unwrap_or_default().display());
        Ok(Loaded { map, name, heights: self.height_options() })
    }

    fn load_sample(&self) -> anyhow::Result<Loaded> {
        let (mut options, mut heights) = (self.read_options(), self.height_options());
        options.spacing.get_or_insert(SAMPLE_SPACING);
        heights.range.get_or_insert(SAMPLE_HEIGHT_RANGE);
        let map =
            formats::read_bytes("sample.png", SAMPLE, &options).context("cannot read the built-in sample")?;
        Ok(Loaded { map, name: "sample".into(), heights })
    }

    /// Adds the way out for a map that is too large to hold, if it has one.
    fn with_advice(&self, error: ReadError, path: &Path) -> anyhow::Error {
        let is_too_large = matches!(error, ReadError::TooLarge(_) | ReadError::OutOfMemory(_));
        if !is_too_large || !formats::can_be_read_in_parts(path, &self.read_options()) {
            return error.into();
        }
        let out =
            path.with_extension(if path.extension() == Some("drum".as_ref()) { "new.drum" } else { "drum" });
        let paths = [path, &out].map(formats::shell_word);
        let words: Vec<String> = paths.into_iter().chain(self.flags()).collect();
        anyhow!("{error}; or to view all of it, first run: drumlin convert {}", words.join(" "))
    }
}

impl Loaded {
    fn into_lazy(self) -> Loaded<LazyMap> {
        Loaded { map: self.map.into(), name: self.name, heights: self.heights }
    }

    /// Fills the voids, and states that and each guess on standard error.
    pub fn into_opened(self) -> anyhow::Result<Opened> {
        let Self { map, name, heights } = self;
        let (scale, guesses, readout) =
            (map.scale(&heights).0, map.all_guesses(&heights), map.readout(&heights));
        let (window, voids) = (map.window, map.voids);
        let (terrain, origin) =
            map.into_terrain_and_origin(scale).with_context(|| format!("cannot use {name}"))?;
        guesses.iter().for_each(notice);
        notice_voids(voids);
        Ok(Opened { terrain: terrain.into(), origin, name, readout, window })
    }
}

impl Loaded<Streamed> {
    fn into_opened(self) -> anyhow::Result<Opened> {
        let Self { map: Streamed { source, outline }, name, heights } = self;
        let terrain = Land::streamed(source).with_context(|| format!("cannot use {name}"))?;
        outline.scale(&heights).1.iter().for_each(notice);
        notice_voids(outline.voids);
        Ok(Opened {
            terrain,
            origin: Origin::default(),
            name,
            readout: outline.readout(&heights),
            window: outline.window,
        })
    }
}

fn notice_voids(count: u64) {
    if count > 0 {
        notice(format_args!("{count} void samples were filled from the land around them"));
    }
}

impl Opened {
    /// Reads a JPEG or PNG as RGBA, top row north, cropped as the heights were.
    pub fn read_texture(&self, path: &Path) -> anyhow::Result<Grid<[u8; 4]>> {
        /// Short of this much address space, a GL driver fails to load or aborts, and does not say why.
        const DRIVER_BYTES: u64 = 768 * MEGABYTE;
        let cannot_read = || format!("cannot read the texture {}", path.display());
        let picture = formats::read_texture(path, self.window).with_context(cannot_read)?;
        let bytes = size_of_val(picture.values()) as u64;
        ensure!(
            bytes < 32 * MEGABYTE || can_allocate(bytes / 3 + DRIVER_BYTES),
            "{}: drawing it needs {} MB of memory, which is not available; use a smaller picture",
            cannot_read(),
            (bytes + bytes / 3 + DRIVER_BYTES) / MEGABYTE
        );
        Ok(picture)
    }
}
