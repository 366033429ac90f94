//! One mode, built, and the order of its frame: catch up with edits, choose and upload, and then draw.

use std::sync::Arc;

use glam::{DVec2, Vec3Swizzles};

use super::context::ModeContext;
use super::contours;
use super::detail::Detail;
use super::error::RenderError;
use super::fitted_plinth::FittedPlinth;
use super::mode_plan::{ModePlan, Surroundings};
use super::pass::Pass;
use super::settings::Settings;
use super::shading::Shading;
use super::stats::FrameStats;
use super::technique::Technique;
use super::water::Water;
use crate::bake::{Baker, ColourStop, Look};
use crate::jobs::{Progress, Schedule};
use crate::lod::View;
use crate::pyramid::{Request, TileFailure};
use crate::terrain::{Change, LandReader, Query, Region, Source, Wait};

/// In flight no frame may ever be complete, so the baked sun moves on after this many in any case.
const MAX_RELIGHTING_FRAMES: u32 = 120;

pub(super) struct ActiveMode {
    context: ModeContext,
    shading: Shading,
    plinth: Option<FittedPlinth>,
    water: Option<Water>,
    technique: Box<dyn Technique>,
    /// The revision of the context's land that it shows.
    land_revision: u64,
    /// The revision that it shows of each imagery that is baked in.
    imagery_revisions: Vec<u64>,
    /// The frames for which the land may go on being baked for the last sun, before it is baked for the next.
    relighting_frames: u32,
    has_drawn_land: bool,
}

/// What one frame is asked for.
pub(super) struct FrameOrder {
    pub view: View,
    pub schedule: Schedule,
    /// In pixels. A target rate may have raised it above the settings'.
    pub error: f64,
    /// The time of the water's ripples.
    pub seconds: f64,
}

/// All that is decided about a frame before its first draw call.
struct Prepared {
    detail: Detail,
    progress: Progress,
    /// The world height of the ground under the eye.
    ground: Option<f64>,
    shows_plinth: bool,
    shows_gap_walls: bool,
}

impl ActiveMode {
    /// `is_cancelled` is asked between steps.
    pub fn new(plan: ModePlan, is_cancelled: &mut dyn FnMut() -> bool) -> Result<Self, RenderError> {
        let mut go_on = || if is_cancelled() { Err(RenderError::Cancelled) } else { Ok(()) };
        let land_revision = plan.land.revision();
        let imagery = plan.drape.pictures.imagery.iter();
        let imagery_revisions = imagery.map(|imagery| imagery.changed_since(0).0).collect();
        let Surroundings { context, shading, plinth, water } = plan.build(&mut go_on)?;
        go_on()?;
        let technique = plan.settings.mode.build(&context)?;
        Ok(Self {
            context,
            shading,
            plinth,
            water,
            technique,
            land_revision,
            imagery_revisions,
            relighting_frames: 0,
            has_drawn_land: false,
        })
    }

    /// The world height of the surface that is drawn, or of the one that it is held to. It reads nothing.
    pub fn height_at(&self, place: DVec2) -> Option<f64> {
        self.height_by(self.context.land.query(Wait::Never), place)
    }

    pub fn fitting_step(&self) -> Option<u32> {
        self.technique.fitting_step()
    }

    /// Takes settings that need nothing built again.
    pub fn adjust(&mut self, settings: Settings) -> Result<(), RenderError> {
        let old = std::mem::replace(&mut self.context.settings, settings).look;
        let look = settings.look;
        if look != old {
            self.shading.set_look(look, &self.context.pool)?;
        }
        if !look.bakes_like(&Look { sun: look.sun, ..old }) {
            self.change_baker(|baker| baker.set_look(&look));
        }
        Ok(())
    }

    pub fn set_colour_table(&mut self, stops: Arc<[ColourStop]>) {
        self.change_baker(|baker| baker.colour_table = Some(stops));
    }

    /// Marks as stale, or rebuilds, whatever has been sculpted or repainted since the last call.
    pub fn catch_up(&mut self) -> Result<(), RenderError> {
        self.catch_up_with_land()?;
        self.catch_up_with_imagery();
        if let Some(layers) = &mut self.shading.layers {
            layers.update()?;
        }
        Ok(())
    }

