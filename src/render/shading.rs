//! A mode's shader programs, and the textures that cover the whole map.

use std::rc::Rc;

use super::contours;
use super::layers::Layers;
use super::map_surface::MapSurface;
use super::materials::Materials;
use super::programs::{Features, Linked, ModeShader, Range, Unit};
use crate::bake::{Look, Shade};
use crate::gl::{GlError, Gpu, Texture};
use crate::pool::Pool;
use crate::terrain::{Land, Source};

/// The length of a pixel, in metres, at which the fine size of the patterns has faded away.
const NEAR_PIXEL: f64 = 0.6;
/// The larger size has faded away where a cell is this many pixels wide, since the land's own shape is then as fine.
/// That is kept between two lengths of a pixel.
const CELL_PIXELS: f64 = 5.0;
const MIDDLE_PIXELS: [f64; 2] = [2.5, 10.0];

pub(crate) struct Shading {
    pub(super) gpu: Gpu,
    shader: &'static ModeShader,
    /// The land whose samples the mode's coordinates count.
    pub(super) land: Land,
    pub(super) features: Features,
    pub(super) look: Look,
    /// The program for each [`Range`]. Ranges that need the same defines share one.
    pub(super) programs: Vec<Rc<Linked>>,
    drape: Option<Texture>,
    pub(super) materials: Option<Materials>,
    contours: Option<Texture>,
    pub(super) layers: Option<Layers>,
    pub map_surface: Option<MapSurface>,
}

impl Shading {
    /// Nothing can be drawn until it has a look.
    pub(super) fn new(
        gpu: &Gpu,
        shader: &'static ModeShader,
        land: &Land,
        features: Features,
        drape: Option<Texture>,
        layers: Option<Layers>,
    ) -> Self {
        Self {
            gpu: gpu.clone(),
            shader,
            land: land.clone(),
            features,
            look: Look::default(),
            programs: Vec::new(),
            drape,
            materials: None,
            contours: None,
            layers,
            map_surface: None,
        }
    }

    pub fn set_look(&mut self, look: Look, pool: &Pool) -> Result<(), GlError> {
        let mut programs = Vec::new();
        for defines in Range::ALL.map(|range| self.features.defines(range, &look, &self.land)) {
            let made =
                self.programs.iter().chain(&programs).find(|linked| linked.defines == defines).cloned();
            let linked =
                made.map_or_else(|| Linked::new(&self.gpu, self.shader, defines).map(Rc::new), Ok)?;
            let means = self.layers.iter().flat_map(|layers| &layers.splat.layers).map(|&(_, mean)| mean);
            linked.set_look(self.features.shade, &look, means);
            programs.push(linked);
        }
        if self.features.has_materials {
            let covering = self.features.covering(&look, &self.land);
            if !self.materials.as_ref().is_some_and(|materials| materials.are_for(covering, look.sun)) {
                // The budget has room for one set.
                self.materials = None;
                self.materials = Some(Materials::new(&self.gpu, covering, look.sun, pool)?);
            }
        }
        self.programs = programs;
        self.look = look;
        if self.contour_interval().is_some() && self.contours.is_none() {
            // The contours' texture is 16 kB, and is left out of the budget.
            self.contours =
                Some(Texture::smoothly_tiling(&self.gpu.with_own_account(), &contours::mipmaps())?);
        }
        Ok(())
    }

    pub fn shade(&self) -> Shade {
        self.features.shade
    }

    /// The height between contours in world units, if they are drawn.
    pub fn contour_interval(&self) -> Option<f64> {
        let interval = self.look.contours? * self.land.geography().exaggeration;
        self.shade().shows_pictures().then_some(interval)
    }

    /// The lengths of a pixel at which the near and the middle range end. Both are 0 if all three are the same.
    pub fn ranges(&self) -> [f64; 2] {
        let metre = if Rc::ptr_eq(&self.programs[0], &self.programs[2]) { 0.0 } else { self.land.metre() };
        let near = (NEAR_PIXEL * metre).max(self.layers.as_ref().map_or(0.0, Layers::range));
        let [least, most] = MIDDLE_PIXELS.map(|pixel| pixel * metre);
        [near, near.max((self.land.scale().cell_width() / CELL_PIXELS).clamp(least, most))]
    }

    pub(super) fn bind_textures(&self) {
        let textures = [
            (self.drape.as_ref(), Unit::Drape),
            (self.materials.as_ref().map(|materials| &materials.patterns), Unit::Patterns),
            (self.materials.as_ref().map(|materials| &materials.table), Unit::Materials),
            (self.contours.as_ref(), Unit::Contours),
        ];
        for (texture, unit) in textures {
            if let Some(texture) = texture {
                texture.bind(unit as u32);
            }
        }
        if let Some(layers) = &self.layers {
            layers.bind();
        }
    }
}
