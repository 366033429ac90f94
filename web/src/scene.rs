//! All that is made with one WebGL context.

use std::sync::Arc;
use std::time::Duration;

use drumlin::glam::{DVec3, UVec2};
use drumlin::glow;
use drumlin::{Camera, Detail, Frame, Gpu, Lens, Mode, Pose, Renderer, Settings, Shade, Sky, Wait};
use wasm_bindgen::prelude::*;
use web_sys::WebGlRenderingContext;

use crate::map::Map;

/// The page's name for indexed `triangles`.
const INDEXED: &str = "indexed";

#[wasm_bindgen]
pub struct Scene {
    renderer: Renderer,
    sky: Sky,
    gpu: Gpu,
}

/// What the page shows of a frame's figures.
#[wasm_bindgen(getter_with_clone)]
pub struct Drawn {
    pub triangles: f64,
    pub calls: u32,
    pub detail: String,
    pub is_complete: bool,
}

#[wasm_bindgen]
impl Scene {
    #[wasm_bindgen(constructor)]
    pub fn new(context: WebGlRenderingContext, map: &Map) -> Result<Scene, JsError> {
        #[expect(clippy::arc_with_non_send_sync, reason = "`Gpu` takes an `Arc`")]
        let gl = Arc::new(glow::Context::from_webgl1_context(context));
        // SAFETY: a WebGL context is always current.
        let gpu = unsafe { Gpu::new(gl, None, None)? };
        let renderer = Renderer::new(&gpu, &map.land, Settings { look: map.look, ..Settings::default() })?;
        Ok(Self { renderer, sky: Sky::new(&gpu)?, gpu })
    }

    /// Why the browser cannot draw a mode, if it cannot.
    pub fn unsupported(&self, mode: &str) -> Result<Option<String>, JsError> {
        Ok(mode_named(mode)?.unsupported_on(self.gpu.capabilities()).map(String::from))
    }

    /// Wire shading gets a step that can be made out from `pose`. On an error the old choice stays in force.
    pub fn choose(
        &mut self,
        mode: &str,
        shade: &str,
        width: u32,
        height: u32,
        pose: &[f64],
    ) -> Result<(), JsError> {
        let shade = match shade {
            "relief" => Shade::Relief,
            "wire" => Shade::Wire,
            "lod" => Shade::Lod,
            "mask" => Shade::Mask,
            _ => return Err(JsError::new(&format!("there is no shading {shade}"))),
        };
        let settings = Settings {
            mode: mode_named(mode)?,
            indexed: mode == INDEXED,
            shade,
            min_step: 1,
            ..self.renderer.settings()
        };
        let settings = settings.legible_from(&self.camera(width, height, pose)?, self.renderer.land());
        Ok(self.renderer.set_settings(settings)?)
    }

    /// `pose` is the eye and the target. `seconds` moves the ripples, and `build_seconds` may go to what the view lacks.
    pub fn draw(
        &mut self,
        width: u32,
        height: u32,
        pose: &[f64],
        seconds: f64,
        build_seconds: f64,
    ) -> Result<Drawn, JsError> {
        let settings =
            Settings { build_time: Duration::try_from_secs_f64(build_seconds)?, ..self.renderer.settings() };
        let camera = self.camera(width, height, pose)?;
        self.renderer.set_settings(settings)?;
        self.renderer.set_time(seconds);
        let stats = Frame::new(&camera, Wait::Never).draw(&mut self.renderer, &self.sky)?;
        Ok(Drawn {
            triangles: stats.triangles as f64,
            calls: stats.draw_calls,
            detail: stats.detail.to_string(),
            is_complete: stats.detail != Detail::Refining,
        })
    }

    fn camera(&self, width: u32, height: u32, pose: &[f64]) -> Result<Camera, JsError> {
        let &[ex, ey, ez, tx, ty, tz] = pose else { return Err(JsError::new("a camera is six numbers")) };
        let pose = Pose { eye: DVec3::new(ex, ey, ez), target: DVec3::new(tx, ty, tz) };
        let camera =
            Lens::default().camera(pose, self.renderer.land(), UVec2::new(width, height), Wait::Never);
        Ok(camera.clipped_to_water(self.renderer.settings().look.water))
    }
}

fn mode_named(name: &str) -> Result<Mode, JsError> {
    if name == INDEXED {
        return Ok(Mode::Triangles);
    }
    let mode = Mode::ALL.into_iter().find(|mode| mode.to_string() == name);
    mode.ok_or_else(|| JsError::new(&format!("there is no mode {name}")))
}