    /// Also returns why part of the frame only stands in for the land, if it does.
    pub fn draw(&mut self, order: FrameOrder) -> Result<(FrameStats, Option<TileFailure>), RenderError> {
        let FrameOrder { mut view, schedule, error, seconds } = order;
        self.context.settings.error = error;
        self.context.schedule = schedule;
        let is_sun_baked = self.follow_sun();
        let prepared = self.prepare(&mut view)?;
        let select_time = self.context.schedule.start.elapsed();
        let is_built = prepared.progress.is_final() && prepared.detail != Detail::Refining;
        self.relighting_frames = if is_built { 0 } else { self.relighting_frames.saturating_sub(1) };
        let detail = if is_built && is_sun_baked { prepared.detail } else { Detail::Refining };

        let gpu = &self.context.gpu;
        self.has_drawn_land |= is_built;
        if self.has_drawn_land
            && let Some(water) = &self.water
        {
            water.draw_lids(&self.context, &view)?;
        }
        gpu.take_draw_counts();
        self.draw_land(&view, prepared.ground)?;
        let (triangles, draw_calls) = gpu.take_draw_counts();
        if let Some(FittedPlinth { plinth, .. }) = &self.plinth {
            if prepared.shows_gap_walls {
                plinth.draw_gap_walls(&view)?;
            }
            if prepared.shows_plinth && triangles > 0 {
                plinth.draw(&view)?;
            }
        }
        // Water with no land yet would look like a flood.
        self.has_drawn_land |= triangles > 0;
        let is_animated = match &self.water {
            Some(water) if self.has_drawn_land => water.draw(&self.context, &view, seconds)?,
            _ => false,
        };
        let stats = FrameStats {
            triangles,
            draw_calls,
            gpu_bytes: gpu.held_bytes(),
            peak_gpu_bytes: gpu.peak_bytes(),
            client_bytes: self.technique.client_bytes(),
            detail,
            scale: 1.0,
            failed_tile: None,
            is_animated,
            select_time,
        };
        Ok((stats, prepared.progress.failure))
    }

    /// Has the land baked again if the sun has moved by a step. False if that must wait for the last step to be finished:
    /// the nearest land is baked first, so starting afresh each time would leave the rest in the old light for good.
    fn follow_sun(&mut self) -> bool {
        let ModeContext { settings, schedule, baker, .. } = &self.context;
        let look = settings.look;
        if baker.as_ref().is_none_or(|baker| baker.has_sun(look.sun)) {
            return true;
        }
        if self.relighting_frames > 0 && !schedule.waits() {
            return false;
        }
        self.relighting_frames = MAX_RELIGHTING_FRAMES;
        self.change_baker(|baker| baker.set_look(&look));
        true
    }

    /// Chooses what to draw and uploads what is missing. No buffer changes after this, which would make a tiling GPU flush.
    fn prepare(&mut self, view: &mut View) -> Result<Prepared, RenderError> {
        let request = Request::new(None, self.context.schedule.retry_before());
        let ground = self.ground_under_eye(view, &request);
        self.describe_surroundings(view, ground);
        let has_plinth = self.plinth.is_some() && self.context.settings.look.plinth;
        let is_outside_plinth = self.context.land.bounds().with_plinth().distance_to(view.camera.eye) > 0.0;
        let shows_plinth = has_plinth && !view.from_above && is_outside_plinth;
        view.walled = shows_plinth;

        let detail = self.select(view, has_plinth)?;
        let failure = self.technique.failure().or(request.failure()).cloned();
        let mut progress = Progress { is_building: false, failure };
        let mut shows_gap_walls = false;
        if has_plinth && let Some(plinth) = &mut self.plinth {
            shows_gap_walls = plinth.fit_gaps(&self.context, &*self.technique)?;
            if shows_plinth {
                progress = progress.and(plinth.fit_rim(&self.context, &*self.technique)?);
            }
        }
        if let Some(water) = &mut self.water {
            progress = progress.and(water.select(&self.context, view)?);
        }
        if let (Some(surface), Some(baker)) = (&mut self.shading.map_surface, &self.context.baker) {
            progress = progress.and(surface.update(&self.context.schedule, &self.context.land, baker)?);
        }
        Ok(Prepared { detail, progress, ground, shows_plinth, shows_gap_walls })
    }

