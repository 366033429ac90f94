//! A TIFF as a picture, with its overviews.

use glam::UVec2;
use tiff::tags::Tag;

use super::bands::Bands;
use super::chunks::Chunks;
use super::describe::describe;
use super::mask::{self, MASK_SUBFILE, Mask};
use super::tags::Tags;
use super::tones::Tones;
use crate::formats::map::{Header, Input, ReadError, Result, Sink};
use crate::formats::read::filler::Filler;
use crate::mipmaps::Rgba;
use crate::terrain::Region;

/// A mask is read this many rows at a time.
const MASK_ROWS: u32 = 512;
const MAX_IMAGES: usize = 64;
/// A survey takes about so many pixels from so many chunks, of the smallest overview with a side this long.
const SURVEYED_PIXELS: u64 = 1 << 16;
const SURVEYED_CHUNKS: u32 = 64;
const SURVEYED_SIDE: u32 = 256;

/// One image of a file: the full one, or an overview.
pub(crate) struct ColourImage {
    chunks: Chunks,
    mask: Option<Chunks>,
    bands: Bands,
}

/// The header, and the images from the largest down. Overviews may also be in an `.ovr` file beside it.
pub(crate) fn open(input: &Input) -> Result<(Header, Vec<ColourImage>)> {
    let mut tags = Tags::open(input)?;
    let mut header = Header::new("TIFF", tags.0.dimensions()?.into(), tags.sample()?);
    describe(&mut tags, 0, &mut header)?;
    // The guesses so far are about heights, which a picture does not have.
    header.guesses.clear();
    header.orientation = tags.orientation()?;
    let bands = Bands::new(&mut tags, header.nodata)?;
    let mut images = vec![ColourImage::new(&mut tags, input, bands.clone())?];
    let has_mask = images[0].mask.is_some();
    // An overview that is damaged, or that lacks its mask, can be made again from the full image.
    let mut add = |tags: &mut Tags, input: &Input, is_overview: fn(u16) -> bool| {
        for _ in 0..MAX_IMAGES {
            if tags.code(Tag::NewSubfileType, 0).is_ok_and(is_overview) {
                let image = ColourImage::new(tags, input, bands.clone()).ok();
                images.extend(image.filter(|image| image.mask.is_some() == has_mask));
            }
            if !tags.0.more_images() || tags.0.next_image().is_err() {
                break;
            }
        }
    };
    add(&mut tags, input, |kind| kind == 1);
    if let Some((Ok(mut tags), file)) = input.beside_whole_name("ovr").map(|file| (Tags::open(&file), file)) {
        add(&mut tags, &file, |kind| kind & MASK_SUBFILE == 0);
    }
    images[1..].sort_by_key(|image| std::cmp::Reverse(image.size().x));
    if bands.need_a_survey() {
        let large_enough = images.iter().rfind(|image| image.size().max_element() >= SURVEYED_SIDE);
        let surveyed = large_enough.unwrap_or(&images[0]).survey()?;
        let bands = bands.settled(&surveyed, &mut header);
        images.iter_mut().for_each(|image| image.bands = bands.clone());
    }
    Ok((header, images))
}

pub(crate) fn has_tiepoints(input: &Input) -> bool {
    Tags::open(input)
        .and_then(|mut tags| tags.numbers(Tag::ModelTiepointTag))
        .is_ok_and(|numbers| numbers.len() > 6)
}

/// The options with which GDAL rounds a picture's bits up to 8 or 16. It takes one bit for a palette.
pub(crate) fn widening(input: &Input) -> &'static [&'static str] {
    let kind = Tags::open(input)
        .and_then(|mut tags| Ok((tags.code(Tag::BitsPerSample, 1)?, tags.palette()?.is_empty())));
    match kind {
        Ok((2, true)) => &["-co", "NBITS=8", "-scale", "0", "3"],
        Ok((4, true)) => &["-co", "NBITS=8", "-scale", "0", "15"],
        Ok((..=7, _)) => &["-co", "NBITS=8"],
        Ok((9..=15, _)) => &["-co", "NBITS=16"],
        _ => &[],
    }
}

impl ColourImage {
    /// An overview has the bands of the full image.
    fn new(tags: &mut Tags, input: &Input, bands: Bands) -> Result<Self> {
        let size = tags.0.dimensions()?.into();
        let sample = tags.sample()?;
        if tags.channels()?.count != bands.count {
            return Err(ReadError::damaged("an overview has other bands than the picture"));
        }
        let chunks = Chunks::new(tags, input, size, sample)?;
        Ok(Self { chunks, mask: mask::find(Tags::open(input)?, input, size)?, bands })
    }

