//! Images to drape over a map.

use std::path::Path;

use glam::UVec2;
use image::ImageFormat;

use super::bitmap::decode_picture;
use super::picture::Picture;
use crate::formats::map::{Input, ReadError, Result, Window};
use crate::terrain::Grid;

/// Reads a JPEG or PNG that covers a whole map, and keeps the part over `window`: RGBA, top row north.
pub fn read_texture(path: &Path, window: Window) -> Result<Grid<[u8; 4]>> {
    let input = Input::open(path)?;
    let Ok(format @ (ImageFormat::Jpeg | ImageFormat::Png)) = image::guess_format(&input.head(16)?) else {
        return Err(ReadError::unsupported(
            "a texture that is neither JPEG nor PNG",
            "save it as one of them",
        ));
    };
    let Picture { size: whole, channels, bytes } = decode_picture(&input, format, 4)?;
    let mut texels = widened(bytes, channels);

    // The image's edges lie on the map's first and last samples.
    let texels_a_cell = whole.as_dvec2() / (window.whole - 1).max(UVec2::ONE).as_dvec2();
    let texel = |sample: UVec2| (sample.as_dvec2() * texels_a_cell).round().as_uvec2();
    let first = texel(window.region.first).min(whole - 1);
    let size = texel(window.region.last).clamp(first + 1, whole) - first;
    let (start, [width, rows]) = (first.as_usizevec2(), size.as_usizevec2().to_array());
    for row in 0..rows {
        let from = (start.y + row) * whole.x as usize + start.x;
        texels.copy_within(from..from + width, row * width);
    }
    texels.truncate(width * rows);
    texels.shrink_to_fit();
    Grid::new(size, texels).ok_or_else(|| ReadError::damaged("pixels are missing"))
}

/// Turns pixels into RGBA where they lie, the last first. There must be four bytes for each.
fn widened(mut bytes: Vec<u8>, channels: usize) -> Vec<[u8; 4]> {
    for index in (0..bytes.len() / 4).rev() {
        let rgba = rgba_of(&bytes[index * channels..][..channels]);
        bytes[index * 4..][..4].copy_from_slice(&rgba);
    }
    bytemuck::cast_vec(bytes)
}

/// From grey, grey and alpha, RGB or RGBA.
#[inline]
pub(super) fn rgba_of(pixel: &[u8]) -> [u8; 4] {
    match *pixel {
        [grey, alpha] => [grey, grey, grey, alpha],
        [red, green, blue] => [red, green, blue, 255],
        [red, green, blue, alpha] => [red, green, blue, alpha],
        _ => [pixel[0], pixel[0], pixel[0], 255],
    }
}