    fn ground_under_eye(&self, view: &View, request: &Request) -> Option<f64> {
        let ModeContext { land, schedule, .. } = &self.context;
        // An eye above all the land has no need of the exact height.
        let wait = if view.camera.eye.y > land.bounds().max.y { Wait::Never } else { schedule.wait };
        self.height_by(LandReader::new(land, request).query(wait), view.camera.eye.xz())
    }

    fn height_by(&self, query: Query, place: DVec2) -> Option<f64> {
        self.technique.coarse_height_at(&self.context, place).or_else(|| query.height_at(place))
    }

    /// Tells the view whether the eye is above the ground, and what will be drawn over the land.
    fn describe_surroundings(&self, view: &mut View, ground: Option<f64>) {
        let map = self.context.land.bounds();
        let eye = view.camera.eye;
        // Ground that is not known is taken to be at its highest.
        let is_over_map = map.distance_to(eye.with_y(map.max.y)) == 0.0;
        let ground = ground.or(is_over_map.then_some(map.max.y));
        view.from_above = view.camera.is_perspective() && ground.is_some_and(|ground| eye.y > ground);
        view.focus = self.context.settings.focus;
        if let Some(interval) = self.shading.contour_interval() {
            view.contour_stretch = Some(contours::stretch(interval, view, &map));
        }
        if self.water.is_some() {
            view.least_stretch = view.least_stretch.max(View::OVERLAID_STRETCH);
        }
    }

    /// Has the mode choose what to draw, after telling the view whether the land's underside shows through its gaps.
    fn select(&mut self, view: &mut View, has_plinth: bool) -> Result<Detail, RenderError> {
        let had_gaps = self.technique.has_gaps(&self.context);
        // Under a map with gaps, the plinth is open.
        if had_gaps && (!has_plinth || view.camera.eye.y < self.context.land.bounds().with_plinth().min.y) {
            view.has_open_gaps = true;
            view.from_above = false;
            view.walled = false;
        }
        let detail = self.technique.select(&self.context, view)?;
        if !had_gaps && self.technique.has_gaps(&self.context) {
            return self.select(view, has_plinth);
        }
        Ok(detail)
    }

    fn draw_land(&self, view: &View, ground: Option<f64>) -> Result<(), RenderError> {
        let mut pass = Pass::begin(&self.shading, view);
        // One program draws a whole map, and it is that of the nearest ground.
        if self.context.settings.mode.needs_whole_map() && self.shading.ranges()[1] > 0.0 {
            let eye = view.camera.eye;
            let headroom = ground.map_or(f64::INFINITY, |ground| (eye.y - ground).abs());
            pass.clearance = self.context.land.clearance(eye).min(headroom);
        }
        Ok(self.technique.draw(&self.context, &mut pass)?)
    }

    fn catch_up_with_land(&mut self) -> Result<(), RenderError> {
        let (mut changes, revision) = self.context.land.changes_since(self.land_revision);
        self.land_revision = revision;
        if let Some(merged) = Change::merged(&changes) {
            changes = vec![merged];
        }
        for change in &changes {
            self.technique.invalidate(&self.context, change)?;
            if let Some(water) = &mut self.water {
                water.invalidate(change.region);
            }
            let baker = self.context.baker.as_ref();
            self.relight(baker.map_or(change.region, |baker| baker.reached_from(change.region)));
        }
        Ok(())
    }

    fn catch_up_with_imagery(&mut self) {
        let Some(baker) = self.context.baker.clone() else { return };
        let spacing = self.context.land.scale().spacing;
        for (index, imagery) in baker.pictures.imagery.iter().enumerate() {
            if let (revision, Some(corners)) = imagery.changed_since(self.imagery_revisions[index]) {
                self.imagery_revisions[index] = revision;
                let [first, last] = corners.map(|corner| (corner / spacing).as_uvec2());
                self.relight(Region { first, last }.within(self.context.land.cells()).grown(1));
            }
        }
    }

    fn change_baker(&mut self, change: impl FnOnce(&mut Baker)) {
        if let Some(baker) = &mut self.context.baker {
            // Jobs that have started keep the old one.
            change(Arc::make_mut(baker));
        }
        self.relight(self.context.land.region());
    }

    /// Marks all that was baked of a region as stale.
    fn relight(&mut self, region: Region) {
        self.technique.relight(region);
        if let Some(surface) = &mut self.shading.map_surface {
            surface.mark_stale(region);
        }
        if let Some(plinth) = &mut self.plinth {
            plinth.mark_stale(region);
        }
    }
}
