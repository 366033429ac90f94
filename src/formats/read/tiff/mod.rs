//! TIFF, BigTIFF and GeoTIFF.

mod chunks;
mod codec;
mod describe;
mod tags;

use std::io::BufReader;

use glam::UVec2;
use tiff::decoder::Decoder;
use tiff::tags::Tag;

use self::chunks::Chunks;
use self::tags::Tags;
pub(crate) use self::tags::{GDAL_METADATA, GUESSED_LEVELS, GUESSED_SPACING};
use super::pixels::{Channels, Picker};
use crate::formats::map::{Assembler, Header, Heightmap, Input, ReadOptions, Result, Sample};

pub(super) fn read(input: &Input, options: &ReadOptions) -> Result<Heightmap> {
    let (header, paint) = open(input, options)?;
    let mut assembler = Assembler::new(header, options)?;
    paint(&mut assembler)?;
    Ok(assembler.finish())
}

pub(super) fn describe(input: &Input, options: &mut ReadOptions) -> Result<Header> {
    Ok(open(input, options)?.0)
}

/// The header, and what hands the samples to an assembler.
fn open(input: &Input, options: &ReadOptions) -> Result<(Header, impl FnOnce(&mut Assembler) -> Result<()>)> {
    let mut tags = Tags(Decoder::new(BufReader::new(input.at(0)))?);
    // Overviews and masks usually come after the full image, but need not.
    while tags.code(Tag::NewSubfileType, 0)? & 0b101 != 0 && tags.0.more_images() {
        tags.0.next_image()?;
    }
    let (size, sample) = (UVec2::from(tags.0.dimensions()?), tags.sample(input)?);
    let chunks = Chunks::new(&mut tags, input, size, sample)?;

    let mut header = Header::new("TIFF", size, sample);
    describe::describe(&mut tags, options.band.map_or(0, |band| usize::from(band.get()) - 1), &mut header)?;
    if header.place.is_none() {
        header.orientation = tags.orientation()?;
    }
    let (channels, absent) = (tags.channels(input)?, header.nodata.unwrap_or(0.0));
    // In an elevation model a palette only suggests colours. In an image, its colours are the pixels.
    let palette = if header.place.is_none() && channels.count == 1 { tags.palette()? } else { Vec::new() };
    if !palette.is_empty() {
        (header.sample, header.storable) = (Sample::U8, Sample::U8.storable());
    }
    let picker =
        Picker::new(if palette.is_empty() { channels } else { Channels::of_image(3) }, &mut header, options)?;
    let paint = move |assembler: &mut Assembler| {
        let pick = |values: &mut Vec<f32>| {
            if !palette.is_empty() {
                let colour = |&index: &f32| palette[(index as usize).min(palette.len() - 1)];
                *values = values.iter().flat_map(colour).collect();
            }
            picker.pick(values)
        };
        chunks.read(assembler, absent, |channel| picker.uses(channel), pick)
    };
    Ok((header, paint))
}
