//! The classic terrain tutorials in one file, with every GL call in sight. `docs/tutorial.md` goes with it.
//!
//! 1, 2 and 3 switch between client arrays, a `GL_TRIANGLES` VBO and the stitched strip.
//! W A S D fly, the arrows look round, and Esc quits.

#![allow(unsafe_code)]

use std::collections::HashSet;
use std::ffi::c_void;
use std::ptr::without_provenance as offset;
use std::time::{Duration, Instant};

use glam::camera::rh::proj::opengl::perspective;
use glam::{EulerRot, Mat4, Quat, Vec3};
use glow::{ARRAY_BUFFER, ELEMENT_ARRAY_BUFFER, HasContext, RGBA, STATIC_DRAW, TEXTURE_2D, UNSIGNED_BYTE};
use glutin::config::{ConfigSurfaceTypes, ConfigTemplateBuilder};
use glutin::context::{ContextApi, ContextAttributesBuilder, Version};
use glutin::display::{Display, GetGlDisplay};
use glutin::prelude::*;
use glutin::surface::{PbufferSurface, SurfaceAttributesBuilder, SwapInterval};
use glutin_winit::{DisplayBuilder, GlWindow};
use image::{RgbaImage, imageops};
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::platform::pump_events::EventLoopExtPumpEvents;
use winit::raw_window_handle::HasWindowHandle;
use winit::window::{Window, WindowId};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "usage: tutorial [HEIGHTS.raw] [PICTURE.jpg] [--frames N] [--headless]";
const SIZE: PhysicalSize<u32> = PhysicalSize::new(800, 600);
/// Unless told otherwise glutin asks for OpenGL 3.3, which no Raspberry Pi has.
const ES_2: ContextApi = ContextApi::Gles(Some(Version::new(2, 0)));

const VERTEX_SHADER: &str = "
    uniform mat4 u_matrix;
    attribute vec3 a_position;
    attribute vec2 a_uv;
    varying vec2 v_uv;
    void main() {
        gl_Position = u_matrix * vec4(a_position, 1.0);
        v_uv = a_uv;
    }";
const FRAGMENT_SHADER: &str = "
    uniform sampler2D u_picture;
    varying mediump vec2 v_uv;
    void main() { gl_FragColor = texture2D(u_picture, v_uv); }";

/// The attributes' locations. They stand in for `GL_VERTEX_ARRAY` and `GL_TEXTURE_COORD_ARRAY`.
const POSITION: u32 = 0;
const UV: u32 = 1;

/// x, y and z, and then the texture's u and v.
type Vertex = [f32; 5];
/// `glVertexAttribPointer`. glow's own takes only an offset into a buffer, and client arrays need an address.
type AttribPointer = unsafe extern "system" fn(u32, i32, u32, u8, i32, *const c_void);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mode {
    Arrays,
    Triangles,
    Strip,
}

/// A vertex for each height, row by row from the north-west. The land is 1 unit wide, and up to 0.2 high.
fn grid_vertices(heights: &[u8], side: usize) -> Vec<Vertex> {
    let vertex = |i: usize| {
        let x = (i % side) as f32 / (side - 1) as f32;
        let z = (i / side) as f32 / (side - 1) as f32;
        [x, 0.2 * f32::from(heights[i]) / 255.0, z, x, z]
    };
    (0..side * side).map(vertex).collect()
}

/// Two triangles a cell, with no sharing: each inner vertex stands six times.
fn triangle_vertices(grid: &[Vertex], side: usize) -> Vec<Vertex> {
    let mut corners = Vec::new();
    for row in 0..side - 1 {
        for north in row * side..(row + 1) * side - 1 {
            let south = north + side;
            corners.extend([north, south, north + 1, north + 1, south, south + 1].map(|i| grid[i]));
        }
    }
    corners
}

/// The rows of cells in one strip. A Pi 3 has only 16-bit indices, so over 256x256 vertices are drawn in bands.
fn band_rows(side: usize) -> usize {
    (65_536 / side).min(side) - 1
}

