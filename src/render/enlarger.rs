//! Drawing a smaller picture, and stretching it over the viewport.
//!
//! OpenGL ES 2.0 cannot copy between framebuffers, so the small picture is a texture, and one rectangle shows it.

use glam::{UVec2, Vec3};

use crate::gl::{ColourStore, GlError, Gpu, Offscreen, SpriteProgram};

/// Holds nothing on the GPU until it is used.
pub(super) struct Enlarger {
    gpu: Gpu,
    picture: Option<SmallPicture>,
    /// Kept when the picture is freed, since a small device is slow to compile it.
    program: Option<SpriteProgram>,
}

struct SmallPicture {
    target: Offscreen,
    samples: u8,
}

impl Enlarger {
    pub fn new(gpu: Gpu) -> Self {
        Self { gpu, picture: None, program: None }
    }

    /// Binds and clears a small picture with this many samples a pixel. It is made again only if its shape changes.
    pub fn start_picture(&mut self, size: UVec2, samples: u8, background: Vec3) -> Result<(), GlError> {
        match &self.picture {
            Some(picture) if picture.target.size() == size && picture.samples == samples => {
                picture.target.bind()
            }
            _ => {
                self.free_picture();
                let target = Offscreen::new(&self.gpu, size, samples, ColourStore::Texture)?;
                self.picture = Some(SmallPicture { target, samples });
            }
        }
        self.gpu.start_frame(size, background);
        Ok(())
    }

    /// Call this while the small picture is still bound.
    pub fn finish_picture(&self) {
        if let Some(picture) = &self.picture {
            picture.target.finish_frame();
        }
    }

    /// Fills the viewport of the framebuffer that is bound with the finished picture.
    pub fn enlarge(&mut self) -> Result<(), GlError> {
        let Some(picture) = &self.picture else { return Ok(()) };
        let program = match &mut self.program {
            Some(program) => program,
            missing => missing.insert(SpriteProgram::new(&self.gpu)?),
        };
        program.fill_with(&picture.target)
    }

    pub fn free_picture(&mut self) {
        self.picture = None;
    }
}
