//! The renderer as a guest in another program's context.

#![allow(unsafe_code)]

use drumlin::glam::{DVec3, UVec2};
use drumlin::glow::{self, HasContext};
use drumlin::platform::Canvas;
use drumlin::{Camera, Gpu, Mode, Projection, RenderError, Renderer, Settings, Shade, Wait};

use crate::lands::{Kind, RAGGED, above, cameras};
use crate::oracle::{DEPTH_RESOLUTION, surface_offset};
use crate::stage::{CORE, GL, GLES, LOD_MODES, VIEWPORT, differing_pixels, on_stage, settings};

/// A program that draws a red triangle in the middle of the picture, and is careless with state.
struct Host<'a> {
    gl: &'a glow::Context,
    program: glow::Program,
    buffer: glow::Buffer,
    array: glow::VertexArray,
    texture: glow::Texture,
}

impl<'a> Host<'a> {
    fn new(gpu: &'a Gpu) -> Self {
        let gl = gpu.gl();
        let version =
            if gl.version().is_embedded { "#version 300 es\nprecision highp float;" } else { "#version 330" };
        let vertex = "layout(location = 0) in vec3 corner; void main() { gl_Position = vec4(corner, 1.0); }";
        let fragment = "out vec4 colour; void main() { colour = vec4(1.0, 0.0, 0.0, 1.0); }";
        // SAFETY: the context is current, and GL reads only the strings.
        unsafe {
            let program = gl.create_program().unwrap();
            for (stage, text) in [(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, fragment)] {
                let shader = gl.create_shader(stage).unwrap();
                gl.shader_source(shader, &format!("{version}\n{text}"));
                gl.compile_shader(shader);
                gl.attach_shader(program, shader);
            }
            gl.link_program(program);
            assert!(gl.get_program_link_status(program));
            Self {
                gl,
                program,
                buffer: gl.create_buffer().unwrap(),
                array: gl.create_vertex_array().unwrap(),
                texture: gl.create_texture().unwrap(),
            }
        }
    }

    /// Leaves wrong everything that the renderer says it sets, and a GL error besides.
    fn dirty_state(&self) {
        let gl = self.gl;
        // SAFETY: the context is current, and no call is given memory.
        unsafe {
            gl.use_program(Some(self.program));
            for target in [glow::ARRAY_BUFFER, glow::ELEMENT_ARRAY_BUFFER, glow::PIXEL_UNPACK_BUFFER] {
                gl.bind_buffer(target, Some(self.buffer));
            }
            for array in [None, Some(self.array)] {
                gl.bind_vertex_array(array);
                for location in 0..8 {
                    gl.enable_vertex_attrib_array(location);
                    gl.vertex_attrib_divisor(location, 2);
                }
            }
            for unit in 0..6 {
                gl.active_texture(glow::TEXTURE0 + unit);
                gl.bind_texture(glow::TEXTURE_2D, Some(self.texture));
            }
            [glow::BLEND, glow::CULL_FACE, glow::POLYGON_OFFSET_FILL]
                .into_iter()
                .for_each(|feature| gl.enable(feature));
            gl.disable(glow::DEPTH_TEST);
            gl.blend_func(glow::ZERO, glow::ONE);
            gl.cull_face(glow::FRONT_AND_BACK);
            gl.front_face(glow::CW);
            gl.depth_func(glow::NEVER);
            gl.depth_mask(false);
            gl.color_mask(false, true, false, false);
            gl.polygon_offset(1e4, 1e6);
            gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, 8);
            gl.pixel_store_i32(glow::UNPACK_ROW_LENGTH, 4099);
            gl.enable(0xdead);
        }
    }

    fn clear(&self) {
        // SAFETY: the context is current.
        unsafe {
            self.gl.viewport(0, 0, VIEWPORT.x as i32, VIEWPORT.y as i32);
            self.gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
        }
    }

    /// Sets only its own program, vertices and culling, and relies on the depth test that it was left.
    fn draw_triangle(&self, depth: f32) {
        let gl = self.gl;
        let corners = [-0.2, -0.2, depth, 0.2, -0.2, depth, 0.0, 0.2, depth];
        // SAFETY: the context is current, and the one attribute has three vertices.
        unsafe {
            let array = gl.create_vertex_array().unwrap();
            gl.bind_vertex_array(Some(array));
            gl.use_program(Some(self.program));
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(self.buffer));
            gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, bytemuck::cast_slice(&corners), glow::STATIC_DRAW);
            gl.enable_vertex_attrib_array(0);
            gl.vertex_attrib_pointer_f32(0, 3, glow::FLOAT, false, 0, 0);
            gl.disable(glow::CULL_FACE);
            gl.draw_arrays(glow::TRIANGLES, 0, 3);
            gl.delete_vertex_array(array);
            assert_eq!(gl.get_error(), glow::NO_ERROR);
        }
    }
}

