//! The user's picture, draped over the whole map.

use std::sync::Arc;

use glam::{UVec2, Vec2, Vec4};

use crate::gl::{GlError, Gpu, Mipmaps, Rgba, Texture};
use crate::terrain::{Grid, coordinates};

/// The size at which a picture fits the device and `most_bytes`: its own if it can.
pub(crate) fn fitted_size(gpu: &Gpu, picture: UVec2, most_bytes: u64) -> UVec2 {
    let capabilities = gpu.capabilities();
    let mut size = picture.min(UVec2::splat(capabilities.max_texture_side));
    if !capabilities.mipmaps_of_any_size {
        size = size.map(|side| side.next_power_of_two());
    }
    while Mipmaps::bytes(size) > most_bytes && size != UVec2::ONE {
        size = (size / 2).max(UVec2::ONE);
    }
    size
}

pub(crate) fn upload_drape(gpu: &Gpu, picture: &Arc<Grid<Rgba>>, size: UVec2) -> Result<Texture, GlError> {
    let fitted = if size == picture.size() { picture.clone() } else { resized(picture, size).into() };
    Texture::mipmapped(gpu, &Mipmaps::new(fitted))
}

/// Each texel is the mean of enough bilinear taps to cover its part of the picture. It needs no memory but the result.
fn resized(picture: &Grid<Rgba>, size: UVec2) -> Grid<Rgba> {
    let footprint = picture.size().as_vec2() / size.as_vec2();
    let taps = (footprint / 2.0).ceil();
    Grid::from_fn(size, |at| {
        let colours = coordinates(taps.as_uvec2()).map(|tap| {
            let place = (at.as_vec2() + (tap.as_vec2() + 0.5) / taps) * footprint - 0.5;
            picture.interpolated_as(place.max(Vec2::ZERO), |texel| Vec4::from(texel.map(f32::from)))
        });
        (colours.sum::<Vec4>() / taps.element_product() + 0.5).to_array().map(|channel| channel as u8)
    })
}
