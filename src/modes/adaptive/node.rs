//! What selection knows of a node.

use std::ops::Range;

use super::horizon::Ridges;
use crate::terrain::Bounds;

/// What selection needs to know of a built node.
pub(crate) struct BuiltNode {
    /// Holds the full-resolution surface.
    pub bounds: Bounds,
    /// The node's meshes, coarsest first.
    pub grades: Vec<Grade>,
    pub ridges: Ridges,
    /// The ground covered by one texel of its surface texture, or 0 if no child's is finer.
    pub texel: f64,
    /// How far edits may have moved the ground since its meshes were made.
    pub drift: f64,
}

pub(crate) struct Grade {
    /// The furthest that the mesh is above or below the full-resolution surface, in world units.
    pub error: f64,
    /// In the order of their triangles.
    pub parts: Vec<Part>,
}

/// A run of neighbouring triangles, which is culled as one.
pub(crate) struct Part {
    pub bounds: Bounds,
    pub triangles: Range<usize>,
}
