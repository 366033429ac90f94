//! The library's front door: some land, a mode, and a frame at a time.

use std::sync::Arc;
use std::time::Instant;

use super::active_mode::ActiveMode;
use super::detail::Detail;
use super::error::RenderError;
use super::governor::Governor;
use super::mode::Mode;
use super::overview::Overview;
use super::prefetch::Prefetch;
use super::settings::Settings;
use super::stats::FrameStats;
use crate::gl::{Gpu, Rgba};
use crate::lod::Camera;
use crate::pool::Pool;
use crate::terrain::{Grid, Land, TileFailure, Wait};

/// Draws one [`Land`], and nothing else: clearing the frame and drawing a sky are up to the caller.
///
/// Dropping it frees all that it made. After a lost context, drop it and make another from the same land.
pub struct Renderer {
    gpu: Gpu,
    land: Land,
    picture: Option<Arc<Grid<Rgba>>>,
    settings: Settings,
    pool: Pool,
    /// Absent after an error, until a frame builds it again.
    active: Option<ActiveMode>,
    /// Of streamed land, once a mode has needed it.
    overview: Option<Overview>,
    round_eye: Prefetch,
    governor: Governor,
    failure: Option<TileFailure>,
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
        settings.check(gpu.capabilities())?;
        let mut renderer = Self {
            gpu: gpu.with_own_account(),
            land: land.clone(),
            picture,
            settings,
            pool: settings.pool(),
            active: None,
            overview: None,
            round_eye: Prefetch::default(),
            governor: Governor::new(),
            failure: None,
        };
        renderer.set_settings(settings)?;
        Ok(renderer)
    }

    /// The land being drawn. An edit to it shows from the next frame on.
    pub fn land(&self) -> &Land {
        &self.land
    }

    /// The world height to stay above at a world (x, z): the land's, or the drawn surface's where a step or an
    /// overview makes that higher. It reads nothing, and goes by the tiles at hand.
    pub fn floor_at(&self, place: glam::DVec2) -> Option<f64> {
        let drawn = self.active.as_ref().and_then(|active| active.height_at(place, Wait::Never));
        drawn.into_iter().chain(self.land.query(Wait::Never).height_at(place)).reduce(f64::max)
    }

    /// Why the last frame had a [`failed_tile`](FrameStats::failed_tile). It is tried again after a quarter of a
    /// second, and then twice as late each time, up to 16 seconds. A frame that waits tries it at once.
    pub fn failure(&self) -> Option<&TileFailure> {
        self.failure.as_ref()
    }

    /// The error that is asked of the mode: the settings', or more for the sake of a target rate.
    pub(crate) fn governed_error(&self) -> f64 {
        self.governor.raised(self.settings.error)
    }

    pub(crate) fn pool(&self) -> &Pool {
        &self.pool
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
        let pool =
            if settings.workers == self.settings.workers { self.pool.clone() } else { settings.pool() };
        self.active = Some(match kept {
            Some(mut active) => active.adjust(settings).map(|()| active)?,
            None => self.build(settings, &pool, &mut is_cancelled)?,
        });
        if (settings.mode, settings.target_fps) != (self.settings.mode, self.settings.target_fps) {
            self.governor = Governor::new();
        }
        (self.settings, self.pool) = (settings, pool);
        Ok(())
    }

    /// Draws into the framebuffer and the viewport that are bound. Call it for as many cameras as you like.
    /// `docs/embedding.md` lists the GL state that it needs and leaves.
    ///
    /// # Errors
    /// With [`Wait::ForDetail`], a tile that cannot be read gives [`RenderError::Source`], after the frame is drawn.
    pub fn draw(&mut self, camera: &Camera, wait: Wait) -> Result<FrameStats, RenderError> {
        if !camera.is_valid() {
            return Err(RenderError::Invalid(
                "the camera must be finite, with 0 < near < far and some pixels",
            ));
        }
        self.round_eye.request(&self.land, &self.pool, camera.eye);
        let mut overview = self.overview.as_mut().filter(|_| self.settings.mode != Mode::Adaptive);
        let is_current =
            overview.as_mut().map_or(Ok(true), |overview| overview.update(&self.land, &self.pool, wait))?;
        let unread = overview.and_then(|overview| overview.failure().cloned());
        let active = match self.active.take() {
            Some(mut active) => active.catch_up().map(|()| active)?,
            None => self.build(self.settings, &self.pool.clone(), &mut || false)?,
        };
        let Settings { mode, error, target_fps, .. } = self.settings;
        if let Some(fps) = target_fps.filter(|_| mode.has_levels()) {
            self.governor.start_frame(error, fps, camera, Instant::now());
        }
        let error = self.governed_error();
        let (mut stats, failure) = self.active.insert(active).draw(camera, error, wait)?;
        self.failure = failure.or(unread);
        stats.failed_tile = self.failure.as_ref().map(TileFailure::region);
        if !is_current || self.failure.is_some() {
            stats.detail = Detail::Refining;
        }
        match &self.failure {
            Some(failure) if wait == Wait::ForDetail => Err(RenderError::Source(failure.clone().into())),
            _ => Ok(stats),
        }
    }

    fn build(
        &mut self,
        settings: Settings,
        pool: &Pool,
        is_cancelled: &mut dyn FnMut() -> bool,
    ) -> Result<ActiveMode, RenderError> {
        let budget = settings.budget(self.gpu.capabilities());
        let (land, thinning) = if self.land.is_streamed() && settings.mode != Mode::Adaptive {
            let overview = self.overview.take().map_or_else(|| Overview::read(&self.land), Ok)?;
            (self.overview.insert(overview).copy.clone(), self.land.overview_step())
        } else {
            (self.land.clone(), 1)
        };
        let mut build = |shared| {
            ActiveMode::new(
                &self.gpu,
                pool,
                (land.clone(), thinning),
                self.picture.as_ref(),
                (settings, shared),
                is_cancelled,
            )
        };
        match build(budget) {
            // The textures' shares can crowd out a mode that a smaller budget would hold.
            Err(RenderError::OverBudget { needed, .. }) if needed <= budget => build(needed),
            built => built,
        }
    }
}
