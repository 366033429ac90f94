//! The draw modes: a file or a folder each, behind the `Technique` trait.

mod adaptive;
mod arrays;
mod cut_blocks;
mod full_grid;
mod geomip;
mod indexed_grid;
mod indexed_triangles;
mod quadtree;
mod strip;
#[cfg(test)]
mod tests;
mod tiles;
mod triangles;

use self::arrays::Arrays;
use self::full_grid::FullGrid;
use self::indexed_grid::IndexedGrid;
use self::indexed_triangles::IndexedTriangles;
use self::strip::Strip;
use self::triangles::Triangles;
use crate::render::{MAP_SHADER, Mode, ModeContext, ModeShader, RenderError, Technique};

impl Mode {
    /// Whether the mode builds from the whole map at once, and draws it with one matrix and one surface texture. Any
    /// other reads the land a node at a time, and has both for each node.
    pub(crate) fn needs_whole_map(self) -> bool {
        self != Self::Adaptive
    }

    pub(crate) fn shader(self) -> &'static ModeShader {
        match self {
            Self::Arrays | Self::Triangles | Self::Strip => &full_grid::SHADER,
            Self::Tiles | Self::Quadtree => &MAP_SHADER,
            Self::Geomip => &geomip::SHADER,
            Self::Adaptive => &adaptive::SHADER,
        }
    }

    pub(crate) fn build(self, context: &ModeContext) -> Result<Box<dyn Technique>, RenderError> {
        Ok(match self {
            Self::Arrays => Box::new(FullGrid::<Arrays>::new(context)?),
            Self::Triangles if context.settings.indexed => {
                Box::new(FullGrid::<IndexedGrid<IndexedTriangles>>::new(context)?)
            }
            Self::Triangles => Box::new(FullGrid::<Triangles>::new(context)?),
            Self::Strip => Box::new(FullGrid::<IndexedGrid<Strip>>::new(context)?),
            Self::Tiles => Box::new(tiles::Tiles::new(context)?),
            Self::Geomip => Box::new(geomip::Geomip::new(context)?),
            Self::Quadtree => Box::new(quadtree::Quadtree::new(context)?),
            Self::Adaptive => Box::new(adaptive::Adaptive::new(context)?),
        })
    }
}
