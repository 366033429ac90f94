//! GDAL's masks: a second image, in the same file or in a `.msk` beside it, that is 0 where the first has no data.

use glam::UVec2;
use tiff::tags::Tag;

use super::chunks::Chunks;
use super::tags::Tags;
use crate::formats::map::{Input, ReadError, Result, Sink, limits};
use crate::terrain::{Grid, Region};

pub(super) const MASK_SUBFILE: u16 = 4;

/// Reads on from the image that `tags` is at.
pub(super) fn find(mut tags: Tags, input: &Input, size: UVec2) -> Result<Option<Chunks>> {
    // A damaged overview does not spoil the full image.
    while tags.0.more_images() && tags.0.next_image().is_ok() {
        if tags.code(Tag::NewSubfileType, 0)? & MASK_SUBFILE != 0 && UVec2::from(tags.0.dimensions()?) == size
        {
            return Chunks::of_mask(&mut tags, input).map(Some);
        }
    }
    let Some(file) = input.beside_whole_name("msk") else { return Ok(None) };
    let beside = Tags::open(&file).and_then(|mut tags| {
        if UVec2::from(tags.0.dimensions()?) == size {
            Chunks::of_mask(&mut tags, &file)
        } else {
            Err(ReadError::unclear("it is the mask of a map of another size; remove it"))
        }
    });
    beside.map(Some).map_err(|error| error.in_file(&file.path))
}

/// Passes samples on to another sink, but for those that the mask hides.
pub(super) struct Masked<'a> {
    mask: Mask,
    sink: &'a mut dyn Sink,
}

pub(super) struct Mask {
    pub region: Region,
    pub is_shown: Grid<bool>,
}

impl<'a> Masked<'a> {
    pub fn new(mask: &Chunks, sink: &'a mut dyn Sink) -> Result<Self> {
        Ok(Self { mask: Mask::read(mask, sink.wanted())?, sink })
    }
}

impl Mask {
    pub fn read(chunks: &Chunks, region: Region) -> Result<Self> {
        let mut mask = Self { region, is_shown: limits::zeroed_grid(region.cells() + 1)? };
        chunks.read(&mut mask, 0.0, |_| true, |_| Ok(())).map(|()| mask)
    }

    /// Each of a run's samples that the region holds, and its place there.
    fn within(region: Region, first: UVec2, samples: &mut [f32]) -> impl Iterator<Item = (UVec2, &mut f32)> {
        let places = (first.x..).map(move |column| first.with_x(column)).zip(samples);
        places
            .filter(move |&(at, _)| region.touches(Region { first: at, last: at }))
            .map(move |(at, sample)| (at - region.first, sample))
    }
}

impl Sink for Mask {
    fn wanted(&self) -> Region {
        self.region
    }

    fn put(&mut self, first: UVec2, samples: &mut [f32]) {
        Self::within(self.region, first, samples).for_each(|(at, sample)| self.is_shown[at] = *sample != 0.0);
    }
}

impl Sink for Masked<'_> {
    fn wanted(&self) -> Region {
        self.mask.region
    }

    fn put(&mut self, first: UVec2, samples: &mut [f32]) {
        let hidden =
            Mask::within(self.mask.region, first, samples).filter(|&(at, _)| !self.mask.is_shown[at]);
        hidden.for_each(|(_, sample)| *sample = f32::NAN);
        self.sink.put(first, samples);
    }
}
