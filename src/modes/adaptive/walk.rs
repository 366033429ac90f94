//! The walk down the quadtree that chooses a frame's nodes (Ulrich, "Rendering Massive Terrains using Chunked Level of
//! Detail Control", 2002).
//!
//! It asks three things of each node: whether it is hidden, what error it may have, and whether it can meet that or
//! must be split. Nodes are visited from near to far, so each one that is drawn can hide those that come after it.
//!
//! A plan's answers come from the drafts, so a view gets the same cut whichever meshes and textures happen to be built.
//! A built mesh changes a plan in only three cases: it is coarser than its draft promised, an edit has moved its ground,
//! or its hem would be seen to hang too far. The second walk of a frame that makes do goes by the meshes that there are.

use glam::{UVec2, Vec3Swizzles};

use super::asset::AssetId;
use super::assets::Assets;
use super::build::FINEST_GRADE;
use super::cut::{Cut, Goal, Stop};
use super::eye_path::EyeBox;
use super::graded_mesh::{GradedMesh, Tolerance};
use super::horizon::Horizon;
use super::skirts;
use super::summary::Summary;
use super::texturing::{SurfaceNeed, Texturing};
use super::visible_parts::VisibleParts;
use crate::lod::{Bend, PixelScale, View};
use crate::terrain::{Bounds, NodeId, Scale, Tree};

/// Where a node's nearest parts are hidden, it may have up to this many times the error that they would allow.
const MAX_HIDDEN_ERROR_RATIO: f64 = 1.25;

/// What a walk goes by, beside the view.
#[derive(Clone, Copy)]
pub(super) struct Criteria<'a> {
    pub assets: &'a Assets,
    pub tree: Tree,
    /// The box round all the land.
    pub map: Bounds,
    pub scale: Scale,
    /// `None` if the shading has no surface textures.
    pub texturing: Option<Texturing<'a>>,
    /// The error allowed on the screen, in pixels.
    pub error: f64,
    /// Without culling, nodes are chosen just the same, and the hidden ones are then drawn as well.
    pub culling: bool,
}

/// What a cut is wanted for.
#[derive(Clone, Copy)]
pub(super) enum Purpose<'a> {
    /// To learn what the view needs, whether or not that has been built.
    Plan,
    /// To draw now, with the meshes that there are. The nodes `kept_whole` are not split, since a child of each
    /// has no mesh yet.
    MakeDo { kept_whole: &'a [NodeId] },
}

/// Replaces `cut` with the view's. The `forced_splits` are split however small their error is.
pub(super) fn walk(
    criteria: Criteria,
    view: &View,
    purpose: Purpose,
    forced_splits: &[NodeId],
    cut: &mut Cut,
) {
    cut.clear();
    // A node just out of view may have a skirt that closes a crack just inside it.
    let view = &view.widened(skirts::HEM_ERRORS * criteria.error);
    let mut walk = Walk { criteria, view, purpose, forced_splits, horizon: Horizon::new(view), cut };
    if let Some(root) = walk.look_up_draft(criteria.tree.root()) {
        walk.visit(&root);
    }
}

struct Walk<'a> {
    criteria: Criteria<'a>,
    view: &'a View,
    purpose: Purpose<'a>,
    forced_splits: &'a [NodeId],
    /// The skyline of the nodes drawn so far. `None` if the view has no use for one.
    horizon: Option<Horizon>,
    cut: &'a mut Cut,
}

/// A node whose draft is in the cache.
#[derive(Clone, Copy)]
struct Draft<'a> {
    id: NodeId,
    summary: &'a Summary,
    /// How far edits may have moved the ground since the summary was made.
    drift: f64,
}

/// The drafts of a node's children, from near to far. A node at the map's edge has fewer than four.
type Children<'a> = [Option<Draft<'a>>; 4];

/// The node being visited.
struct Node<'a> {
    id: NodeId,
    summary: &'a Summary,
    /// As [`Draft::drift`].
    draft_drift: f64,
    /// How the planet's curve moves the node's land.
    bend: Bend,
    /// The box round the bent land.
    bounds: Bounds,
}

