//! What a mode is built from, and the building of all that goes with it.

use std::sync::Arc;

use super::budget::Demands;
use super::context::ModeContext;
use super::drape::Drape;
use super::error::RenderError;
use super::fitted_plinth::FittedPlinth;
use super::layers::Layers;
use super::map_surface::MapSurface;
use super::programs::Features;
use super::settings::Settings;
use super::shading::Shading;
use super::water::Water;
use crate::bake::{Baker, Shade};
use crate::gl::{Gpu, Texture};
use crate::jobs::Schedule;
use crate::terrain::{Land, Source};

#[derive(Clone, Copy)]
pub(super) struct ModePlan<'a> {
    pub gpu: &'a Gpu,
    pub schedule: &'a Schedule,
    /// For a mode that needs the whole map, streamed land is here as its overview.
    pub land: &'a Land,
    /// The samples of the user's land from one of these to the next.
    pub thinning: u32,
    pub drape: &'a Drape,
    pub settings: Settings,
    /// The budget that the textures are sized for.
    pub texture_budget: u64,
}

/// All that is drawn with a mode, and is the same for every mode.
pub(super) struct Surroundings {
    pub context: ModeContext,
    pub shading: Shading,
    pub plinth: Option<FittedPlinth>,
    pub water: Option<Water>,
}

impl ModePlan<'_> {
    /// An error from `go_on` stops the work.
    pub fn build(self, go_on: impl FnMut() -> Result<(), RenderError>) -> Result<Surroundings, RenderError> {
        let Self { gpu, schedule, land, thinning, settings, texture_budget, .. } = self;
        let Settings { mode, shade, look, .. } = settings;
        let pool = settings.pool();
        let drape = if shade.shows_pictures() { self.drape } else { &Drape::default() };
        let mut demands = self.demands(drape);
        let plain_texture = self.plain_texture(&mut demands)?;
        let shares = demands.shares(texture_budget);

        let baker = if shade.needs_surface(plain_texture.is_some()) {
            let mut baker = Baker::new(land, shade, &look, drape.pictures.clone())?;
            baker.colour_table.clone_from(&drape.colour_table);
            baker.has_water_surface = shares.water.is_some();
            Some(Arc::new(baker))
        } else {
            None
        };
        let layers = match &drape.splat {
            Some(splat) => Some(Layers::new(gpu, splat.clone(), Demands::for_layers(texture_budget))?),
            None => None,
        };
        let features = Features {
            shade,
            has_drape: plain_texture.is_some(),
            has_imagery: drape.has_photo,
            has_materials: shares.materials,
            layers: drape.splat.as_ref().map_or(0, |splat| splat.layers.len()),
        };
        let mut shading = Shading::new(gpu, mode.shader(), land, features, plain_texture, layers);
        shading.set_look(look, &pool)?;
        let water = shares.water.map(|bytes| Water::new(gpu, land, bytes)).transpose()?;
        if let (Some(baker), Some(texels)) = (&baker, shares.map_surface) {
            shading.map_surface = Some(MapSurface::new(gpu, schedule, land, baker, texels, go_on)?);
        }
        let plinth = shares.plinth.then(|| FittedPlinth::new(gpu, land, &look)).transpose()?;

        let context = ModeContext {
            gpu: gpu.clone(),
            pool,
            schedule: schedule.clone(),
            land: land.clone(),
            thinning,
            settings,
            demands,
            shared_bytes: gpu.held_bytes(),
            baker,
        };
        Ok(Surroundings { context, shading, plinth, water })
    }

    fn demands(self, drape: &Drape) -> Demands {
        let Settings { shade, look, .. } = self.settings;
        let has_water = look.water.is_some() && (look.floods_pictures || !drape.has_photo);
        Demands {
            gpu: self.gpu.clone(),
            map_texels: drape.pictures.map_texels(self.land),
            has_imagery: !drape.pictures.imagery.is_empty(),
            // Any other shading has light to bake, and bakes the pictures in with it.
            plain_picture: if shade == Shade::Texture { drape.pictures.plain_size() } else { None },
            splat: drape.splat.clone(),
            water: has_water.then(|| Water::bytes(self.land.cells())),
            settings: self.settings,
        }
    }

    /// If the plain picture cannot be a texture after all, the demands are changed to have it baked.
    fn plain_texture(self, demands: &mut Demands) -> Result<Option<Texture>, RenderError> {
        let Some(size) = demands.shares(self.texture_budget).plain_texture else { return Ok(None) };
        let texture = self.drape.as_texture(self.gpu, self.land, size, self.settings.pool())?;
        if texture.is_none() {
            demands.plain_picture = None;
        }
        Ok(texture)
    }
}
