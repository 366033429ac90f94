//! Making a node's assets from the land. This runs on worker threads, without GL.

use std::sync::Arc;

use super::asset::{AssetId, TEXELS};
use super::graded_mesh::{GradedMesh, Mesher};
use super::summary::Summary;
use crate::bake::{BakedSurface, Baker, SurfaceLayout};
use crate::mesh::Cutter;
use crate::render::ModeContext;
use crate::terrain::{
    LandReader, NodeId, Patch, Region, RoughPatch, Scale, Source, SourceError, Tree, VoidMask, stride_giving,
};

/// Cells on the side of a draft's grid, and of a leaf. A leaf is split further only for the sake of fine imagery.
pub(super) const LEAF_SIDE: u32 = 16;
/// A node's grades are made to these errors: its width divided by each. One has about a quarter more triangles than the
/// last, where a split alone would triple them.
const GRADES: [f64; 6] = [118.0, 146.0, 177.0, 208.0, 246.0, 290.0];
pub(super) const FINEST_GRADE: f64 = GRADES[GRADES.len() - 1];
/// A node is smooth if its roughness is under its width divided by this. It then goes on to finer grades, and so is split
/// later, which saves draw calls.
const SMOOTH: f64 = 45.0;
/// Those grades end at its roughness divided by this, or sooner if one has this many triangles.
const SMOOTH_REACH: f32 = 9.0;
const FEW_TRIANGLES: usize = 1800;
/// A leaf ends with the exact grid. So does its parent, once it has this share of the grid's triangles, since
/// splitting it would save few.
const HALF_EXACT: f32 = 0.45;
/// After a grade with this share of them, the grid comes next.
const NEARLY_EXACT: f32 = 0.65;
/// A leaf's parent is expected to end with the grid if its draft has this many times the finest grade's error.
const ROUGH: f32 = 3.0;

/// A node's gaps are read at no fewer samples a side than this, however few its patch has.
const GAP_SIDE: u32 = 256;

/// All that a worker needs to build any asset.
#[derive(Clone)]
pub(super) struct AssetBuilder {
    pub tree: Tree,
    scale: Scale,
    pub baker: Option<Arc<Baker>>,
}

/// Ready to upload.
pub(super) enum BuiltAsset {
    Draft(Box<Summary>, GradedMesh),
    Mesh(GradedMesh),
    Surface(BakedSurface),
}

/// The land of one node.
struct NodeLand {
    patch: Patch,
    /// What the node's own patch adds to the error of every mesh. `patch` may be a rougher one.
    least_slack: f32,
    gaps: Option<VoidMask>,
    gap_stride: u32,
}

impl NodeLand {
    fn read(land: &LandReader, region: Region) -> Result<Self, SourceError> {
        let patch = land.patch(region)?;
        let gap_stride = patch.stride.min(stride_giving(region, GAP_SIDE));
        let gaps = land.gaps(region, gap_stride)?.as_ref().map(VoidMask::from_flags);
        Ok(Self { least_slack: patch.unmeasured_error(), patch, gaps, gap_stride })
    }

    /// Enough for a draft: many nodes turn out to be hidden or too coarse, and are never meshed.
    fn read_roughly(land: &LandReader, region: Region, parent: Region) -> Result<Self, SourceError> {
        if let Some(RoughPatch { patch, least_slack }) = land.rough_patch(region, parent)
            && land.gaps(region, patch.stride)?.is_none()
        {
            return Ok(Self { gap_stride: patch.stride, patch, least_slack, gaps: None });
        }
        Self::read(land, region)
    }

    fn cutter(&self, land: &LandReader) -> Option<Cutter<'_>> {
        Some(Cutter::of_patch(&self.patch, self.gaps.as_ref()?, self.gap_stride, land.scale()))
    }
}

impl AssetBuilder {
    pub fn new(context: &ModeContext) -> Self {
        let cells = context.land.cells();
        let density = context.baker.as_ref().map_or(0.0, |baker| baker.imagery_density(Region::whole(cells)));
        // Under fine imagery, a leaf is no larger than one texture can show.
        let cells_in_a_texture = (f64::from(TEXELS) / density) as u32;
        let tree = Tree::new(cells, 1 << cells_in_a_texture.clamp(1, LEAF_SIDE).ilog2());
        Self { tree, scale: context.land.scale(), baker: context.baker.clone() }
    }

    pub fn build(&self, id: AssetId, land: &LandReader) -> Result<BuiltAsset, SourceError> {
        match id {
            AssetId::Draft(node) => self.draft(land, node),
            AssetId::Mesh(node) => self.mesh(land, node),
            AssetId::Surface(node, across) => self.surface(land, node, across),
        }
    }

