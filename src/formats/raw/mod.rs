//! Headerless files: .raw, .r16 and .r32.

mod layout;
mod roughness;
mod write;

use std::fmt;

use super::canvas::Canvas;
use super::error::Result;
use super::header::Header;
use super::input::Input;
use super::sample::{ByteOrder, Sample};
use super::{Heightmap, ReadOptions};
use layout::Layout;
use roughness::Effort;
pub(super) use write::{write_r16, write_r32};

/// The samples of a headerless file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "app", derive(clap::ValueEnum))]
#[expect(missing_docs, reason = "the names say it all")]
pub enum RawFormat {
    U8,
    U16le,
    U16be,
    I16le,
    I16be,
    F32le,
    F32be,
}

impl RawFormat {
    /// In order of preference, for ties.
    const ALL: [Self; 7] =
        [Self::U8, Self::U16le, Self::I16le, Self::U16be, Self::I16be, Self::F32le, Self::F32be];

    fn sample(self) -> Sample {
        match self {
            Self::U8 => Sample::U8,
            Self::U16le | Self::U16be => Sample::U16,
            Self::I16le | Self::I16be => Sample::I16,
            Self::F32le | Self::F32be => Sample::F32,
        }
    }

    fn order(self) -> ByteOrder {
        if matches!(self, Self::U16be | Self::I16be | Self::F32be) {
            ByteOrder::Big
        } else {
            ByteOrder::Little
        }
    }

    fn bytes(self) -> u64 {
        self.sample().bytes() as u64
    }
}

impl fmt::Display for RawFormat {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

pub(super) fn read(input: &Input, options: &ReadOptions) -> Result<Heightmap> {
    Layout::check_size(input, options)?;
    let layout = Layout::find(input, options, Effort::Glance)?;
    let map = read_as(&layout, input, options)?;
    // A glance can miss a small patch below sea level, which unsigned samples would turn into a tower.
    let straddles_sign = map.range.is_some_and(|range| range.low < 32768.0 && range.high >= 32768.0);
    if layout.sign_is_open && straddles_sign {
        drop(map);
        return read_as(&Layout::find(input, options, Effort::Thorough)?, input, options);
    }
    Ok(map)
}

pub(super) fn describe(input: &Input, options: &mut ReadOptions) -> Result<Header> {
    let effort =
        if options.size.is_some() && options.format.is_some() { Effort::Glance } else { Effort::Thorough };
    let layout = Layout::find(input, options, effort)?;
    let header = header(&layout, options);
    (options.size, options.format) = (Some(layout.size), Some(layout.format));
    Ok(header)
}

fn read_as(layout: &Layout, input: &Input, options: &ReadOptions) -> Result<Heightmap> {
    Canvas::new(header(layout, options), options)?.read_rows(input, 0, layout.format.order())
}

fn header(layout: &Layout, options: &ReadOptions) -> Header {
    let guesses = Vec::from_iter(layout.guess(options));
    Header { guesses, ..Header::new("headerless", layout.size, layout.format.sample()) }
}
