//! Sharing the GPU budget between a mode and the textures and plinth that go with it.

use std::sync::Arc;

use glam::UVec2;

use super::fitting::fitted_size;
use super::layers::Layers;
use super::map_surface::MapSurface;
use super::materials::Materials;
use super::plinth::Plinth;
use super::settings::Settings;

use crate::bake::{Shade, Splat};
use crate::gl::Gpu;
use crate::mipmaps::Mipmaps;

/// All that decides the shares, but for the budget.
#[derive(Clone)]
pub(crate) struct Demands {
    pub gpu: Gpu,
    /// The size that a surface texture of the whole map would have with no limit.
    pub map_texels: UVec2,
    pub has_imagery: bool,
    /// The size of the one plain picture, if that is all that the shading shows.
    pub plain_picture: Option<UVec2>,
    pub splat: Option<Arc<Splat>>,
    /// The least and the most that the water could use, if it has a surface.
    pub water: Option<[u64; 2]>,
    pub settings: Settings,
}

/// What is held beside the mode's own buffers.
#[derive(Clone, Copy)]
pub(crate) struct Shares {
    /// The size of the plain picture's texture. A mode with a surface texture for each node has none for a picture that
    /// would have to shrink, and bakes it instead.
    pub plain_texture: Option<UVec2>,
    /// The size of the surface texture of the whole map.
    pub map_surface: Option<UVec2>,
    pub materials: bool,
    pub plinth: bool,
    /// In bytes.
    pub layers: u64,
    /// In bytes.
    pub water: Option<u64>,
}

impl Demands {
    /// A plain picture may take half of the budget, and the map's surface texture a quarter, or with imagery in it
    /// half. The materials may take a quarter, the layers a sixth, and the water and the plinth an eighth each. The mode
    /// has the rest.
    pub fn shares(&self, budget: u64) -> Shares {
        let Settings { mode, shade, .. } = self.settings;
        let plain_texture = self.plain_picture.and_then(|picture| {
            let size = fitted_size(&self.gpu, picture, budget / 2);
            (mode.needs_whole_map() || size.cmpge(picture).all()).then_some(size)
        });
        let max_side = self.gpu.capabilities().max_texture_side;
        let has_room_for = |bytes, parts| shade == Shade::Relief && bytes <= budget / parts;
        let layers =
            self.splat.iter().flat_map(|splat| Layers::sizes(&self.gpu, splat, Self::for_layers(budget)));
        Shares {
            plain_texture,
            map_surface: (shade.needs_surface(plain_texture.is_some()) && mode.needs_whole_map()).then(
                || MapSurface::size(self.map_texels, max_side, budget / if self.has_imagery { 2 } else { 4 }),
            ),
            materials: has_room_for(Materials::bytes(), 4),
            plinth: has_room_for(Plinth::MAX_BYTES, 8),
            layers: layers.map(Mipmaps::bytes).sum(),
            water: self
                .water
                .filter(|&[least, _]| has_room_for(least, 8))
                .map(|[_, most]| most.min(budget / 8)),
        }
    }

    pub fn for_layers(budget: u64) -> u64 {
        budget / 6
    }

    /// The least budget, from `floor` up, whose shares leave the mode this many bytes.
    pub fn least_budget(&self, mode_bytes: u64, floor: u64) -> u64 {
        let mut budget = floor;
        loop {
            match mode_bytes + self.shares(budget).bytes() {
                needed if needed > budget => budget = needed,
                _ => return budget,
            }
        }
    }
}

impl Shares {
    fn bytes(self) -> u64 {
        self.plain_texture.into_iter().chain(self.map_surface).map(Mipmaps::bytes).sum::<u64>()
            + u64::from(self.materials) * Materials::bytes()
            + self.layers
            + self.water.unwrap_or(0)
            + u64::from(self.plinth) * Plinth::MAX_BYTES
    }
}
