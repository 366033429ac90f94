//! The library's front door: some land, a mode, and a frame at a time.

use std::rc::Rc;
use std::sync::Arc;

use glam::Vec2;
use web_time::Instant;

use super::active_mode::{ActiveMode, FrameOrder};
use super::detail::Detail;
use super::drape::{Drape, Paints};
use super::enlarger::Enlarger;
use super::error::RenderError;
use super::governor::Governor;
use super::mode_plan::ModePlan;
use super::overview::{CopyUpdate, Overview};
use super::prefetch::Prefetch;
use super::settings::Settings;
use super::stats::FrameStats;
use crate::bake::{ColourStop, is_valid_table};
use crate::gl::Gpu;
use crate::jobs::{Progress, Schedule};
use crate::lod::{Camera, PicturePart, View};
use crate::pyramid::TileFailure;
use crate::queue::Queue;
use crate::terrain::{Grid, Land, Wait};
use crate::tracks::{DrawnGround, TrackFrame, TrackLayers, TrackPass, Tracks};

/// Draws one [`Land`], and nothing else: clearing the frame and drawing a [`Sky`](super::Sky) are up to the caller.
///
/// Dropping it frees all that it made. After a lost context, drop it and make another from the same land.
pub struct Renderer {
    gpu: Gpu,
    land: Land,
    drape: Drape,
    tracks: Option<TrackPass>,
    settings: Settings,
    /// All of its background work goes through this.
    queue: Rc<Queue>,
    /// Absent after an error, until a frame builds it again.
    active: Option<ActiveMode>,
    /// A coarse copy of streamed land, once a mode has needed one.
    overview: Option<Overview>,
    round_eye: Prefetch,
    governor: Governor,
    /// Kept here for a [`Frame`](super::Frame), which lasts only one frame. Its memory is not part of the budget.
    enlarger: Enlarger,
    failure: Option<TileFailure>,
    /// The detail of the last frame.
    drawn: Option<Detail>,
    seconds: f64,
}

/// Which of the tracks to draw, and how they lie in the framebuffer.
#[derive(Clone, Copy)]
pub(super) struct TrackOrder {
    pub layers: TrackLayers,
    /// The share of the part's size that the viewport has.
    pub scale: f64,
    /// Where the picture's x axis points on a panel that is turned, with y down.
    pub x_axis: Vec2,
}

impl Renderer {
    /// Builds the mode that `settings` names.
    pub fn new(gpu: &Gpu, land: &Land, settings: Settings) -> Result<Self, RenderError> {
        Self::draped(gpu, land, None, settings)
    }

    /// As [`new`](Self::new), with an RGBA picture draped over the whole land, top row north. The ground shows
    /// where it is transparent.
    pub fn draped(
        gpu: &Gpu,
        land: &Land,
        picture: Option<Arc<Grid<[u8; 4]>>>,
        settings: Settings,
    ) -> Result<Self, RenderError> {
        Self::painted(gpu, land, Paints { picture, ..Paints::default() }, settings)
    }

    /// As [`new`](Self::new), with any pictures and layers on the land.
    pub fn painted(gpu: &Gpu, land: &Land, paints: Paints, settings: Settings) -> Result<Self, RenderError> {
        Self::with_drape(gpu, land, Drape::new(paints, land)?, settings)
    }

    pub(crate) fn with_drape(
        gpu: &Gpu,
        land: &Land,
        drape: Drape,
        settings: Settings,
    ) -> Result<Self, RenderError> {
        settings.check(gpu.capabilities())?;
        let mut renderer = Self {
            gpu: gpu.with_own_account(),
            land: land.clone(),
            drape,
            tracks: None,
            settings,
            queue: Rc::new(Queue::new(settings.pool())),
            active: None,
            overview: None,
            round_eye: Prefetch::default(),
            governor: Governor::new(),
            enlarger: Enlarger::new(gpu.with_own_account()),
            failure: None,
            drawn: None,
            seconds: 0.0,
        };
        renderer.set_settings(settings)?;
        Ok(renderer)
    }

