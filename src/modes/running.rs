//! One mode, built, with the textures and the plinth that go with it.

use std::sync::Arc;
use std::time::Instant;

use glam::{DVec2, Vec3Swizzles};

use super::{Detail, FrameStats, Mode, RenderError, Scene, Settings, Technique, Wait};
use crate::gl::{Gpu, Mipmaps, Rgba};
use crate::lod::{Camera, View};
use crate::shading::{
    BakedSurface, Baker, MapSurface, Paint, Painter, Pass, Plinth, PlinthMesh, Shade, fitted_size,
    upload_drape,
};
use crate::terrain::{Change, Grid, Land, Region, Source};

/// A frame that must not wait bakes no more of the map's surface texture than this, on each thread.
const PIECES_A_FRAME: usize = 3;

pub(super) struct Running {
    scene: Scene,
    painter: Painter,
    plinth: Option<Plinth>,
    plinth_is_stale: bool,
    technique: Box<dyn Technique>,
}

impl Running {
    /// The draped picture may take half of the budget, the map's surface texture a quarter, and each trimming
    /// an eighth. The mode has the rest.
    pub fn new(
        gpu: &Gpu,
        land: &Land,
        picture: Option<&Grid<Rgba>>,
        settings: Settings,
    ) -> Result<Self, RenderError> {
        let Settings { mode, shade, look, .. } = settings;
        let by_node = mode == Mode::Adaptive;
        let (land, thinning) = match land.is_streamed() && !by_node {
            true => (land.overview()?.into(), land.overview_step()),
            false => (land.clone(), 1),
        };
        let mut scene = Scene { gpu: gpu.clone(), land, thinning, settings, forgone_bytes: 0, baker: None };
        let budget = scene.budget();

        let picture = picture
            .filter(|_| shade.shows_drape())
            .map(|picture| (picture, fitted_size(gpu, picture, budget / 2)));
        // A picture that would have to shrink keeps its detail if each node takes its own part of it.
        let (draped, baked_in) = match picture {
            Some((picture, size)) if by_node && size.cmplt(picture.size()).any() => (None, Some(picture)),
            whole => (whole, None),
        };
        let drape = draped.map(|(picture, size)| upload_drape(gpu, picture, size)).transpose()?;
        if shade.needs_surface(drape.is_some()) {
            let paint = match baked_in {
                Some(picture) => Paint::Picture(Arc::new(Mipmaps::new(picture.clone()))),
                None if drape.is_some() || shade == Shade::Lod => Paint::Elsewhere,
                None => Paint::Layers,
            };
            scene.baker = Some(Arc::new(Baker::new(&scene.land, shade, &look, paint)?));
        }
        let has_room_for = |bytes: u64| shade == Shade::Relief && bytes <= budget / 8;
        let mut painter = Painter::new(
            gpu,
            mode.shader(),
            &scene.land,
            (shade, look),
            drape,
            has_room_for(Painter::detail_bytes()),
        )?;
        let surface_size = |most_bytes| {
            MapSurface::size(scene.land.cells(), gpu.capabilities().max_texture_side, most_bytes)
        };
        if let Some(baker) = scene.baker.as_ref().filter(|_| !by_node) {
            let baked = BakedSurface::new(
                baker,
                Region::whole(scene.land.cells()),
                surface_size(budget / 4),
                scene.threads(),
            )?;
            painter.map_surface = Some(MapSurface::new(gpu, &baked)?);
        }
        let mesh = has_room_for(Plinth::MOST_BYTES)
            .then(|| PlinthMesh::new(&scene.land, look.sun, |_| None))
            .transpose()?;
        let plinth = mesh.map(|mesh| Plinth::new(gpu, &mesh)).transpose()?;

        let at_their_largest = picture
            .map_or(0, |(picture, _)| Mipmaps::bytes(fitted_size(gpu, picture, u64::MAX)))
            + painter.map_surface.as_ref().map_or(0, |_| Mipmaps::bytes(surface_size(u64::MAX)))
            + if shade == Shade::Relief { Painter::detail_bytes() + Plinth::MOST_BYTES } else { 0 };
        scene.forgone_bytes = at_their_largest.saturating_sub(gpu.held_bytes());
        Ok(Self {
            technique: mode.build(&scene)?,
            scene,
            painter,
            plinth,
            plinth_is_stale: !mode.has_levels(),
        })
    }

