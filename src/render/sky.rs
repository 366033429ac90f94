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

/// A gradient from the haze up to the zenith, and the sun.
pub struct Sky {
    gpu: Gpu,
    gradient: Backdrop,
    sun: Backdrop,
}

/// A grid from -1 to 1, its top row first.
struct Backdrop {
    program: Program,
    uniforms: [Uniform; 2],
    corners: VertexBuffer<SkyPoint>,
    strip: IndexBuffer,
}

impl Sky {
    /// It takes a few kilobytes.
    pub fn new(gpu: &Gpu) -> Result<Self, GlError> {
        let gradient = Backdrop::new(
            gpu,
            POINTS,
            [include_str!("../../shaders/sky.vert"), include_str!("../../shaders/colour.frag")],
        )?;
        let sun = Backdrop::new(
            gpu,
            UVec2::splat(2),
            [include_str!("../../shaders/sun.vert"), include_str!("../../shaders/sun.frag")],
        )?;
        Ok(Self { gpu: gpu.clone(), gradient, sun })
    }

    /// Draw it after all that is opaque, so that only the pixels left over are shaded. The frame must have been cleared
    /// to the light's [`horizon`](Light::horizon), so that the rows below that can be left out.
    pub fn draw(&self, camera: &Camera, part: PicturePart, light: &Light) -> Result<(), GlError> {
        let has_sky = |row: &u32| {
            let down = f64::from(*row) / f64::from(POINTS.y - 1);
            let pixels = [0.0, 1.0]
                .map(|across| part.corner.as_dvec2() + DVec2::new(across, down) * part.size.as_dvec2());
            pixels.iter().any(|&pixel| camera.ray_through(pixel).1.y > 0.0)
        };
        let Some(rows) =
            (0..POINTS.y).rfind(has_sky).and_then(|last| GridStrip::new(POINTS.x, (last + 2).min(POINTS.y)))
        else {
            return Ok(());
        };
        let clip = part.clip_from_whole(camera.viewport)
            * Camera { near: 1.0, far: 2.0, ..*camera }.clip_from_offset();
        let state = PassState { depth_test: true, at_far_plane: true, ..PassState::default() };
        self.gpu.set_state(state);
        self.gradient.draw(&self.gpu, clip.inverse(), light, rows.index_count() as usize)?;

        let towards_sun = light.towards_sun.as_dvec3();
        let (across, up) = towards_sun.any_orthonormal_pair();
        let [across, up, middle] = [across * HALO, up * HALO, towards_sun].map(|way| clip * way.extend(0.0));
        let reach = across.abs() + up.abs();
        let is_in_view = (middle.abs() - reach).xy().max_element() < middle.w + reach.w;
        if camera.is_perspective() && towards_sun.dot(camera.forward()) > HALO && is_in_view {
            self.gpu.set_state(PassState { blend: true, ..state });
            self.sun.draw(
                &self.gpu,
                DMat4::from_cols(across, up, up, middle),
                light,
                self.sun.strip.len(),
            )?;
        }
        Ok(())
    }
}

impl Backdrop {
    fn new(gpu: &Gpu, points: UVec2, [vertex, fragment]: [&str; 2]) -> Result<Self, GlError> {
        let source = ProgramSource {
            defines: &[],
            vertex: &[vertex],
            fragment: &[fragment],
            attributes: &[SkyPoint::ATTRIBUTES],
        };
        let program = Program::new(gpu, &source)?;
        let corners = coordinates(points)
            .map(|at| SkyPoint((at.as_vec2() / (points - 1).as_vec2() * 2.0 - 1.0) * Vec2::new(1.0, -1.0)));
        let strip = GridStrip::new(points.x, points.y)
            .into_iter()
            .flat_map(GridStrip::indices)
            .map(|index| index as u16);
        Ok(Self {
            uniforms: ["u_matrix", "u_light"].map(|name| program.uniform(name)),
            program,
            corners: VertexBuffer::new(gpu, &Vec::from_iter(corners), Usage::Static)?,
            strip: IndexBuffer::new(gpu, &Vec::from_iter(strip), Usage::Static)?,
        })
    }

    fn draw(&self, gpu: &Gpu, matrix: DMat4, light: &Light, indices: usize) -> Result<(), GlError> {
        let glow =
            (light.sunlight / light.sunlight.max_element().max(f32::MIN_POSITIVE)).lerp(Vec3::ONE, 0.4);
        self.program.bind();
        self.program.set_matrix(&self.uniforms[0], matrix.as_mat4());
        self.program.set_array(
            &self.uniforms[1],
            &[light.towards_sun, glow, light.horizon, light.zenith].map(|value| value.extend(0.0)),
        );
        let mut attributes = Attributes::new(gpu);
        attributes.point(&self.corners);
        attributes.draw_indexed(Primitive::TriangleStrip, &self.strip, 0..indices, None, 0)
    }
}
