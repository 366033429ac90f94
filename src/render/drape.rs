//! The user's pictures: one over the whole map, which the GPU can hold, or imagery and layers, which are baked in.

use std::sync::Arc;

use glam::{UVec2, Vec2, Vec4};

use super::error::RenderError;
use crate::bake::{Imagery, Paint, Painting, Splat, is_opaque};
use crate::gl::{Gpu, Mipmaps, Rgba, Texture};
use crate::memory::can_allocate;
use crate::terrain::{Grid, Land, coordinates};

/// What lies on the land, the lowest first.
#[derive(Clone, Default)]
pub struct Paints {
    /// An RGBA picture over the whole land, top row north. The ground shows where it is transparent.
    pub picture: Option<Arc<Grid<[u8; 4]>>>,
    /// Pictures of any size that are read as they come into view, or a [`Painting`].
    pub imagery: Option<Arc<dyn Imagery>>,
    /// The user's own ground.
    pub splat: Option<Arc<Splat>>,
}

#[derive(Default)]
pub(super) struct Drape {
    /// One that is opaque, with nothing over it, and so could be held by the GPU.
    picture: Option<Arc<Grid<Rgba>>>,
    /// All the rest.
    pub baked: Vec<Arc<dyn Imagery>>,
    pub splat: Option<Arc<Splat>>,
    /// Whether there is any but the splat.
    pub is_pictured: bool,
}

impl Drape {
    pub fn new(Paints { picture, imagery, splat }: Paints, land: &Land) -> Result<Self, RenderError> {
        if picture.as_ref().is_some_and(|picture| picture.values().is_empty()) {
            return Err(RenderError::Invalid("the texture has no pixels"));
        }
        let is_pictured = picture.is_some() || imagery.is_some();
        let mut baked =
            Vec::from_iter(imagery.into_iter().chain(splat.clone().map(|splat| splat as Arc<dyn Imagery>)));
        let whole = picture.clone().filter(|picture| baked.is_empty() && is_opaque(picture));
        if let Some(picture) = picture.filter(|_| whole.is_none()) {
            admit(Mipmaps::bytes(picture.size()))?;
            baked.splice(..0, Painting::of_photo(picture, land));
        }
        Ok(Self { picture: whole, baked, splat, is_pictured })
    }

    pub fn picture_size(&self) -> Option<UVec2> {
        self.picture.as_ref().map(|picture| picture.size())
    }

    /// With the picture as a texture of this size, or with no size, as paint to bake in.
    pub fn prepare(
        &self,
        gpu: &Gpu,
        land: &Land,
        size: Option<UVec2>,
    ) -> Result<(Option<Texture>, Paint), RenderError> {
        let Some(picture) = &self.picture else { return Ok((None, Paint::Baked(self.baked.clone()))) };
        admit(
            size.filter(|&size| size != picture.size())
                .map_or(Mipmaps::bytes(picture.size()) / 4, Mipmaps::bytes),
        )?;
        Ok(match size {
            Some(size) => {
                (Some(Texture::mipmapped(gpu, &Mipmaps::new(resized(picture, size)))?), Paint::Elsewhere)
            }
            None => (None, Paint::Baked(Painting::of_photo(picture.clone(), land).into_iter().collect())),
        })
    }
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
pub(super) fn resized(picture: &Arc<Grid<Rgba>>, size: UVec2) -> Arc<Grid<Rgba>> {
    if size == picture.size() {
        return picture.clone();
    }
    let footprint = picture.size().as_vec2() / size.as_vec2();
    let taps = (footprint / 2.0).ceil();
    Grid::from_fn(size, |at| {
        let colours = coordinates(taps.as_uvec2()).map(|tap| {
            let place = (at.as_vec2() + (tap.as_vec2() + 0.5) / taps) * footprint - 0.5;
            picture.interpolated_as(place.max(Vec2::ZERO), |texel| Vec4::from(texel.map(f32::from)))
        });
        (colours.sum::<Vec4>() / taps.element_product() + 0.5).to_array().map(|channel| channel as u8)
    })
    .into()
}