/// A zigzag for each row of a band. Repeating its last index, and the next row's first, stitches the two
/// together with triangles that have no area.
fn strip_indices(side: usize) -> Vec<u16> {
    let mut indices = Vec::new();
    for first in (0..band_rows(side)).map(|row| row * side) {
        for north in first..first + side {
            indices.extend([north as u16, (north + side) as u16]);
        }
        indices.extend([(first + 2 * side - 1) as u16, (first + side) as u16]);
    }
    indices
}

/// Its context must be current whenever it is used. The GL objects go when that context does.
struct Scene {
    gl: glow::Context,
    attrib_pointer: AttribPointer,
    u_matrix: Option<glow::UniformLocation>,
    side: usize,
    triangles: Vec<Vertex>,
    triangle_buffer: glow::Buffer,
    grid_buffer: glow::Buffer,
}

impl Scene {
    fn new(display: &Display, heights: &[u8], picture: &RgbaImage) -> Result<Self> {
        let side = heights.len().isqrt();
        if side * side != heights.len() || !(2..=2049).contains(&side) {
            return Err("the heights must be a square of single bytes, from 2x2 to 2049x2049".into());
        }
        let grid = grid_vertices(heights, side);
        let triangles = triangle_vertices(&grid, side);
        let indices = strip_indices(side);
        // OpenGL ES 2.0 has mipmaps only for powers of two, and a Pi 3 has no texture above 2048.
        let width = picture.width().next_power_of_two().min(2048);
        let picture = imageops::resize(picture, width, width, imageops::Triangle);
        // SAFETY: the context is current, and GL reads only the slices that it is given, and `align_to` views
        // plain numbers as their bytes. `AttribPointer` has the specification's signature, and every driver has it.
        unsafe {
            let gl = glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name));
            let address = display.get_proc_address(c"glVertexAttribPointer");
            let attrib_pointer = std::mem::transmute::<*const c_void, AttribPointer>(address);

            let program = gl.create_program()?;
            let stages = [(glow::VERTEX_SHADER, VERTEX_SHADER), (glow::FRAGMENT_SHADER, FRAGMENT_SHADER)];
            for (stage, source) in stages {
                let shader = gl.create_shader(stage)?;
                gl.shader_source(shader, source);
                gl.compile_shader(shader);
                eprint!("{}", gl.get_shader_info_log(shader));
                gl.attach_shader(program, shader);
            }
            gl.bind_attrib_location(program, POSITION, "a_position");
            gl.bind_attrib_location(program, UV, "a_uv");
            gl.link_program(program);
            gl.use_program(Some(program));
            let u_matrix = gl.get_uniform_location(program, "u_matrix");

