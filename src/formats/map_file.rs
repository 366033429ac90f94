//! The one way to open a map, and then the choice of how much of it to read at a time.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::DVec2;

use super::drum;
use super::join::{self, Listing, Mosaic};
use super::land::{OpenedLand, Streamed};
use super::map::{
    BLOCK_CELLS, Guess, HeightOptions, Heightmap, Input, LazyMap, MAX_SIDE, MapInfo, ReadError, ReadOptions,
    Reading, Result, Spill, Wrap, limits,
};
use super::message::message;
use super::read::detect::{self, Route};
use super::read::{Archive, SourceFile, generated};
use super::setting::Setting;
use crate::geo::LatLon;
use crate::terrain::{GeneratedLand, Region};

/// A map that has been found, and whose samples have not been read. It is to drumlin what a dataset is to GDAL.
///
/// | For | Call |
/// |---|---|
/// | its description | [`info`](Self::info) |
/// | land to draw | [`land`](Self::land) |
/// | all its samples, in memory | [`read`](Self::read) |
/// | its samples a block at a time, whatever its size | [`blocks`](Self::blocks) |
/// | a [`Source`](crate::Source) of tiles | [`stream`](Self::stream) |
///
/// ```no_run
/// use drumlin::formats::{HeightOptions, MapFile, ReadOptions};
///
/// let file = MapFile::open("canyon.tif".as_ref(), &ReadOptions::default())?;
/// println!("{} samples", file.info()?.size());
/// let land = file.land(&HeightOptions::default())?.land;
/// # Ok::<(), drumlin::formats::ReadError>(())
/// ```
#[derive(Clone)]
pub struct MapFile {
    contents: MapContents,
    options: ReadOptions,
    /// What was guessed in choosing the map's file from a folder or an archive.
    notes: Vec<Guess>,
}

#[derive(Clone)]
enum MapContents {
    Generated(Box<GeneratedLand>),
    Stored(SourceFile),
    Joined(Arc<Mosaic>),
    /// A map that was decoded into a scratch file.
    Spilled(Box<Spill>),
    /// A map of a whole planet, with its first columns again after its last.
    Wrapped(Box<MapFile>, Wrap),
}

/// A map whose header has been read. Working out a header can take a pass over the file, so this lets a caller
/// look at the description and then read on, without a second pass.
pub(crate) struct PendingRead<'a> {
    pub info: MapInfo,
    reading: Reading,
    options: &'a ReadOptions,
}

impl PendingRead<'_> {
    /// Gives up the reading, and frees what it holds.
    pub fn into_info(self) -> MapInfo {
        self.info
    }

    pub fn finish(self) -> Result<Heightmap> {
        self.reading.whole(self.options)
    }
}

/// About how much of a disk it takes to convert a map to a .drum file.
#[cfg(feature = "app")]
#[derive(Clone, Copy)]
pub(crate) struct ConversionSpace {
    pub drum_bytes: u64,
    /// Needed only while the file is being made.
    pub scratch_bytes: u64,
}

impl MapFile {
    /// Opens a heightmap in any of the formats, a folder or an archive of tiles, or the land that
    /// `noise:SEED[:SAMPLES]` names.
    pub fn open(path: &Path, options: &ReadOptions) -> Result<Self> {
        Self::open_all(&[path.into()], options)
    }

    /// Opens several files, folders or archives as the tiles of one map. With one path, this is [`open`](Self::open).
    pub fn open_all(paths: &[PathBuf], options: &ReadOptions) -> Result<Self> {
        let first = paths.first().ok_or_else(|| ReadError::unclear("no map is named; give a path"))?;
        match generated::named(first, options)? {
            Some(land) if paths.len() == 1 => Ok(Self::new(MapContents::Generated(land.into()), options)),
            _ => Self::of_listing(Listing::of(paths, options)?, options),
        }
    }

    /// Opens the bytes of a file of this name, which has no other files beside it.
    pub fn in_memory(
        name: &str,
        bytes: impl Into<Cow<'static, [u8]>>,
        options: &ReadOptions,
    ) -> Result<Self> {
        let input = Input::in_memory(name.into(), bytes.into(), None);
        match detect::identify(&input, options)?.route {
            Route::Archive => Self::of_listing(Listing::of_archive(Archive::new(&input, None)?)?, options),
            _ => Self::of_file(input, options),
        }
    }

