//! A level mesh of water, and the program that draws it.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, UVec2, Vec2, Vec3Swizzles, Vec4};

use super::frame::WaterFrame;
use crate::gl::{
    Attribute, Attributes, GlError, Gpu, IndexBuffer, Primitive, Program, ProgramSource, Scalar, Uniform,
    Usage, Vertex, VertexBuffer,
};
use crate::mesh::grid_triangles;
use crate::render::projector::ProjectionUniforms;
use crate::render::uniforms::Window;
use crate::terrain::coordinates;

/// Cells on the side of a square.
pub(super) const SQUARE_CELLS: u32 = 8;
/// A disc's rings, each so many times as wide as the last, and its sectors.
const RINGS: u32 = 32;
const RING_GROWTH: f32 = 1.4;
const SECTORS: u32 = 32;
/// The metres in which the larger ripples repeat.
const SWELL_METRES: f64 = 60.0;

/// The texture units, by what they hold.
#[derive(Clone, Copy)]
pub(super) enum Unit {
    Shore,
    Ripples,
    Colours,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Place(pub Vec2);

impl Vertex for Place {
    const ATTRIBUTES: &[Attribute] = &[Attribute::new("a_place", 0, Scalar::F32, 2, 0)];
}

pub(super) struct Sheet {
    /// Without the smaller ripples, and with them.
    programs: [Linked; 2],
    vertices: VertexBuffer<Place>,
    indices: IndexBuffer,
}

struct Linked {
    program: Program,
    mesh: Uniform,
    view: Uniform,
    look: Uniform,
}

/// The array `u_mesh`, as `water.vert` reads it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SheetUniforms {
    projection: ProjectionUniforms,
    shore_window: Window,
    ripple_window: Window,
    /// The sheet's size, in the unit of depth.
    span: Vec2,
    /// The depth, in that unit, at which a texel of the shore is one pixel wide.
    texel_depth: f32,
    unused: f32,
    /// In xyz, the way from the eye to the sheet's origin, in that unit.
    offset: Vec4,
}

/// From a world (x, z) to the coordinates of the shore's texture: times `scale`, plus `offset`.
#[derive(Clone, Copy)]
pub(super) struct ShoreMapping {
    pub scale: DVec2,
    pub offset: DVec2,
    /// In world units.
    pub texel_width: f64,
}

impl Sheet {
    /// From 0 to 1 each way. Its shader has `defines`.
    pub fn square(gpu: &Gpu, defines: &[&str]) -> Result<Self, GlError> {
        Self::new(gpu, defines, UVec2::splat(SQUARE_CELLS), |at| at / SQUARE_CELLS as f32)
    }

    /// Of radius 1, for the open sea. Its triangles grow with their distance from its middle.
    pub fn disc(gpu: &Gpu) -> Result<Self, GlError> {
        Self::new(gpu, &["OPEN_SEA"], UVec2::new(SECTORS, RINGS), |at| {
            let radius = if at.y == 0.0 { 0.0 } else { RING_GROWTH.powf(at.y - RINGS as f32) };
            radius * Vec2::from_angle(-TAU * (at.x / SECTORS as f32).fract())
        })
    }

    fn new(gpu: &Gpu, defines: &[&str], cells: UVec2, place: impl Fn(Vec2) -> Vec2) -> Result<Self, GlError> {
        let link = |range: &[&str]| {
            let source = ProgramSource {
                defines: &[defines, range, &["CURVED"]].concat(),
                vertex: &[
                    include_str!("../../../shaders/mesh.vert"),
                    include_str!("../../../shaders/water.vert"),
                ],
                fragment: &[include_str!("../../../shaders/water.frag")],
                attributes: &[Place::ATTRIBUTES],
            };
            let program = Program::new(gpu, &source)?;
            program.bind();
            program.set_sampler(&program.uniform("u_ripples"), Unit::Ripples as u32);
            program.set_sampler(&program.uniform("u_colours"), Unit::Colours as u32);
            Ok::<_, GlError>(Linked {
                mesh: program.uniform("u_mesh"),
                view: program.uniform("u_view"),
                look: program.uniform("u_look"),
                program,
            })
        };
        let vertices = Vec::from_iter(coordinates(cells + 1).map(|at| Place(place(at.as_vec2()))));
        let indices =
            Vec::from_iter(grid_triangles(cells).flatten().map(|at| (at.y * (cells.x + 1) + at.x) as u16));
        Ok(Self {
            programs: [link(&[])?, link(&["NEAR"])?],
            vertices: VertexBuffer::new(gpu, &vertices, Usage::Static)?,
            indices: IndexBuffer::new(gpu, &indices, Usage::Static)?,
        })
    }

    fn program(&self, frame: &WaterFrame) -> &Linked {
        &self.programs[usize::from(frame.fine_ripples() > 0.0)]
    }

    /// Each [`Unit`] must have its texture.
    pub fn begin<'a>(&'a self, frame: &WaterFrame, attributes: &mut Attributes<'a>) {
        let Linked { program, view, look, .. } = self.program(frame);
        program.bind();
        program.set_struct(view, &frame.view_uniforms());
        program.set_struct(look, &frame.look_uniforms());
        attributes.point(&self.vertices);
    }

    /// Draws the mesh at a world `origin`, stretched to `size`.
    pub fn draw(
        &self,
        frame: &WaterFrame,
        attributes: &Attributes,
        origin: DVec3,
        size: DVec2,
        shore: ShoreMapping,
    ) -> Result<(), GlError> {
        let camera = &frame.view.camera;
        let swell = SWELL_METRES * frame.land.metre();
        let unit = frame.depth_unit();
        let window = |scale: DVec2, offset: DVec2| Window {
            scale: (size * scale).as_vec2(),
            offset: (origin.xz() * scale + offset).as_vec2(),
        };
        let (span, offset) = if camera.is_perspective() {
            (size / unit, (origin - camera.eye) / unit)
        } else {
            (DVec2::ZERO, camera.forward())
        };
        let uniforms = SheetUniforms {
            projection: frame.projector.uniforms(origin, size.extend(1.0).xzy()),
            shore_window: window(shore.scale, shore.offset),
            ripple_window: window(DVec2::splat(swell.recip()), -(camera.eye.xz() / swell).round()),
            span: span.as_vec2(),
            texel_depth: (shore.texel_width * frame.view.focal_length() / unit) as f32,
            unused: 0.0,
            offset: offset.as_vec3().extend(0.0),
        };
        let Linked { program, mesh, .. } = self.program(frame);
        program.set_struct(mesh, &uniforms);
        attributes.draw_indexed(Primitive::Triangles, &self.indices, 0..self.indices.len(), None, 0)
    }
}
