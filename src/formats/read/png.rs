//! PNG. Samples are data: gamma and colour profiles are ignored.

use std::io::BufReader;

use glam::UVec2;
use png::{BitDepth, ColorType, Decoder, DecodingError, Transformations};

use super::picture::Picture;
use super::pixels::{Channels, Picker};
use crate::formats::map::{
    ByteOrder, Header, Input, ReadError, ReadOptions, Reader, Reading, Result, Sample, limits,
};

/// The keyword and the text with which the program marks its pictures.
pub(crate) const SCREENSHOT_MARK: (&str, &str) = ("Software", "drumlin screenshot");

pub(crate) fn is_screenshot(input: &Input) -> bool {
    let Ok(reader) = Decoder::new(BufReader::new(input.at(0))).read_info() else { return false };
    reader
        .info()
        .uncompressed_latin1_text
        .iter()
        .any(|chunk| (&*chunk.keyword, &*chunk.text) == SCREENSHOT_MARK)
}

fn reader(input: &Input, transformations: Transformations) -> Result<png::Reader<BufReader<Reader>>> {
    let mut decoder = Decoder::new(input.buffered());
    decoder.set_transformations(transformations);
    decoder.set_ignore_iccp_chunk(true);
    decoder.set_ignore_text_chunk(true);
    let info = decoder.read_header_info()?;
    let room = input.length * limits::BEST_DEFLATE_RATIO * 8 / info.bits_per_pixel() as u64;
    limits::check_claim(info.size().into(), room)?;
    Ok(decoder.read_info()?)
}

/// Decodes a PNG as a picture, at 8 bits a channel.
pub(super) fn decode(input: &Input, room: usize) -> Result<Picture> {
    let mut reader = reader(input, Transformations::normalize_to_color8())?;
    let mut picture =
        Picture::blank(reader.info().size().into(), reader.output_color_type().0.samples(), room)?;
    reader.next_frame(picture.pixels_mut())?;
    Ok(picture)
}

/// Gives each row and its number of channels, at 8 bits each. Only an interlaced file is held whole.
pub(super) fn decode_rows(input: &Input, mut put: impl FnMut(&[u8], usize)) -> Result<()> {
    let mut reader = reader(input, Transformations::normalize_to_color8())?;
    if reader.info().interlaced {
        decode(input, 0)?.rows().for_each(|(row, channels)| put(row, channels));
        return Ok(());
    }
    let channels = reader.output_color_type().0.samples();
    while let Some(row) = reader.next_row()? {
        put(row.data(), channels);
    }
    Ok(reader.finish()?)
}

pub(super) fn open(input: &Input, options: &ReadOptions) -> Result<Reading> {
    let mut reader = reader(input, Transformations::EXPAND)?;
    let info = reader.info();
    let size = UVec2::from(info.size());
    let bits = info.bit_depth as u32;
    let interlaced = info.interlaced;
    let sample = if info.bit_depth == BitDepth::Sixteen { Sample::U16 } else { Sample::U8 };
    let mut header = Header::new("PNG", size, sample);
    if info.color_type == ColorType::Grayscale && bits < 8 {
        // The decoder stretches these to 8 bits.
        header.scale = f64::from((1 << bits) - 1) / 255.0;
    }
    let channels = reader.output_color_type().0.samples();
    let picker = Picker::new(Channels::of_image(channels), &mut header, options)?;
    Ok(Reading::sequential(header, move |sink| {
        let row_bytes = size.x as usize * channels * sample.bytes();
        let rows_at_once = if interlaced { size.y } else { 1 };
        let mut bytes = limits::zeroed(row_bytes as u64 * u64::from(rows_at_once))?;
        let mut values = Vec::new();
        for first in (0..size.y).step_by(rows_at_once as usize) {
            if interlaced {
                reader.next_frame(&mut bytes)?;
            } else {
                reader.read_row(&mut bytes)?.ok_or_else(|| ReadError::damaged("rows are missing"))?;
            }
            for (row, pixels) in (first..).zip(bytes.chunks_exact(row_bytes)) {
                sample.decode(ByteOrder::Big, pixels, &mut values);
                picker.pick(&mut values)?;
                sink.put(UVec2::new(0, row), &mut values);
            }
        }
        // The last checksum comes after the last row.
        reader.finish()?;
        Ok(())
    }))
}

impl From<DecodingError> for ReadError {
    fn from(error: DecodingError) -> Self {
        Self::damaged(error)
    }
}