            let texels = glow::PixelUnpackData::Slice(Some(&picture));
            let width = width as i32;
            gl.bind_texture(TEXTURE_2D, Some(gl.create_texture()?));
            gl.tex_image_2d(TEXTURE_2D, 0, RGBA as i32, width, width, 0, RGBA, UNSIGNED_BYTE, texels);
            gl.generate_mipmap(TEXTURE_2D);
            gl.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_MIN_FILTER, glow::LINEAR_MIPMAP_LINEAR as i32);
            gl.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_WRAP_S, glow::CLAMP_TO_EDGE as i32);
            gl.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_WRAP_T, glow::CLAMP_TO_EDGE as i32);

            let triangle_buffer = gl.create_buffer()?;
            gl.bind_buffer(ARRAY_BUFFER, Some(triangle_buffer));
            gl.buffer_data_u8_slice(ARRAY_BUFFER, triangles.align_to().1, STATIC_DRAW);

            let grid_buffer = gl.create_buffer()?;
            gl.bind_buffer(ARRAY_BUFFER, Some(grid_buffer));
            gl.buffer_data_u8_slice(ARRAY_BUFFER, grid.align_to().1, STATIC_DRAW);
            gl.bind_buffer(ELEMENT_ARRAY_BUFFER, Some(gl.create_buffer()?));
            gl.buffer_data_u8_slice(ELEMENT_ARRAY_BUFFER, indices.align_to().1, STATIC_DRAW);

            gl.enable_vertex_attrib_array(POSITION);
            gl.enable_vertex_attrib_array(UV);
            gl.enable(glow::DEPTH_TEST);
            gl.enable(glow::CULL_FACE);
            gl.clear_color(0.66, 0.78, 0.91, 1.0);
            let code = gl.get_error();
            if code != glow::NO_ERROR {
                return Err(format!("GL error {code:#x}; 0x505 means that the map is too large").into());
            }
            Ok(Self { gl, attrib_pointer, u_matrix, side, triangles, triangle_buffer, grid_buffer })
        }
    }

    fn draw(&self, mode: Mode, player: &Player, size: PhysicalSize<u32>) {
        let Self { gl, side, .. } = self;
        let projection = perspective(60_f32.to_radians(), size.width as f32 / size.height as f32, 0.01, 10.0);
        let model_view = Mat4::from_rotation_translation(player.rotation(), player.eye).inverse();
        // SAFETY: the context is current, and each draw stays within the vertices that were just pointed at.
        unsafe {
            gl.viewport(0, 0, size.width as i32, size.height as i32);
            gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
            gl.uniform_matrix_4_f32_slice(self.u_matrix.as_ref(), false, (projection * model_view).as_ref());
            // `first` is an address while no buffer is bound, and otherwise an offset into that buffer.
            let point_at = |first: *const Vertex| {
                let stride = size_of::<Vertex>() as i32;
                let uv = first.wrapping_byte_add(3 * size_of::<f32>());
                (self.attrib_pointer)(POSITION, 3, glow::FLOAT, glow::FALSE, stride, first.cast());
                (self.attrib_pointer)(UV, 2, glow::FLOAT, glow::FALSE, stride, uv.cast());
            };
            match mode {
                // The driver copies every vertex from our memory, in every frame.
                Mode::Arrays => {
                    gl.bind_buffer(ARRAY_BUFFER, None);
                    point_at(self.triangles.as_ptr());
                    gl.draw_arrays(glow::TRIANGLES, 0, self.triangles.len() as i32);
                }
                // The same vertices, already on the GPU.
                Mode::Triangles => {
                    gl.bind_buffer(ARRAY_BUFFER, Some(self.triangle_buffer));
                    point_at(offset(0));
                    gl.draw_arrays(glow::TRIANGLES, 0, self.triangles.len() as i32);
                }
                // Each vertex once. Every band takes the same indices, counted from its own first row.
                Mode::Strip => {
                    gl.bind_buffer(ARRAY_BUFFER, Some(self.grid_buffer));
                    for first_row in (0..side - 1).step_by(band_rows(*side)) {
                        let rows = band_rows(*side).min(side - 1 - first_row);
                        let indices = rows * (2 * side + 2) - 2;
                        point_at(offset(first_row * side * size_of::<Vertex>()));
                        gl.draw_elements(glow::TRIANGLE_STRIP, indices as i32, glow::UNSIGNED_SHORT, 0);
                    }
                }
            }
        }
    }

    /// Prints each mode's frame rate.
    fn time(&self, frames: u32, swap_buffers: impl Fn() -> Result<()>) -> Result<()> {
        for mode in [Mode::Arrays, Mode::Triangles, Mode::Strip] {
            let frame = || {
                self.draw(mode, &Player::new(), SIZE);
                // SAFETY: the context is current. Without this wait, only the calls would be timed and not the GPU.
                unsafe { self.gl.finish() };
                swap_buffers()
            };
            // The driver compiles the shaders in the first frame.
            frame()?;
            let start = Instant::now();
            (0..frames).try_for_each(|_| frame())?;
            println!("{mode:?}: {:.1} FPS", f64::from(frames) / start.elapsed().as_secs_f64());
        }
        Ok(())
    }
}

