//! Mode 6: a quadtree that splits towards a focus, streamed into dynamic buffers whenever it changes.

use glam::DVec2;

use super::{Detail, RenderError, Scene, Technique, Wait};
use crate::gl::{GlError, Usage, VertexBuffer};
use crate::lod::quadtree::{Cut, Limits, Roughness};
use crate::lod::{Allowance, NodeId, View};
use crate::mesh::{GridVertex, LeafBatch, LeafMesher};
use crate::shading::{Pass, TriangleList};
use crate::terrain::Change;

pub(super) struct Quadtree {
    roughness: Roughness,
    mesher: LeafMesher,
    /// The tree that the buffers hold, unless an edit has outdated them.
    streamed: Option<Cut>,
    /// The tree being considered.
    candidate: Cut,
    buffers: Vec<BatchBuffers>,
    mesh_budget: u64,
    allowance: Allowance,
}

struct BatchBuffers {
    level: u32,
    vertices: VertexBuffer<GridVertex>,
    triangles: TriangleList,
}

impl Quadtree {
    pub fn new(scene: &Scene) -> Result<Self, RenderError> {
        let terrain = scene.terrain()?;
        Ok(Self {
            roughness: Roughness::measure(&terrain, scene.threads()),
            mesher: LeafMesher::new(terrain.heights().size()),
            streamed: None,
            candidate: Cut::default(),
            buffers: Vec::new(),
            mesh_budget: scene.room(),
            allowance: Allowance::default(),
        })
    }

    /// Replaces the contents of whole buffers, which orphans the old ones: a partial update would make a
    /// Raspberry Pi finish every draw that uses them first.
    fn stream(&mut self, scene: &Scene, batches: &[LeafBatch]) -> Result<(), GlError> {
        let fits_beside_the_old = bytes(scene, batches) <= scene.room();
        self.buffers.truncate(if fits_beside_the_old { batches.len() } else { 0 });
        for (i, LeafBatch { level, vertices, triangles }) in batches.iter().enumerate() {
            if let Some(buffers) = self.buffers.get_mut(i) {
                buffers.level = *level;
                buffers.vertices.replace(vertices)?;
                buffers.triangles.replace(triangles)?;
            } else {
                self.buffers.push(BatchBuffers {
                    level: *level,
                    vertices: VertexBuffer::new(&scene.gpu, vertices, Usage::Dynamic)?,
                    triangles: TriangleList::new(
                        &scene.gpu,
                        triangles,
                        scene.settings.shade,
                        Usage::Dynamic,
                    )?,
                });
            }
        }

        Ok(())
    }
}

fn bytes(scene: &Scene, batches: &[LeafBatch]) -> u64 {
    let triangles = batches.iter().map(|batch| batch.triangles.len()).sum();
    let vertex_bytes: usize = batches.iter().map(|batch| size_of_val(&batch.vertices[..])).sum();
    vertex_bytes as u64 + TriangleList::bytes(triangles, scene.settings.shade)
}

impl Technique for Quadtree {
    fn select(&mut self, scene: &Scene, view: &View, _: Wait) -> Result<Detail, RenderError> {
        let (terrain, settings, tree) = (&*scene.terrain()?, &scene.settings, self.roughness.tree);
        let finest_level = tree.root().level.saturating_sub(settings.max_depth.unwrap_or(u32::MAX));
        let least_leaf_bytes = TriangleList::bytes(2, settings.shade) + size_of::<GridVertex>() as u64;
        let most_leaves = usize::try_from(self.mesh_budget / least_leaf_bytes).unwrap_or(usize::MAX);

        let (mut reached, mut changed) = (0.0, None);
        let fits = self.allowance.fit(settings.error, |error| {
            let limits = Limits { error, finest_level, most_leaves };
            let Some(pixels) = self.candidate.update(terrain, &self.roughness, view, limits) else {
                return false;
            };
            let placed = |id: &NodeId| (id.level, tree.region(*id));
            let Cut { splits, leaves } = &self.candidate;
            reached = pixels;
            changed = (Some(&self.candidate) != self.streamed.as_ref()).then(|| {
                self.mesher.mesh(terrain.heights(), splits.iter().map(placed), leaves.iter().map(placed))
            });
            changed.as_ref().is_none_or(|batches| bytes(scene, batches) <= self.mesh_budget)
        });
        if !fits {
            // One leaf, at its worst, when its triangles share no vertex.
            return Err(scene.over_budget(least_leaf_bytes + 5 * size_of::<GridVertex>() as u64));
        }
        if let Some(batches) = changed {
            let spare = self.streamed.take().unwrap_or_default();
            self.stream(scene, &batches)?;
            self.streamed = Some(std::mem::replace(&mut self.candidate, spare));
        }
        Ok(scene.detail(reached))
    }

    fn invalidate(&mut self, scene: &Scene, change: &Change) -> Result<(), RenderError> {
        self.roughness.update(&*scene.terrain()?, change);
        self.streamed = None;
        Ok(())
    }

    fn draw<'a>(&'a self, _: &Scene, pass: &mut Pass<'a>) -> Result<(), GlError> {
        pass.place_map(DVec2::ONE);
        for BatchBuffers { level, vertices, triangles } in &self.buffers {
            pass.attributes.point(vertices);
            pass.draw(triangles, 0..triangles.len(), *level)?;
        }
        Ok(())
    }
}