    fn of_listing(listing: Listing, options: &ReadOptions) -> Result<Self> {
        match &listing.maps[..] {
            [only] => Ok(Self { notes: listing.notes, ..Self::of_file(only.open()?, options)? }),
            _ => Ok(Self::new(MapContents::Joined(join::join(listing, options)?.into()), options)),
        }
    }

    fn of_file(input: Input, options: &ReadOptions) -> Result<Self> {
        let contents = match detect::identify(&input, options)?.route {
            Route::Vrt => MapContents::Joined(join::open_vrt(&input, options)?.into()),
            _ => MapContents::Stored(SourceFile::new(input, options)?),
        };
        Ok(Self::new(contents, options))
    }

    fn new(contents: MapContents, options: &ReadOptions) -> Self {
        Self { contents, options: options.clone(), notes: Vec::new() }
    }

    /// Crops the map to the least rectangle of samples that holds these degrees, on the map's own datum. Across the
    /// 180th meridian, give an east of over 180.
    ///
    /// # Errors
    /// If the map has no place on a planet, if none of it is within the corners, or if the options crop, flip or
    /// transpose it.
    pub fn within(mut self, south_west: LatLon, north_east: LatLon) -> Result<Self> {
        if self.options.crop.is_some() || self.options.flip || self.options.transpose {
            let others = message![Setting::Crop, ", ", Setting::Flip, " or ", Setting::Transpose];
            return Err(ReadError::Option(message![Setting::Bounds, " cannot be used with ", others]));
        }
        let whole = self.reading()?.header.info(&ReadOptions::default())?;
        let parts = parts_within(&whole, south_west, north_east)?;
        if let [end, start] = parts[..]
            && let Some((wrap, crop)) = Wrap::joining(start, end, &whole)
        {
            let options = ReadOptions { crop: Some(crop), ..self.options.clone() };
            return Ok(Self::new(MapContents::Wrapped(self.into(), wrap), &options));
        }
        self.options.crop = parts.into_iter().reduce(Region::union);
        Ok(self)
    }

    /// Describes the map, as far as that can be done without its samples.
    pub fn info(&self) -> Result<MapInfo> {
        Ok(self.start_reading()?.into_info())
    }

    /// Whether the map is joined from tiles.
    pub fn is_joined(&self) -> bool {
        match &self.contents {
            MapContents::Wrapped(file, _) => file.is_joined(),
            contents => matches!(contents, MapContents::Joined(_)),
        }
    }

    /// Whether the map is generated land, which is in no file.
    pub fn is_generated(&self) -> bool {
        matches!(self.contents, MapContents::Generated(_))
    }

    /// Makes the map ready to draw: streamed if it can be, and otherwise in memory.
    pub fn land(&self, heights: &HeightOptions) -> Result<OpenedLand> {
        match self.stream(heights)? {
            Some(streamed) => streamed.into_land(heights),
            None => self.read()?.into_land(heights),
        }
    }

    /// Reads all the samples into memory.
    pub fn read(&self) -> Result<Heightmap> {
        if let MapContents::Stored(file) = &self.contents {
            file.check_size(&self.options)?;
        }
        self.start_reading()?.finish()
    }

    /// Prepares to read a block at a time. A small map is read whole. One that can be read neither whole nor in
    /// parts is decoded into a nameless file in the folder `scratch`.
    pub fn blocks(&self, scratch: &Path) -> Result<LazyMap> {
        let pending = self.start_reading()?;
        let size = pending.info.size();
        let is_one_block = limits::area(size - 1) <= u64::from(BLOCK_CELLS) && size.max_element() <= MAX_SIDE;
        if is_one_block || (!pending.reading.is_in_parts && limits::fits_in_memory(size)) {
            return Ok(pending.finish()?.into());
        }

        let PendingRead { info, reading, .. } = pending;
        let may_hide_voids = reading.header.may_hide_voids(&self.options);
        let options = reading.header.settled(&self.options);
        let contents = if reading.is_in_parts {
            self.contents.clone()
        } else {
            MapContents::Spilled(Spill::new(reading, scratch)?.into())
        };
        let mut map = Self::new(contents, &options).into_blocks(info);
        if self.is_generated() && self.options.given_nodata().is_none() {
            map.predicted_range = map.info.whole_range;
        }
        if may_hide_voids { map.with_guessed_voids(&self.options.progress) } else { Ok(map) }
    }

