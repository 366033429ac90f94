//! Skirts: strips that hang from a node's four sides, and fill the cracks between it and its neighbours (Ulrich,
//! "Rendering Massive Terrains using Chunked Level of Detail Control", 2002). A skirt's lower edge is its *hem*.
//!
//! A mesh holds its skirts with no depth. `adaptive.vert` lowers the hems, by what each frame works out here.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, DVec4, Vec2, Vec3Swizzles, Vec4};

use super::graded_mesh::GradedMesh;
use crate::lod::View;
use crate::mesh::Side;
use crate::terrain::{Bounds, Region, Scale};

/// A skirt that is seen edge-on closes nothing, so each leans out by this many pixels.
const LEAN_PIXELS: f64 = 0.125;

/// A hem can be this many errors under the true ground: it hangs by the errors of two nodes, from a mesh that may be
/// one error too low already.
pub(super) const HEM_ERRORS: f64 = 3.0;

/// The sizes of one node's skirts, in world units.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Skirts {
    /// How far the hem hangs, for each [`Side`].
    pub depths: [f64; 4],
    /// How far the hems lie outside the node.
    pub lean: f64,
    /// What is added to each depth, to allow for rounding.
    spare_depth: f64,
    /// How far the mesh's straight edges can be to one side of a grid that the planet has curved.
    sideways_sag: f64,
    /// The lean that is needed beside a neighbour with no sideways sag.
    own_lean: f64,
}

/// The uniforms of `adaptive.vert`, in the mesh's own units.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct SkirtUniforms {
    /// The node's far corner. A vertex outside the node is part of a hem.
    extent: Vec2,
    lean: Vec2,
    /// Those of the west and the north are negated.
    depths: Vec4,
}

impl Skirts {
    /// Skirts that are large enough beside neighbours with no error. A hem that can show gets no depth to spare.
    pub(super) fn for_own_error(
        error: f64,
        sideways_sag: f64,
        pixel_length: f64,
        hems_can_show: bool,
    ) -> Self {
        let least_lean = LEAN_PIXELS * pixel_length;
        let spare_depth = if hems_can_show { 0.0 } else { least_lean };
        let own_lean = least_lean + sideways_sag;
        Self { depths: [error + spare_depth; 4], lean: own_lean, spare_depth, sideways_sag, own_lean }
    }

    /// Makes the skirt on one side close a crack of this height, beside a node that has the skirts `other`.
    #[inline(always)]
    pub(super) fn close_crack(&mut self, side: Side, height: f64, other: &Self) {
        let depth = &mut self.depths[side as usize];
        *depth = depth.max(height + self.spare_depth);
        self.lean = self.lean.max(self.own_lean + other.sideways_sag);
    }

    #[inline]
    pub(super) fn uniforms(&self, mesh: &GradedMesh, scale: &Scale) -> SkirtUniforms {
        let stride = DVec2::splat(mesh.stride.into());
        SkirtUniforms {
            extent: (mesh.region.cells().as_dvec2() / stride).as_vec2(),
            lean: (self.lean / (stride * scale.spacing)).as_vec2(),
            depths: (DVec4::from(self.depths) * DVec4::new(-1.0, -1.0, 1.0, 1.0) / scale.height_unit)
                .as_vec4(),
        }
    }
}

/// Whether the eye may see the hems of a node's skirts.
///
/// From above, skirts show only in the cracks that they close. But a ray that comes in under the map's rim, or through
/// a gap with no walls, can see a hem.
pub(super) fn hems_can_show(view: &View, map: &Bounds, node: &Bounds) -> bool {
    if view.hides_undersides() {
        return false;
    }
    let eye = view.camera.eye;
    let enters_through_the_top = |corner: DVec3| {
        let at_top = eye.lerp(corner, (eye.y - map.max.y) / (eye.y - node.min.y)).xz();
        at_top.cmpge(map.min.xz()).all() && at_top.cmple(map.max.xz()).all()
    };
    let is_seen_from_above = view.is_perspective()
        && !view.has_open_gaps
        && eye.y > map.max.y
        && enters_through_the_top(node.min)
        && enters_through_the_top(node.max);
    !is_seen_from_above
}

/// For each [`Side`], whether its skirt must be drawn. From above, a crack is closed by whichever skirt faces the eye.
pub(super) fn sides_to_draw(view: &View, node: Region, scale: &Scale) -> [bool; 4] {
    /// A skirt leans, so it may face an eye that is this share of the node's width inside it.
    const MARGIN: f64 = 1.0 / 16.0;
    let eye_sample = view.sorting_point().xz() / scale.spacing;
    let eye_across_node = (eye_sample - node.first.as_dvec2()) / node.cells().as_dvec2();
    let before = eye_across_node.cmplt(DVec2::splat(MARGIN));
    let after = eye_across_node.cmpgt(DVec2::splat(1.0 - MARGIN));
    [before.x, before.y, after.x, after.y].map(|faces_eye| faces_eye || !view.hides_undersides())
}
