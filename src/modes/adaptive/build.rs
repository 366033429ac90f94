//! Making one node from a source. This runs on worker threads, without GL.

use std::sync::Arc;

use glam::UVec2;

use crate::lod::adaptive::{Grade, Node, Part};
use crate::lod::{NodeId, Ridges, Tree};
use crate::mesh::{GradedMesh, GridVertex};
use crate::shading::{BakedSurface, Shade, TriangleList};
use crate::terrain::{Source, SourceError};

/// Cells on the side of the finest nodes, whose finest mesh is the exact grid.
const LEAF_SIDE: u32 = 16;
/// A node's meshes are made to these tolerances: its side divided by each. One grade has about one and a half
/// times the triangles of the last, where a split alone would triple them.
const GRADES: [f64; 5] = [90.0, 128.0, 161.0, 203.0, 256.0];
/// Texels on the side of a surface texture.
const TEXELS: u32 = 128;
/// Nodes of this level have two texels a cell. Finer ones would show no more, and borrow their ancestor's.
const FINEST_TEXTURED_LEVEL: u32 = 2;

/// All that a worker needs to build any node.
#[derive(Clone)]
pub(super) struct Recipe {
    pub source: Arc<dyn Source>,
    pub shade: Shade,
    pub with_surface: bool,
}

pub(super) struct BuiltNode {
    pub node: Node,
    pub frame: NodeFrame,
    pub vertices: Vec<GridVertex>,
    pub triangles: Vec<[u16; 3]>,
    pub surface: Option<BakedSurface>,
    /// What it will take on the GPU.
    pub bytes: u64,
}

/// What a node's vertices count from, and in what steps.
#[derive(Clone, Copy)]
pub(super) struct NodeFrame {
    pub stride: u32,
    pub last_index: UVec2,
    pub base_height: f32,
}

pub(super) fn tree_over(cells: UVec2) -> Tree {
    Tree::new(cells, LEAF_SIDE)
}

/// The node whose surface texture a node is drawn with.
pub(super) fn surface_owner(tree: &Tree, id: NodeId) -> NodeId {
    id.ancestor(id.level.max(FINEST_TEXTURED_LEVEL).min(tree.root().level))
}

impl Recipe {
    pub fn build(&self, id: NodeId) -> Result<BuiltNode, SourceError> {
        let (scale, map_cells) = (self.source.scale(), self.source.cells());
        let tree = tree_over(map_cells);
        let (region, side) = (tree.region(id), tree.side(id.level));
        let patch = self.source.patch(region)?;

        let slack = patch.unmeasured_error();
        let width = f64::from(side) * scale.spacing.element_product().sqrt();
        let tolerances = GRADES.map(|parts| (width / parts / scale.height_unit) as f32);
        // The slack takes its share of each tolerance, but no mesh can make up for it.
        let tolerances = tolerances.map(|tolerance| (tolerance - slack).max(tolerance / 2.0));
        let exact = (id.level == 0).then_some(0.0);
        let GradedMesh { vertices, triangles, grades } =
            GradedMesh::new(&patch, tolerances.into_iter().chain(exact), map_cells);
        let grades = grades.into_iter().map(|grade| {
            let parts = grade.parts.into_iter();
            Grade {
                error: f64::from(grade.error + slack) * scale.height_unit,
                parts: parts
                    .map(|part| Part {
                        bounds: scale.bounds(part.region, part.range),
                        triangles: part.triangles,
                    })
                    .collect(),
            }
        });

        let texels = region.cells().map(|cells| (cells * TEXELS).div_ceil(side).next_power_of_two().max(2));
        let surface = (self.with_surface && surface_owner(&tree, id) == id)
            .then(|| BakedSurface::new(&*self.source, region, texels, self.shade))
            .transpose()?;
        let can_sharpen = self.with_surface && id.level > FINEST_TEXTURED_LEVEL;
        let node = Node {
            bounds: scale.bounds(region, patch.range),
            grades: grades.collect(),
            ridges: Ridges::under(&patch, &scale),
            texel: if can_sharpen { width / f64::from(TEXELS) } else { 0.0 },
        };
        let frame = NodeFrame {
            stride: patch.stride,
            last_index: patch.heights.size() - 1,
            base_height: patch.range.low,
        };
        let bytes = size_of_val(&vertices[..]) as u64
            + TriangleList::bytes(triangles.len(), self.shade)
            + surface.as_ref().map_or(0, BakedSurface::bytes);
        Ok(BuiltNode { node, frame, vertices, triangles, surface, bytes })
    }
}
