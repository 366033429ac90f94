//! The library's front door: a terrain, a mode, and a frame at a time.

use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Detail, RenderError, Scene, Settings, Technique, Wait};
use crate::gl::{Gpu, Rgba};
use crate::lod::{Camera, View};
use crate::shading::upload_drape;
use crate::terrain::{Grid, Region, Terrain};

/// Draws one terrain, and nothing else: clearing the frame and drawing a sky are up to the caller.
pub struct Renderer {
    scene: Scene,
    picture: Option<Arc<Grid<Rgba>>>,
    /// Absent only after a failure, until a frame builds it again.
    technique: Option<Box<dyn Technique>>,
}

/// What one frame took.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FrameStats {
    /// Triangles sent to the GPU, less those that only join a strip or collapse.
    pub triangles: u64,
    /// Calls that draw.
    pub draw_calls: u32,
    /// Bytes of buffers and textures held now.
    pub gpu_bytes: u64,
    /// The most bytes that this renderer has held at once.
    pub peak_gpu_bytes: u64,
    /// How fine the frame was.
    pub detail: Detail,
    /// The time taken to choose what to draw, with any waiting for meshes and uploading of them.
    pub select_time: Duration,
}

impl Renderer {
    /// Builds the mode that `settings` names. `texture` is draped over the whole terrain, top row north.
    pub fn new(
        gpu: &Gpu,
        terrain: Arc<Terrain>,
        texture: Option<Arc<Grid<[u8; 4]>>>,
        settings: Settings,
    ) -> Result<Self, RenderError> {
        if texture.as_ref().is_some_and(|picture| picture.values().is_empty()) {
            return Err(RenderError::Invalid("the texture has no pixels"));
        }
        let scene = Scene { gpu: gpu.with_own_account(), terrain, settings, drape: None };
        let mut renderer = Self { scene, picture: texture, technique: None };
        renderer.set_settings(settings)?;
        Ok(renderer)
    }

    /// The terrain being drawn.
    pub fn terrain(&self) -> &Arc<Terrain> {
        &self.scene.terrain
    }

    /// The settings in force.
    pub fn settings(&self) -> Settings {
        self.scene.settings
    }

    /// Changes the settings, building again if they need it. On an error the old ones stay in force.
    pub fn set_settings(&mut self, settings: Settings) -> Result<(), RenderError> {
        if !(0.0..f64::INFINITY).contains(&settings.error)
            || settings.focus.is_some_and(|focus| !focus.is_finite())
        {
            return Err(RenderError::Invalid(
                "the error and the focus must be finite, and the error at least 0",
            ));
        }
        if let Some(reason) = settings.mode.unsupported_on(self.scene.gpu.capabilities()) {
            return Err(RenderError::Unsupported { mode: settings.mode, reason });
        }
        let old = std::mem::replace(&mut self.scene.settings, settings);
        if !settings.builds_like(&old) {
            self.technique = None;
        }
        self.build().inspect_err(|_| self.scene.settings = old)
    }

    /// Swaps in a terrain whose heights differ from the present one's only within `changed`.
    pub fn set_terrain(&mut self, terrain: Arc<Terrain>, changed: Region) {
        // Colours follow the range of heights, so a new range changes them everywhere.
        let outline = |terrain: &Terrain| (terrain.cells(), terrain.scale(), terrain.range());
        let alike = outline(&terrain) == outline(&self.scene.terrain);
        self.scene.terrain = terrain;
        self.technique.take_if(|technique| !(alike && technique.invalidate(changed)));
    }

    /// Draws into the framebuffer and viewport that are bound, with the depth test on.
    pub fn draw(&mut self, camera: &Camera, wait: Wait) -> Result<FrameStats, RenderError> {
        if !camera.is_valid() {
            return Err(RenderError::Invalid(
                "the camera must be finite, with 0 < near < far and some pixels",
            ));
        }
        self.build()?;
        let Scene { gpu, terrain, settings, .. } = &self.scene;
        // A node just out of view may have a skirt that closes a gap just inside it.
        let view = View::new(camera, terrain, settings.focus, 1.0 + 3.0 * settings.error);
        let technique = self.technique.as_mut().expect("it was built just now");
        let start = Instant::now();
        let detail = technique.select(&self.scene, &view, wait)?;
        let select_time = start.elapsed();
        let drawn = technique.draw(&self.scene, &view);
        let (triangles, draw_calls) = gpu.take_draw_counts();
        drawn?;
        let (gpu_bytes, peak_gpu_bytes) = (gpu.held_bytes(), gpu.peak_bytes());
        Ok(FrameStats { triangles, draw_calls, gpu_bytes, peak_gpu_bytes, detail, select_time })
    }

    /// The old mode has gone by now, so that only one holds buffers at a time.
    fn build(&mut self) -> Result<(), RenderError> {
        if self.technique.is_none() {
            let scene = &mut self.scene;
            scene.drape = None;
            if let Some(picture) = self.picture.as_ref().filter(|_| scene.settings.shade.shows_drape()) {
                scene.drape = Some(Rc::new(upload_drape(&scene.gpu, picture, scene.budget() / 2)?));
            }
            self.technique = Some(scene.settings.mode.build(scene)?);
        }
        Ok(())
    }
}
