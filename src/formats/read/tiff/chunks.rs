//! A TIFF's samples, which are stored in strips or tiles: chunks, here.
//!
//! The `tiff` crate's own decoder stumbles on LZW in partial tiles, and holds a chunk whole even when that
//! is the whole map.

use std::io::{self, BufReader, Read};

use glam::UVec2;
use tiff::tags::Tag;

use super::codec::{Compression, TiffPredictor};
use super::jpeg::JpegTables;
use super::lerc;
use super::tags::{Tags, odd};
use crate::formats::map::{ByteOrder, Input, ReadError, Result, Sample, Sink, limits};
use crate::formats::read::pixels::interleave;
use crate::terrain::{Region, coordinates};

const LERC_PARAMETERS: Tag = Tag::Unknown(50674);

/// The longest row of a chunk, in samples of all channels.
const MAX_ROW_SAMPLES: u64 = 1 << 24;

pub(super) struct Chunks {
    input: Input,
    image_size: UVec2,
    chunk_size: UVec2,
    /// Across and down.
    count: UVec2,
    /// Offsets and lengths, plane by plane. An empty chunk was left out to save space.
    extents: Vec<(u64, u64)>,
    sample: Sample,
    order: ByteOrder,
    channels: usize,
    /// 1 if each channel has its own plane of chunks; otherwise all of them.
    channels_in_chunk: usize,
    compression: Compression,
    is_lerc: bool,
    jpeg: Option<JpegTables>,
    /// Whether a sample is one bit, as in a mask.
    is_bits: bool,
    predictor: TiffPredictor,
}

impl Chunks {
    pub fn of_mask(tags: &mut Tags, input: &Input) -> Result<Self> {
        let size = tags.0.dimensions()?.into();
        let is_bits = tags.code(Tag::BitsPerSample, 1)? == 1;
        let sample = if is_bits { Sample::U8 } else { tags.sample()? };
        Self::new(tags, input, size, sample)
    }

    pub fn new(tags: &mut Tags, input: &Input, image_size: UVec2, sample: Sample) -> Result<Self> {
        let compression = Compression::from_code(tags.code(Tag::Compression, 1)?).map_err(odd)?;
        let is_lerc = compression == Compression::Lerc;
        // LERC's blobs may be compressed again.
        let compression = match tags.codes(LERC_PARAMETERS)?.get(1) {
            Some(1) if is_lerc => Compression::Deflate,
            Some(2) if is_lerc => Compression::Zstd,
            _ => compression,
        };
        if tags.code(Tag::FillOrder, 1)? == 2 {
            return Err(odd("a TIFF with its bits in reverse order"));
        }
        let predicts =
            matches!(compression, Compression::Lzw | Compression::Deflate | Compression::Zstd) && !is_lerc;
        let predictor = match tags.code(Tag::Predictor, 1)? {
            2 if predicts => TiffPredictor::Horizontal,
            3 if predicts => TiffPredictor::FloatingPoint,
            _ => TiffPredictor::None,
        };
        let tiled = tags.0.get_chunk_type() == tiff::decoder::ChunkType::Tile;
        let chunk_size = UVec2::from(tags.0.chunk_dimensions());
        let [offsets, lengths] = if tiled {
            [Tag::TileOffsets, Tag::TileByteCounts]
        } else {
            [Tag::StripOffsets, Tag::StripByteCounts]
        };
        let channels = usize::from(tags.code(Tag::SamplesPerPixel, 1)?);
        let chunks = Self {
            input: input.clone(),
            is_lerc,
            jpeg: (compression == Compression::Jpeg).then(|| JpegTables::read(tags)).transpose()?,
            is_bits: tags.code(Tag::BitsPerSample, 1)? == 1,
            image_size,
            chunk_size: if tiled { chunk_size } else { chunk_size.min(image_size) },
            count: UVec2::new(image_size.x.div_ceil(chunk_size.x), image_size.y.div_ceil(chunk_size.y)),
            extents: tags
                .0
                .get_tag_u64_vec(offsets)?
                .into_iter()
                .zip(tags.0.get_tag_u64_vec(lengths)?)
                .collect(),
            sample,
            order: if input.head(1)? == b"M" { ByteOrder::Big } else { ByteOrder::Little },
            channels,
            channels_in_chunk: if tags.code(Tag::PlanarConfiguration, 1)? == 2 { 1 } else { channels },
            compression,
            predictor,
        };
        chunks.check().map(|()| chunks)
    }

    pub fn image_size(&self) -> UVec2 {
        self.image_size
    }

    pub fn chunk_size(&self) -> UVec2 {
        self.chunk_size
    }

    pub fn is_lossy(&self) -> bool {
        self.jpeg.is_some()
    }

    /// At most this many chunks, spread evenly over the image.
    pub fn spread(&self, most: u32) -> impl Iterator<Item = Region> + Clone {
        let across = self.count.x.min(most.isqrt());
        let picked = UVec2::new(across, self.count.y.min(most / across));
        coordinates(picked).map(move |at| self.region((2 * at + 1) * self.count / (2 * picked)))
    }

