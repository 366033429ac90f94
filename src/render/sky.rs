//! The sky behind relief shading.

use bytemuck::{Pod, Zeroable};
use glam::{DMat4, DVec2, UVec2, Vec2, Vec3, Vec4Swizzles};

use crate::bake::Light;
use crate::gl::{
    Attribute, Attributes, GlError, Gpu, IndexBuffer, PassState, Primitive, Program, ProgramSource, Scalar,
    Uniform, Usage, Vertex, VertexBuffer,
};
use crate::lod::{Camera, PicturePart};
use crate::mesh::GridStrip;
use crate::terrain::coordinates;

/// Colours are worked out at this many points across and down, which leaves nothing to do for each pixel.
const POINTS: UVec2 = UVec2::new(20, 20);
/// Half the side of the square that holds the sun's halo, in radians.
const HALO: f64 = 0.12;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct SkyPoint(Vec2);

impl Vertex for SkyPoint {
    const ATTRIBUTES: &[Attribute] = &[Attribute::new("a_corner", 0, Scalar::F32, 2, 0)];
}

/// A gradient from the haze up to the zenith, and the sun. A [`Frame`](crate::Frame) draws it at the right moment.
pub struct Sky {
    gpu: Gpu,
    gradient: Backdrop,
    sun: Backdrop,
}

/// A grid of points from -1 to 1, top row first, and the program that draws it at the far plane.
struct Backdrop {
    program: Program,
    matrix: Uniform,
    light: Uniform,
    points: VertexBuffer<SkyPoint>,
    strip: IndexBuffer,
}

impl Sky {
    /// Takes a few kilobytes of GPU memory.
    pub fn new(gpu: &Gpu) -> Result<Self, GlError> {
        let gradient = Backdrop::new(
            gpu,
            POINTS,
            include_str!("../../shaders/sky.vert"),
            include_str!("../../shaders/colour.frag"),
        )?;
        let sun = Backdrop::new(
            gpu,
            UVec2::splat(2),
            include_str!("../../shaders/sun.vert"),
            include_str!("../../shaders/sun.frag"),
        )?;
        Ok(Self { gpu: gpu.clone(), gradient, sun })
    }

    pub(super) fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Call this after all that is opaque, so that only the pixels left over are shaded. The frame must have been cleared
    /// to the light's [`horizon`](Light::horizon), because the rows below the horizon are left out.
    pub fn draw(&self, camera: &Camera, part: PicturePart, light: &Light) -> Result<(), GlError> {
        let Some(rows) = rows_with_sky(camera, part) else { return Ok(()) };
        let clip_from_direction = part.clip_from_whole(camera.viewport)
            * Camera { near: 1.0, far: 2.0, ..*camera }.clip_from_offset();
        let state = PassState { depth_test: true, at_far_plane: true, ..PassState::default() };
        self.gpu.set_state(state);
        self.gradient.draw(&self.gpu, clip_from_direction.inverse(), light, rows.index_count() as usize)?;

        if let Some(clip_from_square) = halo_square(camera, clip_from_direction, light) {
            self.gpu.set_state(PassState { blend: true, ..state });
            self.sun.draw(&self.gpu, clip_from_square, light, self.sun.strip.len())?;
        }
        Ok(())
    }
}

/// The gradient's rows from the top, down to the first that is wholly below the horizon. `None` if no sky is in view.
fn rows_with_sky(camera: &Camera, part: PicturePart) -> Option<GridStrip> {
    let has_sky = |row: &u32| {
        let down = f64::from(*row) / f64::from(POINTS.y - 1);
        [0.0, 1.0].into_iter().any(|across| {
            let pixel = part.corner.as_dvec2() + DVec2::new(across, down) * part.size.as_dvec2();
            let (_, direction) = camera.ray_through(pixel);
            direction.y > 0.0
        })
    };
    let last = (0..POINTS.y).rfind(has_sky)?;
    GridStrip::new(POINTS.x, (last + 2).min(POINTS.y))
}

/// The matrix that puts the sun's square in clip space. `None` if the square is out of view.
fn halo_square(camera: &Camera, clip_from_direction: DMat4, light: &Light) -> Option<DMat4> {
    let towards_sun = light.towards_sun.as_dvec3();
    let (across, up) = towards_sun.any_orthonormal_pair();
    let across = clip_from_direction * (across * HALO).extend(0.0);
    let up = clip_from_direction * (up * HALO).extend(0.0);
    let middle = clip_from_direction * towards_sun.extend(0.0);
    let reach = across.abs() + up.abs();
    let is_ahead = camera.is_perspective() && towards_sun.dot(camera.forward()) > HALO;
    let is_in_view = (middle.abs() - reach).xy().max_element() < middle.w + reach.w;
    (is_ahead && is_in_view).then(|| DMat4::from_cols(across, up, up, middle))
}

impl Backdrop {
    fn new(gpu: &Gpu, size: UVec2, vertex_shader: &str, fragment_shader: &str) -> Result<Self, GlError> {
        let source = ProgramSource {
            defines: &[],
            vertex: &[vertex_shader],
            fragment: &[fragment_shader],
            attributes: &[SkyPoint::ATTRIBUTES],
        };
        let program = Program::new(gpu, &source)?;
        let points = coordinates(size)
            .map(|at| SkyPoint((at.as_vec2() / (size - 1).as_vec2() * 2.0 - 1.0) * Vec2::new(1.0, -1.0)));
        let strip = GridStrip::new(size.x, size.y).expect("a backdrop has two points or more each way");
        let indices = strip.indices().map(|index| index as u16);
        Ok(Self {
            matrix: program.uniform("u_matrix"),
            light: program.uniform("u_light"),
            program,
            points: VertexBuffer::new(gpu, &Vec::from_iter(points), Usage::Static)?,
            strip: IndexBuffer::new(gpu, &Vec::from_iter(indices), Usage::Static)?,
        })
    }

    fn draw(&self, gpu: &Gpu, matrix: DMat4, light: &Light, indices: usize) -> Result<(), GlError> {
        let glow =
            (light.sunlight / light.sunlight.max_element().max(f32::MIN_POSITIVE)).lerp(Vec3::ONE, 0.4);
        self.program.bind();
        self.program.set_matrix(&self.matrix, matrix.as_mat4());
        self.program.set_array(
            &self.light,
            &[light.towards_sun, glow, light.horizon, light.zenith].map(|value| value.extend(0.0)),
        );
        let mut attributes = Attributes::new(gpu);
        attributes.point(&self.points);
        attributes.draw_indexed(Primitive::TriangleStrip, &self.strip, 0..indices, None, 0)
    }
}
