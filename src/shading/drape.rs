//! The user's picture, draped over the whole map.

use glam::UVec2;
use image::imageops::{self, FilterType};
use image::{ImageBuffer, Rgba};

use crate::gl::{self, GlError, Gpu, Mipmaps, Texture};
use crate::terrain::Grid;

/// The size at which a picture fits the device and `most_bytes`: its own if it can.
pub(crate) fn fitted_size(gpu: &Gpu, picture: &Grid<gl::Rgba>, most_bytes: u64) -> UVec2 {
    let capabilities = gpu.capabilities();
    let mut size = picture.size().min(UVec2::splat(capabilities.max_texture_side));
    if !capabilities.mipmaps_of_any_size {
        size = size.map(|side| side.next_power_of_two());
    }
    while Mipmaps::bytes(size) > most_bytes && size != UVec2::ONE {
        size = (size / 2).max(UVec2::ONE);
    }
    size
}

pub(crate) fn upload_drape(gpu: &Gpu, picture: &Grid<gl::Rgba>, size: UVec2) -> Result<Texture, GlError> {
    let fitted = if size == picture.size() { picture.clone() } else { resized(picture, size) };
    Texture::mipmapped(gpu, &Mipmaps::new(fitted))
}

fn resized(picture: &Grid<gl::Rgba>, size: UVec2) -> Grid<gl::Rgba> {
    let [width, height] = picture.size().to_array();
    let image = ImageBuffer::<Rgba<u8>, _>::from_raw(width, height, picture.values().as_flattened())
        .expect("a grid is as long as its size says");
    let resized = imageops::resize(&image, size.x, size.y, FilterType::Triangle);
    Grid::from_fn(size, |at| resized.get_pixel(at.x, at.y).0)
}