    /// Refuses chunks that lie outside the file, or are too short for their samples.
    fn check(&self) -> Result<()> {
        if u64::from(self.chunk_size.x) * self.channels as u64 > MAX_ROW_SAMPLES {
            return Err(odd("so long a row"));
        }
        let planes = (self.channels / self.channels_in_chunk) as u64;
        if limits::area(self.count).checked_mul(planes) != Some(self.extents.len() as u64) {
            return Err(ReadError::damaged("it lists the wrong number of strips or tiles"));
        }
        for (at, &(offset, length)) in coordinates(self.count).cycle().zip(&self.extents) {
            if offset.saturating_add(length) > self.input.length {
                return Err(ReadError::damaged("its samples lie past its end"));
            }
            if length > 0 || offset > 0 {
                let ratio = if self.is_lerc { Compression::Lerc } else { self.compression }.best_ratio();
                let room = length.saturating_mul(ratio * if self.is_bits { 8 } else { 1 })
                    / (self.channels_in_chunk * self.sample.bytes()) as u64;
                limits::check_claim(self.chunk_size.with_y(self.region(at).cells().y + 1), room)?;
            }
        }
        Ok(())
    }

    /// Puts the chunks that the sink wants. `pick` turns a row of pixels into a row of samples, and
    /// looks only at the channels that it `uses`. Chunks that were left out hold `absent`.
    pub fn read(
        &self,
        sink: &mut dyn Sink,
        absent: f32,
        uses: impl Fn(usize) -> bool,
        pick: impl Fn(&mut Vec<f32>) -> Result<()>,
    ) -> Result<()> {
        let wanted = sink.wanted();
        let planar = self.channels_in_chunk < self.channels;
        let planes: Vec<usize> =
            if planar { (0..self.channels).filter(|&plane| uses(plane)).collect() } else { vec![0] };
        let mut bytes = vec![0; self.row_bytes() as usize];
        let mut values = Vec::new();
        let mut interleaved = Vec::new();
        let corner = wanted.first / self.chunk_size;
        for at in coordinates(wanted.last / self.chunk_size - corner + 1).map(|at| corner + at) {
            let Region { first, last } = self.region(at);
            let width = (last.x.min(wanted.last.x) - first.x + 1) as usize;
            let top = first.y.max(wanted.first.y);
            let bottom = last.y.min(wanted.last.y);
            let mut decoders =
                planes.iter().map(|&plane| self.decoder(plane, at)).collect::<Result<Vec<_>>>()?;
            discard(&mut decoders, self.row_bytes() * u64::from(top - first.y))?;
            for row in top..=bottom {
                for (&plane, decoder) in planes.iter().zip(&mut decoders) {
                    values.clear();
                    if let Some(decoder) = decoder {
                        decoder.read_exact(&mut bytes)?;
                        self.decode_row(&mut bytes, &mut values);
                    }
                    values.resize(width * self.channels_in_chunk, absent);
                    if planar {
                        interleave(&values, plane, self.channels, &mut interleaved);
                    }
                }
                let pixels = if planar { &mut interleaved } else { &mut values };
                pick(pixels)?;
                sink.put(first.with_y(row), pixels);
            }
            if self.compression == Compression::Deflate {
                // The checksum comes after the chunk's last row.
                let rows_left = self.chunk_size.y - (bottom - first.y + 1);
                discard(&mut decoders, self.row_bytes() * u64::from(rows_left) + 1)?;
            }
        }
        Ok(())
    }

    fn decode_row(&self, bytes: &mut [u8], values: &mut Vec<f32>) {
        if self.is_bits {
            values.extend(
                bytes.iter().flat_map(|byte| (0..8).rev().map(move |bit| f32::from(byte >> bit & 1))),
            );
        } else if self.is_lerc {
            Sample::F32.decode(ByteOrder::NATIVE, bytes, values);
        } else {
            let order = self.predictor.undo(bytes, self.sample.bytes(), self.channels_in_chunk, self.order);
            self.sample.decode(order, bytes, values);
        }
    }

    /// The bytes in a row, as a decoder gives them.
    fn row_bytes(&self) -> u64 {
        let samples = u64::from(self.chunk_size.x) * self.channels_in_chunk as u64;
        if self.is_bits {
            samples.div_ceil(8)
        } else {
            samples * if self.is_lerc { Sample::F32 } else { self.sample }.bytes() as u64
        }
    }

    fn region(&self, at: UVec2) -> Region {
        let first = at * self.chunk_size;
        Region { first, last: first.saturating_add(self.chunk_size).min(self.image_size) - 1 }
    }

    fn decoder(&self, plane: usize, at: UVec2) -> Result<Option<Box<dyn Read>>> {
        let count = self.count.as_usizevec2();
        let (offset, length) = self.extents[(plane * count.y + at.y as usize) * count.x + at.x as usize];
        let stored =
            BufReader::with_capacity(length.min(1 << 16) as usize, self.input.at(offset).take(length));
        let Some(decoder) = (length > 0).then(|| self.compression.decoder(stored)).transpose()? else {
            return Ok(None);
        };
        let size = self.chunk_size;
        let channels = self.channels_in_chunk;
        Ok(Some(match &self.jpeg {
            Some(tables) => Box::new(tables.decode(decoder, size, channels)?),
            None if self.is_lerc => Box::new(lerc::decode(decoder, size, channels, self.sample)?),
            None => decoder,
        }))
    }
}

fn discard(decoders: &mut [Option<impl Read>], bytes: u64) -> io::Result<()> {
    decoders
        .iter_mut()
        .flatten()
        .try_for_each(|decoder| io::copy(&mut decoder.take(bytes), &mut io::sink()).map(drop))
}