/// What the view allows a node, going by its whole box.
struct BoxLimit {
    pixel_scale: PixelScale,
    hems_can_show: bool,
    /// The most error that the node may have, whichever of its parts show.
    tolerance: Tolerance,
}

/// What the cache has of a node, beyond its draft.
struct BuiltMesh<'a> {
    /// `None` until it is built.
    graded: Option<&'a GradedMesh>,
    /// How far edits may have moved the ground: the drifts of the draft and of the mesh, added.
    drift: f64,
}

/// What the view needs of a node, going by the parts that show.
struct Target {
    visible: VisibleParts,
    /// No looser than the limit's.
    tolerance: Tolerance,
    surface: SurfaceNeed,
    /// As [`Stop::unit_sag`].
    unit_sag: f64,
    /// As [`BuiltMesh::drift`].
    drift: f64,
    /// The mesh is built, and has no grade within the tolerance. Land can be too rough for what its draft promised.
    mesh_falls_short: bool,
}

/// What becomes of a node.
enum Outcome<'a> {
    /// Its box is outside the view, or behind the horizon.
    Culled,
    /// Its box may show, but each of its parts is hidden.
    PartsHidden(Tolerance),
    /// Its children are visited in its place.
    Split(Children<'a>),
    /// It is fine enough to draw.
    Drawn(BoxLimit, Target),
    /// It is too coarse, but is drawn until its children can be.
    TooCoarse(BoxLimit, Target),
}

impl<'a> Walk<'a> {
    fn visit(&mut self, draft: &Draft<'a>) {
        let node = self.bent(draft);
        match &self.decide(&node) {
            Outcome::Culled => self.cut.stops.push(Stop::hidden(node.id, Goal::BestAtHand)),
            Outcome::PartsHidden(tolerance) => {
                self.cut.stops.push(Stop::hidden(node.id, Goal::Within(*tolerance)))
            }
            Outcome::Split(children) => {
                for child in children.iter().flatten() {
                    self.visit(child);
                }
            }
            outcome @ (Outcome::Drawn(limit, target) | Outcome::TooCoarse(limit, target)) => {
                let is_fine_enough = matches!(outcome, Outcome::Drawn(..));
                self.stop_at(&node, limit, target, is_fine_enough);
                self.raise_horizon(&node, target);
            }
        }
    }

