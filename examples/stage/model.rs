//! A host's own things, drawn with plain GL in drumlin's light.

use std::f32::consts::TAU;

use anyhow::{Context, Result, anyhow, ensure};
use drumlin::glam::{Mat4, Vec2, Vec3, Vec4};
use drumlin::glow::{self, HasContext};
use drumlin::{Api, Gpu, GridStrip, Light, SphereVertex};

/// A lit strip of up to 65,536 vertices, drawn with plain GL in one call. It lasts as long as the context.
pub struct Model {
    gpu: Gpu,
    program: glow::Program,
    vertices: glow::Buffer,
    indices: glow::Buffer,
    index_count: i32,
}

impl Model {
    /// `colour` is a GLSL expression, which may use `position`, and `radius`, its length.
    pub fn new(gpu: &Gpu, strip: GridStrip, vertices: &[SphereVertex], colour: &str) -> Result<Self> {
        let indices = strip.indices().map(u16::try_from).collect::<Result<Vec<_>, _>>()?;
        let (vertex_prelude, fragment_prelude) = match gpu.capabilities().api {
            Api::Gles => ("#version 100", "#version 100\nprecision mediump float;"),
            Api::Gl => ("#version 120", "#version 120"),
            Api::Core => (
                "#version 150\n#define attribute in\n#define varying out",
                "#version 150\n#define varying in\n#define gl_FragColor pixel\nout vec4 pixel;",
            ),
        };
        let vertex = format!(
            "{vertex_prelude}\n{}
            attribute vec3 position, normal;
            uniform mat4 clip_from_model, turn;
            uniform float sunlit;
            varying vec3 lit;
            void main() {{
                float radius = length(position);
                gl_Position = clip_from_model * vec4(position, 1.0);
                vec3 facing = normalize((turn * vec4(normal, 0.0)).xyz);
                lit = drumlin_hazed(drumlin_lit({colour}, facing, sunlit), gl_Position.w);
            }}",
            Light::GLSL
        );
        let fragment =
            format!("{fragment_prelude}\nvarying vec3 lit; void main() {{ gl_FragColor = vec4(lit, 1.0); }}");
        let gl = gpu.gl();
        // SAFETY: the context is current, and GL reads only the strings and slices given.
        unsafe {
            let program = gl.create_program().map_err(|error| anyhow!(error))?;
            for (stage, text) in [(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, fragment)] {
                let shader = gl.create_shader(stage).map_err(|error| anyhow!(error))?;
                gl.shader_source(shader, &text);
                gl.compile_shader(shader);
                gl.attach_shader(program, shader);
            }
            gl.bind_attrib_location(program, 0, "position");
            gl.bind_attrib_location(program, 1, "normal");
            gl.link_program(program);
            ensure!(gl.get_program_link_status(program), gl.get_program_info_log(program));
            let upload = |target, bytes| {
                let buffer = gl.create_buffer().map_err(|error| anyhow!(error))?;
                gl.bind_buffer(target, Some(buffer));
                gl.buffer_data_u8_slice(target, bytes, glow::STATIC_DRAW);
                Ok::<_, anyhow::Error>(buffer)
            };
            Ok(Self {
                gpu: gpu.clone(),
                program,
                vertices: upload(glow::ARRAY_BUFFER, bytemuck::cast_slice(vertices))?,
                indices: upload(glow::ELEMENT_ARRAY_BUFFER, bytemuck::cast_slice(&indices))?,
                index_count: indices.len() as i32,
            })
        }
    }

    /// An outline of radii and heights, from the top down, turned about y. A `squareness` of 2 is round.
    pub fn lathed(gpu: &Gpu, outline: &[[f32; 2]], squareness: f32, colour: &str) -> Result<Self> {
        const SIDES: u32 = 24;
        let mut vertices = Vec::new();
        for ends in outline.windows(2) {
            let along = Vec2::from(ends[1]) - Vec2::from(ends[0]);
            for (&[radius, height], side) in
                ends.iter().flat_map(|end| (0..=SIDES).map(move |side| (end, side)))
            {
                let way = Vec2::from_angle(TAU * side as f32 / SIDES as f32);
                let out = way * radius / way.abs().powf(squareness).element_sum().powf(squareness.recip());
                let facing = (way.abs().powf(squareness - 1.0) * way.signum()).normalize() * -along.y;
                vertices.push(SphereVertex {
                    position: Vec3::new(out.x, height, out.y),
                    normal: Vec3::new(facing.x, along.x, facing.y).normalize(),
                    texture_coordinates: Vec2::ZERO,
                });
            }
        }
        let strip =
            GridStrip::new(SIDES + 1, 2 * outline.len() as u32 - 2).context("an outline needs two points")?;
        Self::new(gpu, strip, &vertices, colour)
    }

    /// `light` is from [`Light::uniforms`].
    pub fn draw(&self, clip_from_model: Mat4, turn: Mat4, light: &[Vec4; 4], is_sunlit: bool) {
        let gl = self.gpu.gl();
        // SAFETY: the context is current, and every index has a vertex.
        unsafe {
            gl.enable(glow::DEPTH_TEST);
            gl.disable(glow::CULL_FACE);
            gl.use_program(Some(self.program));
            let uniform = |name| gl.get_uniform_location(self.program, name);
            gl.uniform_matrix_4_f32_slice(
                uniform("clip_from_model").as_ref(),
                false,
                clip_from_model.as_ref(),
            );
            gl.uniform_matrix_4_f32_slice(uniform("turn").as_ref(), false, turn.as_ref());
            gl.uniform_4_f32_slice(uniform("drumlin_light").as_ref(), bytemuck::cast_slice(light));
            gl.uniform_1_f32(uniform("sunlit").as_ref(), is_sunlit.into());
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(self.vertices));
            gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, Some(self.indices));
            for (location, offset) in [(0, 0), (1, std::mem::offset_of!(SphereVertex, normal))] {
                gl.enable_vertex_attrib_array(location);
                gl.vertex_attrib_pointer_f32(
                    location,
                    3,
                    glow::FLOAT,
                    false,
                    size_of::<SphereVertex>() as i32,
                    offset as i32,
                );
            }
            gl.draw_elements(glow::TRIANGLE_STRIP, self.index_count, glow::UNSIGNED_SHORT, 0);
        }
    }
}
