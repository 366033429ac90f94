//! What every mode is built from, and the steps that they share.

use std::mem::offset_of;
use std::sync::Arc;

use super::budget::Demands;
use super::detail::Detail;
use super::error::RenderError;
use super::programs::ModeShader;
use super::settings::Settings;
use crate::bake::Baker;
use crate::gl::{Attribute, Gpu, Scalar, Vertex};
use crate::jobs::Schedule;
use crate::mesh::GridVertex;
use crate::pool::Pool;
use crate::terrain::{Land, Terrain};

/// For meshes of [`GridVertex`] in the map's own coordinates.
pub(crate) const MAP_SHADER: ModeShader =
    ModeShader { vertex: include_str!("../../shaders/map.vert"), attributes: &[GridVertex::ATTRIBUTES] };

pub(crate) struct ModeContext {
    pub gpu: Gpu,
    /// For work that is waited for.
    pub pool: Pool,
    /// For jobs. Each frame has its own.
    pub schedule: Schedule,
    /// For a mode that needs the whole map, streamed land is here as its overview.
    pub land: Land,
    /// The samples of the user's land from one of these to the next.
    pub thinning: u32,
    pub settings: Settings,
    pub demands: Demands,
    /// What the textures and the plinth hold.
    pub shared_bytes: u64,
    /// Present if the shading needs a surface texture.
    pub baker: Option<Arc<Baker>>,
}

impl ModeContext {
    /// The whole map. Hold it no longer than a frame: an edit would have to copy it.
    pub fn terrain(&self) -> Result<Arc<Terrain>, RenderError> {
        Ok(self.land.overview()?)
    }

    pub fn budget(&self) -> u64 {
        self.settings.budget(self.gpu.capabilities())
    }

    /// The bytes of the budget that nothing holds yet.
    pub fn room(&self) -> u64 {
        self.budget().saturating_sub(self.gpu.held_bytes())
    }

    /// Refuses to build a mode that wants `bytes` on top of what is held.
    pub fn admit(&self, bytes: u64) -> Result<(), RenderError> {
        if bytes <= self.room() { Ok(()) } else { Err(self.refusal(bytes, 0)) }
    }

    /// The error for a frame that wants `bytes` on top of what is held. By then the textures cannot shrink.
    pub fn over_budget(&self, bytes: u64) -> RenderError {
        self.refusal(bytes, self.budget())
    }

    fn refusal(&self, bytes: u64, floor: u64) -> RenderError {
        let needed = self.demands.least_budget(self.gpu.held_bytes() - self.shared_bytes + bytes, floor);
        RenderError::OverBudget { mode: self.settings.mode, needed, budget: self.budget() }
    }

    /// The detail of a complete frame that can be off by this many pixels.
    pub fn detail(&self, pixels: f64) -> Detail {
        let error = pixels.max(self.settings.error);
        if self.thinning == 1 { Detail::Error(error) } else { Detail::Thinned { step: self.thinning, error } }
    }
}

impl Vertex for GridVertex {
    const ATTRIBUTES: &[Attribute] = &[
        Attribute::new("a_sample", 0, Scalar::U16, 2, offset_of!(Self, sample)),
        Attribute::new("a_height", 1, Scalar::F32, 1, offset_of!(Self, height)),
    ];
}