    #[inline(always)]
    fn decide(&mut self, node: &Node<'a>) -> Outcome<'a> {
        if self.is_culled(node) {
            return Outcome::Culled;
        }

        // The box alone settles most splits, which saves looking at the node's sixteen parts.
        let limit = self.limit(node);
        let must_split = self.must_split(node, &limit);
        if must_split && let Some(children) = self.try_split(node, &limit) {
            return Outcome::Split(children);
        }

        let mesh = self.built_mesh(node);
        let visible = self.visible_parts(node, &limit, mesh.drift);
        if visible.parts == 0 && !must_split {
            return Outcome::PartsHidden(limit.tolerance);
        }

        let target = self.target(node, &limit, visible, &mesh);
        if must_split {
            return Outcome::TooCoarse(limit, target);
        }
        let is_too_coarse = is_too_coarse(node, &target);
        if (is_too_coarse || self.children_will_do(node, &mesh))
            && let Some(children) = self.try_split(node, &limit)
        {
            return Outcome::Split(children);
        }
        if is_too_coarse { Outcome::TooCoarse(limit, target) } else { Outcome::Drawn(limit, target) }
    }

    #[inline(always)]
    fn bent(&self, draft: &Draft<'a>) -> Node<'a> {
        let Draft { id, summary, drift } = *draft;
        let bend = self.view.curvature.bend(&summary.bounds);
        Node { id, summary, draft_drift: drift, bend, bounds: bend.applied_to(&summary.bounds) }
    }

    #[inline(always)]
    fn is_culled(&self, node: &Node) -> bool {
        !self.view.sees(&node.bounds)
            || self.horizon.as_ref().is_some_and(|horizon| horizon.hides(&node.bounds))
    }

    /// Turns the pixels of error that are allowed into world units, at the node's nearest point.
    #[inline(always)]
    fn limit(&self, node: &Node) -> BoxLimit {
        let pixels = self.criteria.error;
        let pixel_scale = self.view.pixel_scale(&node.bounds);
        let hems_can_show = skirts::hems_can_show(self.view, &self.criteria.map, &node.bounds);
        // Even hidden parts have a limit, because a neighbour's skirt hangs by this node's error. Where
        // hems can show, the whole node gets less than the error allowed, since a hem hangs by several errors.
        let ratio = if hems_can_show { skirts::HEM_ERRORS.recip() } else { MAX_HIDDEN_ERROR_RATIO };
        let height = pixel_scale.tolerance(pixels) * ratio;
        let outline = match node.summary.least_outline_error {
            Some(_) => self.view.in_any_direction(pixel_scale).tolerance(pixels),
            None => f64::INFINITY,
        };
        BoxLimit { pixel_scale, hems_can_show, tolerance: Tolerance { height, outline } }
    }

    /// Whether the node is too coarse, whichever of its parts show. A leaf never is.
    #[inline(always)]
    fn must_split(&self, node: &Node, limit: &BoxLimit) -> bool {
        let Tolerance { height, outline } = limit.tolerance;
        node.id.level > 0
            && (height < node.summary.least_error
                || node.summary.least_outline_error.is_some_and(|least| outline < least)
                || self.forced_splits.contains(&node.id))
    }

    #[inline(always)]
    fn built_mesh(&self, node: &Node) -> BuiltMesh<'a> {
        match self.criteria.assets.mesh(node.id) {
            Some((graded, drift)) => BuiltMesh { graded: Some(graded), drift: node.draft_drift + drift },
            None => BuiltMesh { graded: None, drift: node.draft_drift },
        }
    }

    /// Culls the node's parts, and finds the nearest that is left.
    #[inline(always)]
    fn visible_parts(&self, node: &Node, limit: &BoxLimit, drift: f64) -> VisibleParts {
        let margin = limit.tolerance.height + drift;
        VisibleParts::new(
            self.view,
            self.horizon.as_ref(),
            node.summary,
            &node.bend,
            limit.pixel_scale,
            margin,
        )
    }

    /// Finds the error and the texture that the nearest visible part calls for.
    #[inline(always)]
    fn target(&mut self, node: &Node, limit: &BoxLimit, visible: VisibleParts, mesh: &BuiltMesh) -> Target {
        let Criteria { scale, texturing, error: pixels, .. } = &self.criteria;
        let height = limit.tolerance.height.min(visible.pixel_scale.tolerance(*pixels));
        let tolerance = Tolerance { height, ..limit.tolerance };
        let unit_sag = limit.pixel_scale.sag(scale.spacing.max_element().powi(2));
        let surface = match texturing {
            Some(texturing) => texturing.need(node.id, visible.footprint * pixels.max(1.0)),
            None => SurfaceNeed::Nothing,
        };
        let mesh_falls_short =
            mesh.graded.is_some_and(|graded| !graded.grade_within(tolerance, unit_sag, scale).is_within);
        if mesh_falls_short {
            // If the mesh were evicted, the next walk would believe the draft and have it built again.
            self.cut.consulted.push(AssetId::Mesh(node.id));
        }
        Target { visible, tolerance, surface, unit_sag, drift: mesh.drift, mesh_falls_short }
    }

    /// While a node's own mesh is missing, its children's meshes look better than its draft would.
    #[inline(always)]
    fn children_will_do(&self, node: &Node, mesh: &BuiltMesh) -> bool {
        let Criteria { tree, assets, .. } = &self.criteria;
        matches!(self.purpose, Purpose::MakeDo { .. })
            && mesh.graded.is_none()
            && node.id.level > 0
            && tree.children(node.id, UVec2::ZERO).any(|child| assets.mesh(child).is_some())
    }

    /// The node's children. `None` if the node is kept whole, or if any child has no draft yet.
    #[inline(always)]
    fn try_split(&mut self, node: &Node, limit: &BoxLimit) -> Option<Children<'a>> {
        if let Purpose::MakeDo { kept_whole } = self.purpose
            && kept_whole.contains(&node.id)
        {
            return None;
        }
        let eye = self.view.sorting_point().xz() / self.criteria.scale.spacing;
        let missing_before = self.cut.missing_drafts.len();
        let mut children = [None; 4];
        for (slot, child) in children.iter_mut().zip(self.criteria.tree.children_from(node.id, eye)) {
            *slot = self.look_up_draft(child);
        }
        if self.cut.missing_drafts.len() == missing_before {
            return Some(children);
        }
        if self.view.sees_whole(&node.bounds) {
            self.cut.nodes_to_come += descendants_needed(node, limit);
        }
        None
    }

