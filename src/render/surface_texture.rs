//! A surface texture on the GPU.

use glam::DVec2;

use crate::bake::{BakedSurface, SurfaceLayout};
use crate::gl::{GlError, Gpu, Texture};

pub(crate) struct SurfaceTexture {
    pub(crate) layout: SurfaceLayout,
    pub(crate) texture: Texture,
}

impl SurfaceTexture {
    pub fn new(gpu: &Gpu, baked: &BakedSurface) -> Result<Self, GlError> {
        Ok(Self { layout: baked.layout, texture: Texture::mipmapped(gpu, &baked.mipmaps)? })
    }

    /// The texture coordinates of a sample are the sample times the first, plus the second.
    pub(crate) fn window(&self) -> (DVec2, DVec2) {
        let texels = self.layout.texels.as_dvec2();
        let per_sample = (texels * self.layout.step()).recip();
        (per_sample, 0.5 / texels - self.layout.region.first.as_dvec2() * per_sample)
    }
}
