//! The library's front door: some land, a mode, and a frame at a time.

use std::sync::Arc;
use std::time::Duration;

use super::active_mode::ActiveMode;
use super::detail::Detail;
use super::error::RenderError;
use super::settings::Settings;
use crate::gl::{Gpu, Rgba};
use crate::lod::Camera;
use crate::terrain::{Grid, Land, Wait};

/// Draws one [`Land`], and nothing else: clearing the frame and drawing a sky are up to the caller.
///
/// Dropping it frees all that it made. After a lost context, drop it and make another from the same land.
pub struct Renderer {
    gpu: Gpu,
    land: Land,
    picture: Option<Arc<Grid<Rgba>>>,
    settings: Settings,
    /// With the revision of the land that it shows. Absent after a failure, until a frame builds it again.
    active: Option<(ActiveMode, u64)>,
}

/// What one frame took.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FrameStats {
    /// The land's triangles sent to the GPU, less those that only join a strip or collapse.
    pub triangles: u64,
    /// The calls that drew them.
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
    /// Builds the mode that `settings` names.
    pub fn new(gpu: &Gpu, land: &Land, settings: Settings) -> Result<Self, RenderError> {
        Self::draped(gpu, land, None, settings)
    }

    /// As [`new`](Self::new), with an RGBA picture draped over the whole land, top row north.
    pub fn draped(
        gpu: &Gpu,
        land: &Land,
        picture: Option<Arc<Grid<[u8; 4]>>>,
        settings: Settings,
    ) -> Result<Self, RenderError> {
        if picture.as_ref().is_some_and(|picture| picture.values().is_empty()) {
            return Err(RenderError::Invalid("the texture has no pixels"));
        }
        let mut renderer =
            Self { gpu: gpu.with_own_account(), land: land.clone(), picture, settings, active: None };
        renderer.set_settings(settings)?;
        Ok(renderer)
    }

    /// The land being drawn. An edit to it shows from the next frame on.
    pub fn land(&self) -> &Land {
        &self.land
    }

    /// The world height to stay above at a world (x, z): the land's, or the drawn surface's where a step or an
    /// overview makes that higher.
    pub fn floor_at(&self, place: glam::DVec2) -> Option<f64> {
        let drawn = self.active.as_ref().and_then(|(active, _)| active.height_at(place));
        self.land.height_at(place).map(|ground| drawn.map_or(ground, |drawn| drawn.max(ground)))
    }

    /// The settings in force.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// Changes the settings, building again if they need it. On an error the old ones stay in force.
    pub fn set_settings(&mut self, settings: Settings) -> Result<(), RenderError> {
        self.set_settings_until(settings, || false)
    }

    /// As [`set_settings`](Self::set_settings), but a long build asks `is_cancelled` now and then, and stops if
    /// that says so. Your window can answer its events there.
    pub fn set_settings_until(
        &mut self,
        settings: Settings,
        mut is_cancelled: impl FnMut() -> bool,
    ) -> Result<(), RenderError> {
        settings.check(self.gpu.capabilities())?;
        // The old mode goes before the new one is built, so that only one holds buffers at a time.
        let kept = self.active.take().filter(|_| settings.builds_like(&self.settings));
        self.active = Some(match kept {
            Some((mut active, revision)) => active.adjust(settings).map(|()| (active, revision))?,
            None => self.build(settings, &mut is_cancelled)?,
        });
        self.settings = settings;
        Ok(())
    }

    /// Draws into the framebuffer and the viewport that are bound. Call it for as many cameras as you like.
    /// `docs/embedding.md` lists the GL state that it needs and leaves.
    pub fn draw(&mut self, camera: &Camera, wait: Wait) -> Result<FrameStats, RenderError> {
        if !camera.is_valid() {
            return Err(RenderError::Invalid(
                "the camera must be finite, with 0 < near < far and some pixels",
            ));
        }
        let behind =
            self.active.take().and_then(|(active, shown)| Some((active, self.land.changes_since(shown)?)));
        let (active, _) = self.active.insert(match behind {
            Some((mut active, (changes, revision))) => {
                active.catch_up(&changes).map(|()| (active, revision))?
            }
            None => self.build(self.settings, &mut || false)?,
        });
        active.draw(camera, wait)
    }

    fn build(
        &self,
        settings: Settings,
        is_cancelled: &mut dyn FnMut() -> bool,
    ) -> Result<(ActiveMode, u64), RenderError> {
        let (revision, budget) = (self.land.revision(), settings.budget(self.gpu.capabilities()));
        let mut build = |shared| {
            ActiveMode::new(&self.gpu, &self.land, self.picture.as_ref(), (settings, shared), is_cancelled)
        };
        let active = match build(budget) {
            // The textures' shares can crowd out a mode that a smaller budget would hold.
            Err(RenderError::OverBudget { needed, .. }) if needed <= budget => build(needed),
            built => built,
        };
        Ok((active?, revision))
    }
}
