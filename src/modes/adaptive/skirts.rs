//! How far a node's skirts must hang to close the seams with its neighbours (Ulrich, "Rendering Massive
//! Terrains using Chunked Level of Detail Control", 2002).

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use super::asset::AssetId;
use super::culled_mesh::Sight;
use crate::lod::View;
use crate::mesh::{Side, z_order};
use crate::terrain::{Bounds, Region, Scale};

/// A skirt that is seen edge-on closes nothing, so each leans out by this much.
const LEAN_PIXELS: f64 = 0.125;

/// Sizes in world units.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Skirts {
    /// One for each [`Side`].
    pub depths: [f64; 4],
    pub lean: f64,
    /// Depth to spare, for rounding.
    spare: f64,
    /// How far its edges can be to one side of the bent grid, and the lean that it needs beside a node with none.
    swerve: f64,
    own_lean: f64,
}

impl Skirts {
    /// Deep enough beside a neighbour with no error of its own. A hem that is `exposed` has nothing to spare.
    pub(super) fn own(error: f64, swerve: f64, pixel_length: f64, exposed: bool) -> Self {
        let lean = LEAN_PIXELS * pixel_length;
        let spare = if exposed { 0.0 } else { lean };
        Self { depths: [error + spare; 4], lean: lean + swerve, spare, swerve, own_lean: lean + swerve }
    }
}

/// Deepens and widens each skirt by the error of the coarsest node beside it. `by_place` is scratch memory.
pub(super) fn reach_neighbours(chosen: &mut [Chosen], by_place: &mut Vec<(u64, usize)>) {
    by_place.clear();
    by_place.extend(chosen.iter().map(|node| node.mesh.node()).map(|id| z_order(id.at << id.level)).zip(0..));
    by_place.sort_unstable();
    // Of two neighbours, the smaller finds the larger: it covers the square of the same size alongside.
    for i in 0..chosen.len() {
        let id = chosen[i].mesh.node();
        for side in Side::ALL {
            let beside = id.at.as_ivec2() + side.outward();
            if beside.cmplt(IVec2::ZERO).any() {
                continue;
            }
            let place = z_order(beside.as_uvec2() << id.level);
            let Some(&(start, j)) = by_place[..by_place.partition_point(|&(start, _)| start <= place)].last()
            else {
                continue;
            };
            let level = chosen[j].mesh.node().level;
            if level >= id.level && place - start < 1 << (2 * level) {
                for (node, other, side) in [(i, j, side), (j, i, side.opposite())] {
                    let depth = chosen[i].error + chosen[j].error + chosen[node].skirts.spare;
                    let (swerve, skirts) = (chosen[other].skirts.swerve, &mut chosen[node].skirts);
                    skirts.depths[side as usize] = skirts.depths[side as usize].max(depth);
                    skirts.lean = skirts.lean.max(skirts.own_lean + swerve);
                }
            }
        }
    }
}

/// A hem hangs two errors below a mesh that may be one too low already.
pub(super) const HEM_ERRORS: f64 = 3.0;

/// From above, skirts show only in the gaps that they close. But a ray that comes in under the map's rim can
/// see a hem.
pub(super) fn are_exposed(view: &View, map: &Bounds, node: &Bounds) -> bool {
    let eye = view.camera.eye;
    let comes_in_from_above = |corner: DVec3| {
        let at_top = eye.lerp(corner, (eye.y - map.max.y) / (eye.y - node.min.y)).xz();
        at_top.cmpge(map.min.xz()).all() && at_top.cmple(map.max.xz()).all()
    };
    let hidden = view.from_above
        || view.walled
        || (view.is_perspective()
            && eye.y > map.max.y
            && comes_in_from_above(node.min)
            && comes_in_from_above(node.max));
    !hidden
}

/// For each [`Side`], whether its skirt is needed. From above, a gap is closed by whichever skirt faces the eye.
pub(super) fn facing(view: &View, node: Region, scale: &Scale) -> [bool; 4] {
    let eye = (view.sorting_point().xz() / scale.spacing - node.first.as_dvec2()) / node.cells().as_dvec2();
    let (before, after) = (eye.cmplt(DVec2::splat(1.0 / 16.0)), eye.cmpgt(DVec2::splat(15.0 / 16.0)));
    [before.x, before.y, after.x, after.y].map(|faces_eye| faces_eye || !view.hides_undersides())
}

/// A node to draw.
#[derive(Clone, Debug)]
pub(super) struct Chosen {
    /// A mesh, or a draft.
    pub mesh: AssetId,
    pub surface: Option<AssetId>,
    pub sight: Sight,
    pub error: f64,
    /// The least, where it shows.
    pub pixel_length: f64,
    pub skirts: Skirts,
}