    fn draft(&self, land: &LandReader, id: NodeId) -> Result<BuiltAsset, SourceError> {
        let parent = if id == self.tree.root() { id } else { id.parent() };
        let node = NodeLand::read_roughly(land, self.tree.region(id), self.tree.region(parent))?;
        let patch = &node.patch;
        let cutter = node.cutter(land);
        let scale = land.scale();
        let mut mesher = Mesher::new(patch, cutter, scale, self.tree.cells);
        mesher.add_grid(LEAF_SIDE);
        let will_be_exact = self.tree.side(id.level) == 2 * LEAF_SIDE
            && mesher.error() > ROUGH * self.tolerance(id, FINEST_GRADE);
        let within_reach = if will_be_exact { 0.0 } else { self.within_reach(id, patch).min(mesher.error()) };
        let least_error = f64::from(within_reach.max(2.0 * node.least_slack)) * scale.height_unit;
        let summary = Summary::new(patch, cutter, &land.land.bounds(), &scale, least_error);
        Ok(BuiltAsset::Draft(Box::new(summary), mesher.mesh))
    }

    fn mesh(&self, land: &LandReader, id: NodeId) -> Result<BuiltAsset, SourceError> {
        let node = NodeLand::read(land, self.tree.region(id))?;
        let patch = &node.patch;
        let mut mesher = Mesher::new(patch, node.cutter(land), land.scale(), self.tree.cells);
        let of_grid =
            |share: f32| (share * (2 * (patch.heights.size() - 1).element_product()) as f32) as usize;
        let side = self.tree.side(id.level);
        let most = if side <= 2 * LEAF_SIDE { of_grid(NEARLY_EXACT) } else { usize::MAX };
        for parts in GRADES {
            if mesher.ground_triangles() < most {
                mesher.add_within(self.tolerance(id, parts));
            }
        }
        let is_exact =
            side <= LEAF_SIDE || side == 2 * LEAF_SIDE && mesher.ground_triangles() >= of_grid(HALF_EXACT);
        if is_exact {
            mesher.add_finer(0.0, most);
            // However level a leaf is, it cannot be split to follow a planet's curve.
            let must_bend = id.level == 0
                && land.land.geography().planet.is_some()
                && mesher.mesh.grades.last().is_some_and(|finest| finest.span_squared > 0.0);
            if mesher.error() > patch.slack || mesher.outline_error() > 0.0 || must_bend {
                mesher.add_grid(side);
            }
        } else if mesher.ground_triangles() < FEW_TRIANGLES {
            mesher.add_finer(self.within_reach(id, patch), FEW_TRIANGLES);
        }
        Ok(BuiltAsset::Mesh(mesher.mesh))
    }

    fn surface(&self, land: &LandReader, id: NodeId, across: u32) -> Result<BuiltAsset, SourceError> {
        let region = self.tree.region(id);
        let side = u64::from(self.tree.side(id.level));
        // A node that is cut off at the map's edge has its share of the texels.
        let share =
            |cells| (u64::from(cells) * u64::from(across)).div_ceil(side).next_power_of_two().max(2) as u32;
        let baker = self.baker.as_ref().ok_or("this shading has no surface textures")?;
        let layout = SurfaceLayout { region, texels: region.cells().map(share) };
        Ok(BuiltAsset::Surface(BakedSurface::new(baker, land, layout)?))
    }

    /// The least error that a node is expected to be meshed to.
    fn within_reach(&self, id: NodeId, patch: &Patch) -> f32 {
        let roughness = self.roughness(patch);
        if roughness < self.tolerance(id, SMOOTH) {
            roughness / SMOOTH_REACH
        } else {
            self.tolerance(id, FINEST_GRADE)
        }
    }

    /// How far a draft's grid is from one twice as fine. So a rough patch and a full one give the same answer.
    fn roughness(&self, patch: &Patch) -> f32 {
        let stride = stride_giving(patch.region, 2 * LEAF_SIDE).max(patch.stride);
        let heights = patch.heights.thinned(Region::whole(patch.heights.size() - 1), stride / patch.stride);
        let thinned = Patch { heights, stride, slack: 0.0, ..*patch };
        Mesher::new(&thinned, None, self.scale, self.tree.cells).grid_error(LEAF_SIDE)
    }

    /// A node's width divided by `parts`, in stored heights.
    fn tolerance(&self, id: NodeId, parts: f64) -> f32 {
        let scale = self.scale;
        (f64::from(self.tree.side(id.level)) * scale.cell_width() / scale.height_unit / parts) as f32
    }
}
