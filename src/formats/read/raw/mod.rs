//! Headerless files: .raw, .r16 and .r32.

mod layout;
mod roughness;

use self::layout::RawLayout;
use self::roughness::Effort;
use crate::formats::map::{Assembler, Header, Heightmap, Input, ReadOptions, Result};

pub(super) fn read(input: &Input, options: &ReadOptions) -> Result<Heightmap> {
    RawLayout::check_size(input, options)?;
    let layout = RawLayout::find(input, options, Effort::Glance)?;
    let map = read_as(&layout, input, options)?;
    // A glance can miss a small patch below sea level, which unsigned samples would turn into a tower.
    let straddles_sign = map.range.is_some_and(|range| range.low < 32768.0 && range.high >= 32768.0);
    if layout.sign_is_open && straddles_sign {
        drop(map);
        return read_as(&RawLayout::find(input, options, Effort::Thorough)?, input, options);
    }
    Ok(map)
}

pub(super) fn describe(input: &Input, options: &mut ReadOptions) -> Result<Header> {
    let effort =
        if options.size.is_some() && options.format.is_some() { Effort::Glance } else { Effort::Thorough };
    let layout = RawLayout::find(input, options, effort)?;
    let header = header(&layout, options);
    (options.size, options.format) = (Some(layout.size), Some(layout.format));
    Ok(header)
}

fn read_as(layout: &RawLayout, input: &Input, options: &ReadOptions) -> Result<Heightmap> {
    Assembler::new(header(layout, options), options)?.read_rows(input, 0, layout.format.order())
}

fn header(layout: &RawLayout, options: &ReadOptions) -> Header {
    let guesses = Vec::from_iter(layout.guess(options));
    Header { guesses, ..Header::new("headerless", layout.size, layout.format.sample()) }
}
