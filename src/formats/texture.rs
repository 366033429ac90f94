//! Images to drape over a map.

use std::path::Path;

use glam::UVec2;
use image::ImageFormat;

use super::error::{ReadError, Result};
use super::input::Input;
use super::{Window, picture};
use crate::Grid;

/// Reads a JPEG or PNG that covers a whole map, and keeps the part over `window`: RGBA, top row north.
pub fn read_texture(path: &Path, window: Window) -> Result<Grid<[u8; 4]>> {
    let input = Input::open(path)?;
    let Ok(format @ (ImageFormat::Jpeg | ImageFormat::Png)) = image::guess_format(&input.head(16)?) else {
        return Err(ReadError::unsupported(
            "a texture that is neither JPEG nor PNG",
            "save it as one of them",
        ));
    };
    let mut image = picture::decode(&input, format)?;
    let whole = UVec2::new(image.width(), image.height());

    // The image's edges lie on the map's first and last samples.
    let texels_a_cell = whole.as_dvec2() / (window.whole - 1).max(UVec2::ONE).as_dvec2();
    let texel = |sample: UVec2| (sample.as_dvec2() * texels_a_cell).round().as_uvec2();
    let first = texel(window.region.first).min(whole - 1);
    let size = texel(window.region.last).clamp(first + 1, whole) - first;
    if size != whole {
        image = image.crop_imm(first.x, first.y, size.x, size.y);
    }
    let bytes = image.into_rgba8().into_raw();
    let texels = bytemuck::try_cast_vec(bytes).unwrap_or_else(|(_, bytes)| bytes.as_chunks().0.to_vec());
    Grid::new(size, texels).ok_or_else(|| ReadError::damaged("pixels are missing"))
}
