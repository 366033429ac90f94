//! Framebuffers to draw into in place of a window.

use glam::UVec2;
use glow::HasContext;

use super::capabilities::{has_extension, is_beyond_es2};
use super::gpu::{GlError, Gpu};

/// Somewhere to draw with no window, bound from the moment that it is made.
pub(crate) struct Offscreen {
    size: UVec2,
    drawn: Framebuffer,
    /// Where the samples of a multisampled frame are averaged to be read.
    resolved: Option<Framebuffer>,
}

/// Where an [`Offscreen`] keeps the colours of a finished frame.
#[derive(Clone, Copy)]
pub(crate) enum ColourStore {
    /// For reading back.
    #[cfg(feature = "app")]
    Renderbuffer,
    /// For drawing with.
    Texture,
}

struct Framebuffer {
    gpu: Gpu,
    name: glow::Framebuffer,
    size: UVec2,
    renderbuffers: Vec<glow::Renderbuffer>,
    texture: Option<glow::Texture>,
}

/// The framebuffer that was bound, and its scissor test. Dropping this brings both back.
pub(crate) struct SuspendedTarget {
    gpu: Gpu,
    framebuffer: Option<glow::Framebuffer>,
    has_scissor_test: bool,
}

impl Offscreen {
    /// `samples` must be at most [`Gpu::most_samples`].
    pub fn new(gpu: &Gpu, size: UVec2, samples: u8, store: ColourStore) -> Result<Self, GlError> {
        gpu.admit_target(size)?;
        gpu.forget_errors();
        let has = |extension| is_beyond_es2(gpu.gl()) || has_extension(gpu.gl(), extension);
        let colour_format = if has("OES_rgb8_rgba8") { glow::RGBA8 } else { glow::RGB565 };
        let depth_format = if has("OES_depth24") { glow::DEPTH_COMPONENT24 } else { glow::DEPTH_COMPONENT16 };

        let mut drawn = Framebuffer::new(gpu, size)?;
        match store {
            #[cfg(feature = "app")]
            ColourStore::Renderbuffer => drawn.add_renderbuffer(glow::COLOR_ATTACHMENT0, colour_format, 1)?,
            ColourStore::Texture => drawn.add_texture()?,
        }
        let mut resolved = None;
        if samples > 1 {
            drawn.check()?;
            resolved = Some(drawn);
            drawn = Framebuffer::new(gpu, size)?;
            drawn.add_renderbuffer(glow::COLOR_ATTACHMENT0, colour_format, samples)?;
        }
        drawn.add_renderbuffer(glow::DEPTH_ATTACHMENT, depth_format, samples)?;
        drawn.check()?;
        Ok(Self { size, drawn, resolved })
    }

    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Makes this the framebuffer that is drawn into.
    pub fn bind(&self) {
        self.drawn.bind();
    }