    /// Notes the draft in the cut, as consulted or as missing.
    fn look_up_draft(&mut self, id: NodeId) -> Option<Draft<'a>> {
        let Some((summary, drift)) = self.criteria.assets.summary(id) else {
            self.cut.missing_drafts.push(AssetId::Draft(id));
            return None;
        };
        self.cut.consulted.push(AssetId::Draft(id));
        Some(Draft { id, summary, drift })
    }

    /// Adds a node that will be drawn to the cut.
    #[inline(always)]
    fn stop_at(&mut self, node: &Node, limit: &BoxLimit, target: &Target, is_fine_enough: bool) {
        self.cut.stops.push(Stop {
            node: node.id,
            parts: target.visible.parts,
            goal: if is_fine_enough { Goal::Within(target.tolerance) } else { Goal::BestAtHand },
            unit_sag: target.unit_sag,
            eye: EyeBox::new(self.view, &node.summary.bounds, &node.bend),
            surface: target.surface.texture(),
            pixel_length: limit.pixel_scale.pixel_length(),
            shown_pixel_length: target.visible.pixel_scale.pixel_length(),
            hem_limit: limit.hems_can_show.then(|| limit.pixel_scale.tolerance(self.criteria.error)),
        });
    }

    /// Lets a node that will be drawn hide what is behind it. Its ridges are lowered by as much as its mesh may be.
    #[inline(always)]
    fn raise_horizon(&mut self, node: &Node, target: &Target) {
        let Some(horizon) = &mut self.horizon else { return };
        let Some(ridges) = &node.summary.ridges else { return };
        let mut error = target.tolerance.height;
        // The mesh that a frame makes do with may be coarser than the tolerance.
        if let Purpose::MakeDo { .. } = self.purpose
            && let Some((_, mesh, _)) = self.criteria.assets.best_mesh(node.id)
        {
            error =
                error.max(mesh.grade_within(target.tolerance, target.unit_sag, &self.criteria.scale).error);
        }
        let lowering = (error + target.drift).min(node.bounds.size().y);
        horizon.add(&node.summary.bounds, &node.bend, ridges, lowering);
    }
}

/// Whether the parts that show need a finer mesh or a finer texture than the node can have. A leaf's never do.
#[inline(always)]
fn is_too_coarse(node: &Node, target: &Target) -> bool {
    node.id.level > 0
        && (target.tolerance.height < node.summary.least_error
            || target.surface == SurfaceNeed::Split
            || target.mesh_falls_short)
}

/// A low estimate of how many nodes will take this one's place, once it has been split as far as it needs.
fn descendants_needed(node: &Node, limit: &BoxLimit) -> f64 {
    let finest_error = node.bounds.size().xz().min_element() / FINEST_GRADE;
    let along_a_side = (finest_error / limit.tolerance.height).min(node.id.stride().into());
    // Most of the node is further off than its nearest point, or is hidden.
    along_a_side.powi(2) / 8.0
}
