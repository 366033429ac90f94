//! What the program draws into, and how it ends and reads a frame there.

use glam::UVec2;
use glow::HasContext;

use super::capabilities::{has_extension, is_beyond_es2};
use super::gpu::{GlError, Gpu};
use crate::mipmaps::Rgba;
use crate::terrain::Grid;

/// Somewhere to draw with no window, bound from the moment that it is made.
pub(crate) struct Offscreen {
    size: UVec2,
    drawn: Framebuffer,
    /// Where the samples of a multisampled frame are averaged to be read.
    resolved: Option<Framebuffer>,
}

struct Framebuffer {
    gpu: Gpu,
    name: glow::Framebuffer,
    attachments: Vec<glow::Renderbuffer>,
}

impl Offscreen {
    /// `samples` must be at most [`Gpu::most_samples`].
    pub fn new(gpu: &Gpu, size: UVec2, samples: u8) -> Result<Self, GlError> {
        gpu.admit_target(size)?;
        let gl = gpu.gl();

        let best = |extension, fine, plain| {
            if is_beyond_es2(gl) || has_extension(gl, extension) { fine } else { plain }
        };
        let colour = (glow::COLOR_ATTACHMENT0, best("OES_rgb8_rgba8", glow::RGBA8, glow::RGB565));
        let depth =
            (glow::DEPTH_ATTACHMENT, best("OES_depth24", glow::DEPTH_COMPONENT24, glow::DEPTH_COMPONENT16));
        let resolved = (samples > 1).then(|| Framebuffer::new(gpu, size, 1, &[colour])).transpose()?;
        Ok(Self { size, resolved, drawn: Framebuffer::new(gpu, size, samples, &[colour, depth])? })
    }

    /// Makes the frame readable, and spares a tiling GPU from writing its depth back to memory.
    pub fn finish_frame(&self) {
        let gpu = &self.drawn.gpu;
        let [width, height] = self.size.as_ivec2().to_array();
        gpu.discard(&[glow::DEPTH_ATTACHMENT]);
        if let Some(resolved) = &self.resolved {
            let bind = |read: &Framebuffer, draw: &Framebuffer| {
                // SAFETY: the context is current, and one that can multisample has these two targets.
                unsafe {
                    gpu.gl().bind_framebuffer(glow::READ_FRAMEBUFFER, Some(read.name));
                    gpu.gl().bind_framebuffer(glow::DRAW_FRAMEBUFFER, Some(draw.name));
                }
            };
            bind(&self.drawn, resolved);
            // SAFETY: the context is current, and one that can multisample can blit.
            unsafe {
                gpu.gl().blit_framebuffer(
                    0,
                    0,
                    width,
                    height,
                    0,
                    0,
                    width,
                    height,
                    glow::COLOR_BUFFER_BIT,
                    glow::NEAREST,
                )
            };
            bind(resolved, &self.drawn);
        }
    }
}

impl Framebuffer {
    /// Each of the `attachments` is an attachment point, and the format of the renderbuffer to make for it.
    fn new(gpu: &Gpu, size: UVec2, samples: u8, attachments: &[(u32, u32)]) -> Result<Self, GlError> {
        let gl = gpu.gl();
        let [width, height] = size.as_ivec2().to_array();
        // SAFETY: the context is current, and no call is given memory.
        unsafe {
            let name = gl.create_framebuffer().map_err(GlError::Driver)?;
            let mut framebuffer = Self { gpu: gpu.clone(), name, attachments: Vec::new() };
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(name));
            for &(place, format) in attachments {
                let buffer = gl.create_renderbuffer().map_err(GlError::Driver)?;
                framebuffer.attachments.push(buffer);
                gl.bind_renderbuffer(glow::RENDERBUFFER, Some(buffer));
                match samples {
                    ..=1 => gl.renderbuffer_storage(glow::RENDERBUFFER, format, width, height),
                    _ => gl.renderbuffer_storage_multisample(
                        glow::RENDERBUFFER,
                        samples.into(),
                        format,
                        width,
                        height,
                    ),
                }
                gl.framebuffer_renderbuffer(glow::FRAMEBUFFER, place, glow::RENDERBUFFER, Some(buffer));
            }
            gpu.check()?;
            match gl.check_framebuffer_status(glow::FRAMEBUFFER) {
                glow::FRAMEBUFFER_COMPLETE => Ok(framebuffer),
                status => Err(GlError::Driver(format!("the framebuffer is incomplete ({status:#06x})"))),
            }
        }
    }
}

impl Drop for Framebuffer {
    fn drop(&mut self) {
        // SAFETY: the context is current, and these objects are this value's own.
        unsafe {
            self.gpu.gl().delete_framebuffer(self.name);
            for &buffer in &self.attachments {
                self.gpu.gl().delete_renderbuffer(buffer);
            }
        }
    }
}

impl Gpu {
    /// The most samples that a pixel of an [`Offscreen`] can have.
    pub(crate) fn most_samples(&self) -> u8 {
        let gl = self.gl();
        let can_multisample = gl.version().major >= 3 || has_extension(gl, "ARB_framebuffer_object");
        // SAFETY: the context is current, and has this parameter, which is one integer.
        let most = can_multisample.then(|| unsafe { gl.get_parameter_i32(glow::MAX_SAMPLES) });
        most.map_or(1, |most| most.clamp(1, 64) as u8)
    }

    /// The samples in a pixel of the framebuffer that is bound.
    pub(crate) fn samples(&self) -> u8 {
        // SAFETY: the context is current, and every one has this parameter, which is one integer.
        unsafe { self.gl().get_parameter_i32(glow::SAMPLES) }.clamp(1, 64) as u8
    }

    /// Colours are sRGB already, and OpenGL ES encodes them again in any window that is able to.
    pub(crate) fn turn_off_srgb_encoding(&self) {
        if has_extension(self.gl(), "EXT_sRGB_write_control") {
            // SAFETY: the context is current, and has this switch.
            unsafe { self.gl().disable(glow::FRAMEBUFFER_SRGB) };
        }
    }

    pub(crate) fn admit_target(&self, size: UVec2) -> Result<(), GlError> {
        let most = self.capabilities().max_target_side;
        if size.max_element() <= most {
            return Ok(());
        }
        Err(GlError::Beyond(format!("room for a {}x{} picture: its limit is {most}x{most}", size.x, size.y)))
    }

    /// Spares a tiling GPU from writing a window's depth back to memory.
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
