//! The nodes on the GPU, held within the budget.

use rustc_hash::FxHashMap;

use super::build::{BuiltNode, NodeFrame};
use crate::gl::{GlError, Usage, VertexBuffer};
use crate::lod::NodeId;
use crate::lod::adaptive::Node;
use crate::mesh::GridVertex;
use crate::modes::Scene;
use crate::shading::{SurfaceTexture, TriangleList};

pub(super) struct Resident {
    pub node: Node,
    pub frame: NodeFrame,
    pub vertices: VertexBuffer<GridVertex>,
    pub triangles: TriangleList,
    pub surface: Option<SurfaceTexture>,
    bytes: u64,
    last_used: u64,
}

#[derive(Default)]
pub(super) struct Cache {
    residents: FxHashMap<NodeId, Resident>,
    /// Counts the calls to [`Self::keep`].
    clock: u64,
    bytes_kept: u64,
    bytes_held: u64,
}

impl Cache {
    pub fn get(&self, id: NodeId) -> Option<&Resident> {
        self.residents.get(&id)
    }

    /// Shields these nodes from eviction, until the next call.
    pub fn keep(&mut self, used: &[NodeId]) {
        self.clock += 1;
        self.bytes_kept = 0;
        for id in used {
            if let Some(resident) = self.residents.get_mut(id) {
                resident.last_used = self.clock;
                self.bytes_kept += resident.bytes;
            }
        }
    }

    /// How much of the memory that nodes may have is taken by the shielded ones, from 0 to 1.
    pub fn pressure(&self, scene: &Scene) -> f64 {
        self.bytes_kept as f64 / (self.bytes_held + scene.room()) as f64
    }

    /// Uploads a node, evicting the longest unused to make room. False if the shielded ones leave none.
    pub fn insert(&mut self, scene: &Scene, id: NodeId, built: BuiltNode) -> Result<bool, GlError> {
        while scene.room() < built.bytes {
            let unshielded = self.residents.iter().filter(|(_, resident)| resident.last_used < self.clock);
            let oldest = unshielded.min_by_key(|(id, resident)| (resident.last_used, id.level));
            let Some((&oldest, _)) = oldest else { return Ok(false) };
            self.bytes_held -= self.residents.remove(&oldest).map_or(0, |evicted| evicted.bytes);
        }
        let resident = Resident {
            vertices: VertexBuffer::new(&scene.gpu, &built.vertices, Usage::Static)?,
            triangles: TriangleList::new(&scene.gpu, &built.triangles, scene.settings.shade, Usage::Static)?,
            surface: built.surface.map(|surface| surface.upload(&scene.gpu)).transpose()?,
            node: built.node,
            frame: built.frame,
            bytes: built.bytes,
            last_used: self.clock,
        };
        self.bytes_held += resident.bytes;
        self.residents.insert(id, resident);
        Ok(true)
    }

    pub fn evict_where(&mut self, stale: impl Fn(NodeId) -> bool) {
        let evicted = self.residents.extract_if(|&id, _| stale(id));
        self.bytes_held -= evicted.map(|(_, resident)| resident.bytes).sum::<u64>();
    }
}