struct Player {
    eye: Vec3,
    yaw: f32,
    pitch: f32,
    held_keys: HashSet<KeyCode>,
    mode: Mode,
    quit: bool,
}

impl Player {
    fn new() -> Self {
        let eye = Vec3::new(0.5, 0.6, 1.3);
        Self { eye, yaw: 0.0, pitch: -0.7, held_keys: HashSet::new(), mode: Mode::Triangles, quit: false }
    }

    fn rotation(&self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.yaw, self.pitch, 0.0)
    }

    fn fly(&mut self, seconds: f32) {
        let held = |key| f32::from(self.held_keys.contains(&key));
        self.yaw += (held(KeyCode::ArrowLeft) - held(KeyCode::ArrowRight)) * seconds;
        self.pitch += (held(KeyCode::ArrowUp) - held(KeyCode::ArrowDown)) * seconds;
        let right = held(KeyCode::KeyD) - held(KeyCode::KeyA);
        let back = held(KeyCode::KeyS) - held(KeyCode::KeyW);
        self.eye += self.rotation() * Vec3::new(right, 0.0, back) * 0.3 * seconds;
    }
}

impl winit::application::ApplicationHandler for Player {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.quit |= event == WindowEvent::CloseRequested;
        let WindowEvent::KeyboardInput { event, .. } = event else { return };
        let PhysicalKey::Code(key) = event.physical_key else { return };
        if !event.state.is_pressed() {
            self.held_keys.remove(&key);
            return;
        }
        self.held_keys.insert(key);
        match key {
            KeyCode::Digit1 => self.mode = Mode::Arrays,
            KeyCode::Digit2 => self.mode = Mode::Triangles,
            KeyCode::Digit3 => self.mode = Mode::Strip,
            KeyCode::Escape => self.quit = true,
            _ => {}
        }
    }
}

fn run_in_window(heights: &[u8], picture: &RgbaImage, frames_to_time: Option<u32>) -> Result<()> {
    let mut event_loop = EventLoop::new().map_err(|_| "there is no display; try --headless")?;
    let (window, config) = DisplayBuilder::new()
        .with_window_attributes(Some(Window::default_attributes().with_inner_size(SIZE)))
        .build(&event_loop, ConfigTemplateBuilder::new(), |mut configs| configs.next().expect("no GL"))?;
    let window = window.ok_or("no window could be opened")?;
    let display = config.display();
    let es_2 = ContextAttributesBuilder::new().with_context_api(ES_2);
    // SAFETY: the window was made before the context and the surface, and so is dropped after them.
    let (context, surface) = unsafe {
        let context = display.create_context(&config, &es_2.build(Some(window.window_handle()?.as_raw())))?;
        let attributes = window.build_surface_attributes(Default::default())?;
        (context, display.create_window_surface(&config, &attributes)?)
    };
    let context = context.make_current(&surface)?;
    // With vsync every mode would show the display's rate. Some drivers allow no choice.
    let _ = surface.set_swap_interval(&context, SwapInterval::DontWait);
    let scene = Scene::new(&display, heights, picture)?;
    if let Some(frames) = frames_to_time {
        return scene.time(frames, || Ok(surface.swap_buffers(&context)?));
    }

    let mut player = Player::new();
    let mut frames = 0.0;
    let mut seconds = 0.0;
    while !player.quit {
        let start = Instant::now();
        let mode = player.mode;
        window.resize_surface(&surface, &context);
        scene.draw(mode, &player, window.inner_size());
        surface.swap_buffers(&context)?;
        event_loop.pump_app_events(Some(Duration::ZERO), &mut player);
        player.fly(start.elapsed().as_secs_f32());

        frames += 1.0;
        seconds += start.elapsed().as_secs_f64();
        if seconds >= 1.0 || player.mode != mode {
            let rate = if player.mode == mode { format!("{:.1}", frames / seconds) } else { "...".into() };
            window.set_title(&format!("{:?}: {rate} FPS", player.mode));
            frames = 0.0;
            seconds = 0.0;
        }
    }
    Ok(())
}

