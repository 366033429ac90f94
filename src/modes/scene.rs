//! What every mode is built from, and the steps that they share.

use std::mem::offset_of;
use std::rc::Rc;
use std::sync::Arc;

use super::{Detail, RenderError, Settings};
use crate::gl::{Attribute, Gpu, Scalar, Texture, Vertex};
use crate::mesh::GridVertex;
use crate::shading::{BakedSurface, ModeShader, Painter, SurfaceTexture};
use crate::terrain::Terrain;

/// For meshes of [`GridVertex`] in the map's own coordinates.
pub(super) const MAP_SHADER: ModeShader =
    ModeShader { vertex: include_str!("../../shaders/map.vert"), attributes: &[GridVertex::ATTRIBUTES] };

pub(super) struct Scene {
    pub gpu: Gpu,
    pub terrain: Arc<Terrain>,
    pub settings: Settings,
    /// Present only while the shading shows it.
    pub drape: Option<Rc<Texture>>,
}

impl Scene {
    pub fn budget(&self) -> u64 {
        self.settings.gpu_budget.unwrap_or(self.gpu.capabilities().default_budget)
    }

    /// The bytes of the budget that nothing holds yet.
    pub fn room(&self) -> u64 {
        self.budget().saturating_sub(self.gpu.held_bytes())
    }

    /// The error for wanting `bytes` on top of what is held.
    pub fn over_budget(&self, bytes: u64) -> RenderError {
        let needed = self.gpu.held_bytes() + bytes;
        RenderError::OverBudget { mode: self.settings.mode, needed, budget: self.budget() }
    }

    pub fn admit(&self, bytes: u64) -> Result<(), RenderError> {
        if bytes <= self.room() { Ok(()) } else { Err(self.over_budget(bytes)) }
    }

    /// The detail of a complete frame that can be off by this many pixels.
    pub fn detail(&self, pixels: f64) -> Detail {
        Detail::Error(pixels.max(self.settings.error))
    }

    pub fn painter(&self, shader: &ModeShader) -> Result<Painter, RenderError> {
        Ok(Painter::new(&self.gpu, shader, &self.terrain, self.settings.shade, self.drape.clone())?)
    }

    pub fn needs_surface(&self) -> bool {
        self.settings.shade.needs_surface(self.drape.is_some())
    }

    /// One surface texture for the whole map, in at most a quarter of the budget, if the shading needs one.
    pub fn map_surface(&self) -> Result<Option<SurfaceTexture>, RenderError> {
        if !self.needs_surface() {
            return Ok(None);
        }
        let most_side = self.gpu.capabilities().max_texture_side;
        let texels = SurfaceTexture::size_for_map(self.terrain.cells(), most_side, self.budget() / 4);
        let baked = BakedSurface::new(&*self.terrain, self.terrain.region(), texels, self.settings.shade);
        Ok(Some(baked.map_err(RenderError::Source)?.upload(&self.gpu)?))
    }
}

impl Vertex for GridVertex {
    const ATTRIBUTES: &[Attribute] = &[
        Attribute {
            name: "a_sample",
            location: 0,
            scalar: Scalar::U16,
            components: 2,
            offset: offset_of!(Self, sample),
        },
        Attribute {
            name: "a_height",
            location: 1,
            scalar: Scalar::F32,
            components: 1,
            offset: offset_of!(Self, height),
        },
    ];
}
