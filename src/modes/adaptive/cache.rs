//! The assets that have been built, held within the budget.

use rustc_hash::FxHashMap;

use super::asset::AssetId;
use super::build::BuiltAsset;
use super::culled_mesh::CulledMesh;
use super::graded_mesh::GradedMesh;
use super::summary::Summary;
use crate::gl::GlError;
use crate::memory::MEGABYTE;
use crate::render::{ModeContext, SurfaceTexture};
use crate::terrain::{NodeId, TileFailure};

/// Assets out of use are kept in case the camera returns. Their bytes on the GPU and off it come to at most the budget
/// again, and at most this: a large budget is no reason to fill the program's memory.
const MAX_IDLE_BYTES: u64 = 192 * MEGABYTE;

/// Meshes also take the program's memory: at most the budget again, or this if that is more.
const MIN_OWN_CAPACITY: u64 = 192 * MEGABYTE;

pub(super) enum Asset {
    Draft(Box<Summary>, CulledMesh),
    Mesh(CulledMesh),
    Surface(SurfaceTexture),
}

pub(super) struct CachedAsset {
    pub asset: Asset,
    /// Out of date, but good to draw until it has been made again.
    pub is_stale: bool,
    /// How far edits may have moved the ground since it was made.
    pub drift: f64,
    /// Why it only stands in for the land.
    pub failure: Option<TileFailure>,
    size: Footprint,
    last_used: u64,
}

#[derive(Clone, Copy, Default)]
struct Footprint {
    gpu: u64,
    total: u64,
}

impl Footprint {
    /// Off the GPU.
    fn own(self) -> u64 {
        self.total - self.gpu
    }
}

#[derive(Default)]
pub(super) struct Cache {
    assets: FxHashMap<AssetId, CachedAsset>,
    /// Counts the calls to [`Self::keep`].
    clock: u64,
    kept: Footprint,
    held: Footprint,
}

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

impl Cache {
    pub fn get(&self, id: AssetId) -> Option<&CachedAsset> {
        self.assets.get(&id)
    }

    pub fn get_mut(&mut self, id: AssetId) -> Option<&mut CachedAsset> {
        self.assets.get_mut(&id)
    }

    /// With its drift.
    pub fn summary(&self, node: NodeId) -> Option<(&Summary, f64)> {
        let cached = self.get(AssetId::Draft(node))?;
        if let Asset::Draft(summary, _) = &cached.asset { Some((summary, cached.drift)) } else { None }
    }

    /// With its drift.
    pub fn mesh(&self, node: NodeId) -> Option<(&GradedMesh, f64)> {
        let cached = self.get(AssetId::Mesh(node))?;
        Some((&cached.mesh()?.graded, cached.drift))
    }

    /// A node's mesh, or failing that its draft's.
    pub fn best_mesh(&self, node: NodeId) -> Option<(AssetId, &GradedMesh, &CachedAsset)> {
        let mut built = [AssetId::Mesh(node), AssetId::Draft(node)]
            .into_iter()
            .filter_map(|id| Some((id, self.get(id)?)));
        built.find_map(|(id, cached)| Some((id, &cached.mesh()?.graded, cached)))
    }

    pub fn failure(&self, id: AssetId) -> Option<&TileFailure> {
        self.get(id)?.failure.as_ref()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&AssetId, &mut CachedAsset)> {
        self.assets.iter_mut()
    }

    /// Shields these assets from eviction, until the next call.
    pub fn keep(&mut self, used: &[AssetId]) {
        self.clock += 1;
        self.kept = Footprint::default();
        for id in used {
            if let Some(cached) = self.assets.get_mut(id).filter(|cached| cached.last_used < self.clock) {
                cached.last_used = self.clock;
                self.kept.gpu += cached.size.gpu;
                self.kept.total += cached.size.total;
            }
        }
    }

    /// Makes these the last to be evicted, of those that are not shielded.
    pub fn favour(&mut self, soon_used: &[AssetId]) {
        for id in soon_used {
            if let Some(cached) = self.assets.get_mut(id) {
                cached.last_used = cached.last_used.max(self.clock - 1);
            }
        }
    }

    /// The GPU memory that assets may take.
    pub fn capacity(context: &ModeContext) -> u64 {
        context.budget().saturating_sub(context.shared_bytes)
    }

    /// How full the shielded ones make it, from 0 to 1.
    pub fn pressure(&self, context: &ModeContext) -> f64 {
        let own = self.kept.own() as f64 / Self::own_capacity(context) as f64;
        own.max(self.kept.gpu as f64 / Self::capacity(context) as f64)
    }

    fn own_capacity(context: &ModeContext) -> u64 {
        context.budget().max(MIN_OWN_CAPACITY)
    }

    /// Stores an asset in place of any older one, and evicts the longest unused to make room. `None` if the
    /// shielded ones leave none.
    pub fn insert(
        &mut self,
        context: &ModeContext,
        id: AssetId,
        built: BuiltAsset,
    ) -> Result<Option<&mut CachedAsset>, GlError> {
        self.evict(id);
        let size_of = |mesh: &CulledMesh| {
            let gpu = mesh.gpu_bytes(context.settings.shade);
            Footprint { gpu, total: gpu + mesh.own_bytes() }
        };
        let (size, asset) = match built {
            BuiltAsset::Draft(summary, mesh) => {
                let mesh = CulledMesh::new(mesh);
                (size_of(&mesh), Asset::Draft(summary, mesh))
            }
            BuiltAsset::Mesh(mesh) => {
                let mesh = CulledMesh::new(mesh);
                (size_of(&mesh), Asset::Mesh(mesh))
            }
            // This one takes GPU memory at once.
            BuiltAsset::Surface(baked) if self.make_room(context, baked.bytes()) => {
                let size = Footprint { gpu: baked.bytes(), total: baked.bytes() };
                (size, Asset::Surface(SurfaceTexture::new(&context.gpu, &baked)?))
            }
            BuiltAsset::Surface(_) => return Ok(None),
        };
        if !self.make_room(context, size.gpu) {
            return Ok(None);
        }
        self.held = Footprint { gpu: self.held.gpu + size.gpu, total: self.held.total + size.total };
        let cached =
            CachedAsset { asset, is_stale: false, drift: 0.0, failure: None, size, last_used: self.clock };
        Ok(Some(self.assets.entry(id).insert_entry(cached).into_mut()))
    }

    fn make_room(&mut self, context: &ModeContext, gpu_bytes: u64) -> bool {
        let has_room = |held: Footprint| {
            held.gpu + gpu_bytes <= Self::capacity(context) && held.own() <= Self::own_capacity(context)
        };
        while !has_room(self.held) || self.held.total > self.kept.total + context.budget().min(MAX_IDLE_BYTES)
        {
            let unshielded = self.assets.iter().filter(|(_, cached)| cached.last_used < self.clock);
            let Some((&oldest, _)) =
                unshielded.min_by_key(|(id, cached)| (cached.last_used, id.node().level))
            else {
                break;
            };
            self.evict(oldest);
        }
        has_room(self.held)
    }

    fn evict(&mut self, id: AssetId) {
        let size = self.assets.remove(&id).map(|evicted| evicted.size).unwrap_or_default();
        self.held = Footprint { gpu: self.held.gpu - size.gpu, total: self.held.total - size.total };
    }
}
