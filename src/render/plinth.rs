//! The walls and floor that make a map a solid block when it is seen from outside, and the walls round its gaps.

use glam::DVec3;

use super::plinth_mesh::{GapWallStyle, PlinthMesh, PlinthVertex};
use super::projector::Projector;
use super::rim::RIM_SEGMENTS;
use crate::gl::{
    Attributes, GlError, Gpu, IndexBuffer, PassState, Primitive, Program, ProgramSource, Uniform, Usage,
    Vertex, VertexBuffer,
};
use crate::lod::View;
use crate::mesh::OutlineEdge;

/// The walls that hang from the outline of the gaps, as the mode last drew it.
struct GapWalls {
    outline: Vec<OutlineEdge>,
    style: GapWallStyle,
    origin: DVec3,
    triangles: VertexBuffer<PlinthVertex>,
}

pub(super) struct Plinth {
    gpu: Gpu,
    program: Program,
    mesh: Uniform,
    origin: DVec3,
    vertices: VertexBuffer<PlinthVertex>,
    indices: IndexBuffer,
    /// As [`PlinthMesh::cut`]. This and the gaps' walls have no bound on their size, and are left out of the budget.
    cut: Option<VertexBuffer<PlinthVertex>>,
    gap_walls: Option<GapWalls>,
}

impl Plinth {
    pub const MAX_BYTES: u64 =
        (8 * RIM_SEGMENTS as u64 + 32) * (size_of::<PlinthVertex>() + size_of::<u16>()) as u64;

    pub fn new(gpu: &Gpu, mesh: &PlinthMesh) -> Result<Self, GlError> {
        let vertex = include_str!("../../shaders/plinth.vert");
        let fragment = include_str!("../../shaders/colour.frag");
        let program = Program::new(
            gpu,
            &ProgramSource {
                defines: &["CURVED"],
                vertex: &[include_str!("../../shaders/mesh.vert"), vertex],
                fragment: &[fragment],
                attributes: &[PlinthVertex::ATTRIBUTES],
            },
        )?;
        Ok(Self {
            gpu: gpu.clone(),
            mesh: program.uniform("u_mesh"),
            program,

            origin: mesh.origin,
            vertices: VertexBuffer::new(gpu, &mesh.vertices, Usage::Static)?,
            indices: IndexBuffer::new(gpu, &mesh.indices(), Usage::Static)?,
            cut: None,
            gap_walls: None,
        })
    }

    /// Takes a new mesh of the same map.
    pub fn reshape(&mut self, mesh: &PlinthMesh) -> Result<(), GlError> {
        self.origin = mesh.origin;
        let upload = |triangles| VertexBuffer::new(&self.gpu.with_own_account(), triangles, Usage::Static);
        self.cut = mesh.cut.as_deref().map(upload).transpose()?;
        self.vertices.replace(&mesh.vertices)
    }

    /// Hangs walls from the outline of the gaps, unless they hang there already.
    pub fn follow(&mut self, outline: &[OutlineEdge], style: GapWallStyle) -> Result<(), GlError> {
        if !self.gap_walls.as_ref().is_some_and(|walls| walls.style == style && walls.outline == outline) {
            let (origin, vertices) = style.walls(outline);
            let triangles = VertexBuffer::new(&self.gpu.with_own_account(), &vertices, Usage::Static)?;
            self.gap_walls = Some(GapWalls { outline: outline.to_vec(), style, origin, triangles });
        }
        Ok(())
    }

    pub fn draw_gap_walls(&self, view: &View) -> Result<(), GlError> {
        let Some(walls) = &self.gap_walls else { return Ok(()) };
        // Their backs fill any slit where two levels of detail meet.
        let mut attributes = self.begin(view, walls.origin, false);
        attributes.point(&walls.triangles);
        attributes.draw_triangles(walls.triangles.len())
    }

    pub fn draw(&self, view: &View) -> Result<(), GlError> {
        // The far walls would poke up through a coarse rim.
        let mut attributes = self.begin(view, self.origin, true);
        if let Some(triangles) = &self.cut {
            attributes.point(triangles);
            return attributes.draw_triangles(triangles.len());
        }
        attributes.point(&self.vertices);
        attributes.draw_indexed(Primitive::TriangleStrip, &self.indices, 0..self.indices.len(), None, 0)
    }

    fn begin(&self, view: &View, origin: DVec3, cull_back_faces: bool) -> Attributes<'_> {
        self.gpu.set_state(PassState { depth_test: true, cull_back_faces, ..PassState::default() });
        self.program.bind();
        self.program.set_struct(&self.mesh, &Projector::new(view).uniforms(origin, DVec3::ONE));
        Attributes::new(&self.gpu)
    }
}
