//! One mode, built, with the textures and the plinth that go with it.

use std::sync::Arc;
use std::time::Instant;

use glam::{DVec2, Vec3Swizzles};

use super::budget::Demands;
use super::context::ModeContext;
use super::detail::Detail;
use super::drape::Drape;
use super::error::RenderError;
use super::map_surface::MapSurface;
use super::painter::Painter;
use super::pass::Pass;
use super::plinth::{Plinth, PlinthMesh};
use super::rim::{Rim, RimReader};
use super::settings::Settings;
use super::stats::FrameStats;
use super::technique::Technique;
use crate::bake::{BakedSurface, Baker, Paint, Shade};
use crate::gl::Gpu;
use crate::lod::View;
use crate::pool::Pool;
use crate::terrain::{Change, Land, Region, Source, TileFailure, Wait};

/// A frame that must not wait bakes no more of the map's surface texture than this, on each thread.
const PIECES_A_FRAME: usize = 3;
/// Seen from above, an error in height moves no land, but it moves contours. They keep within the error allowed where
/// the ground rises by 1 in this.
const CONTOUR_STRETCH: f64 = 3.0;

pub(super) struct ActiveMode {
    context: ModeContext,
    painter: Painter,
    plinth: Option<Plinth>,
    rim: RimReader,
    technique: Box<dyn Technique>,
    /// The revision of the context's land that it shows.
    revision: u64,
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
        let (drape, map_cells) =
            (if shade.shows_drape() { drape } else { &Drape::Baked(None) }, land.cells());
        let (picture, imagery) = match drape {
            Drape::Picture(picture) => (Some(picture.size()), None),
            Drape::Baked(imagery) => (None, imagery.clone()),
        };
        let (has_imagery, map_texels) = (imagery.is_some(), Paint::Baked(imagery).map_texels(&land));
        let demands = Demands { gpu: gpu.clone(), map_texels, has_imagery, picture, settings };
        let shares = demands.shares(shared);

        let (drape, paint) = drape.prepare(gpu, &land, shares.drape)?;
        let paint = if shade == Shade::Lod { Paint::Elsewhere } else { paint };
        let baker = shade.needs_surface(drape.is_some()).then(|| Baker::new(&land, shade, &look, paint));
        let baker = baker.map(Arc::new);
        let mut painter = Painter::new(gpu, mode.shader(), &land, (shade, look), drape, shares.detail)?;
        let mut context = ModeContext {
            gpu: gpu.clone(),
            pool: pool.clone(),
            land,
            thinning,
            settings,
            demands,
            shared_bytes: 0,
            baker,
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
            .then(|| PlinthMesh::new(&context.land, &Rim::level(&context.land), look.sun, |_| None));
        let plinth = mesh.map(|mesh| Plinth::new(gpu, &mesh)).transpose()?;
        context.shared_bytes = gpu.held_bytes();

        go_on()?;
        Ok(Self {
            technique: mode.build(&context)?,
            context,
            painter,
            plinth,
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

    /// Takes settings that need nothing built again.
    pub fn adjust(&mut self, settings: Settings) -> Result<(), RenderError> {
        let (old, look) = (std::mem::replace(&mut self.context.settings, settings).look, settings.look);
        self.painter.set_look(look)?;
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
            self.relight(
                self.context.baker.as_ref().map_or(change.region, |baker| baker.reached_from(change.region)),
            );
        }
        Ok(())
    }

    /// Also returns why part of the frame only stands in for the land, if it does.
    pub fn draw(
        &mut self,
        mut view: View,
        error: f64,
        wait: Wait,
    ) -> Result<(FrameStats, Option<TileFailure>), RenderError> {
        self.context.settings.error = error;
        let (start, settings, map) = (Instant::now(), self.context.settings, self.context.land.bounds());
        let camera = view.camera;
        // Ground that is not known is taken to be at its highest, which is all that matters to an eye above that.
        let ground =
            self.height_at(camera.eye.xz(), if camera.eye.y > map.max.y { Wait::Never } else { wait });
        let highest = (map.distance_to(camera.eye.with_y(map.max.y)) == 0.0).then_some(map.max.y);
        view.from_above =
            camera.is_perspective() && ground.or(highest).is_some_and(|ground| camera.eye.y > ground);
        view.focus = settings.focus;
        if self.painter.contour_interval().is_some() {
            view.least_stretch = view.least_stretch.max(CONTOUR_STRETCH * camera.forward().y.abs());
        }
        view.walled = self.plinth.is_some()
            && settings.look.plinth
            && !view.from_above
            && map.with_plinth().distance_to(camera.eye) > 0.0;
        let detail = self.technique.select(&self.context, &view, wait)?;
        let is_complete = self.update_plinth(&view, wait)? & self.update_map_surface(wait)?;
        let failure = self.technique.failure().or(self.rim.failure.as_ref().filter(|_| view.walled)).cloned();
        let detail = if is_complete { detail } else { Detail::Refining };
        let select_time = start.elapsed();

        let gpu = &self.context.gpu;
        gpu.take_draw_counts();
        self.technique.draw(&self.context, &mut Pass::begin(&self.painter, &view, map))?;
        let (triangles, draw_calls) = gpu.take_draw_counts();
        self.plinth
            .as_ref()
            .filter(|_| view.walled && triangles > 0)
            .map(|plinth| plinth.draw(&view))
            .transpose()?;
        let (gpu_bytes, peak_gpu_bytes) = (gpu.held_bytes(), gpu.peak_bytes());
        Ok((
            FrameStats {
                triangles,
                draw_calls,
                gpu_bytes,
                peak_gpu_bytes,
                detail,
                failed_tile: None,
                select_time,
            },
            failure,
        ))
    }

    fn relight(&mut self, region: Region) {
        self.technique.relight(region);
        self.painter.map_surface.iter_mut().for_each(|surface| surface.mark_stale(region));
        self.rim.is_stale = true;
    }

    /// False if some of it is left for later.
    fn update_plinth(&mut self, view: &View, wait: Wait) -> Result<bool, RenderError> {
        let Self { context, technique, .. } = self;
        let Some(plinth) = self.plinth.as_mut().filter(|_| view.walled) else { return Ok(true) };
        if let Some(rim) = self.rim.poll(&context.land, &context.pool, wait) {
            let drawn = |place| technique.coarse_height_at(context, place);
            plinth.reshape(&PlinthMesh::new(&context.land, &rim, context.settings.look.sun, drawn))?;
        }
        Ok(self.rim.is_done())
    }

    /// False if some of it is left for later.
    fn update_map_surface(&mut self, wait: Wait) -> Result<bool, RenderError> {
        let ModeContext { land, baker, pool, .. } = &self.context;
        let stale = self.painter.map_surface.as_mut().filter(|surface| !surface.is_fresh());
        let (Some(surface), Some(baker)) = (stale, baker) else { return Ok(true) };
        let most = if wait == Wait::Never { PIECES_A_FRAME * pool.threads().max(1) } else { usize::MAX };
        let pieces = surface.bake_stale(baker, land, most, pool)?;
        surface.replace(pieces)?;
        Ok(surface.is_fresh())
    }
}
