//! One mode, built, with the textures and the plinth that go with it.

use std::sync::Arc;

use glam::{DVec2, Vec3Swizzles};
use web_time::Instant;

use super::budget::Demands;
use super::context::ModeContext;
use super::contours;
use super::detail::Detail;
use super::drape::Drape;
use super::error::RenderError;
use super::layers::Layers;
use super::map_surface::MapSurface;
use super::mode::Mode;
use super::painter::Painter;
use super::pass::Pass;
use super::plinth::Plinth;
use super::plinth_mesh::{GapWallStyle, PlinthMesh};
use super::programs::Features;
use super::rim::{Rim, RimReader};
use super::settings::Settings;
use super::stats::FrameStats;
use super::technique::Technique;
use super::water::Water;
use crate::bake::{BakedSurface, Baker, Paint, Shade};
use crate::gl::Gpu;
use crate::lod::View;
use crate::mesh::OutlineEdge;
use crate::pool::Pool;
use crate::terrain::{Change, Land, Region, Source, TileFailure, Wait};

/// A frame that must not wait bakes no more of the map's surface texture than this, on each thread.
const PIECES_A_FRAME: usize = 3;

pub(super) struct ActiveMode {
    context: ModeContext,
    painter: Painter,
    plinth: Option<Plinth>,
    water: Option<Water>,
    rim: RimReader,
    technique: Box<dyn Technique>,
    /// The revision of the context's land that it shows.
    revision: u64,
    /// Likewise, of each imagery that is baked in.
    paint_revisions: Vec<u64>,
    /// Of the gaps. Reused between frames to avoid allocating.
    outline: Vec<OutlineEdge>,
}

impl ActiveMode {
    /// `land` has one sample in `thinning` of the user's. The textures are sized for a budget of `shared`.
    /// `is_cancelled` is asked between steps.
    pub fn new(
        gpu: &Gpu,
        pool: &Pool,
        (land, thinning): (Land, u32),
        drape: &Drape,
        (settings, shared): (Settings, u64),
        is_cancelled: &mut dyn FnMut() -> bool,
    ) -> Result<Self, RenderError> {
        let mut go_on = || if is_cancelled() { Err(RenderError::Cancelled) } else { Ok(()) };
        let Settings { mode, shade, look, .. } = settings;
        let revision = land.revision();
        let drape = if shade.shows_drape() { drape } else { &Drape::default() };
        let map_cells = land.cells();

        let has_water = look.water.is_some() && (look.floods_pictures || !drape.is_pictured);
        let demands = Demands {
            gpu: gpu.clone(),
            map_texels: Paint::Baked(drape.baked.clone()).map_texels(&land),
            has_imagery: !drape.baked.is_empty(),
            picture: drape.picture_size(),
            splat: drape.splat.clone(),
            water: has_water.then(|| Water::bytes(map_cells)),
            settings,
        };
        let shares = demands.shares(shared);
        let (texture, paint) = drape.prepare(gpu, &land, shares.drape)?;
        let paint = if shade == Shade::Lod { Paint::Elsewhere } else { paint };
        let paint_revisions = paint.imagery().iter().map(|imagery| imagery.changed_since(0).0).collect();
        let baker = shade.needs_surface(texture.is_some()).then(|| Baker::new(&land, shade, &look, paint));
        let baker = baker.map(|baker| Arc::new(baker.with_water_surface(shares.water.is_some())));
        let layers = drape
            .splat
            .clone()
            .map(|splat| Layers::new(gpu, splat, Demands::for_layers(shared)))
            .transpose()?;
        let features = Features {
            shade,
            has_drape: texture.is_some(),
            has_imagery: drape.is_pictured,
            has_materials: shares.materials,
            layers: drape.splat.as_ref().map_or(0, |splat| splat.layers.len()),
        };
        let mut painter = Painter::new(gpu, mode.shader(), &land, features, texture, layers);
        painter.set_look(look, pool)?;
        let water = shares.water.map(|bytes| Water::new(gpu, &land, bytes)).transpose()?;
        let mut context = ModeContext {
            gpu: gpu.clone(),
            pool: pool.clone(),
            land,
            thinning,
            settings,
            demands,
            shared_bytes: 0,
            baker,
            frame_start: Instant::now(),
        };
        if let Some((baker, texels)) = context.baker.as_ref().zip(shares.map_surface) {
            let baked = BakedSurface::new(
                baker,
                &context.land,
                Region::whole(map_cells),
                texels,
                &context.pool,
                &mut go_on,
            )?;
            painter.map_surface = Some(MapSurface::new(gpu, &baked)?);
        }
        let mesh = shares
            .plinth
            .then(|| PlinthMesh::new(&context.land, &Rim::level(&context.land), &look, |_| None));
        let plinth = mesh.map(|mesh| Plinth::new(gpu, &mesh)).transpose()?;
        context.shared_bytes = gpu.held_bytes();

        go_on()?;
        Ok(Self {
            technique: mode.build(&context)?,
            context,
            painter,
            plinth,
            water,
            paint_revisions,
            outline: Vec::new(),
            rim: RimReader::new(),
            revision,
        })
    }