/// Draws into a pbuffer of EGL's, which needs no display.
#[cfg(not(target_vendor = "apple"))]
fn run_headless(heights: &[u8], picture: &RgbaImage, frames: u32) -> Result<()> {
    let device = glutin::api::egl::device::Device::query_devices()?.next().ok_or("EGL has no device")?;
    let template = ConfigTemplateBuilder::new().with_surface_type(ConfigSurfaceTypes::PBUFFER).build();
    let pbuffer = SurfaceAttributesBuilder::<PbufferSurface>::new();
    let pbuffer = pbuffer.build(SIZE.width.try_into()?, SIZE.height.try_into()?);
    let es_2 = ContextAttributesBuilder::new().with_context_api(ES_2).build(None);
    // SAFETY: there is no native display or window that these could outlive.
    unsafe {
        let display = Display::Egl(glutin::api::egl::display::Display::with_device(&device, None)?);
        let config = display.find_configs(template)?.next().ok_or("EGL has no pbuffers")?;
        let surface = display.create_pbuffer_surface(&config, &pbuffer)?;
        let _context = display.create_context(&config, &es_2)?.make_current(&surface)?;
        Scene::new(&display, heights, picture)?.time(frames, || Ok(()))
    }
}

/// Hills for a square of 256, from waves that are each half as long and half as high as the one before.
fn made_up_height(column: u32, row: u32) -> f32 {
    let x = column as f32 / 40.0;
    let z = row as f32 / 40.0;
    let wave = |n: f32| (n * x + 2.0 * (0.7 * n * z).sin()).sin() * (n * z + n).cos() / n;
    120.0 + 70.0 * (wave(1.0) + wave(2.0) + wave(4.0) + wave(8.0))
}

/// The bytes of a heightfield, coloured green below and pale above, and lit from the west.
fn made_up_picture(heights: &[u8]) -> RgbaImage {
    let side = heights.len().isqrt().max(1);
    let height = |i: usize| f32::from(heights.get(i).copied().unwrap_or(0)) / 255.0;
    RgbaImage::from_fn(side as u32, side as u32, |column, row| {
        let i = row as usize * side + column as usize;
        let slope = (height(i) - height(i - usize::from(column > 0))) * 0.2 * side as f32;
        let colour = Vec3::new(50.0, 110.0, 50.0).lerp(Vec3::new(235.0, 220.0, 190.0), height(i));
        (colour * (0.85 + 0.25 * slope.tanh())).extend(255.0).to_array().map(|part| part as u8).into()
    })
}

fn run() -> Result<()> {
    let mut heights = Vec::from_iter((0..256 * 256).map(|i| made_up_height(i % 256, i / 256) as u8));
    let mut picture = None;
    let mut frames = None;
    let mut headless = false;
    let mut words = std::env::args().skip(1);
    while let Some(word) = words.next() {
        let named = |error: &dyn std::error::Error| format!("{word}: {error}");
        match word.to_lowercase().as_str() {
            "--frames" => frames = Some(words.next().and_then(|count| count.parse().ok()).ok_or(USAGE)?),
            "--headless" => headless = true,
            name if name.starts_with('-') => return Err(USAGE.into()),
            name if name.ends_with(".raw") => heights = std::fs::read(&word).map_err(|why| named(&why))?,
            _ => picture = Some(image::open(&word).map_err(|why| named(&why))?.into_rgba8()),
        }
    }
    let picture = picture.unwrap_or_else(|| made_up_picture(&heights));
    #[cfg(not(target_vendor = "apple"))]
    if headless {
        return run_headless(&heights, &picture, frames.unwrap_or(100));
    }
    run_in_window(&heights, &picture, frames)
}

fn main() {
    if let Err(error) = run() {
        eprintln!("{error}");
        std::process::exit(1);
    }
}
