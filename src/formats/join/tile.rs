//! One file of a mosaic, which is opened again whenever some of it is wanted.

use std::path::{Path, PathBuf};

use glam::{DVec2, UVec2};

use super::warp::Warp;
use crate::formats::map::{Entry, MapInfo, RawFormat, ReadError, ReadOptions, Reading, Result};
use crate::formats::read::SourceFile;
use crate::terrain::{Grid, Region};

pub(super) struct Tile {
    /// The path by which the user knows the tile.
    pub name: PathBuf,
    entry: Entry,
    options: ReadOptions,
    is_as_stored: bool,
    pub info: MapInfo,
    pub declares_voids: bool,
}

/// Where a tile lies in its mosaic, and what becomes of its values there.
pub(super) struct Placement {
    /// Where the tile's first sample is, in the mosaic's samples.
    pub origin: DVec2,
    /// The mosaic's samples from one of the tile's to the next.
    pub step: DVec2,
    /// The outer edges of the part that is used, in the mosaic's samples.
    pub edges: [DVec2; 2],
    pub scale: f64,
    pub offset: f64,
    pub nodata: Option<f32>,
    /// With a warp, `origin` is where the samples that it starts from begin, and `step` is not used.
    pub warp: Option<Warp>,
}

impl Placement {
    pub fn new(origin: DVec2, step: DVec2, size: UVec2) -> Self {
        let edges = [origin - step / 2.0, origin + (size.as_dvec2() - 0.5) * step];
        Self { origin, step, edges, scale: 1.0, offset: 0.0, nodata: None, warp: None }
    }

    pub fn warped(warp: Warp, size: UVec2) -> Option<Self> {
        Some(Self { edges: warp.edges(size)?, warp: Some(warp), ..Self::new(DVec2::ZERO, DVec2::ONE, size) })
    }

    /// Whether its samples are the mosaic's own, with no resampling.
    pub fn is_on_grid(&self) -> bool {
        self.warp.is_none() && self.step == DVec2::ONE && self.origin == self.origin.round()
    }
}

impl Tile {
    /// With `is_as_stored` the tile is neither turned north up nor scaled, since a .vrt does that itself.
    pub fn open(entry: &Entry, options: &ReadOptions, is_as_stored: bool) -> Result<Self> {
        let ReadOptions { size, format, encoding, band, .. } = *options;
        let options = ReadOptions { size, format, encoding, band, ..ReadOptions::default() };
        let open = || {
            let file = SourceFile::new(entry.open()?, &options)?;
            let header = reading(&file, &options, is_as_stored)?.header;
            let declares_voids = header.nodata.is_some();
            let options = header.settled(&options);
            let info = header.info(&options)?;
            let source = file.translation.map_or(entry.clone(), |(translated, _)| translated);
            Ok(Self { name: entry.path.clone(), entry: source, options, is_as_stored, info, declares_voids })
        };
        open().map_err(|error: ReadError| error.in_file(&entry.path))
    }

    /// A headerless tile that is flat, or all above 0, cannot show its byte order or its sign. Another can.
    pub fn agree_on_format(tiles: &mut [Self]) -> Result<()> {
        let formats = || tiles.iter().filter_map(|tile| tile.options.format);
        let telling = formats().max_by_key(|&format| {
            (format != RawFormat::U16le, formats().take(64).filter(|&other| other == format).count())
        });
        for tile in tiles.iter_mut().filter(|tile| {
            tile.options
                .format
                .zip(telling)
                .is_some_and(|(own, telling)| own != telling && own.bytes() == telling.bytes())
        }) {
            *tile = Self::open(
                &tile.entry,
                &ReadOptions { format: telling, ..tile.options.clone() },
                tile.is_as_stored,
            )?;
        }
        Ok(())
    }

    pub fn size(&self) -> UVec2 {
        self.info.size()
    }

    /// The file's name, to quote.
    pub fn label(&self) -> String {
        self.name.display().to_string()
    }

    /// The text of another file in the folder or the archive that it came from.
    pub fn text_of(&self, path: &Path) -> Option<String> {
        Entry { path: path.into(), ..self.entry.clone() }.open().ok()?.side_text().ok()
    }

    pub fn read(&self, region: Region) -> Result<Grid<f32>> {
        let read = || {
            let file = SourceFile::new(self.entry.open()?, &self.options)?;
            reading(&file, &self.options, self.is_as_stored)?.block(&self.options, region)
        };
        read().map_err(|error| error.in_file(&self.name))
    }
}

fn reading(file: &SourceFile, options: &ReadOptions, is_as_stored: bool) -> Result<Reading> {
    let mut reading = file.reading(options)?;
    if is_as_stored {
        reading.header.place = None;
        reading.header.holds_depths = false;
        if options.encoding.is_none() {
            reading.header.scale = 1.0;
            reading.header.offset = 0.0;
        }
    }
    Ok(reading)
}
