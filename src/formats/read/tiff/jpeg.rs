//! JPEG in a TIFF. Each chunk is a picture of its own, but for tables that all of them share.

use std::io::{Cursor, Read};

use glam::UVec2;
use tiff::tags::Tag;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::tags::{Tags, YCBCR};
use crate::formats::map::{MAX_SIDE, ReadError, Result, limits};

pub(super) struct JpegTables {
    /// The start of a stream, up to its first frame.
    start: Vec<u8>,
    is_ycbcr: bool,
}

impl JpegTables {
    pub fn read(tags: &mut Tags) -> Result<Self> {
        let stream = tags.bytes(Tag::JPEGTables)?;
        let start = stream.strip_suffix(b"\xff\xd9").unwrap_or(b"\xff\xd8").into();
        Ok(Self { start, is_ycbcr: tags.code(Tag::PhotometricInterpretation, 1)? == YCBCR })
    }

    /// Rows of `size.x` pixels, in the file's own channels or as RGB. The last strip may have fewer than `size.y`.
    pub fn decode(&self, mut stored: impl Read, size: UVec2, channels: usize) -> Result<Cursor<Vec<u8>>> {
        limits::check_memory(limits::area(size) * channels as u64)?;
        let mut stream = self.start.clone();
        // The chunk has a mark of its own for the start.
        stored.read_exact(&mut [0; 2])?;
        stored.read_to_end(&mut stream)?;
        let side = MAX_SIDE as usize;
        let options =
            DecoderOptions::default().set_max_width(side).set_max_height(side).set_strict_mode(true);
        let mut decoder = JpegDecoder::new_with_options(Cursor::new(stream), options);
        decoder.decode_headers().map_err(ReadError::damaged)?;
        let colours = match decoder.input_colorspace() {
            Some(colours) if !self.is_ycbcr => colours,
            _ => ColorSpace::RGB,
        };
        let (width, height) = decoder.dimensions().unwrap_or_default();
        if (width, colours.num_components()) != (size.x as usize, channels) || height > size.y as usize {
            return Err(ReadError::damaged("a JPEG tile is not of the size that its tags give"));
        }
        decoder.set_options(options.jpeg_set_out_colorspace(colours));
        decoder.decode().map(Cursor::new).map_err(ReadError::damaged)
    }
}