    /// The land being drawn. An edit to it shows from the next frame on.
    pub fn land(&self) -> &Land {
        &self.land
    }

    /// Sets the time that the water's ripples are drawn for. It stays 0 otherwise, so that every run gives the same picture.
    pub fn set_time(&mut self, seconds: f64) {
        self.seconds = if seconds.is_finite() { seconds } else { 0.0 };
    }

    /// Gives the renderer a table for [`Palette::OwnedTable`](crate::Palette::OwnedTable), in place of any other. The
    /// lowest stop comes first.
    pub fn set_colour_table(&mut self, stops: impl Into<Arc<[ColourStop]>>) -> Result<(), RenderError> {
        let stops = stops.into();
        if !is_valid_table(&stops) {
            return Err(RenderError::Invalid("a colour table must have stops that are finite and in order"));
        }
        self.drape.colour_table = Some(stops.clone());
        if let Some(active) = &mut self.active {
            active.set_colour_table(stops);
        }
        Ok(())
    }

    /// How far the ground at a world (x, z) is under the [water](crate::Look::water). `None` where it is dry, or off the
    /// map. It goes by the tiles at hand.
    pub fn water_depth_at(&self, place: glam::DVec2) -> Option<f64> {
        Some(self.settings.look.water? - self.land.query(Wait::Never).height_at(place)?)
            .filter(|&depth| depth >= 0.0)
    }

    /// The world height to stay above at a world (x, z) on the map: the land's or the water's, or the drawn surface's where
    /// a step or an overview makes that higher. It reads nothing, and goes by the tiles at hand.
    pub fn floor_at(&self, place: glam::DVec2) -> Option<f64> {
        let drawn = self.active.as_ref().and_then(|active| active.height_at(place));
        let ground =
            drawn.into_iter().chain(self.land.query(Wait::Never).height_at(place)).reduce(f64::max)?;
        Some(self.settings.look.water.map_or(ground, |water| water.max(ground)))
    }

    /// Why the last frame, or its tracks, had a [`failed_tile`](FrameStats::failed_tile). It is tried again after a quarter
    /// of a second, and then twice as late each time, up to 16 seconds. A frame that waits tries it at once.
    pub fn failure(&self) -> Option<&TileFailure> {
        self.failure.as_ref()
    }

    /// The error that is asked of the mode: the settings', or more for the sake of a target rate.
    pub(crate) fn governed_error(&self) -> f64 {
        self.governor.raised(self.settings.error)
    }

    /// The finest step that fits the budget, in a full-grid mode with [`Resolution::Fit`](super::Resolution::Fit).
    pub fn fitting_step(&self) -> Option<u32> {
        self.active.as_ref()?.fitting_step()
    }

    /// The terms for jobs that are started now.
    pub(crate) fn schedule(&self, wait: Wait) -> Schedule {
        Schedule::starting_now(&self.queue, wait)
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
        let queue = if settings.workers == self.settings.workers {
            self.queue.clone()
        } else {
            Rc::new(Queue::new(settings.pool()))
        };
        // The old mode goes before the new one is built, so that only one holds buffers at a time.
        if !settings.builds_like(&self.settings) {
            self.active = None;
        }
        self.active = Some(match self.active.take() {
            Some(mut active) => active.adjust(settings).map(|()| active)?,
            None => {
                self.build(settings, &Schedule::starting_now(&queue, Wait::ForDetail), &mut is_cancelled)?
            }
        });
        if settings.mode != self.settings.mode
            || settings.target_fps != self.settings.target_fps
            || settings.scale != self.settings.scale
        {
            self.governor = Governor::new();
        }
        self.settings = settings;
        self.queue = queue;
        Ok(())
    }

    /// Draws into the framebuffer and the viewport that are bound. Call it for as many cameras as you like.
    /// `docs/embedding.md` lists the GL state that it needs and leaves.
    ///
    /// # Errors
    /// With [`Wait::ForDetail`], a tile of the land or its imagery that cannot be read gives
    /// [`RenderError::Source`], after the frame is drawn. So does a job that panics, in any frame and before it is drawn.
    pub fn draw(&mut self, camera: &Camera, wait: Wait) -> Result<FrameStats, RenderError> {
        self.draw_part(camera, PicturePart::whole(camera.viewport), wait)
    }

