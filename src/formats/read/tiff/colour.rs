//! A TIFF as a picture, with its overviews.

use glam::UVec2;
use tiff::tags::Tag;

use super::chunks::Chunks;
use super::describe::describe;
use super::mask::{self, MASK_SUBFILE, Mask};
use super::tags::Tags;
use crate::bake::premultiplied;
use crate::formats::map::{Header, Input, ReadError, Result, Sample, Sink};
use crate::formats::read::pixels::Channels;
use crate::gl::Rgba;
use crate::terrain::Region;

/// A mask is read this many rows at a time.
const MASK_ROWS: u32 = 512;
const MOST_IMAGES: usize = 64;

/// One image of a file: the full one, or an overview.
pub(crate) struct ColourImage {
    chunks: Chunks,
    mask: Option<Chunks>,
    channels: Channels,
    /// The colour of each value of a single channel.
    shades: Vec<[u8; 3]>,
    nodata: Option<f32>,
    is_premultiplied: bool,
}

/// The header, and the images from the largest down. Overviews may also be in an `.ovr` file beside it.
pub(crate) fn open(input: &Input) -> Result<(Header, Vec<ColourImage>)> {
    let mut tags = Tags::open(input)?;
    let mut header = Header::new("TIFF", tags.0.dimensions()?.into(), tags.sample()?);
    if header.sample != Sample::U8 {
        return Err(ReadError::Unclear(format!(
            "its samples are {}, and a picture's must have 8 bits; convert it with gdal_translate -ot Byte -scale",
            header.sample
        )));
    }
    describe(&mut tags, 0, &mut header)?;
    let mut images = vec![ColourImage::new(&mut tags, input, header.nodata)?];
    let has_mask = images[0].mask.is_some();
    // An overview that is damaged, or that lacks its mask, can be made again from the full image.
    let mut add = |tags: &mut Tags, input: &Input, is_overview: fn(u16) -> bool| {
        for _ in 0..MOST_IMAGES {
            if tags.code(Tag::NewSubfileType, 0).is_ok_and(is_overview) {
                let image = ColourImage::new(tags, input, header.nodata).ok();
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
    Ok((header, images))
}

pub(crate) fn has_tiepoints(input: &Input) -> bool {
    Tags::open(input)
        .and_then(|mut tags| tags.numbers(Tag::ModelTiepointTag))
        .is_ok_and(|numbers| numbers.len() > 6)
}

/// The options with which GDAL gives a picture of under 8 bits all 8. It takes one bit for a palette.
pub(crate) fn widening(input: &Input) -> &'static [&'static str] {
    let kind = Tags::open(input)
        .and_then(|mut tags| Ok((tags.code(Tag::BitsPerSample, 1)?, tags.palette()?.is_empty())));
    match kind {
        Ok((2, true)) => &["-co", "NBITS=8", "-scale", "0", "3"],
        Ok((4, true)) => &["-co", "NBITS=8", "-scale", "0", "15"],
        Ok((..8, _)) => &["-co", "NBITS=8"],
        _ => &[],
    }
}

impl ColourImage {
    fn new(tags: &mut Tags, input: &Input, nodata: Option<f32>) -> Result<Self> {
        let (size, channels) = (tags.0.dimensions()?.into(), tags.channels()?);
        let sample = tags.sample()?;
        let (palette, is_inverted) = (tags.palette()?, tags.code(Tag::PhotometricInterpretation, 1)? == 0);
        let shade = |value: u8| {
            let listed = palette.get(usize::from(value)).map(|colour| colour.map(|channel| channel as u8));
            listed.unwrap_or([if is_inverted { u8::MAX - value } else { value }; 3])
        };
        if channels.alpha.is_some_and(|alpha| alpha >= channels.count) {
            return Err(ReadError::damaged("it lists more channels than it has"));
        }
        Ok(Self {
            chunks: Chunks::new(tags, input, size, sample)?,
            mask: mask::find(Tags::open(input)?, input, size)?,
            // Three bands are red, green and blue, even where the file does not say so.
            channels: Channels { colour: channels.alpha.unwrap_or(channels.count) >= 3, ..channels },
            shades: (0..=u8::MAX).map(shade).collect(),
            nodata,
            is_premultiplied: tags.codes(Tag::ExtraSamples)?.contains(&1),
        })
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
        let is_used = |channel| channel < 3 || self.channels.alpha == Some(channel);
        self.chunks.read(&mut sink, self.nodata.unwrap_or(0.0), is_used, |_| Ok(()))?;
        sink.outcome
    }

    #[inline]
    fn pixel(&self, values: &[f32]) -> Rgba {
        let colour = &values[..if self.channels.colour { 3 } else { 1 }];
        let [red, green, blue] = match *colour {
            _ if self.nodata.is_some_and(|nodata| colour.iter().all(|&value| value == nodata)) => {
                return [0; 4];
            }
            [red, green, blue] => [red as u8, green as u8, blue as u8],
            _ => self.shades[usize::from(colour[0] as u8)],
        };
        match self.channels.alpha.map(|alpha| values[alpha] as u8) {
            Some(alpha) if !self.is_premultiplied => premultiplied([red, green, blue, alpha]),
            alpha => [red, green, blue, alpha.unwrap_or(u8::MAX)],
        }
    }
}

struct Colours<'a> {
    image: &'a ColourImage,
    region: Region,
    put: &'a mut dyn FnMut(UVec2, &[Rgba]),
    pixels: Vec<Rgba>,
    /// Of the rows round the last one.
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
        self.pixels
            .extend(values.chunks_exact(self.image.channels.count).map(|values| self.image.pixel(values)));
        if let Some(chunks) = self.image.mask.as_ref().filter(|_| self.outcome.is_ok()) {
            self.outcome = self.apply_mask(chunks, first);
        }
        (self.put)(first, &self.pixels);
    }
}
