//! Flat pictures over a frame.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2, Vec4};

use super::buffer::{Usage, VertexBuffer};
use super::draw::Attributes;
use super::gpu::{GlError, Gpu};
use super::program::{Program, ProgramSource, Uniform};
use super::state::PassState;
use super::target::Offscreen;
use super::texture::Texture;
use super::vertex::{Attribute, Scalar, Vertex};
use crate::mipmaps::Rgba;
use crate::terrain::Grid;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Corner([u16; 2]);

impl Vertex for Corner {
    const ATTRIBUTES: &[Attribute] = &[Attribute::new("a_corner", 0, Scalar::U16, 2, 0)];
}

pub(crate) struct Sprite {
    texture: Texture,
    pub size: Vec2,
}

impl Sprite {
    pub fn new(gpu: &Gpu, picture: &Grid<Rgba>) -> Result<Self, GlError> {
        Ok(Self { texture: Texture::crisp(gpu, picture)?, size: picture.size().as_vec2() })
    }
}

pub(crate) struct SpriteProgram {
    gpu: Gpu,
    program: Program,
    rectangle: Uniform,
    x_axis: Uniform,
    square: VertexBuffer<Corner>,
}

impl SpriteProgram {
    pub fn new(gpu: &Gpu) -> Result<Self, GlError> {
        let source = ProgramSource {
            defines: &[],
            vertex: &[include_str!("../../shaders/sprite.vert")],
            fragment: &[include_str!("../../shaders/sprite.frag")],
            attributes: &[Corner::ATTRIBUTES],
        };
        let program = Program::new(gpu, &source)?;
        let square = [[0, 0], [0, 1], [1, 0], [1, 0], [0, 1], [1, 1]].map(Corner);
        Ok(Self {
            gpu: gpu.clone(),
            rectangle: program.uniform("u_rectangle"),
            x_axis: program.uniform("u_x_axis"),
            program,
            square: VertexBuffer::new(gpu, &square, Usage::Static)?,
        })
    }

    /// Each sprite comes with its top left pixel and its magnification. `x_axis` is the way that the picture's x axis
    /// points on the panel, with y down.
    pub fn draw<'a>(
        &self,
        sprites: impl Iterator<Item = (&'a Sprite, Vec2, f32)>,
        viewport: UVec2,
        x_axis: Vec2,
    ) -> Result<(), GlError> {
        self.gpu.set_state(PassState { blend: true, ..PassState::default() });
        self.program.bind();
        // Clip space has y up.
        self.program.set_vec4(&self.x_axis, Vec4::new(x_axis.x, -x_axis.y, 0.0, 0.0));
        let mut attributes = Attributes::new(&self.gpu);
        let per_pixel = Vec2::new(2.0, -2.0) / viewport.as_vec2();
        attributes.point(&self.square);
        for (sprite, corner, magnification) in sprites {
            let rectangle =
                (sprite.size * magnification * per_pixel, corner * per_pixel + Vec2::new(-1.0, 1.0));
            self.program.set_vec4(&self.rectangle, Vec4::from(rectangle));
            sprite.texture.bind(0);
            attributes.draw_triangles(self.square.len())?;
        }
        Ok(())
    }

    /// Stretches a finished frame over the whole viewport.
    pub fn fill_with(&self, frame: &Offscreen) -> Result<(), GlError> {
        self.gpu.set_state(PassState::default());
        self.program.bind();
        self.program.set_vec4(&self.x_axis, Vec4::X);
        // Unlike a sprite, a frame has its bottom row first.
        self.program.set_vec4(&self.rectangle, Vec4::new(2.0, 2.0, -1.0, -1.0));
        frame.bind_texture();
        let mut attributes = Attributes::new(&self.gpu);
        attributes.point(&self.square);
        attributes.draw_triangles(self.square.len())
    }
}