    /// The world height of the surface that is drawn, or of the one that it is held to.
    pub fn height_at(&self, place: DVec2, wait: Wait) -> Option<f64> {
        self.technique
            .coarse_height_at(&self.context, place)
            .or_else(|| self.context.land.query(wait).height_at(place))
    }

    pub fn fitting_step(&self) -> Option<u32> {
        self.technique.fitting_step()
    }

    /// Takes settings that need nothing built again.
    pub fn adjust(&mut self, settings: Settings) -> Result<(), RenderError> {
        let old = std::mem::replace(&mut self.context.settings, settings).look;
        let look = settings.look;
        if look != old {
            self.painter.set_look(look, &self.context.pool)?;
        }
        if !look.bakes_like(&old) {
            self.context.baker = self.context.baker.as_ref().map(|baker| Arc::new(baker.with_look(&look)));
            self.relight(Region::whole(self.context.land.cells()));
        }
        Ok(())
    }

    /// Rebuilds what has been changed since the last call.
    pub fn catch_up(&mut self) -> Result<(), RenderError> {
        let changes;
        (changes, self.revision) = self.context.land.changes_since(self.revision);
        for change in Change::merged(&changes).as_ref().map_or(&changes[..], std::slice::from_ref) {
            self.technique.invalidate(&self.context, change)?;
            self.water.iter_mut().for_each(|water| water.invalidate(change.region));
            self.relight(
                self.context.baker.as_ref().map_or(change.region, |baker| baker.reached_from(change.region)),
            );
        }
        for index in 0..self.paint_revisions.len() {
            let imagery = self.context.baker.as_ref().map(|baker| &baker.paint.imagery()[index]);
            let changed = &mut self.paint_revisions[index];
            let Some((revision, Some(corners))) = imagery.map(|imagery| imagery.changed_since(*changed))
            else {
                continue;
            };
            *changed = revision;
            let [first, last] = corners.map(|corner| (corner / self.context.land.scale().spacing).as_uvec2());
            self.relight(Region { first, last }.within(self.context.land.cells()).grown(1));
        }
        Ok(self.painter.layers.as_mut().map_or(Ok(()), Layers::update)?)
    }

    /// Also returns why part of the frame only stands in for the land, if it does.
    pub fn draw(
        &mut self,
        mut view: View,
        error: f64,
        seconds: f64,
        wait: Wait,
    ) -> Result<(FrameStats, Option<TileFailure>), RenderError> {
        self.context.settings.error = error;
        self.context.frame_start = Instant::now();
        let settings = self.context.settings;
        let map = self.context.land.bounds();
        let camera = view.camera;
        // Ground that is not known is taken to be at its highest, which is all that matters to an eye above that.
        let ground =
            self.height_at(camera.eye.xz(), if camera.eye.y > map.max.y { Wait::Never } else { wait });
        let highest = (map.distance_to(camera.eye.with_y(map.max.y)) == 0.0).then_some(map.max.y);
        view.from_above =
            camera.is_perspective() && ground.or(highest).is_some_and(|ground| camera.eye.y > ground);
        view.focus = settings.focus;
        if let Some(interval) = self.painter.contour_interval() {
            view.least_stretch = view.least_stretch.max(contours::stretch(interval, &view, &map));
        }
        if self.water.is_some() {
            view.least_stretch = view.least_stretch.max(View::OVERLAID_STRETCH);
        }
        let has_plinth = self.plinth.is_some() && settings.look.plinth;
        let shows_plinth = has_plinth && !view.from_above && map.with_plinth().distance_to(camera.eye) > 0.0;
        view.walled = shows_plinth;
        let detail = self.select(&mut view, has_plinth, wait)?;
        let shows_gap_walls = has_plinth && self.update_gap_walls()?;
        let has_water =
            self.water.as_mut().map_or(Ok(true), |water| water.select(&self.context, &view, wait))?;
        let is_complete =
            self.update_plinth(shows_plinth, wait)? & self.update_map_surface(wait)? & has_water;
        let failure =
            self.technique.failure().or(self.rim.failure.as_ref().filter(|_| shows_plinth)).cloned();
        let detail = if is_complete { detail } else { Detail::Refining };
        let select_time = self.context.frame_start.elapsed();

        let gpu = &self.context.gpu;
        gpu.take_draw_counts();
        let mut pass = Pass::begin(&self.painter, &view);
        if settings.mode != Mode::Adaptive && self.painter.ranges()[1] > 0.0 {
            let headroom = ground.map_or(f64::INFINITY, |ground| (camera.eye.y - ground).abs());
            pass.clearance = self.context.land.clearance(camera.eye).min(headroom);
        }
        self.technique.draw(&self.context, &mut pass)?;
        drop(pass);
        let (triangles, draw_calls) = gpu.take_draw_counts();
        if let Some(plinth) = &self.plinth {
            if shows_gap_walls {
                plinth.draw_gap_walls(&view)?;
            }
            if shows_plinth && triangles > 0 {
                plinth.draw(&view)?;
            }
        }
        let water = self.water.as_ref().filter(|_| triangles > 0 || detail != Detail::Refining);
        let is_animated = water.map_or(Ok(false), |water| water.draw(&self.context, &view, seconds))?;
        Ok((
            FrameStats {
                triangles,
                draw_calls,
                gpu_bytes: gpu.held_bytes(),
                peak_gpu_bytes: gpu.peak_bytes(),
                client_bytes: self.technique.client_bytes(),
                detail,
                failed_tile: None,
                is_animated,
                select_time,
            },
            failure,
        ))
    }

