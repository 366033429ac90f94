//! Making one node from a source. This runs on worker threads, without GL.

use std::sync::Arc;

use glam::UVec2;

use super::graded_mesh::GradedMesh;
use super::horizon::Ridges;
use super::node::{BuiltNode, Grade, Part};
use crate::bake::{BakedSurface, Baker};
use crate::mesh::GridVertex;
use crate::pool::Pool;
use crate::render::ModeContext;
use crate::terrain::{FallbackLand, Land, NodeId, Source, SourceError, TileFailure, Tree};

/// Cells on the side of the finest nodes, whose finest mesh is the exact grid.
const LEAF_SIDE: u32 = 16;
/// A node's meshes are made to these tolerances: its side divided by each. One grade has about one and a half
/// times the triangles of the last, where a split alone would triple them.
const GRADES: [f64; 5] = [90.0, 128.0, 161.0, 203.0, 256.0];
/// Texels on the side of a surface texture, unless a draped picture calls for more in the leaves.
const TEXELS: u32 = 128;
const MOST_TEXELS: u32 = 1024;

/// All that a worker needs to build any node.
#[derive(Clone)]
pub(super) struct NodeBuilder {
    pub tree: Tree,
    land: Land,
    baker: Option<Arc<Baker>>,
    /// Nodes below this level would show no more in a texture of their own, and borrow their ancestor's.
    finest_textured_level: u32,
    leaf_texels: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Work {
    Whole,
    Surface,
}

/// What one job made of a node.
pub(super) struct NodeParts {
    pub shape: Option<NodeShape>,
    pub surface: Option<BakedSurface>,
    /// Why they were made from coarser land than they should have been.
    pub failure: Option<TileFailure>,
}

/// A node's meshes, ready to upload.
pub(super) struct NodeShape {
    pub node: BuiltNode,
    pub frame: NodeFrame,
    pub vertices: Vec<GridVertex>,
    pub triangles: Vec<[u16; 3]>,
}

/// What a node's vertices count from, and in what steps.
#[derive(Clone, Copy)]
pub(super) struct NodeFrame {
    pub stride: u32,
    pub last_index: UVec2,
    pub base_height: f32,
}

impl NodeBuilder {
    pub fn new(context: &ModeContext) -> Self {
        let tree = Tree::new(context.land.cells(), LEAF_SIDE);
        let density = context.baker.as_ref().map_or(1.0, |baker| baker.useful_density());
        let texels_in_leaf =
            ((density * f64::from(LEAF_SIDE)).ceil() as u32).min(MOST_TEXELS).next_power_of_two();
        Self {
            tree,
            land: context.land.clone(),
            baker: context.baker.clone(),
            finest_textured_level: TEXELS
                .ilog2()
                .saturating_sub(texels_in_leaf.ilog2())
                .min(tree.root().level),
            leaf_texels: texels_in_leaf.max(TEXELS),
        }
    }

    /// The node whose surface texture a node is drawn with.
    pub fn surface_owner(&self, id: NodeId) -> NodeId {
        id.ancestor(id.level.max(self.finest_textured_level))
    }

    pub fn build(&self, id: NodeId, work: Work) -> Result<NodeParts, SourceError> {
        let land = FallbackLand::new(&self.land);
        let shape = (work == Work::Whole).then(|| self.shape(&land, id)).transpose()?;
        Ok(NodeParts { shape, surface: self.surface(&land, id)?, failure: land.failure().cloned() })
    }

    fn shape(&self, land: &dyn Source, id: NodeId) -> Result<NodeShape, SourceError> {
        let (scale, region) = (self.land.scale(), self.tree.region(id));
        let patch = land.patch(region)?;
        let slack = patch.unmeasured_error();
        let width = f64::from(self.tree.side(id.level)) * scale.spacing.element_product().sqrt();
        let tolerances = GRADES.map(|parts| (width / parts / scale.height_unit) as f32);
        // The slack takes its share of each tolerance, but a mesh finer than the slack gains less than a split.
        let tolerances = tolerances.map(|tolerance| (tolerance - slack).max(slack.min(tolerances[0])));
        let exact = (id.level == 0).then_some(0.0);
        let GradedMesh { vertices, triangles, grades } =
            GradedMesh::new(&patch, tolerances.into_iter().chain(exact), self.land.cells());
        let grades = grades.into_iter().map(|grade| {
            let parts = grade.parts.into_iter().map(|part| Part {
                bounds: scale.bounds(part.region, part.range),
                triangles: part.triangles,
            });
            Grade { error: f64::from(grade.error + slack) * scale.height_unit, parts: parts.collect() }
        });
        let can_sharpen = self.baker.is_some() && id.level > self.finest_textured_level;
        let node = BuiltNode {
            bounds: scale.bounds(region, patch.range),
            grades: grades.collect(),
            ridges: Ridges::under(&patch, &scale),
            texel: if can_sharpen { width / f64::from(TEXELS) } else { 0.0 },
            drift: 0.0,
        };
        let frame = NodeFrame {
            stride: patch.stride,
            last_index: patch.heights.size() - 1,
            base_height: patch.range.low,
        };
        Ok(NodeShape { node, frame, vertices, triangles })
    }

    /// `None` if the node has no surface texture of its own.
    fn surface(&self, land: &dyn Source, id: NodeId) -> Result<Option<BakedSurface>, SourceError> {
        let (region, side) = (self.tree.region(id), u64::from(self.tree.side(id.level)));
        let across = u64::from(if id.level == 0 { self.leaf_texels } else { TEXELS });
        let texels = region
            .cells()
            .map(|cells| (u64::from(cells) * across).div_ceil(side).next_power_of_two().max(2) as u32);
        let baker = self.baker.as_ref().filter(|_| self.surface_owner(id) == id);
        baker.map(|baker| BakedSurface::new(baker, land, region, texels, &Pool::NONE, || Ok(()))).transpose()
    }
}