    /// As [`draw`](Self::draw), with part of the camera's picture filling the viewport.
    pub fn draw_part(
        &mut self,
        camera: &Camera,
        part: PicturePart,
        wait: Wait,
    ) -> Result<FrameStats, RenderError> {
        check_camera(camera, part)?;
        // The framebuffer is the caller's, so the governor has only the error to work with.
        self.governor.start_frame(
            &Settings { scale: 1.0, min_scale: 1.0, ..self.settings },
            camera,
            Instant::now(),
        );
        self.draw_land(camera, part, 1.0, wait)
    }

    /// Counts a frame that can be enlarged towards any target rate, and returns the scale to draw it at.
    pub(super) fn start_frame(&mut self, camera: &Camera, part: PicturePart) -> Result<f64, RenderError> {
        check_camera(camera, part)?;
        self.governor.start_frame(&self.settings, camera, Instant::now());
        Ok(self.governor.lowered(self.settings.scale))
    }

    pub(super) fn enlarger(&mut self) -> &mut Enlarger {
        &mut self.enlarger
    }

    /// Draws into a viewport that has `scale` times the part's size.
    pub(super) fn draw_land(
        &mut self,
        camera: &Camera,
        part: PicturePart,
        scale: f64,
        wait: Wait,
    ) -> Result<FrameStats, RenderError> {
        let view = self.view(camera, part, scale);
        let schedule = self.schedule(wait);
        self.drive_queue(&schedule);
        self.round_eye.request(&schedule, &self.land, camera.eye);
        let overview = self.update_overview(&schedule)?;
        let active = match self.active.take() {
            Some(mut active) => active.catch_up().map(|()| active)?,
            None => self.build(self.settings, &schedule, &mut || false)?,
        };

        // The mode works in the pixels that are drawn, and the caller in those of the camera.
        let asked = self.governed_error();
        let error = asked * scale;
        let order = FrameOrder { view, schedule, error, seconds: self.seconds };
        let (mut stats, failure) = self.active.insert(active).draw(order)?;
        // Dividing alone could round an error that was met to just over the one asked for.
        stats.detail =
            stats.detail.map_error(|reached| if reached == error { asked } else { reached / scale });
        stats.scale = scale;
        self.drawn = Some(stats.detail);
        if !overview.is_final() {
            stats.detail = Detail::Refining;
        }
        self.failure = failure.or(overview.failure);
        stats.failed_tile = self.failure.as_ref().map(TileFailure::region);
        fail_if_waiting(self.failure.as_ref(), wait)?;
        Ok(stats)
    }

    /// Sets what [`draw_tracks`](Self::draw_tracks) draws. Its buffers and textures are not part of the budget.
    pub fn set_tracks(&mut self, tracks: Arc<Tracks>) -> Result<(), RenderError> {
        let gpu = self.gpu.with_own_account();
        let is_empty = tracks.lines.is_empty() && tracks.waypoints.is_empty();
        self.tracks = (!is_empty).then(|| TrackPass::new(&gpu, &self.land, tracks)).transpose()?;
        Ok(())
    }

    /// Draws the tracks over the frame that was drawn with the same arguments. They blend, so draw your sky first.
    /// False if some were not ready, and a later frame will show more.
    ///
    /// # Errors
    /// With [`Wait::ForDetail`], a tile under them that cannot be read gives [`RenderError::Source`], after they are drawn.
    pub fn draw_tracks(
        &mut self,
        camera: &Camera,
        part: PicturePart,
        wait: Wait,
    ) -> Result<bool, RenderError> {
        check_camera(camera, part)?;
        let order = TrackOrder { layers: TrackLayers::All, scale: 1.0, x_axis: Vec2::X };
        self.draw_track_layers(camera, part, order, wait)
    }