    /// The world height of the surface that is drawn, or of the one that it is held to.
    pub fn height_at(&self, place: DVec2) -> Option<f64> {
        self.technique.coarse_height_at(&self.scene, place).or_else(|| self.scene.land.height_at(place))
    }

    /// Takes settings that need nothing built again.
    pub fn adjust(&mut self, settings: Settings) -> Result<(), RenderError> {
        let (old, look) = (std::mem::replace(&mut self.scene.settings, settings).look, settings.look);
        self.painter.set_look(look)?;
        if (old.sun, old.water) != (look.sun, look.water) {
            self.scene.baker = self.scene.baker.as_ref().map(|baker| Arc::new(baker.with_look(&look)));
            self.relight(Region::whole(self.scene.land.cells()));
        }
        Ok(())
    }

    /// Rebuilds what some edits touched.
    pub fn catch_up(&mut self, changes: &[Change]) -> Result<(), RenderError> {
        for change in Change::merged(changes).as_ref().map_or(changes, std::slice::from_ref) {
            self.technique.invalidate(&self.scene, change)?;
            self.relight(
                self.scene.baker.as_ref().map_or(change.region, |baker| baker.reached_from(change.region)),
            );
        }
        Ok(())
    }

    pub fn draw(&mut self, camera: &Camera, wait: Wait) -> Result<FrameStats, RenderError> {
        let (start, settings, map) = (Instant::now(), self.scene.settings, self.scene.land.bounds());
        // A node just out of view may have a skirt that closes a gap just inside it.
        let mut view =
            View::new(camera, self.height_at(camera.eye.xz()), settings.focus, 1.0 + 3.0 * settings.error);
        view.walled = self.plinth.is_some()
            && settings.look.plinth
            && !view.from_above
            && map.with_plinth().distance_to(camera.eye) > 0.0;
        let detail = self.technique.select(&self.scene, &view, wait)?;
        let detail = if self.freshen(&view, wait)? { detail } else { Detail::Refining };
        let select_time = start.elapsed();

        let gpu = &self.scene.gpu;
        gpu.take_draw_counts();
        self.technique.draw(&self.scene, &mut Pass::begin(&self.painter, &view, map))?;
        let (triangles, draw_calls) = gpu.take_draw_counts();
        self.plinth
            .as_ref()
            .filter(|_| view.walled && triangles > 0)
            .map(|plinth| plinth.draw(camera))
            .transpose()?;
        let (gpu_bytes, peak_gpu_bytes) = (gpu.held_bytes(), gpu.peak_bytes());
        Ok(FrameStats { triangles, draw_calls, gpu_bytes, peak_gpu_bytes, detail, select_time })
    }

    fn relight(&mut self, region: Region) {
        self.technique.relight(region);
        self.painter.map_surface.iter_mut().for_each(|surface| surface.mark_stale(region));
        self.plinth_is_stale = true;
    }

    /// Brings the plinth and the map's surface texture up to date. False if some of that is left for later.
    fn freshen(&mut self, view: &View, wait: Wait) -> Result<bool, RenderError> {
        let Self { scene, technique, .. } = self;
        if let Some(plinth) = self.plinth.as_mut().filter(|_| view.walled && self.plinth_is_stale) {
            let drawn = |place| technique.coarse_height_at(scene, place);
            plinth.reshape(&PlinthMesh::new(&scene.land, scene.settings.look.sun, drawn)?)?;
            self.plinth_is_stale = false;
        }
        let stale = self.painter.map_surface.as_mut().filter(|surface| !surface.is_fresh());
        let (Some(surface), Some(baker)) = (stale, &scene.baker) else { return Ok(true) };
        let threads = scene.threads();
        let pieces = surface.bake_stale(
            baker,
            if wait == Wait::Never { PIECES_A_FRAME * threads.0.max(1) } else { usize::MAX },
            threads,
        )?;
        surface.replace(pieces)?;
        Ok(surface.is_fresh())
    }
}
