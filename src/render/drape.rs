//! The user's pictures: one over the whole map, which the GPU can hold, or imagery, which is baked in.

use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3Swizzles, Vec4};

use super::error::RenderError;
use crate::bake::{Imagery, Paint, StretchedPicture, is_opaque};
use crate::gl::{Gpu, Mipmaps, Rgba, Texture};
use crate::memory::can_allocate;
use crate::terrain::{Grid, Land, coordinates};

#[derive(Clone)]
pub(super) enum Drape {
    /// Opaque.
    Picture(Arc<Grid<Rgba>>),
    Baked(Option<Arc<dyn Imagery>>),
}

impl Drape {
    pub fn of_picture(picture: Arc<Grid<Rgba>>, land: &Land) -> Result<Self, RenderError> {
        if picture.values().is_empty() {
            Err(RenderError::Invalid("the texture has no pixels"))
        } else if is_opaque(&picture) {
            Ok(Self::Picture(picture))
        } else {
            admit(Mipmaps::bytes(picture.size()))?;
            Ok(Self::Baked(Some(stretched(picture, land))))
        }
    }

    /// A picture as a texture of this size, or with no size, as paint to bake in.
    pub fn prepare(
        &self,
        gpu: &Gpu,
        land: &Land,
        size: Option<UVec2>,
    ) -> Result<(Option<Texture>, Paint), RenderError> {
        let picture = match self {
            Self::Picture(picture) => picture.clone(),
            Self::Baked(imagery) => return Ok((None, Paint::Baked(imagery.clone()))),
        };
        let own_bytes = size_of_val(picture.values()) as u64;
        admit(size.filter(|&size| size != picture.size()).map_or(own_bytes / 3, Mipmaps::bytes))?;
        let Some(size) = size else { return Ok((None, Paint::Baked(Some(stretched(picture, land))))) };
        let fitted = if size == picture.size() { picture } else { resized(&picture, size).into() };
        Ok((Some(Texture::mipmapped(gpu, &Mipmaps::new(fitted))?), Paint::Elsewhere))
    }
}

fn stretched(picture: Arc<Grid<Rgba>>, land: &Land) -> Arc<dyn Imagery> {
    Arc::new(StretchedPicture::new(picture, land.bounds().size().xz()))
}

fn admit(bytes: u64) -> Result<(), RenderError> {
    if can_allocate(bytes) { Ok(()) } else { Err(RenderError::OutOfMemory(bytes)) }
}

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
