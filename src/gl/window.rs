//! How the program sets up a window, or what stands in for one, and how it ends and reads a frame there.

use glam::UVec2;
use glow::HasContext;

use super::capabilities::has_extension;
use super::gpu::{GlError, Gpu};
use crate::mipmaps::Rgba;
use crate::terrain::Grid;

impl Gpu {
    /// Colours are sRGB already, and OpenGL ES encodes them again in any window that is able to.
    pub(crate) fn turn_off_srgb_encoding(&self) {
        if has_extension(self.gl(), "EXT_sRGB_write_control") {
            // SAFETY: the context is current, and has this switch.
            unsafe { self.gl().disable(glow::FRAMEBUFFER_SRGB) };
        }
    }

    /// Spares a tiling GPU from writing a window's depth back to memory.
    pub(crate) fn discard_window_depth(&self) {
        self.discard(&[glow::DEPTH, glow::STENCIL]);
    }

    /// Waits until the GPU has drawn the frame. Unlike `glFinish`, reading a pixel works on every driver.
    pub(crate) fn wait(&self) -> Result<(), GlError> {
        self.read_into(UVec2::ONE, &mut [0; 4]);
        self.check()
    }

    /// The frame, top row first.
    pub(crate) fn read_picture(&self, size: UVec2) -> Result<Grid<Rgba>, GlError> {
        let mut upside_down = Grid::from_fn(size, |_| [0; 4]);
        self.read_into(size, upside_down.values_mut().as_flattened_mut());
        self.check()?;
        Ok(Grid::from_fn(size, |at| upside_down[at.with_y(size.y - 1 - at.y)]))
    }

    fn read_into(&self, size: UVec2, bytes: &mut [u8]) {
        assert_eq!(bytes.len(), size.x as usize * size.y as usize * size_of::<Rgba>());
        let [width, height] = size.as_ivec2().to_array();
        let pixels = glow::PixelPackData::Slice(Some(bytes));
        // SAFETY: the context is current, and the slice is the size of the pixels asked for.
        unsafe { self.gl().read_pixels(0, 0, width, height, glow::RGBA, glow::UNSIGNED_BYTE, pixels) };
    }
}