    pub fn tones(&self) -> Option<Tones> {
        self.bands.tones
    }

    pub fn set_tones(&mut self, tones: Tones) {
        self.bands.tones = Some(tones);
    }

    pub fn filler(&self) -> Option<Filler> {
        if self.mask.is_some() { None } else { self.bands.filler(self.chunks.is_lossy()) }
    }

    pub fn size(&self) -> UVec2 {
        self.chunks.image_size()
    }

    /// `None` if it is in strips, or in tiles too large to read one at a time.
    pub fn tile_size(&self) -> Option<UVec2> {
        Some(self.chunks.chunk_size()).filter(|size| size.min_element() >= 64 && size.max_element() <= 1024)
    }

    pub fn is_in_strips(&self) -> bool {
        self.chunks.chunk_size().x >= self.size().x
    }

    /// Gives runs of pixels along rows, multiplied by their alpha, each with its first. They may start west of the region.
    pub fn read(&self, region: Region, put: &mut dyn FnMut(UVec2, &[Rgba])) -> Result<()> {
        let mut sink = Colours { image: self, region, put, pixels: Vec::new(), mask: None, outcome: Ok(()) };
        self.read_values(&mut sink)?;
        sink.outcome
    }

    fn read_values(&self, sink: &mut dyn Sink) -> Result<()> {
        self.chunks.read(sink, self.bands.absent(), |band| self.bands.uses(band), |_| Ok(()))
    }

    /// All the values of some pixels from all over the image.
    fn survey(&self) -> Result<Vec<f32>> {
        let regions = self.chunks.spread(SURVEYED_CHUNKS);
        // An odd stride does not keep to the same columns of a tile.
        let stride = (regions.clone().map(Region::area).sum::<u64>() / SURVEYED_PIXELS) as usize | 1;
        let mut sink = Thinner {
            region: Region::whole(UVec2::ZERO),
            bands: self.bands.count,
            stride,
            passed: 0,
            values: Vec::new(),
        };
        for region in regions {
            sink.region = region;
            self.read_values(&mut sink)?;
        }
        Ok(sink.values)
    }
}

/// Keeps one pixel in every `stride`.
struct Thinner {
    region: Region,
    bands: usize,
    stride: usize,
    /// Pixels since the last that was kept.
    passed: usize,
    values: Vec<f32>,
}

impl Sink for Thinner {
    fn wanted(&self) -> Region {
        self.region
    }

    fn put(&mut self, _first: UVec2, values: &mut [f32]) {
        let pixels = values.chunks_exact(self.bands);
        let count = pixels.len();
        self.values.extend(pixels.skip(self.stride - 1 - self.passed).step_by(self.stride).flatten());
        self.passed = (self.passed + count) % self.stride;
    }
}

struct Colours<'a> {
    image: &'a ColourImage,
    region: Region,
    put: &'a mut dyn FnMut(UVec2, &[Rgba]),
    pixels: Vec<Rgba>,
    /// The mask of the rows round the last one that was put.
    mask: Option<Mask>,
    outcome: Result<()>,
}

impl Colours<'_> {
    fn apply_mask(&mut self, chunks: &Chunks, first: UVec2) -> Result<()> {
        let rows = Region {
            first: self.region.first.with_y(first.y),
            last: self.region.last.with_y(self.region.last.y.min(first.y + MASK_ROWS - 1)),
        };
        let held =
            self.mask.take().filter(|mask| (mask.region.first.y..=mask.region.last.y).contains(&first.y));
        let Mask { region, is_shown } = self.mask.insert(held.map_or_else(|| Mask::read(chunks, rows), Ok)?);
        let pixels = self.pixels.iter_mut().skip(region.first.x.saturating_sub(first.x) as usize);
        let flags = is_shown
            .row(first.y - region.first.y)
            .iter()
            .skip(first.x.saturating_sub(region.first.x) as usize);
        pixels.zip(flags).filter(|&(_, &is_shown)| !is_shown).for_each(|(pixel, _)| *pixel = [0; 4]);
        Ok(())
    }
}

impl Sink for Colours<'_> {
    fn wanted(&self) -> Region {
        self.region
    }

    fn put(&mut self, first: UVec2, values: &mut [f32]) {
        self.pixels.clear();
        self.image.bands.add_colours(values, &mut self.pixels);
        if let Some(chunks) = &self.image.mask
            && self.outcome.is_ok()
        {
            self.outcome = self.apply_mask(chunks, first);
        }
        (self.put)(first, &self.pixels);
    }
}
