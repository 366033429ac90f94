//! Images to drape over a map.

use std::path::Path;

use glam::UVec2;

use super::bitmap;
use super::picture::Picture;
use crate::formats::map::{Input, ReadError, Result, Window, limits};
use crate::geo::Orientation;
use crate::terrain::{Grid, coordinates};

/// Reads a JPEG, PNG, WebP, BMP or TGA that covers a whole map, turned as its EXIF tags say, and keeps the part over
/// `window`: RGBA, top row north.
pub fn read_texture(path: &Path, window: Window) -> Result<Grid<[u8; 4]>> {
    let input = Input::open(path)?;
    let format = bitmap::format_of(&input)?.ok_or_else(|| {
        ReadError::unsupported("a picture that is not JPEG, PNG, WebP, BMP or TGA", "save it as one of them")
    })?;
    let Picture { size: stored, channels, bytes } = bitmap::decode_picture(&input, format, 4)?;
    let orientation = bitmap::orientation(&input, format)?;
    let whole = orientation.size(stored);
    let mut texels = turned(widened(bytes, channels), stored, orientation)?;

    // The image's edges lie on the map's first and last samples.
    let texels_a_cell = whole.as_dvec2() / (window.whole - 1).max(UVec2::ONE).as_dvec2();
    let texel = |sample: UVec2| (sample.as_dvec2() * texels_a_cell).round().as_uvec2();
    let first = texel(window.region.first).min(whole - 1);
    let size = (texel(window.region.last).max(first + 1) - first).min(whole - first.with_x(0));
    let start = first.as_usizevec2();
    let [width, rows] = size.as_usizevec2().to_array();
    for row in 0..rows {
        let from = (start.y + row) * whole.x as usize;
        // A window across the seam of a whole planet goes on at the first column.
        texels[from..][..whole.x as usize].rotate_left(start.x);
        texels.copy_within(from..from + width, row * width);
    }
    texels.truncate(width * rows);
    texels.shrink_to_fit();
    Grid::new(size, texels).ok_or_else(|| ReadError::damaged("pixels are missing"))
}

fn turned(texels: Vec<[u8; 4]>, size: UVec2, orientation: Orientation) -> Result<Vec<[u8; 4]>> {
    if orientation == Orientation::NORTH_FIRST {
        return Ok(texels);
    }
    let width = orientation.size(size).x as usize;
    let mut turned = limits::zeroed(limits::area(size))?;
    for (at, texel) in coordinates(size).zip(texels) {
        let to = orientation.apply(at, size).as_usizevec2();
        turned[to.y * width + to.x] = texel;
    }
    Ok(turned)
}

/// Turns pixels into RGBA where they lie, the last first. There must be four bytes for each.
fn widened(mut bytes: Vec<u8>, channels: usize) -> Vec<[u8; 4]> {
    for index in (0..bytes.len() / 4).rev() {
        let rgba = rgba_of(&bytes[index * channels..][..channels]);
        bytes[index * 4..][..4].copy_from_slice(&rgba);
    }
    bytemuck::cast_vec(bytes)
}

/// Makes RGBA from grey, grey and alpha, RGB or RGBA.
#[inline]
pub(super) fn rgba_of(pixel: &[u8]) -> [u8; 4] {
    match *pixel {
        [grey, alpha] => [grey, grey, grey, alpha],
        [red, green, blue] => [red, green, blue, 255],
        [red, green, blue, alpha] => [red, green, blue, alpha],
        _ => [pixel[0], pixel[0], pixel[0], 255],
    }
}
