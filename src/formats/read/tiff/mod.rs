//! TIFF, BigTIFF and GeoTIFF.

mod bands;
mod chunks;
mod codec;
pub(crate) mod colour;
mod describe;
mod jpeg;
mod lerc;
mod mask;
mod tags;
pub(super) mod tones;

use glam::UVec2;
use tiff::tags::Tag;

use self::chunks::Chunks;
use self::mask::Masked;
use self::tags::Tags;
pub(crate) use self::tags::{GDAL_METADATA, GUESSED_LEVELS, GUESSED_SPACING, SOURCE_DIRECTION, SOURCE_UNIT};
use super::pixels::{Channels, Picker};
use crate::formats::map::{Header, Input, ReadError, ReadOptions, Reading, Result, Sample, Sink};

pub(super) const SIGNATURES: &[&[u8]] = &[b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"];

/// What a sound TIFF has that this reader leaves to GDAL, if anything.
pub(super) fn oddity(input: &Input, options: &ReadOptions) -> Option<String> {
    let is_tiff = input.head(4).is_ok_and(|head| SIGNATURES.contains(&&head[..])) && options.size.is_none();
    match is_tiff.then(|| open(input, options))? {
        Err(ReadError::Unsupported { feature, .. }) => Some(feature),
        _ => None,
    }
}

pub(super) fn open(input: &Input, options: &ReadOptions) -> Result<Reading> {
    let mut tags = Tags::open(input)?;
    // Overviews and masks usually come after the full image, but need not.
    while tags.code(Tag::NewSubfileType, 0)? & 0b101 != 0 && tags.0.more_images() {
        tags.0.next_image()?;
    }
    let size = UVec2::from(tags.0.dimensions()?);
    let sample = tags.sample()?;
    let chunks = Chunks::new(&mut tags, input, size, sample)?;

    let mut header = Header::new("TIFF", size, sample);
    describe::describe(&mut tags, options.band.map_or(0, |band| usize::from(band.get()) - 1), &mut header)?;
    if header.place.is_none() {
        header.orientation = tags.orientation()?;
    }
    let channels = tags.channels()?;
    let absent = header.nodata.unwrap_or(0.0);
    // In an elevation model a palette only suggests colours. In an image, its colours are the pixels.
    let palette = if header.place.is_none() && channels.count == 1 { tags.palette()? } else { Vec::new() };
    if !palette.is_empty() {
        header.sample = Sample::U8;
        header.storable = Sample::U8.storable();
    }
    let picker =
        Picker::new(if palette.is_empty() { channels } else { Channels::of_image(3) }, &mut header, options)?;
    let mask = mask::find(tags, input, size)?;
    Ok(Reading::in_parts(header, move |sink| {
        let pick = |values: &mut Vec<f32>| {
            if !palette.is_empty() {
                let colour = |&index: &f32| palette[(index as usize).min(palette.len() - 1)];
                *values = values.iter().flat_map(colour).collect();
            }
            picker.pick(values)
        };
        let read = |sink: &mut dyn Sink| chunks.read(sink, absent, |channel| picker.uses(channel), pick);
        match mask {
            Some(mask) => read(&mut Masked::new(&mask, sink)?),
            None => read(sink),
        }
    }))
}
