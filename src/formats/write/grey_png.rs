//! Writing a 16-bit grey PNG.

use std::io;
use std::io::Write;

use glam::UVec2;
use png::{BitDepth, ColorType, Encoder};

use super::levels::Levels;
use super::losses::ExportLosses;
use crate::formats::map::{Heightmap, Progress, fill_voids};

/// Voids are transparent. They are filled as well, for programs that ignore alpha.
pub(super) fn write(
    file: impl Write,
    levels: Levels,
    map: &mut Heightmap,
    progress: &Progress,
) -> io::Result<ExportLosses> {
    let lost = levels.losses(map);
    let voids = (map.voids > 0).then(|| fill_voids(&mut map.samples));

    let mut encoder = Encoder::new(file, map.samples.size().x, map.samples.size().y);
    encoder.set_depth(BitDepth::Sixteen);
    encoder.set_color(if voids.is_some() { ColorType::GrayscaleAlpha } else { ColorType::Grayscale });
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer_with_size(1 << 16)?;
    let mut bytes = Vec::new();
    for (row, heights) in (0..).zip(map.rows(progress)) {
        bytes.clear();
        for (column, &height) in (0..).zip(heights) {
            bytes.extend(levels.nearest(height).to_be_bytes());
            if let Some(voids) = &voids {
                bytes.extend(if voids.contains(UVec2::new(column, row)) { [0; 2] } else { [u8::MAX; 2] });
            }
        }
        stream.write_all(&bytes)?;
    }
    stream.finish()?;
    writer.finish()?;
    Ok(lost)
}
