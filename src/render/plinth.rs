//! The walls and floor that make a map a solid block when it is seen from outside.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

use super::projector::Projector;
use super::rim::{RIM_SEGMENTS, Rim};
use crate::bake::{Light, Look, colours};
use crate::gl::{
    Attribute, Attributes, GlError, Gpu, IndexBuffer, PassState, Primitive, Program, ProgramSource, Scalar,
    Uniform, Usage, Vertex, VertexBuffer,
};
use crate::lod::View;
use crate::mesh::Side;
use crate::terrain::{Land, Source};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PlinthVertex {
    /// From the map's low north-west corner.
    position: Vec3,
    colour: Vec3,
}

impl Vertex for PlinthVertex {
    const ATTRIBUTES: &[Attribute] = &[
        Attribute::new("a_position", 0, Scalar::F32, 3, offset_of!(Self, position)),
        Attribute::new("a_colour", 1, Scalar::F32, 3, offset_of!(Self, colour)),
    ];
}

pub(super) struct PlinthMesh {
    origin: DVec3,
    /// The foot and the top of each post, round the map and back to the first.
    vertices: Vec<PlinthVertex>,
}

impl PlinthMesh {
    /// `drawn` gives the world height at a world (x, z), for land that is drawn much coarser than it is. The
    /// walls hold in any water.
    pub fn new(land: &Land, rim: &Rim, look: &Look, drawn: impl Fn(DVec2) -> Option<f64>) -> Self {
        let (scale, origin) = (land.scale(), land.bounds().with_plinth().min);
        let (mut vertices, height) = (Vec::new(), (land.bounds().max.y - origin.y) as f32);
        for (side, posts) in Side::ALL.into_iter().zip(&rim.sides) {
            let outward = side.outward();
            let colour = colours::EARTH * Light::of(look).on(outward.as_vec2().extend(0.0).xzy(), 1.0, 1.4);
            for &(sample, stored) in posts {
                let top = scale.to_world(sample.as_dvec2(), stored);
                let top = (top.with_y(drawn(top.xz()).unwrap_or(top.y).max(look.water.unwrap_or(f64::MIN)))
                    - origin)
                    .as_vec3();
                vertices.extend([top.with_y(0.0), top].map(|position| {
                    let up = (position.y / height).min(1.0);
                    PlinthVertex { position, colour: colour * (0.7 + 0.45 * up) }
                }));
            }
        }
        Self { origin, vertices }
    }

    /// A strip round the walls, and then both sides of the floor, which hides the sky behind any gap under the land's rim.
    fn indices(&self) -> Vec<u16> {
        let count = self.vertices.len() as u16;
        let foot_at = |x: f32, z: f32| {
            let lean = |i: &u16| self.vertices[usize::from(*i)].position.dot(Vec3::new(x, 0.0, z));
            (0..count).step_by(2).max_by(|a, b| lean(a).total_cmp(&lean(b))).unwrap_or_default()
        };
        let floor = [foot_at(-1.0, -1.0), foot_at(-1.0, 1.0), foot_at(1.0, -1.0), foot_at(1.0, 1.0)];
        (0..count)
            .chain([count - 1, floor[0]])
            .chain(floor)
            .chain([floor[3]])
            .chain(floor.into_iter().rev())
            .collect()
    }
}

pub(super) struct Plinth {
    gpu: Gpu,
    program: Program,
    mesh: Uniform,
    origin: DVec3,
    vertices: VertexBuffer<PlinthVertex>,
    indices: IndexBuffer,
}

impl Plinth {
    pub const MOST_BYTES: u64 =
        (8 * RIM_SEGMENTS as u64 + 32) * (size_of::<PlinthVertex>() + size_of::<u16>()) as u64;

    pub fn new(gpu: &Gpu, mesh: &PlinthMesh) -> Result<Self, GlError> {
        let (vertex, fragment) =
            (include_str!("../../shaders/plinth.vert"), include_str!("../../shaders/colour.frag"));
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
        })
    }

    /// Takes a new mesh of the same map.
    pub fn reshape(&mut self, mesh: &PlinthMesh) -> Result<(), GlError> {
        self.origin = mesh.origin;
        self.vertices.replace(&mesh.vertices)
    }

    pub fn draw(&self, view: &View) -> Result<(), GlError> {
        // The far walls would poke up through a coarse rim.
        self.gpu.set_state(PassState { depth_test: true, cull_back_faces: true, ..PassState::default() });
        self.program.bind();
        self.program.set_array(&self.mesh, &Projector::new(view).uniforms(self.origin, DVec3::ONE));
        let mut attributes = Attributes::new(&self.gpu);
        attributes.point(&self.vertices);
        attributes.draw_indexed(Primitive::TriangleStrip, &self.indices, 0..self.indices.len(), None, 0)
    }
}
