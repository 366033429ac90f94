//! Headerless files: .raw, .r16 and .r32.

mod layout;
mod roughness;

use std::io::BufRead;

use glam::UVec2;
use serde_json::Value;

use self::layout::RawLayout;
use self::roughness::Effort;
use crate::formats::map::{ByteOrder, Header, Input, ReadOptions, Reading, Result, limits};

pub(super) fn open(input: &Input, options: &ReadOptions) -> Result<Reading> {
    let options = &ReadOptions { size: options.size.or_else(|| size_beside(input)), ..options.clone() };
    let mut layout = RawLayout::find(input, options, Effort::Glance)?;
    // A glance can miss a small patch below sea level, which unsigned samples would turn into a tower.
    if layout.sign_is_open
        && (limits::check_size(layout.size).is_err() || has_top_bit(input, layout.format.order())?)
    {
        layout = RawLayout::find(input, options, Effort::Thorough)?;
    }
    let header = Header {
        guesses: Vec::from_iter(layout.guess(options)),
        raw_format: Some(layout.format),
        ..Header::new("headerless", layout.size, layout.format.sample())
    };
    Ok(Reading::rows(header, input, 0, layout.format.order()))
}

/// Refuses a file that is too large to read whole, before its layout is searched for.
pub(super) fn check_size(input: &Input, options: &ReadOptions) -> Result<()> {
    RawLayout::check_size(input, options)
}

/// The size in the .json that Unreal Engine keeps beside a heightmap, if that fits this file.
pub(crate) fn size_beside(input: &Input) -> Option<UVec2> {
    let json: Value = serde_json::from_str(&input.beside("json")?.side_text().ok()?).ok()?;
    let count = |name| Some(json[name].as_f64()? as u32);
    let size = UVec2::new(count("width")?, count("height")?);
    let bits = count("bbp").or(count("bpp")).unwrap_or(16);
    (limits::area(size).checked_mul(u64::from(bits / 8)) == Some(input.length)).then_some(size)
}

/// Whether any 16-bit sample has it.
fn has_top_bit(input: &Input, order: ByteOrder) -> Result<bool> {
    let mut file = input.buffered();
    let mut high = usize::from(order == ByteOrder::Little);
    while let bytes @ [_, ..] = file.fill_buf()? {
        if bytes.iter().skip(high).step_by(2).fold(0, |bits, byte| bits | byte) >= 0x80 {
            return Ok(true);
        }
        let count = bytes.len();
        high = (high + count) % 2;
        file.consume(count);
    }
    Ok(false)
}
