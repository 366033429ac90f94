//! Textures, in the formats that OpenGL ES 2.0 has.

use std::borrow::Borrow;

use glam::UVec2;
use glow::HasContext;

use super::capabilities::Api;
use super::gpu::{Allocation, GlError, Gpu};
use crate::mipmaps::{Mipmaps, Rgba};
use crate::terrain::Grid;

const UNFILTERED: [u32; 3] = [glow::NEAREST, glow::NEAREST, glow::CLAMP_TO_EDGE];
const SMOOTH: [u32; 3] = [glow::LINEAR, glow::LINEAR, glow::CLAMP_TO_EDGE];

pub(crate) struct Texture {
    name: glow::Texture,
    format: u32,
    allocation: Allocation,
}

impl Texture {
    /// A picture, filtered smoothly at every distance.
    pub fn mipmapped(gpu: &Gpu, mipmaps: &Mipmaps) -> Result<Self, GlError> {
        let size = mipmaps.size();
        if !(gpu.capabilities().mipmaps_of_any_size || size.x.is_power_of_two() && size.y.is_power_of_two()) {
            return Err(GlError::Beyond(format!("mipmaps for a {}x{} texture", size.x, size.y)));
        }
        Self::new(
            gpu,
            &mipmaps.0,
            [glow::RGBA; 2],
            [glow::LINEAR_MIPMAP_LINEAR, glow::LINEAR, glow::CLAMP_TO_EDGE],
        )
    }

    /// A picture that repeats, read from one mipmap at a time, which costs half as much.
    pub fn tiling(gpu: &Gpu, mipmaps: &Mipmaps) -> Result<Self, GlError> {
        Self::new(gpu, &mipmaps.0, [glow::RGBA; 2], [glow::LINEAR_MIPMAP_NEAREST, glow::LINEAR, glow::REPEAT])
    }

    /// A picture that repeats, blended between its mipmaps.
    pub fn smoothly_tiling(gpu: &Gpu, mipmaps: &Mipmaps) -> Result<Self, GlError> {
        Self::new(gpu, &mipmaps.0, [glow::RGBA; 2], [glow::LINEAR_MIPMAP_LINEAR, glow::LINEAR, glow::REPEAT])
    }

    /// A picture shown texel for texel.
    pub fn crisp(gpu: &Gpu, image: &Grid<Rgba>) -> Result<Self, GlError> {
        Self::new(gpu, std::slice::from_ref(image), [glow::RGBA; 2], UNFILTERED)
    }

    /// A picture with no mipmaps.
    pub fn smooth(gpu: &Gpu, image: &Grid<Rgba>) -> Result<Self, GlError> {
        Self::new(gpu, std::slice::from_ref(image), [glow::RGBA; 2], SMOOTH)
    }

    /// Two bytes a texel, which shaders read with the swizzle `TWO_CHANNELS`.
    pub fn byte_pairs(gpu: &Gpu, image: &Grid<[u8; 2]>, is_smooth: bool) -> Result<Self, GlError> {
        let formats = match gpu.capabilities().api {
            Api::Core => [glow::RG8, glow::RG],
            Api::Gles | Api::Gl => [glow::LUMINANCE_ALPHA; 2],
        };
        Self::new(gpu, std::slice::from_ref(image), formats, if is_smooth { SMOOTH } else { UNFILTERED })
    }

    /// `format` must have `N` channels.
    fn new<const N: usize>(
        gpu: &Gpu,
        levels: &[impl Borrow<Grid<[u8; N]>>],
        [internal_format, format]: [u32; 2],
        [minify, magnify, wrap]: [u32; 3],
    ) -> Result<Self, GlError> {
        let levels: Vec<&Grid<_>> = levels.iter().map(Borrow::borrow).collect();
        let gl = gpu.gl();
        let size = levels[0].size();
        if size.max_element() > gpu.capabilities().max_texture_side {
            return Err(GlError::Beyond(format!("{}x{} textures", size.x, size.y)));
        }
        // SAFETY: the context is current.
        let name = unsafe { gl.create_texture() }.map_err(GlError::Driver)?;
        let bytes = levels.iter().map(|level| size_of_val(level.values()) as u64).sum();
        let texture = Self { name, format, allocation: Allocation::new(gpu, bytes) };
        texture.bind(0);
        gpu.unpack_tightly();
        gpu.forget_errors();
        // SAFETY: the context is current. Rows are unpadded, so GL reads exactly each level's bytes.
        unsafe {
            for (number, level) in (0..).zip(levels) {
                let [width, height] = level.size().as_ivec2().to_array();
                let texels = glow::PixelUnpackData::Slice(Some(level.values().as_flattened()));
                let internal = internal_format as i32;
                let kind = glow::UNSIGNED_BYTE;
                gl.tex_image_2d(glow::TEXTURE_2D, number, internal, width, height, 0, format, kind, texels);
            }
            for (parameter, value) in [
                (glow::TEXTURE_MIN_FILTER, minify),
                (glow::TEXTURE_MAG_FILTER, magnify),
                (glow::TEXTURE_WRAP_S, wrap),
                (glow::TEXTURE_WRAP_T, wrap),
            ] {
                gl.tex_parameter_i32(glow::TEXTURE_2D, parameter, value as i32);
            }
        }
        gpu.check()?;
        Ok(texture)
    }

    /// Replaces part of a picture, at each level from `top` down to where the part is one texel.
    pub fn replace_mipmapped(&mut self, top: u32, first: UVec2, part: &Mipmaps) -> Result<(), GlError> {
        (0..)
            .zip(&part.0)
            .try_for_each(|(level, image)| self.replace(top as i32 + level, first >> level, image))
    }

    /// Replaces part of one level.
    pub fn replace<const N: usize>(
        &mut self,
        level: i32,
        first: UVec2,
        part: &Grid<[u8; N]>,
    ) -> Result<(), GlError> {
        let gpu = &self.allocation.gpu;
        if N != if self.format == glow::RGBA { 4 } else { 2 } {
            return Err(GlError::Driver("a texture was given texels of another format".into()));
        }
        let [x, y] = first.as_ivec2().to_array();
        let [width, height] = part.size().as_ivec2().to_array();
        let texels = glow::PixelUnpackData::Slice(Some(part.values().as_flattened()));
        self.bind(0);
        gpu.unpack_tightly();
        gpu.forget_errors();
        // SAFETY: the context is current. Rows are unpadded and the format has `N` bytes, so GL reads the slice.
        unsafe {
            gpu.gl().tex_sub_image_2d(
                glow::TEXTURE_2D,
                level,
                x,
                y,
                width,
                height,
                self.format,
                glow::UNSIGNED_BYTE,
                texels,
            )
        };
        gpu.check()
    }

    pub fn bind(&self, unit: u32) {
        // SAFETY: the context is current.
        unsafe { self.allocation.gpu.gl().active_texture(glow::TEXTURE0 + unit) };
        self.bind_to_last_unit();
    }

    /// Takes the place of the texture that was bound last.
    pub fn bind_to_last_unit(&self) {
        // SAFETY: the context is current, and the texture is alive.
        unsafe { self.allocation.gpu.gl().bind_texture(glow::TEXTURE_2D, Some(self.name)) };
    }
}

impl Drop for Texture {
    fn drop(&mut self) {
        // SAFETY: the context is current, and the texture is this value's own.
        unsafe { self.allocation.gpu.gl().delete_texture(self.name) };
    }
}
