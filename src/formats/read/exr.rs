//! OpenEXR: the first layer, at its finest level, a block at a time.

use std::collections::HashSet;

use exr::block::BlockIndex;
use exr::block::reader::ChunksReader;
use exr::meta::BlockDescription;
use exr::meta::attribute::{ChannelList, SampleType};
use exr::prelude::{Compression, Vec2};
use glam::UVec2;

use super::pixels::{Channels, Picker, interleave};
use crate::formats::map::{
    ByteOrder, Header, Input, ReadError, ReadOptions, Reading, Result, Sample, limits,
};

const REMEDY: &str = "save it as a flat image with ZIP compression";

pub(super) fn open(input: &Input, options: &ReadOptions) -> Result<Reading> {
    let reader = exr::block::read(input.buffered(), false)?;
    let layer = reader.headers().first().ok_or_else(|| ReadError::damaged("it has no layers"))?.clone();
    // Their decoder allocates whatever a damaged block asks for.
    if matches!(layer.compression, Compression::DWAA(_) | Compression::DWAB(_)) {
        return Err(ReadError::unsupported("lossy DWA compression", REMEDY));
    }
    let size = extent(layer.layer_size);
    check_claims(reader.headers(), input.length)?;

    let (channels, bands) = arrange(&layer.channels);
    let list = layer.channels.list.clone();
    let sample_of = move |channel: usize| match list[channel].sample_type {
        SampleType::U32 => Sample::U32,
        SampleType::F16 => Sample::F16,
        SampleType::F32 => Sample::F32,
    };
    let mut header = Header::new("OpenEXR", size, sample_of(bands[0]));
    let picker = Picker::new(channels, &mut header, options)?;
    Ok(Reading::sequential(header, move |sink| {
        let is_finest = |block: BlockIndex| block.layer == 0 && block.level == Vec2(0, 0);
        let finest = reader.filter_chunks(true, |_, _, block| is_finest(block))?;
        let mut corners = HashSet::new();
        let mut area = 0;
        for block in finest.sequential_decompressor(true) {
            let block = block?;
            // A block says where it belongs, and in a damaged file that may not be where the table says.
            if !is_finest(block.index) || !corners.insert(extent(block.index.pixel_position)) {
                return Err(ReadError::damaged("a block is out of place"));
            }
            area += limits::area(extent(block.index.pixel_size));
            let lines: Vec<_> = block.lines(&layer.channels).collect();
            let mut values = Vec::new();
            let mut pixels = Vec::new();
            for row in lines.chunks_exact(channels.count) {
                for (band, &channel) in bands.iter().enumerate().filter(|&(band, _)| picker.uses(band)) {
                    sample_of(channel).decode(ByteOrder::NATIVE, row[channel].value, &mut values);
                    interleave(&values, band, channels.count, &mut pixels);
                }
                picker.pick(&mut pixels)?;
                sink.put(extent(row[0].location.position), &mut pixels);
            }
        }
        if area == limits::area(size) { Ok(()) } else { Err(ReadError::damaged("blocks are missing")) }
    }))
}

/// Refuses headers that ask for more than a file of this length can hold, or than memory can.
fn check_claims(layers: &[exr::meta::header::Header], file_length: u64) -> Result<()> {
    let layer = &layers[0];
    let size = extent(layer.layer_size);
    let block_size = match layer.blocks {
        BlockDescription::ScanLines => {
            size.with_y(size.y.min(layer.compression.scan_lines_per_block() as u32))
        }
        BlockDescription::Tiles(tiles) => extent(tiles.tile_size).min(size),
    };
    limits::check_claim(size, file_length * 8 * limits::BEST_DEFLATE_RATIO)?;
    limits::check_memory(limits::area(block_size).saturating_mul(3 * layer.channels.bytes_per_pixel as u64))?;
    if layers.iter().any(|layer| layer.chunk_count as u64 > file_length / 8) {
        return Err(ReadError::damaged("it is too short for its table of blocks"));
    }
    Ok(())
}

fn extent(Vec2(x, y): Vec2<usize>) -> UVec2 {
    UVec2::new(x as u32, y as u32)
}

/// Files list channels by name. Bands are counted as in other images: R, G, B or Y, the rest, and then A.
fn arrange(channels: &ChannelList) -> (Channels, Vec<usize>) {
    let name =
        |channel: usize| channels.list[channel].name.to_string().rsplit('.').next().map(str::to_uppercase);
    let rank = |channel: usize| match name(channel).as_deref() {
        Some("R") => 0,
        Some("G") => 1,
        Some("B") => 2,
        Some("Y") => 3,
        Some("A") => 5,
        _ => 4,
    };
    let mut bands: Vec<usize> = (0..channels.list.len()).collect();
    bands.sort_by_key(|&channel| rank(channel));
    let colour = bands.iter().take(3).map(|&channel| rank(channel)).eq(0..3);
    let alpha = bands.iter().position(|&channel| rank(channel) == 5).filter(|&alpha| alpha > 0);
    (Channels { count: bands.len(), colour, alpha }, bands)
}

impl From<exr::error::Error> for ReadError {
    fn from(error: exr::error::Error) -> Self {
        match error {
            exr::error::Error::NotSupported(feature) => {
                Self::unsupported(format_args!("this kind of EXR ({feature})"), REMEDY)
            }
            exr::error::Error::Io(error) => error.into(),
            error => Self::damaged(error),
        }
    }
}
