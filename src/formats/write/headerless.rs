//! Writing .r16 and .r32, both little-endian.

use std::io::{self, Write};

use super::levels::Levels;
use super::losses::ExportLosses;
use crate::formats::map::{Heightmap, Progress, RawFormat, fill_voids};

pub fn write_r16(
    file: impl Write,
    levels: Levels,
    map: &mut Heightmap,
    progress: &Progress,
) -> io::Result<ExportLosses> {
    let lost = levels.losses(map);
    fill_voids(&mut map.samples);
    write_rows(file, map, progress, |height| levels.nearest(height).to_le_bytes())?;
    Ok(ExportLosses { layout: Some(layout(map, RawFormat::U16le)), filled_voids: map.voids > 0, ..lost })
}

/// Voids are NaN.
pub fn write_r32(file: impl Write, map: &Heightmap, progress: &Progress) -> io::Result<ExportLosses> {
    write_rows(file, map, progress, f32::to_le_bytes)?;
    // Heights from 0 to 1 would be taken for shares of an unknown range.
    let within_one = map.range.is_some_and(|range| range.low >= 0.0 && range.high <= 1.0);
    let range = (within_one && map.holds_heights()).then_some([0.0, 1.0]);
    Ok(ExportLosses { layout: Some(layout(map, RawFormat::F32le)), range, ..ExportLosses::default() })
}

fn write_rows<const N: usize>(
    mut file: impl Write,
    map: &Heightmap,
    progress: &Progress,
    encode: impl Fn(f32) -> [u8; N],
) -> io::Result<()> {
    map.rows(progress).flatten().try_for_each(|&height| file.write_all(&encode(height)))
}

fn layout(map: &Heightmap, format: RawFormat) -> String {
    format!("--size {}x{} --format {format}", map.samples.size().x, map.samples.size().y)
}
