//! How far a node's skirts must hang to close the seams with its neighbours (Ulrich, "Rendering Massive
//! Terrains using Chunked Level of Detail Control", 2002).

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::asset::AssetId;
use super::culled_mesh::Sight;
use crate::lod::View;
use crate::mesh::{Side, z_order};
use crate::terrain::{Bounds, NodeId, Region, Scale};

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
    sort_by_place(chosen, by_place);
    for i in 0..chosen.len() {
        for side in Side::ALL {
            let Some(j) = larger_neighbour(chosen, by_place, i, side) else { continue };
            for (node, other, side) in [(i, j, side), (j, i, side.opposite())] {
                let depth = chosen[i].error + chosen[j].error + chosen[node].skirts.spare;
                let swerve = chosen[other].skirts.swerve;
                let skirts = &mut chosen[node].skirts;
                skirts.depths[side as usize] = skirts.depths[side as usize].max(depth);
                skirts.lean = skirts.lean.max(skirts.own_lean + swerve);
            }
        }
    }
}

/// Adds to `splits` the nodes whose hems would be seen to hang too far. False if there are no new ones.
///
/// A skirt has one depth for a whole side. A small neighbour at the far end of that side may have more error than the
/// near end allows, and then only a shorter side will do.
pub(super) fn find_long_hems(
    chosen: &[Chosen],
    by_place: &mut Vec<(u64, usize)>,
    splits: &mut Vec<NodeId>,
) -> bool {
    if chosen.iter().all(|node| node.hem_limit.is_none()) {
        return false;
    }
    sort_by_place(chosen, by_place);
    let known = splits.len();
    for (i, small) in chosen.iter().enumerate() {
        for side in Side::ALL {
            let Some(j) = larger_neighbour(chosen, by_place, i, side) else { continue };
            let large = &chosen[j];
            let node = large.mesh.node();
            let is_too_long = large.hem_limit.is_some_and(|limit| 2.0 * large.error + small.error > limit);
            let is_larger = node.level > small.mesh.node().level;
            if is_too_long && is_larger && large.is_final && small.is_final && !splits.contains(&node) {
                splits.push(node);
            }
        }
    }
    splits.len() > known
}

/// Lists where each node starts in Z order, with its index.
fn sort_by_place(chosen: &[Chosen], by_place: &mut Vec<(u64, usize)>) {
    by_place.clear();
    by_place.extend(chosen.iter().map(|node| node.mesh.node()).map(|id| z_order(id.at << id.level)).zip(0..));
    by_place.sort_unstable();
}

/// The index of the node beside the `i`th, if that is no smaller: it covers the square of the same size alongside.
#[inline(always)]
fn larger_neighbour(chosen: &[Chosen], by_place: &[(u64, usize)], i: usize, side: Side) -> Option<usize> {
    let id = chosen[i].mesh.node();
    let place = z_order(id.at.checked_add_signed(side.outward())? << id.level);
    let &(start, j) = by_place[..by_place.partition_point(|&(start, _)| start <= place)].last()?;
    let level = chosen[j].mesh.node().level;
    (level >= id.level && place - start < 1 << (2 * level)).then_some(j)
}

/// A hem hangs two errors below a mesh that may be one too low already.
pub(super) const HEM_ERRORS: f64 = 3.0;

/// From above, skirts show only in the gaps that they close. But a ray that comes in under the map's rim, or
/// through a gap, can see a hem.
pub(super) fn are_exposed(view: &View, map: &Bounds, node: &Bounds) -> bool {
    let eye = view.camera.eye;
    let comes_in_from_above = |corner: DVec3| {
        let at_top = eye.lerp(corner, (eye.y - map.max.y) / (eye.y - node.min.y)).xz();
        at_top.cmpge(map.min.xz()).all() && at_top.cmple(map.max.xz()).all()
    };
    let hidden = view.from_above
        || view.walled
        || (view.is_perspective()
            && !view.has_open_gaps
            && eye.y > map.max.y
            && comes_in_from_above(node.min)
            && comes_in_from_above(node.max));
    !hidden
}

/// For each [`Side`], whether its skirt is needed. From above, a gap is closed by whichever skirt faces the eye.
pub(super) fn facing(view: &View, node: Region, scale: &Scale) -> [bool; 4] {
    let eye = (view.sorting_point().xz() / scale.spacing - node.first.as_dvec2()) / node.cells().as_dvec2();
    let before = eye.cmplt(DVec2::splat(1.0 / 16.0));
    let after = eye.cmpgt(DVec2::splat(15.0 / 16.0));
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
    /// Its mesh is up to date and within its tolerance, so no other will take its place.
    pub is_final: bool,
    /// How far under the true ground a hem may hang. `None` if no hem can be seen.
    pub hem_limit: Option<f64>,
}