    fn into_blocks(self, info: MapInfo) -> LazyMap {
        let corner = info.window.region.first;
        LazyMap::new(info, move |Region { first, last }| {
            let uncropped = Region { first: corner + first, last: corner + last };
            self.reading()?.block(&self.options, uncropped)
        })
    }

    /// Opens a .drum file or generated land as a source of tiles, at once whatever its size. Returns `None` for other
    /// formats, and for options that move or change samples.
    pub fn stream(&self, heights: &HeightOptions) -> Result<Option<Streamed>> {
        let options = &self.options;
        if options.crop.is_some() || options.given_nodata().is_some() || options.flip || options.transpose {
            return Ok(None);
        }
        if let MapContents::Generated(land) = &self.contents {
            let info = self.info()?;
            let source = Arc::new(land.clone().with_scale(info.scale(heights).0));
            return Ok(Some(Streamed { source, outline: info }));
        }
        let Some(input) = self.drum_input()? else { return Ok(None) };
        drum::open(input.clone(), options, heights).map(Some)
    }

    /// Checks the parts of the file that reading its samples passes over, which are a .drum file's coarse levels.
    pub fn verify(&self) -> Result<()> {
        self.drum_input()?.map_or(Ok(()), drum::verify_coarse_levels)
    }

    #[cfg(feature = "app")]
    pub(crate) fn space_to_convert(&self, info: &MapInfo) -> Result<ConversionSpace> {
        let mut uncompressed_bytes = limits::area(info.size()) * info.sample.bytes() as u64;
        if let MapContents::Joined(mosaic) = &self.contents {
            uncompressed_bytes = uncompressed_bytes.min(mosaic.stored_bytes());
        }
        let reading = self.reading()?;
        let spilled_samples = if reading.is_in_parts { 0 } else { limits::area(reading.header.size) };
        Ok(ConversionSpace {
            drum_bytes: uncompressed_bytes / 2,
            scratch_bytes: spilled_samples * size_of::<f32>() as u64,
        })
    }

    pub(crate) fn start_reading(&self) -> Result<PendingRead<'_>> {
        let reading = self.reading()?;
        let info = reading.header.info(&self.options)?;
        Ok(PendingRead { info, reading, options: &self.options })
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
        let whole = header.info(&ReadOptions::default())?;
        let file = self.clone();
        let read = move |region| file.reading()?.block(&ReadOptions::default(), region);
        Ok(wrap.reading(&whole, &header, is_in_parts, read))
    }

    /// The map's file, if that is a .drum file.
    fn drum_input(&self) -> Result<Option<&Input>> {
        let MapContents::Stored(SourceFile { input, .. }) = &self.contents else { return Ok(None) };
        Ok(detect::is_drum(input, &self.options)?.then_some(input))
    }
}

/// The samples between two corners, from west to east: one region, or one on each side of a planet's seam.
fn parts_within(map: &MapInfo, south_west: LatLon, north_east: LatLon) -> Result<Vec<Region>> {
    let Some((place, bounds)) = map.coordinates().zip(map.bounds()) else {
        let cause = message!["the map names no place on a planet, so ", Setting::Bounds, " cannot be used"];
        return Err(ReadError::Option(message![cause, "; give ", Setting::Crop]));
    };
    let degrees = |corner: LatLon| DVec2::new(corner.longitude, corner.latitude);
    let mut parts = place.samples_within(degrees(south_west), degrees(north_east), map.size());
    if parts.is_empty() {
        let edges = bounds.map(|edge| format!("{edge:.5}")).join(",");
        let cause = format!(" holds none of the map, whose west, south, east and north are {edges}");
        return Err(ReadError::Option(message![Setting::Bounds, cause]));
    }
    parts.sort_by_key(|part| part.first.x);
    Ok(parts)
}
