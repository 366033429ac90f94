//! The nodes on the GPU, held within the budget.

use rustc_hash::FxHashMap;

use super::build::{NodeFrame, NodeShape};
use crate::gl::{GlError, Usage, VertexBuffer};
use crate::lod::NodeId;
use crate::lod::adaptive::Node;
use crate::mesh::GridVertex;
use crate::modes::Scene;
use crate::shading::{BakedSurface, SurfaceTexture, TriangleList};

/// Nodes out of use are kept in case the camera returns, up to this many bytes. Most GPUs that are short of
/// memory share it with the program, so a large budget is no reason to fill it.
const MOST_IDLE_BYTES: u64 = 96 * crate::MEGABYTE;

pub(super) struct Resident {
    pub node: Node,
    pub frame: NodeFrame,
    pub vertices: VertexBuffer<GridVertex>,
    pub triangles: TriangleList,
    pub surface: Option<SurfaceTexture>,
    /// Out of date, but good to draw until they have been made again.
    pub stale_shape: bool,
    pub stale_surface: bool,
    bytes: u64,
    last_used: u64,
}

pub(super) enum Stored {
    Yes,
    /// The shielded nodes leave no room for this many bytes.
    NoRoomFor(u64),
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

    pub fn get_mut(&mut self, id: NodeId) -> Option<&mut Resident> {
        self.residents.get_mut(&id)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&NodeId, &mut Resident)> {
        self.residents.iter_mut()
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

    /// Uploads a node in place of any older one, and evicts the longest unused to make room.
    pub fn insert(
        &mut self,
        scene: &Scene,
        id: NodeId,
        shape: NodeShape,
        surface: Option<BakedSurface>,
    ) -> Result<Stored, GlError> {
        let bytes = size_of_val(&shape.vertices[..]) as u64
            + TriangleList::bytes(shape.triangles.len(), scene.settings.shade)
            + surface.as_ref().map_or(0, BakedSurface::bytes);
        self.evict(id);
        while scene.room() < bytes || self.bytes_held > self.bytes_kept + MOST_IDLE_BYTES {
            let unshielded = self.residents.iter().filter(|(_, resident)| resident.last_used < self.clock);
            match unshielded.min_by_key(|(id, resident)| (resident.last_used, id.level)) {
                Some((&oldest, _)) => self.evict(oldest),
                None if scene.room() < bytes => return Ok(Stored::NoRoomFor(bytes)),
                None => break,
            }
        }
        let resident = Resident {
            vertices: VertexBuffer::new(&scene.gpu, &shape.vertices, Usage::Static)?,
            triangles: TriangleList::new(&scene.gpu, &shape.triangles, scene.settings.shade, Usage::Static)?,
            surface: surface.map(|surface| surface.upload(&scene.gpu)).transpose()?,
            node: shape.node,
            frame: shape.frame,
            stale_shape: false,
            stale_surface: false,
            bytes,
            last_used: self.clock,
        };
        self.bytes_held += bytes;
        self.residents.insert(id, resident);
        Ok(Stored::Yes)
    }

    /// Gives a node a new surface texture, of the same size as its old one.
    pub fn resurface(
        &mut self,
        scene: &Scene,
        id: NodeId,
        surface: Option<BakedSurface>,
    ) -> Result<(), GlError> {
        if let Some(resident) = self.residents.get_mut(&id) {
            resident.surface = None;
            resident.surface = surface.map(|surface| surface.upload(&scene.gpu)).transpose()?;
            resident.stale_surface = false;
        }
        Ok(())
    }

    fn evict(&mut self, id: NodeId) {
        self.bytes_held -= self.residents.remove(&id).map_or(0, |evicted| evicted.bytes);
    }
}
