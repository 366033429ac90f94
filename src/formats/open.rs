//! Opening a map. There is one way in, and then a choice of how much to read at a time.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DVec2, UVec2};

use super::drum;
use super::join::{self, Listing, Mosaic};
use super::land::{OpenedLand, Streamed};
use super::map::{
    BLOCK_CELLS, Guess, HeightOptions, Heightmap, Input, LazyMap, MAX_SIDE, ReadError, ReadOptions, Reading,
    Result, Spill, VoidSurvey, Wrap, limits, make_void,
};
use super::read::detect::{self, Route};
use super::read::{Archive, SourceFile, generated};
use super::setting::{BOUNDS, CROP};
use crate::terrain::{GeneratedLand, Region};

/// Reads a heightmap in any of the formats, a folder or an archive of tiles, or the land that `noise:SEED[:SAMPLES]`
/// names.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Heightmap> {
    MapFile::open(&[path.into()], options)?.read()
}

/// Reads a heightmap from memory, as if from a file of this name with none beside it.
pub fn read_bytes(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Heightmap> {
    MapFile::in_memory(name, bytes.to_vec().into(), options)?.read()
}

/// Opens a .drum file or generated land, at once whatever its size. Returns `None` for other formats, and for
/// options that move or change samples: those need [`read`].
pub fn stream(path: &Path, options: &ReadOptions, heights: &HeightOptions) -> Result<Option<Streamed>> {
    MapFile::open(&[path.into()], options)?.stream(heights)
}

/// Opens any map as land: streamed if it can be, and otherwise in memory.
pub fn open_land(path: &Path, options: &ReadOptions, heights: &HeightOptions) -> Result<OpenedLand> {
    MapFile::open(&[path.into()], options)?.land(heights)
}

/// As [`open_land`], from the bytes of a file of this name that has none beside it.
pub fn open_land_in_memory(
    name: &str,
    bytes: Vec<u8>,
    options: &ReadOptions,
    heights: &HeightOptions,
) -> Result<OpenedLand> {
    MapFile::in_memory(name, bytes.into(), options)?.land(heights)
}

impl LazyMap {
    /// Opens whatever [`read`] does.
    pub fn open(path: &Path, options: &ReadOptions) -> Result<Self> {
        MapFile::open(&[path.into()], options)?.blocks(&std::env::temp_dir())
    }
}

/// A map that has been found, and not yet read.
#[derive(Clone)]
pub(crate) struct MapFile {
    contents: MapContents,
    options: ReadOptions,
    /// On how its files were chosen.
    notes: Vec<Guess>,
}

#[derive(Clone)]
enum MapContents {
    Generated(Box<GeneratedLand>),
    Stored(SourceFile),
    Joined(Arc<Mosaic>),
    Spilled(Box<Spill>),
    /// A map of a whole planet, with its first columns again after its last.
    Wrapped(Box<MapFile>, Wrap),
}

impl MapFile {
    /// `paths` must not be empty.
    pub fn open(paths: &[PathBuf], options: &ReadOptions) -> Result<Self> {
        match generated::named(&paths[0], options)?.filter(|_| paths.len() == 1) {
            Some(land) => Ok(Self::of(MapContents::Generated(land.into()), options)),
            None => Self::of_listing(Listing::of(paths, options)?, options),
        }
    }

    pub fn in_memory(
        name: &str,
        bytes: std::borrow::Cow<'static, [u8]>,
        options: &ReadOptions,
    ) -> Result<Self> {
        let input = Input::in_memory(name.into(), bytes, None);
        match detect::identify(&input, options)?.route {
            Route::Archive => Self::of_listing(Listing::of_archive(Archive::new(&input, None)?)?, options),
            _ => Self::of_file(input, options),
        }
    }

    fn of_listing(listing: Listing, options: &ReadOptions) -> Result<Self> {
        match &listing.maps[..] {
            [only] => Ok(Self { notes: listing.notes, ..Self::of_file(only.open()?, options)? }),
            _ => Ok(Self::of(MapContents::Joined(join::join(listing, options)?.into()), options)),
        }
    }

    fn of_file(input: Input, options: &ReadOptions) -> Result<Self> {
        let contents = match detect::identify(&input, options)?.route {
            Route::Vrt => MapContents::Joined(join::open_vrt(&input, options)?.into()),
            _ => MapContents::Stored(SourceFile::new(input, options)?),
        };
        Ok(Self::of(contents, options))
    }

    fn of(contents: MapContents, options: &ReadOptions) -> Self {
        Self { contents, options: options.clone(), notes: Vec::new() }
    }

    fn land(&self, heights: &HeightOptions) -> Result<OpenedLand> {
        match self.stream(heights)? {
            Some(streamed) => OpenedLand::streamed(streamed, heights),
            None => OpenedLand::in_memory(self.read()?, heights),
        }
    }

    /// Crops it to the samples that lie between two corners, in degrees.
    pub fn within(self, south_west: DVec2, north_east: DVec2) -> Result<Self> {
        let whole = self.reading()?.header.outline(&ReadOptions::default())?;
        let place = whole.place.as_ref().filter(|_| whole.has_position());
        let Some((place, [low, high])) = place.and_then(|place| Some((place, place.bounds(whole.size())?)))
        else {
            return Err(ReadError::Option(format!(
                "the map names no place on a planet, so {BOUNDS} cannot be used; give {CROP}"
            )));
        };
        let mut parts = place.samples_within(south_west, north_east, whole.size());
        parts.sort_by_key(|part| part.first.x);
        let Some(crop) = parts.iter().copied().reduce(Region::union) else {
            let edges = format!("{:.5},{:.5},{:.5},{:.5}", low.x, low.y, high.x, high.y);
            return Err(ReadError::Option(format!(
                "{BOUNDS} holds none of the map, whose west, south, east and north are {edges}"
            )));
        };
        if let [end, start] = parts[..]
            && let Some((wrap, crop)) = Wrap::joining(start, end, &whole)
        {
            let options = ReadOptions { crop: Some(crop), ..self.options.clone() };
            return Ok(Self::of(MapContents::Wrapped(self.into(), wrap), &options));
        }
        Ok(Self { options: ReadOptions { crop: Some(crop), ..self.options }, ..self })
    }

    /// All that is known without its samples.
    pub fn outline(&self) -> Result<Heightmap> {
        self.reading()?.header.outline(&self.options)
    }

    pub fn is_joined(&self) -> bool {
        match &self.contents {
            MapContents::Wrapped(file, _) => file.is_joined(),
            contents => matches!(contents, MapContents::Joined(_)),
        }
    }

    pub fn is_generated(&self) -> bool {
        matches!(self.contents, MapContents::Generated(_))
    }

    /// About how many bytes a .drum file of it would take, and how many more its making would for a while.
    pub fn space_to_convert(&self, outline: &Heightmap) -> Result<(u64, u64)> {
        let samples = limits::area(outline.size());
        let reading = self.reading()?;
        let mut stored = samples * outline.sample.bytes() as u64;
        if let MapContents::Joined(mosaic) = &self.contents {
            stored = stored.min(mosaic.stored_bytes());
        }
        let spilled =
            if reading.is_in_parts { 0 } else { limits::area(reading.header.size) * size_of::<f32>() as u64 };
        Ok((stored / 2, spilled))
    }

    /// All of it, in memory.
    pub fn read(&self) -> Result<Heightmap> {
        if let MapContents::Stored(file) = &self.contents {
            file.check_size(&self.options)?;
        }
        self.reading()?.whole(&self.options)
    }

    /// All of it if its size `suits`, and otherwise its outline.
    pub fn read_if(&self, suits: impl FnOnce(UVec2) -> bool) -> Result<Result<Heightmap, Heightmap>> {
        let reading = self.reading()?;
        let outline = reading.header.clone().outline(&self.options)?;
        Ok(if suits(outline.size()) { Ok(reading.whole(&self.options)?) } else { Err(outline) })
    }

    /// A description, and blocks. A small map is read whole. One that can be read neither whole nor in parts is
    /// decoded into a nameless file in `scratch`.
    pub fn blocks(&self, scratch: &Path) -> Result<LazyMap> {
        let reading = self.reading()?;
        let outline = reading.header.clone().outline(&self.options)?;
        let is_small = limits::area(outline.size() - 1) <= u64::from(BLOCK_CELLS)
            && outline.size().max_element() <= MAX_SIDE;
        if is_small || (!reading.is_in_parts && limits::fits_in_memory(outline.size())) {
            return Ok(reading.whole(&self.options)?.into());
        }
        let may_hide_voids = reading.header.may_hide_voids(&self.options);
        let options = reading.header.settled(&self.options);
        let contents = if reading.is_in_parts {
            self.contents.clone()
        } else {
            MapContents::Spilled(Spill::new(reading, scratch)?.into())
        };
        let file = Self { contents, options, notes: Vec::new() };
        let corner = outline.window.region.first;
        let is_predictable = self.is_generated() && self.options.given_nodata().is_none();
        let read = move |Region { first, last }| {
            file.reading()?.block(&file.options, Region { first: corner + first, last: corner + last })
        };

        let mut map = LazyMap::new(outline, read.clone());
        map.predicted_range = map.outline.whole_range.filter(|_| is_predictable);
        if may_hide_voids {
            let mut survey = VoidSurvey::new(&map.outline);
            for (region, done) in map.blocks() {
                survey.add(region, &map.read(region)?);
                self.options.progress.report(done);
            }
            let (voids, guesses) = survey.finish();
            map.outline.guesses.extend(guesses);
            if !voids.is_empty() {
                map = LazyMap::new(map.outline, move |region| {
                    let mut block = read(region)?;
                    make_void(&mut block, &voids);
                    Ok(block)
                });
            }
        }
        Ok(map)
    }

    /// Tiles at any stride, if it has them and the options leave its samples as they are.
    pub fn stream(&self, heights: &HeightOptions) -> Result<Option<Streamed>> {
        let options = &self.options;
        if options.crop.is_some() || options.given_nodata().is_some() || options.flip || options.transpose {
            return Ok(None);
        }
        match &self.contents {
            MapContents::Generated(land) => {
                let outline = self.outline()?;
                Ok(Some(Streamed {
                    source: Arc::new(land.clone().with_scale(outline.scale(heights).0)),
                    outline,
                }))
            }
            _ => self.drum()?.map(|input| drum::open(input.clone(), options, heights)).transpose(),
        }
    }

    /// Checks the parts of the file that reading its samples passes over.
    pub fn verify(&self) -> Result<()> {
        self.drum()?.map_or(Ok(()), drum::verify_coarse_levels)
    }

    fn reading(&self) -> Result<Reading> {
        let mut reading = match &self.contents {
            MapContents::Generated(land) => generated::open(land),
            MapContents::Stored(file) => file.reading(&self.options)?,
            MapContents::Joined(mosaic) => mosaic.reading(),
            MapContents::Spilled(spill) => spill.reading(),
            MapContents::Wrapped(file, wrap) => file.wrapped_reading(*wrap)?,
        };
        reading.header.guesses.extend(self.notes.iter().cloned());
        Ok(reading)
    }

    fn wrapped_reading(&self, wrap: Wrap) -> Result<Reading> {
        let Reading { header, is_in_parts, .. } = self.reading()?;
        let whole = header.clone().outline(&ReadOptions::default())?;
        let file = self.clone();
        let read = move |region| file.reading()?.block(&ReadOptions::default(), region);
        Ok(wrap.reading(&whole, &header, is_in_parts, read))
    }

    fn drum(&self) -> Result<Option<&Input>> {
        let MapContents::Stored(SourceFile { input, .. }) = &self.contents else { return Ok(None) };
        Ok(detect::is_drum(input, &self.options)?.then_some(input))
    }
}
