//! One mode, built, with the textures and the plinth that go with it.

use std::sync::Arc;
use std::time::Instant;

use glam::{UVec2, Vec3Swizzles};

use super::{FrameStats, Mode, RenderError, Scene, Settings, Technique, Wait};
use crate::gl::{Gpu, Mipmaps, Rgba};
use crate::lod::{Camera, View};
use crate::shading::{
    BakedSurface, Baker, Paint, Painter, Pass, Plinth, Shade, SurfaceTexture, fitted_size, upload_drape,
};
use crate::terrain::{Change, Grid, Land, Region, Source};

pub(super) struct Running {
    scene: Scene,
    painter: Painter,
    plinth: Option<Plinth>,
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
        let mut scene = Scene { gpu: gpu.clone(), land, thinning, settings, baker: None };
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
        if let Some(baker) = scene.baker.as_ref().filter(|_| !by_node) {
            let texels = SurfaceTexture::size_for_map(
                scene.land.cells(),
                gpu.capabilities().max_texture_side,
                budget / 4,
            );
            painter.map_surface =
                Some(BakedSurface::new(baker, whole(&scene.land), texels, scene.threads())?.upload(gpu)?);
        }
        let plinth =
            has_room_for(Plinth::MOST_BYTES).then(|| Plinth::new(gpu, &scene.land, look.sun)).transpose()?;
        Ok(Self { technique: mode.build(&scene)?, scene, painter, plinth })
    }

    /// Takes settings that need nothing built again.
    pub fn adjust(&mut self, settings: Settings) -> Result<(), RenderError> {
        let (old, look) = (std::mem::replace(&mut self.scene.settings, settings).look, settings.look);
        self.painter.set_look(look)?;
        if (old.sun, old.water) != (look.sun, look.water) {
            self.scene.baker = self.scene.baker.as_ref().map(|baker| Arc::new(baker.with_look(&look)));
            self.relight(&[whole(&self.scene.land)])?;
        }
        Ok(())
    }

    /// Rebuilds what some edits touched.
    pub fn catch_up(&mut self, changes: &[Change]) -> Result<(), RenderError> {
        if changes.is_empty() {
            return Ok(());
        }
        changes.iter().try_for_each(|change| self.technique.invalidate(&self.scene, change))?;
        let lit: Vec<_> = self
            .scene
            .baker
            .iter()
            .flat_map(|baker| changes.iter().map(|change| baker.reached_from(change.region)))
            .collect();
        self.relight(&lit)
    }

    pub fn draw(&mut self, camera: &Camera, wait: Wait) -> Result<FrameStats, RenderError> {
        let Scene { gpu, land, settings, .. } = &self.scene;
        let start = Instant::now();
        // A node just out of view may have a skirt that closes a gap just inside it.
        let view =
            View::new(camera, land.height_at(camera.eye.xz()), settings.focus, 1.0 + 3.0 * settings.error);
        let detail = self.technique.select(&self.scene, &view, wait)?;
        let select_time = start.elapsed();
        let mut plinth = self.plinth.as_mut().filter(|_| settings.look.plinth && !view.from_above);
        plinth.iter_mut().try_for_each(|plinth| plinth.fit(land, settings.look.sun))?;

        gpu.take_draw_counts();
        self.technique.draw(&self.scene, &mut Pass::begin(&self.painter, &view, land.bounds()))?;
        let (triangles, draw_calls) = gpu.take_draw_counts();
        plinth.filter(|_| triangles > 0).map(|plinth| plinth.draw(camera)).transpose()?;
        let (gpu_bytes, peak_gpu_bytes) = (gpu.held_bytes(), gpu.peak_bytes());
        Ok(FrameStats { triangles, draw_calls, gpu_bytes, peak_gpu_bytes, detail, select_time })
    }

    fn relight(&mut self, stale: &[Region]) -> Result<(), RenderError> {
        stale.iter().for_each(|&region| self.technique.relight(region));
        if let (Some(surface), Some(baker)) = (&mut self.painter.map_surface, &self.scene.baker) {
            let pieces = surface.rebake(baker, stale, self.scene.threads())?;
            surface.replace(&pieces)?;
        }
        Ok(())
    }
}

fn whole(land: &Land) -> Region {
    Region { first: UVec2::ZERO, last: land.cells() }
}
