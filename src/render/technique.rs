//! What every mode must do.

use super::context::ModeContext;
use super::detail::Detail;
use super::error::RenderError;
use super::pass::Pass;
use crate::gl::GlError;
use crate::lod::View;
use crate::mesh::OutlineEdge;
use crate::pyramid::TileFailure;
use crate::terrain::{Change, Region};

/// What a mode does, once built.
pub(crate) trait Technique {
    /// Chooses what to draw, and uploads whatever that lacks: all of it before the frame's first draw call.
    fn select(&mut self, context: &ModeContext, view: &View) -> Result<Detail, RenderError>;

    /// Draws what was last chosen.
    fn draw<'a>(&'a self, context: &ModeContext, pass: &mut Pass<'a>) -> Result<(), GlError>;

    /// Whether the land has gaps. A mode that streams the land learns that in its first [`select`](Self::select).
    fn has_gaps(&self, context: &ModeContext) -> bool {
        context.terrain().is_ok_and(|terrain| terrain.gaps.is_some())
    }

    /// Adds the edges at which what was last chosen ends at a gap.
    fn add_outline(&self, outline: &mut Vec<OutlineEdge>);

    /// Takes in that the heights of a region have changed.
    fn invalidate(&mut self, context: &ModeContext, change: &Change) -> Result<(), RenderError>;

    /// The world height of the drawn surface, for a mode that has no bound on its error.
    fn coarse_height_at(&self, _context: &ModeContext, _place: glam::DVec2) -> Option<f64> {
        None
    }

    /// The finest step that fits the budget, for a full grid with [`Resolution::Fit`](super::Resolution::Fit).
    fn fitting_step(&self) -> Option<u32> {
        None
    }

    /// The bytes of vertices that are drawn from the program's own memory.
    fn client_bytes(&self) -> u64 {
        0
    }

    /// Why some of what was last chosen only stands in for the land, if it does.
    fn failure(&self) -> Option<&TileFailure> {
        None
    }

    /// Takes in that the light of a region has changed, if the mode keeps surface textures of its own.
    fn relight(&mut self, _region: Region) {}
}
