//! The assets that have been built, held within the budget.

use super::asset::AssetId;
use super::build::BuiltAsset;
use super::culled_mesh::CulledMesh;
use super::graded_mesh::GradedMesh;
use super::summary::Summary;
use crate::cache::{Cache, Footprint};
use crate::gl::GlError;
use crate::jobs::Status;
use crate::memory::MEGABYTE;
use crate::render::{ModeContext, SurfaceTexture};
use crate::terrain::NodeId;

/// Assets out of use are kept in case the camera returns. Their bytes on the GPU and off it come to at most half the
/// budget, and at most this: a large budget is no reason to fill the program's memory.
const MAX_IDLE_BYTES: u64 = 192 * MEGABYTE;

/// Meshes also take the program's memory: at most the budget again, or this if that is more.
const MIN_CPU_CAPACITY: u64 = 192 * MEGABYTE;

pub(super) enum Asset {
    Draft(Box<Summary>, CulledMesh),
    Mesh(CulledMesh),
    Surface(SurfaceTexture),
}

pub(super) struct CachedAsset {
    pub asset: Asset,
    pub status: Status,
    /// How far edits may have moved the ground since the asset was made, in world units.
    pub drift: f64,
}

#[derive(Default)]
pub(super) struct Assets(Cache<AssetId, CachedAsset>);

impl CachedAsset {
    pub fn mesh(&self) -> Option<&CulledMesh> {
        if let Asset::Draft(_, mesh) | Asset::Mesh(mesh) = &self.asset { Some(mesh) } else { None }
    }

    pub fn mesh_mut(&mut self) -> Option<&mut CulledMesh> {
        if let Asset::Draft(_, mesh) | Asset::Mesh(mesh) = &mut self.asset { Some(mesh) } else { None }
    }

    pub fn surface(&self) -> Option<&SurfaceTexture> {
        if let Asset::Surface(surface) = &self.asset { Some(surface) } else { None }
    }
}

impl Assets {
    pub fn get(&self, id: AssetId) -> Option<&CachedAsset> {
        self.0.get(id)
    }

    pub fn get_mut(&mut self, id: AssetId) -> Option<&mut CachedAsset> {
        self.0.get_mut(id)
    }

    /// The summary in a node's draft, with the draft's drift.
    pub fn summary(&self, node: NodeId) -> Option<(&Summary, f64)> {
        let cached = self.get(AssetId::Draft(node))?;
        if let Asset::Draft(summary, _) = &cached.asset { Some((summary, cached.drift)) } else { None }
    }

    /// A node's mesh, with the mesh's drift.
    pub fn mesh(&self, node: NodeId) -> Option<(&GradedMesh, f64)> {
        let cached = self.get(AssetId::Mesh(node))?;
        Some((&cached.mesh()?.graded, cached.drift))
    }

    /// A node's mesh, or failing that its draft's.
    pub fn best_mesh(&self, node: NodeId) -> Option<(AssetId, &GradedMesh, &CachedAsset)> {
        [AssetId::Mesh(node), AssetId::Draft(node)].into_iter().find_map(|id| {
            let cached = self.get(id)?;
            Some((id, &cached.mesh()?.graded, cached))
        })
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (AssetId, &mut CachedAsset)> {
        self.0.iter_mut()
    }

    /// Pins the assets that this frame uses, and makes those that a later one will use the last others to be evicted.
    pub fn keep(&mut self, used: &[AssetId], soon_used: &[AssetId]) {
        // Both lists start at the root. Going backwards has children evicted before their parents.
        for &id in soon_used.iter().rev() {
            self.0.touch(id);
        }
        self.0.pin_only(used.iter().rev().copied());
    }

    /// The memory that assets may take.
    pub fn capacity(context: &ModeContext) -> Footprint {
        let budget = context.budget();
        Footprint { gpu: budget.saturating_sub(context.shared_bytes), cpu: budget.max(MIN_CPU_CAPACITY) }
    }

    /// The share of the capacity that the pinned assets take.
    pub fn pressure(&self, context: &ModeContext) -> f64 {
        let pinned = self.0.pinned();
        let capacity = Self::capacity(context);
        (pinned.cpu as f64 / capacity.cpu as f64).max(pinned.gpu as f64 / capacity.gpu as f64)
    }

    /// Stores an asset in place of any older one. `None` if the pinned ones leave no room for it, and then the older
    /// one is gone too.
    pub fn insert(
        &mut self,
        context: &ModeContext,
        id: AssetId,
        built: BuiltAsset,
    ) -> Result<Option<&mut CachedAsset>, GlError> {
        self.0.remove(id);
        let footprint_of = |mesh: &CulledMesh| Footprint {
            gpu: mesh.gpu_bytes(context.settings.shade),
            cpu: mesh.own_bytes(),
        };
        let (footprint, asset) = match built {
            BuiltAsset::Draft(summary, mesh) => {
                let mesh = CulledMesh::new(mesh);
                (footprint_of(&mesh), Asset::Draft(summary, mesh))
            }
            BuiltAsset::Mesh(mesh) => {
                let mesh = CulledMesh::new(mesh);
                (footprint_of(&mesh), Asset::Mesh(mesh))
            }
            // A texture takes its GPU memory as it is made, and a mesh only when it is first drawn.
            BuiltAsset::Surface(baked) if self.make_room(context, baked.bytes()) => {
                (Footprint::on_gpu(baked.bytes()), Asset::Surface(SurfaceTexture::new(&context.gpu, &baked)?))
            }
            BuiltAsset::Surface(_) => return Ok(None),
        };
        if !self.make_room(context, footprint.gpu) {
            return Ok(None);
        }
        Ok(Some(self.0.insert(id, CachedAsset { asset, status: Status::default(), drift: 0.0 }, footprint)))
    }

    fn make_room(&mut self, context: &ModeContext, gpu_bytes: u64) -> bool {
        let max_total = self.0.pinned().total() + (context.budget() / 2).min(MAX_IDLE_BYTES);
        self.0.evict_until(|held| held.total() <= max_total);
        let capacity = Self::capacity(context);
        self.0.evict_until(|held| held.gpu + gpu_bytes <= capacity.gpu && held.cpu <= capacity.cpu)
    }
}
