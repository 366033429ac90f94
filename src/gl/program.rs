//! Shader programs. They are written in GLSL ES 1.00, and a prelude adapts them to the other dialects.

use bytemuck::Pod;
use glam::{Mat4, Vec3, Vec4};
use glow::HasContext;

use super::capabilities::{Api, IS_WEBGL};
use super::gpu::{GlError, Gpu};
use super::vertex::Attribute;

pub(crate) struct ProgramSource<'a> {
    /// Names that both shaders see as defined, each perhaps with a value after it.
    pub defines: &'a [&'a str],
    /// The vertex shader, in pieces to be joined.
    pub vertex: &'a [&'a str],
    /// The fragment shader, in pieces to be joined.
    pub fragment: &'a [&'a str],
    pub attributes: &'a [&'a [Attribute]],
}

pub(crate) struct Program {
    gpu: Gpu,
    name: glow::Program,
}

/// A uniform of one program. Setting one that the compiler dropped does nothing.
pub(crate) struct Uniform(Option<glow::UniformLocation>);

impl Program {
    pub fn new(gpu: &Gpu, source: &ProgramSource) -> Result<Self, GlError> {
        let gl = gpu.gl();
        // SAFETY: the context is current.
        let name = unsafe { gl.create_program() }.map_err(GlError::Driver)?;
        let program = Self { gpu: gpu.clone(), name };
        let defines: String = source.defines.iter().map(|name| format!("#define {name}\n")).collect();
        let Preludes { vertex, fragment } = Preludes::of(gpu);
        program.attach(glow::VERTEX_SHADER, &(vertex + &defines + &source.vertex.concat()))?;
        program.attach(glow::FRAGMENT_SHADER, &(fragment + &defines + &source.fragment.concat()))?;
        // SAFETY: the context is current, and the program is alive.
        unsafe {
            for attribute in source.attributes.iter().copied().flatten() {
                gl.bind_attrib_location(name, attribute.location, attribute.name);
            }
            gl.link_program(name);
            if !gl.get_program_link_status(name) {
                return Err(GlError::Shader(gl.get_program_info_log(name)));
            }
        }
        Ok(program)
    }

    fn attach(&self, stage: u32, text: &str) -> Result<(), GlError> {
        let gl = self.gpu.gl();
        // SAFETY: the context is current. An attached shader outlives its deletion, until the program goes.
        unsafe {
            let shader = gl.create_shader(stage).map_err(GlError::Driver)?;
            gl.shader_source(shader, text);
            gl.compile_shader(shader);
            let log = (!gl.get_shader_compile_status(shader)).then(|| gl.get_shader_info_log(shader));
            gl.attach_shader(self.name, shader);
            gl.delete_shader(shader);
            log.map_or(Ok(()), |log| Err(GlError::Shader(log)))
        }
    }

    pub fn uniform(&self, name: &str) -> Uniform {
        // SAFETY: the context is current, and the program is linked.
        Uniform(unsafe { self.gpu.gl().get_uniform_location(self.name, name) })
    }

    /// Makes this the program that draws, and whose uniforms are set.
    pub fn bind(&self) {
        // SAFETY: the context is current, and the program is linked.
        unsafe { self.gpu.gl().use_program(Some(self.name)) };
    }

    pub fn set_sampler(&self, uniform: &Uniform, unit: u32) {
        // SAFETY: the context is current.
        unsafe { self.gpu.gl().uniform_1_i32(uniform.0.as_ref(), unit as i32) };
    }

    pub fn set_vec3(&self, uniform: &Uniform, value: Vec3) {
        // SAFETY: the context is current.
        unsafe { self.gpu.gl().uniform_3_f32(uniform.0.as_ref(), value.x, value.y, value.z) };
    }

    pub fn set_vec4(&self, uniform: &Uniform, value: Vec4) {
        // SAFETY: the context is current.
        unsafe { self.gpu.gl().uniform_4_f32(uniform.0.as_ref(), value.x, value.y, value.z, value.w) };
    }

    pub fn set_array(&self, uniform: &Uniform, values: &[Vec4]) {
        // WebGL takes an empty array for an error.
        if values.is_empty() {
            return;
        }
        // SAFETY: the context is current, and GL reads only the slice.
        unsafe { self.gpu.gl().uniform_4_f32_slice(uniform.0.as_ref(), bytemuck::cast_slice(values)) };
    }

    /// Sets an array of `vec4` in one call, from a `#[repr(C)]` struct of floats.
    pub fn set_struct<T: Pod>(&self, uniform: &Uniform, values: &T) {
        const { assert!(size_of::<T>() > 0 && size_of::<T>().is_multiple_of(size_of::<Vec4>())) };
        let floats = bytemuck::cast_slice(std::slice::from_ref(values));
        // SAFETY: the context is current, and GL reads only the slice.
        unsafe { self.gpu.gl().uniform_4_f32_slice(uniform.0.as_ref(), floats) };
    }

    pub fn set_matrix(&self, uniform: &Uniform, value: Mat4) {
        // SAFETY: the context is current, and GL reads only the sixteen numbers.
        unsafe { self.gpu.gl().uniform_matrix_4_f32_slice(uniform.0.as_ref(), false, value.as_ref()) };
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        let gl = self.gpu.gl();
        // SAFETY: the context is current, and the program is this value's own.
        unsafe {
            // GL would keep a program that is in use. In a browser, glow panics unless that is one of its own.
            if !IS_WEBGL && gl.get_parameter_program(glow::CURRENT_PROGRAM) == Some(self.name) {
                gl.use_program(None);
            }
            gl.delete_program(self.name);
        }
    }
}

/// What comes before a vertex shader and before a fragment shader.
///
/// - `COORDINATE` marks a varying that needs more than 16 bits. A Mali-400 gives it them, whatever it is declared as,
///   if it goes straight to `texture2D`.
/// - `TWO_CHANNELS` is the swizzle of a two-byte texel.
struct Preludes {
    vertex: String,
    fragment: String,
}

impl Preludes {
    fn of(gpu: &Gpu) -> Self {
        let capabilities = gpu.capabilities();
        let version = gpu.gl().version();
        let number = match capabilities.api {
            Api::Gles => 100,
            Api::Gl => 120,
            Api::Core if (version.major, version.minor) < (3, 2) => 140,
            Api::Core => 150,
        };
        let channels = if capabilities.api == Api::Core { "rg" } else { "ra" };
        let start = format!("#version {number}\n#define TWO_CHANNELS {channels}\n");

        let vertex = match capabilities.api {
            Api::Gles => "precision highp sampler2D;",
            Api::Gl => "",
            Api::Core => "#define attribute in\n#define varying out\n#define texture2D texture",
        };
        let precision = if capabilities.precise_fragments { "COORDINATE" } else { "mediump" };
        let fragment = match capabilities.api {
            Api::Gles => &format!(
                "#ifdef GL_FRAGMENT_PRECISION_HIGH\n#define COORDINATE highp\n\
                 #else\n#define COORDINATE mediump\n#endif\n\
                 precision {precision} float;\nprecision {precision} sampler2D;"
            ),
            Api::Gl => "#define COORDINATE",
            Api::Core => {
                "#define COORDINATE\n#define varying in\n#define texture2D texture\n\
                 #define gl_FragColor fragment_colour\nout vec4 fragment_colour;"
            }
        };
        Self { vertex: format!("{start}{vertex}\n"), fragment: format!("{start}{fragment}\n") }
    }
}