#[test]
fn a_host_that_dirties_state_gets_the_same_land_and_shares_its_depth() {
    let land = Kind::Smooth.of(UVec2::new(150, 131));
    let camera = cameras(&land, VIEWPORT)[0].1;
    let ground = land.cast_ray(camera.eye, camera.forward()).unwrap() - camera.eye;
    let [before, behind] =
        [0.5, 1.8].map(|share| camera.clip_from_offset().project_point3(ground * share).z as f32);
    for driver in [GLES, GL, CORE] {
        on_stage(driver, VIEWPORT, |stage| {
            let host = Host::new(stage.0.gpu());
            for mode in Mode::ALL.into_iter().filter(|&mode| stage.supports(mode)) {
                let [clean, dirty] = [false, true].map(|dirty| {
                    dirty.then(|| host.dirty_state());
                    let mut renderer = stage.renderer(&land, settings(mode, Shade::Relief));
                    renderer.draw(&camera, Wait::Never).unwrap();
                    host.clear();
                    dirty.then(|| host.dirty_state());
                    renderer.draw(&camera, Wait::ForDetail).unwrap();
                    // SAFETY: the context is current.
                    let error = unsafe { host.gl.get_error() };
                    assert!([glow::NO_ERROR, glow::INVALID_ENUM].contains(&error), "only the host's own");
                    stage.0.picture().unwrap()
                });
                assert_eq!(differing_pixels(&clean, &dirty, 0), 0, "{mode}, {driver:?}");
                host.draw_triangle(behind);
                assert_eq!(
                    stage.0.picture().unwrap()[VIEWPORT / 2],
                    clean[VIEWPORT / 2],
                    "{mode}: the hill hides it"
                );
                host.draw_triangle(before);
                assert_eq!(
                    stage.0.picture().unwrap()[VIEWPORT / 2],
                    [255, 0, 0, 255],
                    "{mode}: it hides the hill"
                );
            }
        });
    }
}

/// The buffers, textures, programs and shaders that exist. Drivers number them upwards from 1.
fn live_objects(gl: &glow::Context) -> usize {
    let names = (1..60_000).filter_map(std::num::NonZeroU32::new);
    // SAFETY: the context is current, and any name may be asked about.
    let kinds = |name| unsafe {
        let buffer = gl.is_buffer(glow::NativeBuffer(name));
        let texture = gl.is_texture(glow::NativeTexture(name));
        [buffer, texture, gl.is_program(glow::NativeProgram(name)), gl.is_shader(glow::NativeShader(name))]
    };
    names.flat_map(kinds).filter(|&is_live| is_live).count()
}

#[test]
fn switching_through_every_mode_100_times_leaks_no_object() {
    let land = Kind::Smooth.of(UVec2::splat(20));
    let camera = Camera::overlooking(&land, UVec2::splat(32));
    on_stage(GLES, camera.viewport, |stage| {
        let gl = stage.0.gpu().gl();
        let at_first = live_objects(stage.0.gpu().gl());
        let mut renderer = stage.renderer(&land, Settings::default());
        let shades = [Shade::Relief, Shade::Wire, Shade::Lod].into_iter().cycle();
        for (mode, shade) in Mode::ALL.into_iter().cycle().take(100 * Mode::ALL.len()).zip(shades) {
            renderer.set_settings(settings(mode, shade)).unwrap();
            stage.draw(&mut renderer, &camera);
        }
        assert!(live_objects(gl) > at_first);
        drop(renderer);
        assert_eq!(live_objects(gl), at_first);
    });
}

