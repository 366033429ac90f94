//! What any program that embeds drumlin has already: a GL context, a loop, and a way to draw its own things.
//!
//! An example opens a window, or with no desktop takes the screen. With `SCREENSHOT=FILE.png` in the environment
//! it runs headless for two seconds of its own time instead, and saves the last frame.

#![allow(unsafe_code, dead_code, reason = "each example uses a part of this")]

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use drumlin::glam::{Mat4, UVec2};
use drumlin::glow::{self, HasContext};
use drumlin::platform::{
    Canvas, Driver, Event, Headless, Key, Screen, ScreenOptions, WindowSize, open_screen,
};
use drumlin::{Api, Gpu, GridStrip, Look, SphereVertex};

pub enum Stage {
    Window(Box<dyn Screen>),
    Headless(Box<Headless>, std::ffi::OsString),
}

impl Stage {
    /// Declare it before what is made with its [`Gpu`], so that it is dropped last.
    pub fn open() -> Result<Self> {
        // SAFETY: each example opens one stage, and drops it last.
        unsafe {
            Ok(match std::env::var_os("SCREENSHOT") {
                Some(path) => {
                    Self::Headless(Headless::new(UVec2::new(960, 540), Driver::default())?.into(), path)
                }
                None => {
                    let options = ScreenOptions {
                        size: WindowSize::Scaled(UVec2::new(960, 540)),
                        ..Default::default()
                    };
                    Self::Window(open_screen(&options, Driver::default())?)
                }
            })
        }
    }

    pub fn gpu(&self) -> &Gpu {
        match self {
            Self::Window(window) => window.gpu(),
            Self::Headless(headless, _) => headless.gpu(),
        }
    }

    /// Clears each frame, and calls `draw` with its size and the seconds since the first.
    pub fn run(&mut self, mut draw: impl FnMut(UVec2, f64) -> Result<()>) -> Result<()> {
        let mut frame = |canvas: &dyn Canvas, seconds| {
            let (gl, size, sky) = (canvas.gpu().gl(), canvas.size().max(UVec2::ONE), Look::HAZE);
            // SAFETY: the context is current.
            unsafe {
                gl.viewport(0, 0, size.x as i32, size.y as i32);
                gl.clear_color(sky.x, sky.y, sky.z, 1.0);
                gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
            }
            draw(size, seconds)
        };
        match self {
            Self::Window(window) => {
                let start = Instant::now();
                window.set_vsync(true);
                let quits = |event: &Event| {
                    *event == Event::Close
                        || matches!(event, Event::KeyDown(key) if key.symbol == Key::Escape)
                };
                while !window.events(Duration::ZERO)?.iter().any(quits) {
                    frame(&**window, start.elapsed().as_secs_f64())?;
                    window.swap()?;
                }
            }
            Self::Headless(headless, path) => {
                (0..=20).try_for_each(|tenths| frame(&**headless, f64::from(tenths) / 10.0))?;
                let (picture, size) = (headless.picture()?, headless.size());
                ensure!(
                    picture.values().iter().any(|pixel| *pixel != picture.values()[0]),
                    "nothing was drawn"
                );
                image::save_buffer(
                    path,
                    picture.values().as_flattened(),
                    size.x,
                    size.y,
                    image::ColorType::Rgba8,
                )?;
            }
        }
        Ok(())
    }
}

/// A lit strip of up to 65,536 vertices, drawn with plain GL in one call. It lasts as long as the context.
pub struct Model {
    gpu: Gpu,
    program: glow::Program,
    buffers: [(u32, glow::Buffer); 2],
    index_count: i32,
}

impl Model {
    /// `colour` is a GLSL expression, which may use `radius`, the distance from the model's middle.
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
            "{vertex_prelude}
            attribute vec3 position, normal;
            uniform mat4 clip_from_model, turn;
            varying vec3 lit;
            void main() {{
                float radius = length(position);
                float sun = max(dot((turn * vec4(normal, 0.0)).xyz, vec3(-0.6, 0.5, 0.62)), 0.0);
                lit = ({colour}) * (0.3 + 0.85 * sun);
                gl_Position = clip_from_model * vec4(position, 1.0);
            }}"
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
                Ok::<_, anyhow::Error>((target, buffer))
            };
            let buffers = [
                upload(glow::ARRAY_BUFFER, bytemuck::cast_slice(vertices))?,
                upload(glow::ELEMENT_ARRAY_BUFFER, bytemuck::cast_slice(&indices))?,
            ];
            Ok(Self { gpu: gpu.clone(), program, buffers, index_count: indices.len() as i32 })
        }
    }

    pub fn draw(&self, clip_from_model: Mat4, turn: Mat4) {
        let gl = self.gpu.gl();
        // SAFETY: the context is current, and every index has a vertex.
        unsafe {
            gl.enable(glow::DEPTH_TEST);
            gl.use_program(Some(self.program));
            for (name, matrix) in [("clip_from_model", clip_from_model), ("turn", turn)] {
                gl.uniform_matrix_4_f32_slice(
                    gl.get_uniform_location(self.program, name).as_ref(),
                    false,
                    matrix.as_ref(),
                );
            }
            self.buffers.iter().for_each(|&(target, buffer)| gl.bind_buffer(target, Some(buffer)));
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

/// The built-in sample's heights, from 0 to 2600 m, 12 m apart.
pub fn sample() -> Result<drumlin::Terrain> {
    let map = drumlin::formats::read_bytes(
        "sample.png",
        include_bytes!("../../data/sample.png"),
        &Default::default(),
    )?;
    let scale =
        drumlin::Scale { spacing: [12.0; 2].into(), height_unit: 2600.0 / 65535.0, height_offset: 0.0 };
    Ok(map.into_terrain(scale)?.0)
}
