//! The sky behind relief shading.

use bytemuck::{Pod, Zeroable};
use glam::{DMat4, DVec2, UVec2, Vec2};

use crate::bake::Look;
use crate::gl::{
    Attribute, Attributes, GlError, Gpu, IndexBuffer, PassState, Primitive, Program, ProgramSource, Scalar,
    Uniform, Usage, Vertex, VertexBuffer,
};
use crate::lod::{Camera, PicturePart};
use crate::mesh::GridStrip;
use crate::terrain::coordinates;

/// Colours are worked out at this many points across and down, which leaves nothing to do for each pixel.
const POINTS: UVec2 = UVec2::new(20, 20);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct SkyPoint(Vec2);

impl Vertex for SkyPoint {
    const ATTRIBUTES: &[Attribute] = &[Attribute::new("a_corner", 0, Scalar::F32, 2, 0)];
}

/// A gradient from the haze up to the zenith, with a glow round the sun.
pub struct Sky {
    gpu: Gpu,
    program: Program,
    uniforms: [Uniform; 3],
    corners: VertexBuffer<SkyPoint>,
    strip: IndexBuffer,
}

impl Sky {
    pub(super) fn new(gpu: &Gpu) -> Result<Self, GlError> {
        let (vertex, fragment) =
            (include_str!("../../../shaders/sky.vert"), include_str!("../../../shaders/colour.frag"));
        let program = Program::new(
            gpu,
            &ProgramSource { defines: &[], vertex: &[vertex], fragment, attributes: &[SkyPoint::ATTRIBUTES] },
        )?;
        let corners: Vec<_> = coordinates(POINTS)
            .map(|at| SkyPoint((at.as_vec2() / (POINTS - 1).as_vec2() * 2.0 - 1.0) * Vec2::new(1.0, -1.0)))
            .collect();
        let strip = GridStrip::new(POINTS.x, POINTS.y).into_iter().flat_map(GridStrip::indices);
        Ok(Self {
            gpu: gpu.clone(),
            uniforms: ["u_direction_from_clip", "u_haze", "u_towards_sun"].map(|name| program.uniform(name)),
            program,
            corners: VertexBuffer::new(gpu, &corners, Usage::Static)?,
            strip: IndexBuffer::new(
                gpu,
                &strip.map(|index| index as u16).collect::<Vec<_>>(),
                Usage::Static,
            )?,
        })
    }

    /// Comes after the land, so that only the pixels left over are shaded. The frame must have been cleared
    /// to the haze, so that the rows below the horizon can be left out.
    pub(super) fn draw(&self, camera: &Camera, part: PicturePart, look: &Look) -> Result<(), GlError> {
        let has_sky = |row: &u32| {
            let down = f64::from(*row) / f64::from(POINTS.y - 1);
            [0.0, 1.0].iter().any(|&across| {
                camera
                    .ray_through(part.corner.as_dvec2() + DVec2::new(across, down) * part.size.as_dvec2())
                    .1
                    .y
                    > 0.0
            })
        };
        let Some(rows) =
            (0..POINTS.y).rfind(has_sky).and_then(|last| GridStrip::new(POINTS.x, (last + 2).min(POINTS.y)))
        else {
            return Ok(());
        };
        let [direction_from_clip, haze, towards_sun] = self.uniforms;
        let matrix: DMat4 = (part.clip_from_whole(camera.viewport)
            * Camera { near: 1.0, far: 2.0, ..*camera }.clip_from_offset())
        .inverse();
        self.gpu.set_state(PassState { depth_test: true, at_far_plane: true, ..PassState::default() });
        self.program.bind();
        self.program.set_matrix(direction_from_clip, matrix.as_mat4());
        self.program.set_vec3(haze, look.haze.unwrap_or(Look::HAZE));
        self.program.set_vec3(towards_sun, look.sun.direction().as_vec3());
        let mut attributes = Attributes::new(&self.gpu);
        attributes.point(&self.corners);
        attributes.draw_indexed(
            Primitive::TriangleStrip,
            &self.strip,
            0..rows.index_count() as usize,
            None,
            0,
        )
    }
}
