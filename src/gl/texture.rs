//! Textures, in the formats that OpenGL ES 2.0 has.

use glam::UVec2;
use glow::HasContext;

use super::gpu::Holding;
use super::{Api, GlError, Gpu};
use crate::terrain::Grid;

/// Red, green, blue and alpha.
pub(crate) type Rgba = [u8; 4];

/// An image and its ever smaller copies. Made without GL, so that a worker thread can do it.
pub(crate) struct Mipmaps(Vec<Grid<Rgba>>);

impl Mipmaps {
    pub fn new(image: Grid<Rgba>) -> Self {
        let smaller = |image: &Grid<Rgba>| (image.size() != UVec2::ONE).then(|| halve(image));
        Self(std::iter::successors(Some(image), smaller).collect())
    }

    /// The bytes that the mipmaps of an image of this size take.
    pub fn bytes(size: UVec2) -> u64 {
        let sizes = std::iter::successors(Some(size), |&size| (size != UVec2::ONE).then(|| half(size)));
        sizes.map(|size| size.as_u64vec2().element_product() * size_of::<Rgba>() as u64).sum()
    }

    pub fn size(&self) -> UVec2 {
        self.0[0].size()
    }
}

fn half(size: UVec2) -> UVec2 {
    (size / 2).max(UVec2::ONE)
}

fn halve(image: &Grid<Rgba>) -> Grid<Rgba> {
    let (size, half_size) = (image.size(), half(image.size()));
    Grid::from_fn(half_size, |at| {
        // Spreads an odd row or column over the image, so that it does not drift to one side.
        let first = (at * size + half_size / 2) / half_size;
        let last = (first + 1).min(size - 1);
        let texels = [first, first.with_x(last.x), first.with_y(last.y), last].map(|at| image[at]);
        std::array::from_fn(|channel| {
            ((texels.iter().map(|texel| u16::from(texel[channel])).sum::<u16>() + 2) / 4) as u8
        })
    })
}

/// A texture that clamps at its edges.
pub(crate) struct Texture {
    name: glow::Texture,
    holding: Holding,
}

impl Texture {
    /// A picture, filtered smoothly at every distance.
    pub fn mipmapped(gpu: &Gpu, mipmaps: &Mipmaps) -> Result<Self, GlError> {
        let size = mipmaps.size();
        if !(gpu.capabilities().mipmaps_of_any_size || size.x.is_power_of_two() && size.y.is_power_of_two()) {
            return Err(GlError::Beyond(format!("mipmaps for a {}x{} texture", size.x, size.y)));
        }
        Self::new(gpu, &mipmaps.0, [glow::RGBA; 2], [glow::LINEAR_MIPMAP_LINEAR, glow::LINEAR])
    }

    /// A picture shown texel for texel.
    #[cfg(feature = "app")]
    pub fn crisp(gpu: &Gpu, image: &Grid<Rgba>) -> Result<Self, GlError> {
        Self::new(gpu, std::slice::from_ref(image), [glow::RGBA; 2], [glow::NEAREST; 2])
    }

    /// Two bytes a texel, unfiltered, which shaders read with the swizzle `TWO_CHANNELS`.
    pub fn byte_pairs(gpu: &Gpu, image: &Grid<[u8; 2]>) -> Result<Self, GlError> {
        let formats = match gpu.capabilities().api {
            Api::Core => [glow::RG8, glow::RG],
            Api::Gles | Api::Gl => [glow::LUMINANCE_ALPHA; 2],
        };
        Self::new(gpu, std::slice::from_ref(image), formats, [glow::NEAREST; 2])
    }

    /// `format` must have `N` channels.
    fn new<const N: usize>(
        gpu: &Gpu,
        levels: &[Grid<[u8; N]>],
        [internal_format, format]: [u32; 2],
        [minify, magnify]: [u32; 2],
    ) -> Result<Self, GlError> {
        let (gl, size) = (gpu.gl(), levels[0].size());
        if size.max_element() > gpu.capabilities().max_texture_side {
            return Err(GlError::Beyond(format!("{}x{} textures", size.x, size.y)));
        }
        // SAFETY: the context is current.
        let name = unsafe { gl.create_texture() }.map_err(GlError::Driver)?;
        let bytes = levels.iter().map(|level| size_of_val(level.values()) as u64).sum();
        let texture = Self { name, holding: Holding::new(gpu, bytes) };
        texture.bind(0);
        // SAFETY: the context is current. Rows are unpadded, so GL reads exactly each level's bytes.
        unsafe {
            gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, N as i32);
            for (number, level) in (0..).zip(levels) {
                let [width, height] = level.size().as_ivec2().to_array();
                let texels = glow::PixelUnpackData::Slice(Some(level.values().as_flattened()));
                let (internal, kind) = (internal_format as i32, glow::UNSIGNED_BYTE);
                gl.tex_image_2d(glow::TEXTURE_2D, number, internal, width, height, 0, format, kind, texels);
            }
            for (parameter, value) in [
                (glow::TEXTURE_MIN_FILTER, minify),
                (glow::TEXTURE_MAG_FILTER, magnify),
                (glow::TEXTURE_WRAP_S, glow::CLAMP_TO_EDGE),
                (glow::TEXTURE_WRAP_T, glow::CLAMP_TO_EDGE),
            ] {
                gl.tex_parameter_i32(glow::TEXTURE_2D, parameter, value as i32);
            }
        }
        gpu.check()?;
        Ok(texture)
    }

    pub fn bind(&self, unit: u32) {
        let gl = self.holding.gpu.gl();
        // SAFETY: the context is current, and the texture is alive.
        unsafe {
            gl.active_texture(glow::TEXTURE0 + unit);
            gl.bind_texture(glow::TEXTURE_2D, Some(self.name));
        }
    }
}

impl Drop for Texture {
    fn drop(&mut self) {
        // SAFETY: the context is current, and the texture is this value's own.
        unsafe { self.holding.gpu.gl().delete_texture(self.name) };
    }
}