    pub(super) fn draw_track_layers(
        &mut self,
        camera: &Camera,
        part: PicturePart,
        order: TrackOrder,
        wait: Wait,
    ) -> Result<bool, RenderError> {
        let TrackOrder { layers, scale, x_axis } = order;
        let view = self.view(camera, part, scale);
        let schedule = self.schedule(wait);
        let error = self.drawn.and_then(Detail::error).unwrap_or(self.governed_error()) * scale;
        let (Some(active), Some(tracks)) = (&self.active, &mut self.tracks) else { return Ok(true) };
        let coarse_height_at = |place| active.height_at(place);
        let is_coarse = self
            .drawn
            .is_some_and(|detail| !matches!(detail, Detail::Step(1) | Detail::Error(_) | Detail::Refining));
        let ground =
            DrawnGround { land: &self.land, error, coarse_height_at: is_coarse.then_some(&coarse_height_at) };
        let frame = TrackFrame { view: &view, part, scale, x_axis, ground, schedule };
        let progress = tracks.drape(&frame)?.and(tracks.draw(&frame, layers)?);
        self.failure = self.failure.take().or(progress.failure.clone());
        fail_if_waiting(progress.failure.as_ref(), wait)?;
        Ok(progress.is_final())
    }

    /// Passes on the turns of jobs whose reads are slow. With no threads, a frame that must not wait does some of the
    /// jobs that the last one asked for.
    fn drive_queue(&self, schedule: &Schedule) {
        if self.queue.has_threads() {
            self.queue.fill_turns();
        } else if !schedule.waits() {
            while self.queue.run_next() && schedule.start.elapsed() < self.settings.build_time {}
        }
    }

    fn update_overview(&mut self, schedule: &Schedule) -> Result<Progress, RenderError> {
        match &mut self.overview {
            Some(overview) if self.settings.mode.needs_whole_map() => {
                if overview.update(schedule, &self.land)? == CopyUpdate::Replaced {
                    self.active = None;
                }
                Ok(overview.progress())
            }
            _ => Ok(Progress::default()),
        }
    }

    fn view(&self, camera: &Camera, part: PicturePart, scale: f64) -> View {
        let mut view = View::new(camera, camera.curvature(&self.land), part).at_scale(scale);
        view.least_stretch = if self.tracks.is_some() { View::OVERLAID_STRETCH } else { 0.0 };
        view
    }

    fn build(
        &mut self,
        settings: Settings,
        schedule: &Schedule,
        is_cancelled: &mut dyn FnMut() -> bool,
    ) -> Result<ActiveMode, RenderError> {
        let budget = settings.budget(self.gpu.capabilities());
        let mut plan = ModePlan {
            gpu: &self.gpu,
            schedule,
            land: &self.land,
            thinning: 1,
            drape: &self.drape,
            settings,
            texture_budget: budget,
        };
        if self.land.is_streamed() && settings.mode.needs_whole_map() {
            let overview = self.overview.take().map_or_else(|| Overview::read(&self.land), Ok)?;
            plan.land = &self.overview.insert(overview).copy;
            plan.thinning = self.land.overview_step();
        }
        match ActiveMode::new(plan, is_cancelled) {
            // The textures' shares can crowd out a mode that a smaller budget would hold.
            Err(RenderError::OverBudget { needed, .. }) if needed <= budget => {
                ActiveMode::new(ModePlan { texture_budget: needed, ..plan }, is_cancelled)
            }
            built => built,
        }
    }
}

fn check_camera(camera: &Camera, part: PicturePart) -> Result<(), RenderError> {
    if !camera.is_valid() || part.size.min_element() == 0 {
        return Err(RenderError::Invalid("the camera must be finite, with 0 < near < far and some pixels"));
    }
    Ok(())
}

/// A frame that waits is to be kept, and must not pass for a true one.
fn fail_if_waiting(failure: Option<&TileFailure>, wait: Wait) -> Result<(), RenderError> {
    match failure {
        Some(failure) if wait == Wait::ForDetail => Err(RenderError::Source(failure.clone().into())),
        _ => Ok(()),
    }
}
