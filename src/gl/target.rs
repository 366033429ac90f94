//! What the program draws into, and how it starts, ends and reads a frame there.

use glam::{UVec2, Vec3};
use glow::HasContext;

use super::{Api, GlError, Gpu, Rgba};
use crate::terrain::Grid;

/// A framebuffer with colour and depth, bound from the moment that it is made.
pub(crate) struct Offscreen {
    gpu: Gpu,
    framebuffer: glow::Framebuffer,
    attachments: Vec<glow::Renderbuffer>,
}

impl Offscreen {
    pub fn new(gpu: &Gpu, size: UVec2) -> Result<Self, GlError> {
        gpu.admit_target(size)?;
        let gl = gpu.gl();
        let beyond_es2 = gpu.capabilities().api != Api::Gles || gl.version().major >= 3;
        let best = |extension, fine, plain| {
            if beyond_es2 || gl.supported_extensions().contains(extension) { fine } else { plain }
        };
        let colour = best("GL_OES_rgb8_rgba8", glow::RGBA8, glow::RGB565);
        let depth = best("GL_OES_depth24", glow::DEPTH_COMPONENT24, glow::DEPTH_COMPONENT16);
        // SAFETY: the context is current, and no call is given memory.
        unsafe {
            let framebuffer = gl.create_framebuffer().map_err(GlError::Driver)?;
            let mut target = Self { gpu: gpu.clone(), framebuffer, attachments: Vec::new() };
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
            for (attachment, format) in [(glow::COLOR_ATTACHMENT0, colour), (glow::DEPTH_ATTACHMENT, depth)] {
                let buffer = gl.create_renderbuffer().map_err(GlError::Driver)?;
                target.attachments.push(buffer);
                gl.bind_renderbuffer(glow::RENDERBUFFER, Some(buffer));
                gl.renderbuffer_storage(glow::RENDERBUFFER, format, size.x as i32, size.y as i32);
                gl.framebuffer_renderbuffer(glow::FRAMEBUFFER, attachment, glow::RENDERBUFFER, Some(buffer));
            }
            gpu.check()?;
            match gl.check_framebuffer_status(glow::FRAMEBUFFER) {
                glow::FRAMEBUFFER_COMPLETE => Ok(target),
                status => Err(GlError::Driver(format!("the framebuffer is incomplete ({status:#06x})"))),
            }
        }
    }

    /// Spares a tiling GPU from writing the frame's depth back to memory.
    pub fn discard_depth(&self) {
        self.gpu.discard(&[glow::DEPTH_ATTACHMENT]);
    }
}

impl Drop for Offscreen {
    fn drop(&mut self) {
        // SAFETY: the context is current, and these objects are this value's own.
        unsafe {
            self.gpu.gl().delete_framebuffer(self.framebuffer);
            for &buffer in &self.attachments {
                self.gpu.gl().delete_renderbuffer(buffer);
            }
        }
    }
}

impl Gpu {
    pub(crate) fn admit_target(&self, size: UVec2) -> Result<(), GlError> {
        let most = self.capabilities().max_target_side;
        if size.max_element() <= most {
            return Ok(());
        }
        Err(GlError::Beyond(format!("room for a {}x{} picture: its limit is {most}x{most}", size.x, size.y)))
    }

    /// Clears everything in one call, which spares a tiling GPU from loading the last frame.
    pub(crate) fn start_frame(&self, size: UVec2, background: Vec3) {
        let gl = self.gl();
        // SAFETY: the context is current.
        unsafe {
            gl.viewport(0, 0, size.x as i32, size.y as i32);
            gl.clear_color(background.x, background.y, background.z, 1.0);
            gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT | glow::STENCIL_BUFFER_BIT);
        }
    }

    /// As [`Offscreen::discard_depth`], for a window.
    pub(crate) fn discard_window_depth(&self) {
        self.discard(&[glow::DEPTH, glow::STENCIL]);
    }

    fn discard(&self, attachments: &[u32]) {
        if let Some(discard) = self.entry_points().discard_framebuffer {
            // SAFETY: the context is current and has this function, which reads only the slice.
            unsafe { discard(glow::FRAMEBUFFER, attachments.len() as i32, attachments.as_ptr()) };
        }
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