    /// Has the mode choose what to draw, after telling the view whether the land's underside shows through its gaps.
    fn select(&mut self, view: &mut View, has_plinth: bool, wait: Wait) -> Result<Detail, RenderError> {
        let had_gaps = self.technique.has_gaps(&self.context);
        // Under a map with gaps, the plinth is open.
        if had_gaps && (!has_plinth || view.camera.eye.y < self.context.land.bounds().with_plinth().min.y) {
            view.has_open_gaps = true;
            view.from_above = false;
            view.walled = false;
        }
        let detail = self.technique.select(&self.context, view, wait)?;
        if !had_gaps && self.technique.has_gaps(&self.context) {
            return self.select(view, has_plinth, wait);
        }
        Ok(detail)
    }

    /// False if there are none to draw.
    fn update_gap_walls(&mut self) -> Result<bool, RenderError> {
        self.outline.clear();
        if self.technique.has_gaps(&self.context) {
            self.technique.add_outline(&mut self.outline);
        }
        match &mut self.plinth {
            Some(plinth) if !self.outline.is_empty() => {
                plinth.follow(
                    &self.outline,
                    GapWallStyle::new(&self.context.land, &self.context.settings.look),
                )?;
                Ok(true)
            }
            _ => Ok(false),
        }
    }

    fn relight(&mut self, region: Region) {
        self.technique.relight(region);
        self.painter.map_surface.iter_mut().for_each(|surface| surface.mark_stale(region));
        self.rim.is_stale = true;
    }

    /// False if some of it is left for later.
    fn update_plinth(&mut self, is_shown: bool, wait: Wait) -> Result<bool, RenderError> {
        if !is_shown {
            return Ok(true);
        }
        let Self { context, technique, .. } = self;
        let Some(plinth) = &mut self.plinth else { return Ok(true) };
        if let Some(rim) = self.rim.poll(&context.land, &context.pool, wait) {
            let drawn = |place| technique.coarse_height_at(context, place);
            plinth.reshape(&PlinthMesh::new(&context.land, &rim, &context.settings.look, drawn))?;
        }
        Ok(self.rim.is_done())
    }

    /// False if some of it is left for later.
    fn update_map_surface(&mut self, wait: Wait) -> Result<bool, RenderError> {
        let context @ ModeContext { land, baker, pool, .. } = &self.context;
        let (Some(surface), Some(baker)) = (&mut self.painter.map_surface, baker) else { return Ok(true) };
        let most = if wait == Wait::Never { (PIECES_A_FRAME * pool.threads()).max(1) } else { usize::MAX };
        while !surface.is_fresh() {
            let pieces = surface.bake_stale(baker, land, most, pool)?;
            surface.replace(pieces)?;
            if pool.threads() > 0 || !context.may_build() {
                break;
            }
        }
        Ok(surface.is_fresh())
    }
}
