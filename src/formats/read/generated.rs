//! Generated land, read as if `noise:SEED[:SAMPLES]` named a file.

use std::path::Path;

use glam::UVec2;

use crate::formats::map::{
    GENERATED_FORMAT, Header, HeightUnit, ReadError, ReadOptions, Reading, Result, Sample, Sink,
};
use crate::formats::message::message;
use crate::formats::setting::Setting;
use crate::geo::Georeference;
use crate::pool::Pool;
use crate::terrain::{GeneratedLand, Region, Source, coordinates, tile_count};

/// 49 km: several ranges and the plains between them, and still small enough to convert to any format.
const DEFAULT_SAMPLES: u32 = 4097;

/// The samples that one thread makes at a time.
const PIECE: u32 = 256;
const PIECES_AT_ONCE: usize = 32;

/// The land that a path names, or `None` if it names a file.
pub(crate) fn named(path: &Path, options: &ReadOptions) -> Result<Option<GeneratedLand>> {
    let Some(numbers) = path.to_str().and_then(|path| path.strip_prefix("noise:")) else { return Ok(None) };
    if options.size.is_some()
        || options.format.is_some()
        || options.encoding.is_some()
        || options.band.is_some()
    {
        let settings =
            message![Setting::Size, ", ", Setting::Format, ", ", Setting::Encoding, " and ", Setting::Band];
        return Err(ReadError::Option(message![settings, " are for files; leave them out"]));
    }
    let (seed, samples) = match numbers.split_once(':') {
        Some((seed, samples)) => (seed, samples.parse().ok()),
        None => (numbers, Some(DEFAULT_SAMPLES)),
    };
    let land = seed.parse().ok().zip(samples).and_then(|(seed, samples)| GeneratedLand::new(seed, samples));
    land.map(Some).ok_or_else(|| {
        ReadError::option(format!(
            "generated land is named noise:SEED or noise:SEED:SAMPLES, with a whole SEED from 0, and SAMPLES \
             from 2 to {}; try noise:1:{DEFAULT_SAMPLES}",
            GeneratedLand::MOST_SAMPLES
        ))
    })
}

fn describe(land: &GeneratedLand) -> Header {
    let size = land.cells() + 1;
    let range = land.range();
    Header {
        storable: [range.low.into(), range.high.into()],
        range: Some(range),
        unit: HeightUnit::Metres(1.0),
        place: Some(Georeference::local(land.scale().spacing, size)),
        ..Header::new(GENERATED_FORMAT, size, Sample::F32)
    }
}

pub(crate) fn open(land: &GeneratedLand) -> Reading {
    let land = land.clone();
    Reading::in_parts(describe(&land), move |sink| {
        generate(&land, sink);
        Ok(())
    })
}

fn generate(land: &GeneratedLand, sink: &mut dyn Sink) {
    let wanted = sink.wanted();
    let pieces = coordinates(tile_count(wanted.cells() + 1, PIECE)).map(|at| wanted.first + at * PIECE);
    let pieces: Vec<_> =
        pieces.map(|first| Region { first, last: (first + PIECE - 1).min(wanted.last) }).collect();
    let pool = Pool::for_all_cores();
    for pieces in pieces.chunks(PIECES_AT_ONCE) {
        for (piece, mut heights) in pieces.iter().zip(pool.map(pieces, |&piece| land.heights(piece, 1))) {
            let width = heights.size().x as usize;
            for (row, heights) in (0..).zip(heights.values_mut().chunks_mut(width)) {
                sink.put(piece.first + UVec2::Y * row, heights);
            }
        }
    }
}
