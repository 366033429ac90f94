//! Keeping the plinth in step with the land that stands on it.

use glam::DVec2;

use super::context::ModeContext;
use super::error::RenderError;
use super::plinth::Plinth;
use super::plinth_mesh::{GapWallStyle, PlinthMesh};
use super::rim::Rim;
use super::technique::Technique;
use crate::bake::Look;
use crate::gl::{GlError, Gpu};
use crate::jobs::{Progress, SingleJob};
use crate::mesh::OutlineEdge;
use crate::terrain::{Land, Region};

pub(super) struct FittedPlinth {
    pub plinth: Plinth,
    rim: SingleJob<Rim>,
    /// Of the gaps. Reused between frames to avoid allocating.
    outline: Vec<OutlineEdge>,
}

impl FittedPlinth {
    /// Its rim is level until the first update.
    pub fn new(gpu: &Gpu, land: &Land, look: &Look) -> Result<Self, GlError> {
        let mesh = PlinthMesh::new(land, &Rim::level(land), look, |_| None);
        Ok(Self { plinth: Plinth::new(gpu, &mesh)?, rim: SingleJob::new(land), outline: Vec::new() })
    }

    pub fn mark_stale(&mut self, changed: Region) {
        self.rim.invalidate(changed);
    }

    /// Brings the outer walls up to the land's rim, as the mode draws it.
    pub fn fit_rim(
        &mut self,
        context: &ModeContext,
        technique: &dyn Technique,
    ) -> Result<Progress, RenderError> {
        let ModeContext { land, schedule, settings, .. } = context;
        // The rim of land in memory takes no waiting for.
        let schedule = if land.is_streamed() { schedule.clone() } else { schedule.waiting() };
        if let Some(rim) = self.rim.update(&schedule, land, |_, land| Ok(Rim::read(land)))? {
            let drawn = |place: DVec2| technique.coarse_height_at(context, place);
            self.plinth.reshape(&PlinthMesh::new(land, &rim, &settings.look, drawn))?;
        }
        Ok(self.rim.progress())
    }

    /// Hangs walls from where the mode has cut out the gaps. False if there are none to draw.
    pub fn fit_gaps(&mut self, context: &ModeContext, technique: &dyn Technique) -> Result<bool, GlError> {
        self.outline.clear();
        if technique.has_gaps(context) {
            technique.add_outline(&mut self.outline);
        }
        if self.outline.is_empty() {
            return Ok(false);
        }
        self.plinth.follow(&self.outline, GapWallStyle::new(&context.land, &context.settings.look))?;
        Ok(true)
    }
}