#[test]
fn the_promise_holds_in_orthographic_views_and_for_several_cameras_a_frame() {
    let land = Kind::Cliffs.of(RAGGED);
    let target = above(&land, [0.5; 2], 0.0);
    let projection = Projection::Orthographic { height: 400.0 };
    let cameras =
        [DVec3::new(600.0, 500.0, 700.0), DVec3::new(-900.0, 30.0, 0.0), DVec3::Y * 500.0].map(|offset| {
            Camera { projection, ..Camera::looking_at(target + offset, target, VIEWPORT) }.clipped_to(&land)
        });
    on_stage(GL, VIEWPORT, |stage| {
        for mode in LOD_MODES {
            let mut renderer = stage
                .renderer(&land, Settings { error: 2.0, workers: Some(0), ..settings(mode, Shade::Mask) });
            for camera in &cameras {
                let depths = stage.depths(&mut renderer, camera);
                assert!(depths.values().iter().filter(|depth| depth.is_finite()).count() > 5000);
                assert!(surface_offset(&land, camera, &depths) <= 2.0 + DEPTH_RESOLUTION, "{mode}");
            }
        }
    });
}

#[test]
fn land_placed_elsewhere_appears_where_the_hosts_camera_says() {
    let origin = DVec3::new(7e6, -300.0, -4e6);
    let yaw = 0.7;
    let camera = Camera::looking_at(origin + DVec3::new(40.0, 500.0, 900.0), origin, VIEWPORT);
    let on_land = DVec3::new(120.0, 30.0, 80.0);
    let in_host = origin + drumlin::glam::DQuat::from_rotation_y(yaw) * on_land;
    assert!(
        camera
            .for_land_at(origin, yaw)
            .pixel_of(on_land)
            .unwrap()
            .distance(camera.pixel_of(in_host).unwrap())
            < 1e-6
    );
}

#[test]
fn bad_input_is_an_error_and_no_panic() {
    let land = Kind::Flat.of(UVec2::splat(2));
    let camera = Camera::overlooking(&land, VIEWPORT);
    on_stage(GLES, VIEWPORT, |stage| {
        let mut renderer = Renderer::new(stage.0.gpu(), &land, Settings::default()).unwrap();
        for error in [-1.0, f64::NAN, f64::INFINITY] {
            assert!(matches!(
                renderer.set_settings(Settings { error, ..Settings::default() }),
                Err(RenderError::Invalid(_))
            ));
        }
        let flat = Projection::Perspective { vertical_fov: 0.0 };
        for bad in [
            Camera { eye: DVec3::NAN, ..camera }.clipped_to(&land),
            Camera { viewport: UVec2::ZERO, ..camera },
            Camera { near: 0.0, ..camera },
            Camera { projection: flat, ..camera },
        ] {
            assert!(matches!(renderer.draw(&bad, Wait::ForDetail), Err(RenderError::Invalid(_))));
        }
        assert!(renderer.draw(&camera, Wait::ForDetail).unwrap().triangles > 0);
    });
}

#[test]
fn a_cancelled_build_leaves_the_old_settings_in_force() {
    let land = Kind::Smooth.of(RAGGED);
    let camera = Camera::overlooking(&land, VIEWPORT);
    on_stage(GLES, VIEWPORT, |stage| {
        let mut renderer = stage.renderer(&land, settings(Mode::Tiles, Shade::Relief));
        let (before, _) = stage.draw(&mut renderer, &camera);
        let cancelled = renderer.set_settings_until(settings(Mode::Strip, Shade::Lod), || true);
        assert!(matches!(cancelled, Err(drumlin::RenderError::Cancelled)));
        assert!(stage.draw(&mut renderer, &camera).0 == before);
    });
}

#[test]
fn with_no_workers_a_frame_builds_for_as_long_as_it_is_allowed() {
    let land =
        drumlin::Land::streamed(std::sync::Arc::new(drumlin::GeneratedLand::new(3, 513).unwrap())).unwrap();
    let [least, ample] = [0, 3600].map(|seconds| {
        on_stage(GLES, VIEWPORT, |stage| {
            let build_time = std::time::Duration::from_secs(seconds);
            let mut renderer =
                stage.renderer(&land, Settings { workers: Some(0), build_time, ..Settings::default() });
            let camera = Camera::overlooking(&land, VIEWPORT);
            (0..1000)
                .position(|_| renderer.draw(&camera, Wait::Never).unwrap().detail.error().is_some())
                .unwrap()
        })
    });
    assert!(2 * ample < least, "{ample} frames against {least}");
}
