//! The nodes on the GPU, held within the budget.

use rustc_hash::FxHashMap;

use super::build::{NodeFrame, NodeShape};
use super::node::BuiltNode;
use crate::bake::BakedSurface;
use crate::gl::{GlError, Usage, VertexBuffer};
use crate::memory::MEGABYTE;
use crate::mesh::GridVertex;
use crate::render::{ModeContext, SurfaceTexture, TriangleList};
use crate::terrain::{NodeId, TileFailure};

/// Nodes out of use are kept in case the camera returns, up to this many bytes. Most GPUs that are short of
/// memory share it with the program, so a large budget is no reason to fill it.
const MOST_IDLE_BYTES: u64 = 96 * MEGABYTE;

pub(super) struct CachedNode {
    pub node: BuiltNode,
    pub frame: NodeFrame,
    pub vertices: VertexBuffer<GridVertex>,
    pub triangles: TriangleList,
    pub surface: Option<SurfaceTexture>,
    /// Out of date, but good to draw until they have been made again.
    pub stale_shape: bool,
    pub stale_surface: bool,
    /// Why it only stands in for the land.
    pub failure: Option<TileFailure>,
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
    nodes: FxHashMap<NodeId, CachedNode>,
    /// Counts the calls to [`Self::keep`].
    clock: u64,
    bytes_kept: u64,
    bytes_held: u64,
}

impl Cache {
    pub fn get(&self, id: NodeId) -> Option<&CachedNode> {
        self.nodes.get(&id)
    }

    pub fn get_mut(&mut self, id: NodeId) -> Option<&mut CachedNode> {
        self.nodes.get_mut(&id)
    }

    pub fn failure(&self, id: NodeId) -> Option<&TileFailure> {
        self.get(id)?.failure.as_ref()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&NodeId, &mut CachedNode)> {
        self.nodes.iter_mut()
    }

    /// Shields these nodes from eviction, until the next call.
    pub fn keep(&mut self, used: &[NodeId]) {
        self.clock += 1;
        self.bytes_kept = 0;
        for id in used {
            if let Some(cached) = self.nodes.get_mut(id) {
                cached.last_used = self.clock;
                self.bytes_kept += cached.bytes;
            }
        }
    }

    /// How much of the memory that nodes may have is taken by the shielded ones, from 0 to 1.
    pub fn pressure(&self, context: &ModeContext) -> f64 {
        self.bytes_kept as f64 / (self.bytes_held + context.room()) as f64
    }

    /// Uploads a node in place of any older one, and evicts the longest unused to make room.
    pub fn insert(
        &mut self,
        context: &ModeContext,
        id: NodeId,
        shape: NodeShape,
        surface: Option<BakedSurface>,
    ) -> Result<Stored, GlError> {
        let bytes = upload_bytes(context, Some(&shape), surface.as_ref());
        self.evict(id);
        while context.room() < bytes || self.bytes_held > self.bytes_kept + MOST_IDLE_BYTES {
            let unshielded = self.nodes.iter().filter(|(_, cached)| cached.last_used < self.clock);
            match unshielded.min_by_key(|(id, cached)| (cached.last_used, id.level)) {
                Some((&oldest, _)) => self.evict(oldest),
                None if context.room() < bytes => return Ok(Stored::NoRoomFor(bytes)),
                None => break,
            }
        }
        let cached = CachedNode {
            vertices: VertexBuffer::new(&context.gpu, &shape.vertices, Usage::Static)?,
            triangles: TriangleList::new(
                &context.gpu,
                &shape.triangles,
                context.settings.shade,
                Usage::Static,
            )?,
            surface: surface.map(|surface| SurfaceTexture::new(&context.gpu, &surface)).transpose()?,
            node: shape.node,
            frame: shape.frame,
            stale_shape: false,
            stale_surface: false,
            failure: None,
            bytes,
            last_used: self.clock,
        };
        self.bytes_held += bytes;
        self.nodes.insert(id, cached);
        Ok(Stored::Yes)
    }

    /// Gives a node a new surface texture, of the same size as its old one.
    pub fn resurface(
        &mut self,
        context: &ModeContext,
        id: NodeId,
        surface: Option<BakedSurface>,
    ) -> Result<(), GlError> {
        if let Some(cached) = self.nodes.get_mut(&id) {
            cached.surface = None;
            cached.surface =
                surface.map(|surface| SurfaceTexture::new(&context.gpu, &surface)).transpose()?;
            cached.stale_surface = false;
        }
        Ok(())
    }

    fn evict(&mut self, id: NodeId) {
        self.bytes_held -= self.nodes.remove(&id).map_or(0, |evicted| evicted.bytes);
    }
}

pub(super) fn upload_bytes(
    context: &ModeContext,
    shape: Option<&NodeShape>,
    surface: Option<&BakedSurface>,
) -> u64 {
    let mesh_bytes = |shape: &NodeShape| {
        size_of_val(&shape.vertices[..]) as u64
            + TriangleList::bytes(shape.triangles.len(), context.settings.shade)
    };
    shape.map_or(0, mesh_bytes) + surface.map_or(0, BakedSurface::bytes)
}
