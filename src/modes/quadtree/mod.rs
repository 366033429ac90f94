//! Mode 6: a quadtree that splits towards a focus, streamed into dynamic buffers whenever it changes.

mod leaf_mesh;
mod selection;

use glam::{DVec2, U16Vec2};

pub(crate) use self::leaf_mesh::{LeafBatch, LeafMesher, Square};
use self::selection::{Cut, NodeErrors, SplitLimits};
use crate::gl::{GlError, Usage, VertexBuffer};
use crate::lod::{Allowance, View};
use crate::mesh::{Cutter, GridVertex, OutlineEdge};
use crate::render::{Detail, ModeContext, Pass, RenderError, Technique, TriangleList};
use crate::terrain::{Change, NodeId};

pub(super) struct Quadtree {
    errors: NodeErrors,
    mesher: LeafMesher,
    /// The tree that the buffers hold, unless an edit has outdated them.
    streamed: Option<Cut>,
    /// The tree being considered.
    candidate: Cut,
    buffers: Vec<BatchBuffers>,
    /// The outline of the gaps in what the buffers hold.
    outline: Vec<OutlineEdge>,
    mesh_budget: u64,
    allowance: Allowance,
}

struct BatchBuffers {
    level: u32,
    vertices: VertexBuffer<GridVertex>,
    triangles: TriangleList,
}

impl Quadtree {
    pub fn new(context: &ModeContext) -> Result<Self, RenderError> {
        let terrain = context.terrain()?;
        Ok(Self {
            errors: NodeErrors::measure(&terrain, &context.pool),
            mesher: LeafMesher::new(terrain.heights().size()),
            streamed: None,
            candidate: Cut::default(),
            buffers: Vec::new(),
            outline: Vec::new(),
            mesh_budget: context.room(),
            allowance: Allowance::default(),
        })
    }

    /// Replaces the contents of whole buffers, which orphans the old ones: a partial update would make a
    /// Raspberry Pi finish every draw that uses them first.
    fn stream(&mut self, context: &ModeContext, batches: &[LeafBatch]) -> Result<(), GlError> {
        let fits_beside_the_old = bytes(context, batches) <= context.room();
        self.buffers.truncate(if fits_beside_the_old { batches.len() } else { 0 });
        for (i, LeafBatch { level, vertices, triangles }) in batches.iter().enumerate() {
            if let Some(buffers) = self.buffers.get_mut(i) {
                buffers.level = *level;
                buffers.vertices.replace(vertices)?;
                buffers.triangles.replace(triangles)?;
            } else {
                self.buffers.push(BatchBuffers {
                    level: *level,
                    vertices: VertexBuffer::new(&context.gpu, vertices, Usage::Dynamic)?,
                    triangles: TriangleList::new(
                        &context.gpu,
                        triangles,
                        context.settings.shade,
                        Usage::Dynamic,
                    )?,
                });
            }
        }

        Ok(())
    }
}

fn bytes(context: &ModeContext, batches: &[LeafBatch]) -> u64 {
    let triangles = batches.iter().map(|batch| batch.triangles.len()).sum();
    let vertex_bytes: usize = batches.iter().map(|batch| size_of_val(&batch.vertices[..])).sum();
    vertex_bytes as u64 + TriangleList::bytes(triangles, context.settings.shade)
}

/// Removes the triangles that have a corner in a gap, and returns the outline of what is left.
fn cut_out_gaps(cutter: &Cutter, batches: &mut [LeafBatch]) -> Vec<OutlineEdge> {
    let mut outline = Vec::new();
    for LeafBatch { vertices, triangles, .. } in batches {
        let sample = |vertex: u16| U16Vec2::from(vertices[usize::from(vertex)].sample).as_uvec2();
        triangles.retain(|corners| cutter.keeps(corners.map(sample), &mut outline));
    }
    outline
}

impl Technique for Quadtree {
    fn select(&mut self, context: &ModeContext, view: &View) -> Result<Detail, RenderError> {
        let terrain = &*context.terrain()?;
        let settings = &context.settings;
        let tree = self.errors.tree;
        let finest_level = tree.root().level.saturating_sub(settings.max_depth.unwrap_or(u32::MAX));
        let min_leaf_bytes = TriangleList::bytes(2, settings.shade) + size_of::<GridVertex>() as u64;
        let max_leaves = usize::try_from(self.mesh_budget / min_leaf_bytes).unwrap_or(usize::MAX);

        // Both are left as the last try set them, and that is the one that fits. `changed` is `None` if the buffers
        // hold its cut.
        let mut reached = 0.0;
        let mut changed = None;
        let fits = self.allowance.fit(settings.error, |error| {
            let limits = SplitLimits { error, finest_level, max_leaves };
            let Some(pixels) = self.candidate.update(terrain, &self.errors, view, limits) else {
                return false;
            };
            let placed = |id: &NodeId| Square { level: id.level, region: tree.region(*id) };
            let Cut { splits, leaves } = &self.candidate;
            reached = pixels;
            changed = (Some(&self.candidate) != self.streamed.as_ref()).then(|| {
                self.mesher.mesh(terrain.heights(), splits.iter().map(placed), leaves.iter().map(placed))
            });
            changed.as_ref().is_none_or(|batches| bytes(context, batches) <= self.mesh_budget)
        });
        if !fits {
            // One leaf, at its worst, when its triangles share no vertex.
            return Err(context.over_budget(min_leaf_bytes + 5 * size_of::<GridVertex>() as u64));
        }
        if let Some(mut batches) = changed {
            if let Some(cutter) = Cutter::of_map(terrain) {
                self.outline = cut_out_gaps(&cutter, &mut batches);
            }
            let spare = self.streamed.take().unwrap_or_default();
            self.stream(context, &batches)?;
            self.streamed = Some(std::mem::replace(&mut self.candidate, spare));
        }
        Ok(context.detail(reached))
    }

    fn add_outline(&self, outline: &mut Vec<OutlineEdge>) {
        outline.extend(&self.outline);
    }

    fn invalidate(&mut self, context: &ModeContext, change: &Change) -> Result<(), RenderError> {
        self.errors.update(&*context.terrain()?, change);
        self.streamed = None;
        Ok(())
    }

    fn draw<'a>(&'a self, _: &ModeContext, pass: &mut Pass<'a>) -> Result<(), GlError> {
        pass.place_map(DVec2::ONE);
        for BatchBuffers { level, vertices, triangles } in &self.buffers {
            pass.attributes.point(vertices);
            pass.draw(triangles, 0..triangles.len(), *level)?;
        }
        Ok(())
    }
}