    /// Binds the finished frame to texture unit 0, if the store is [`ColourStore::Texture`].
    pub(super) fn bind_texture(&self) {
        self.resolved.as_ref().unwrap_or(&self.drawn).bind_texture();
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
    /// Leaves the new framebuffer bound, as the methods that add to it and check it need.
    fn new(gpu: &Gpu, size: UVec2) -> Result<Self, GlError> {
        // SAFETY: the context is current.
        let name = unsafe { gpu.gl().create_framebuffer() }.map_err(GlError::Driver)?;
        let framebuffer = Self { gpu: gpu.clone(), name, size, renderbuffers: Vec::new(), texture: None };
        framebuffer.bind();
        Ok(framebuffer)
    }

    fn add_renderbuffer(&mut self, attachment: u32, format: u32, samples: u8) -> Result<(), GlError> {
        let gl = self.gpu.gl();
        let [width, height] = self.size.as_ivec2().to_array();
        // SAFETY: the context is current, and no call is given memory.
        unsafe {
            let buffer = gl.create_renderbuffer().map_err(GlError::Driver)?;
            self.renderbuffers.push(buffer);
            gl.bind_renderbuffer(glow::RENDERBUFFER, Some(buffer));
            if samples > 1 {
                gl.renderbuffer_storage_multisample(
                    glow::RENDERBUFFER,
                    samples.into(),
                    format,
                    width,
                    height,
                );
            } else {
                gl.renderbuffer_storage(glow::RENDERBUFFER, format, width, height);
            }
            gl.framebuffer_renderbuffer(glow::FRAMEBUFFER, attachment, glow::RENDERBUFFER, Some(buffer));
        }
        Ok(())
    }

    /// Adds a texture for the colours. OpenGL ES 2.0 allows it any size, since it has no mipmaps and does not repeat.
    fn add_texture(&mut self) -> Result<(), GlError> {
        const FLAT: u32 = glow::TEXTURE_2D;
        let gl = self.gpu.gl();
        let [width, height] = self.size.as_ivec2().to_array();
        // SAFETY: the context is current.
        self.texture = Some(unsafe { gl.create_texture() }.map_err(GlError::Driver)?);
        self.bind_texture();
        self.gpu.unpack_tightly();
        let blank = glow::PixelUnpackData::Slice(None);
        // SAFETY: the context is current. With no texels given and no unpack buffer bound, GL reads no memory.
        unsafe {
            gl.tex_image_2d(
                FLAT,
                0,
                glow::RGBA as i32,
                width,
                height,
                0,
                glow::RGBA,
                glow::UNSIGNED_BYTE,
                blank,
            );
            gl.tex_parameter_i32(FLAT, glow::TEXTURE_MIN_FILTER, glow::LINEAR as i32);
            gl.tex_parameter_i32(FLAT, glow::TEXTURE_MAG_FILTER, glow::LINEAR as i32);
            gl.tex_parameter_i32(FLAT, glow::TEXTURE_WRAP_S, glow::CLAMP_TO_EDGE as i32);
            gl.tex_parameter_i32(FLAT, glow::TEXTURE_WRAP_T, glow::CLAMP_TO_EDGE as i32);
            gl.framebuffer_texture_2d(glow::FRAMEBUFFER, glow::COLOR_ATTACHMENT0, FLAT, self.texture, 0);
        }
        Ok(())
    }

    fn check(&self) -> Result<(), GlError> {
        self.gpu.check()?;
        // SAFETY: the context is current.
        match unsafe { self.gpu.gl().check_framebuffer_status(glow::FRAMEBUFFER) } {
            glow::FRAMEBUFFER_COMPLETE => Ok(()),
            status => Err(GlError::Driver(format!("the framebuffer is incomplete ({status:#06x})"))),
        }
    }

    fn bind(&self) {
        // SAFETY: the context is current, and the framebuffer is alive.
        unsafe { self.gpu.gl().bind_framebuffer(glow::FRAMEBUFFER, Some(self.name)) };
    }

    fn bind_texture(&self) {
        // SAFETY: the context is current, and any texture is alive.
        unsafe {
            self.gpu.gl().active_texture(glow::TEXTURE0);
            self.gpu.gl().bind_texture(glow::TEXTURE_2D, self.texture);
        }
    }
}

impl Drop for Framebuffer {
    fn drop(&mut self) {
        // SAFETY: the context is current, and these objects are this value's own.
        unsafe {
            self.gpu.gl().delete_framebuffer(self.name);
            for &buffer in &self.renderbuffers {
                self.gpu.gl().delete_renderbuffer(buffer);
            }
            if let Some(texture) = self.texture {
                self.gpu.gl().delete_texture(texture);
            }
        }
    }
}

impl Drop for SuspendedTarget {
    fn drop(&mut self) {
        // SAFETY: the context is current, and no call is given memory.
        unsafe {
            self.gpu.gl().bind_framebuffer(glow::FRAMEBUFFER, self.framebuffer);
            if self.has_scissor_test {
                self.gpu.gl().enable(glow::SCISSOR_TEST);
            }
        }
    }
}

impl Gpu {
    /// Notes the framebuffer that is bound, and turns off the scissor test, whose box suits no other.
    pub(crate) fn suspend_target(&self) -> SuspendedTarget {
        let gl = self.gl();
        // SAFETY: the context is current, and every one has this parameter and this switch.
        unsafe {
            let framebuffer = gl.get_parameter_framebuffer(glow::FRAMEBUFFER_BINDING);
            let has_scissor_test = gl.is_enabled(glow::SCISSOR_TEST);
            gl.disable(glow::SCISSOR_TEST);
            SuspendedTarget { gpu: self.clone(), framebuffer, has_scissor_test }
        }
    }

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

    /// The samples for an [`Offscreen`] that stands in for the framebuffer that is bound.
    pub(crate) fn offscreen_samples(&self) -> u8 {
        self.samples().min(self.most_samples())
    }

    pub(crate) fn admit_target(&self, size: UVec2) -> Result<(), GlError> {
        let most = self.capabilities().max_target_side;
        if size.max_element() <= most {
            return Ok(());
        }
        Err(GlError::Beyond(format!("room for a {}x{} picture: its limit is {most}x{most}", size.x, size.y)))
    }

    pub(super) fn discard(&self, attachments: &[u32]) {
        if let Some(discard) = self.entry_points().discard_framebuffer {
            // SAFETY: the context is current and has this function, which reads only the slice.
            unsafe { discard(glow::FRAMEBUFFER, attachments.len() as i32, attachments.as_ptr()) };
        }
    }
}
