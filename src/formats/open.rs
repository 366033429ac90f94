//! Opening a map. There is one way in, and then a choice of how much to read at a time.

use std::path::Path;
use std::sync::Arc;

use glam::DVec2;

use super::drum;
use super::land::{OpenedLand, Streamed};
use super::map::{
    Assembler, BLOCK_CELLS, HeightOptions, Heightmap, Input, LazyMap, MOST_SIDE, Progress, ReadOptions,
    limits,
};
use super::read::{detect, generated};
use crate::formats::map::Result;
use crate::terrain::{GeneratedLand, Region};

/// Reads a heightmap in any of the formats, or makes the land that `noise:SEED[:SAMPLES]` names.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Heightmap> {
    MapFile::open(path, options)?.read()
}

/// Reads a heightmap from memory, as if from a file of this name.
pub fn read_bytes(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Heightmap> {
    detect::read(&Input::in_memory(name.into(), bytes.into(), None), options)
}

/// Opens a .drum file or generated land, at once whatever its size. Returns `None` for other formats, and for
/// options that move or change samples: those need [`read`].
pub fn stream(path: &Path, options: &ReadOptions, heights: &HeightOptions) -> Result<Option<Streamed>> {
    MapFile::open(path, options)?.stream(heights)
}

/// Opens any map as land: streamed if it can be, and otherwise in memory.
pub fn open_land(path: &Path, options: &ReadOptions, heights: &HeightOptions) -> Result<OpenedLand> {
    let file = MapFile::open(path, options)?;
    match file.stream(heights)? {
        Some(streamed) => OpenedLand::streamed(streamed, heights),
        None => OpenedLand::in_memory(file.read()?, heights),
    }
}

impl LazyMap {
    /// Opens whatever [`read`] does.
    pub fn open(path: &Path, options: &ReadOptions) -> Result<Self> {
        MapFile::open(path, options)?.blocks()
    }
}

/// A map that has been found, and not yet read.
#[derive(Clone)]
pub(crate) struct MapFile {
    contents: MapContents,
    options: ReadOptions,
}

#[derive(Clone)]
enum MapContents {
    Generated(Box<GeneratedLand>),
    Stored(Arc<Input<'static>>),
}

impl MapFile {
    pub fn open(path: &Path, options: &ReadOptions) -> Result<Self> {
        let contents = match generated::named(path, options)? {
            Some(land) => MapContents::Generated(land.into()),
            None => MapContents::Stored(Input::open(path)?.into()),
        };
        Ok(Self { contents, options: options.clone() })
    }

    pub fn built_in(name: &str, bytes: &'static [u8], options: ReadOptions) -> Self {
        Self {
            contents: MapContents::Stored(Input::in_memory(name.into(), bytes.into(), None).into()),
            options,
        }
    }

    /// All of it, in memory.
    pub fn read(&self) -> Result<Heightmap> {
        match &self.contents {
            MapContents::Generated(land) => generated::read(land, &self.options),
            MapContents::Stored(input) => detect::read(input, &self.options),
        }
    }

    /// Whether its format lets it be read a block at a time, whatever its size.
    pub fn has_blocks(&self) -> bool {
        self.input().is_none_or(|input| detect::can_be_read_in_parts(input, &self.options))
    }

    /// A description, and blocks. A small map is read whole.
    pub fn blocks(&self) -> Result<LazyMap> {
        let mut settled = self.options.clone();
        let header = match &self.contents {
            MapContents::Generated(land) => Some(generated::describe(land)),
            MapContents::Stored(input) => detect::describe(input, &mut settled)?,
        };
        let outline = header.map(|header| Assembler::outline(header, &self.options)).transpose()?;
        let is_large = |outline: &Heightmap| {
            limits::area(outline.size() - 1) > BLOCK_CELLS.into() || outline.size().max_element() > MOST_SIDE
        };
        let Some(outline) = outline.filter(is_large) else { return Ok(self.read()?.into()) };

        let predicted_range =
            outline.whole_range.filter(|_| self.input().is_none() && settled.nodata.is_none());
        let (contents, corner) = (self.contents.clone(), outline.window.region.first);
        // Given a spacing, reading a block does not have to find the whole map's range in order to guess one.
        let options = ReadOptions { spacing: Some(DVec2::ONE), progress: Progress::default(), ..settled };
        let mut map = LazyMap::new(outline, move |Region { first, last }| {
            let crop = Some(Region { first: corner + first, last: corner + last });
            Ok(Self { contents: contents.clone(), options: ReadOptions { crop, ..options.clone() } }
                .read()?
                .samples)
        });
        map.predicted_range = predicted_range;
        Ok(map)
    }

    /// Tiles at any stride, if it has them and the options leave its samples as they are.
    pub fn stream(&self, heights: &HeightOptions) -> Result<Option<Streamed>> {
        let options = &self.options;
        if options.crop.is_some() || options.nodata.is_some() || options.flip || options.transpose {
            return Ok(None);
        }
        match &self.contents {
            MapContents::Generated(land) => {
                let outline = Assembler::outline(generated::describe(land), options)?;
                Ok(Some(Streamed {
                    source: Arc::new(land.clone().with_scale(outline.scale(heights).0)),
                    outline,
                }))
            }
            MapContents::Stored(_) => {
                self.drum()?.map(|input| drum::open(input.clone(), options, heights)).transpose()
            }
        }
    }

    /// Checks the parts of the file that reading its samples passes over.
    pub fn verify(&self) -> Result<()> {
        self.drum()?.map_or(Ok(()), |input| drum::verify_coarse_levels(input))
    }

    fn drum(&self) -> Result<Option<&Arc<Input<'static>>>> {
        let Some(input) = self.input() else { return Ok(None) };
        Ok(detect::is_drum(input, &self.options)?.then_some(input))
    }

    fn input(&self) -> Option<&Arc<Input<'static>>> {
        if let MapContents::Stored(input) = &self.contents { Some(input) } else { None }
    }
}
