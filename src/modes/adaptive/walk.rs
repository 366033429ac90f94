//! The choice of nodes: near to far, past what is hidden, down to what is fine enough.
//!
//! It goes by the drafts, so it is the same whichever meshes and textures happen to have been built.

use glam::{UVec2, Vec3Swizzles};

use super::asset::AssetId;
use super::build::FINEST_GRADE;
use super::cache::Cache;
use super::demand::Demand;
use super::eye_path::EyeBox;
use super::graded_mesh::Tolerance;
use super::horizon::Horizon;
use super::parts::PartSet;
use super::skirts;
use super::summary::Summary;
use super::texturing::Texturing;
use crate::lod::View;
use crate::terrain::{Bounds, NodeId, Scale, Tree};

/// Where a node's nearest parts are hidden, it may have up to this many times the error that they would allow.
const MAX_RELIEF: f64 = 1.25;

/// What a walk goes by.
#[derive(Clone, Copy)]
pub(super) struct Criteria<'a> {
    pub cache: &'a Cache,
    pub tree: Tree,
    pub map: Bounds,
    pub scale: Scale,
    pub texturing: Option<Texturing<'a>>,
    /// In pixels.
    pub error: f64,
    /// Without culling, nodes are chosen just the same, and the hidden ones are then drawn as well.
    pub culling: bool,
}

/// The outcome of a walk. It is kept between frames only for its memory.
#[derive(Default)]
pub(super) struct Cut {
    /// Near to far.
    pub stops: Vec<Stop>,
    /// What the walk read, or would have.
    pub consulted: Vec<AssetId>,
    pub missing_drafts: Vec<AssetId>,
    /// About how many nodes those will lead to, at the least.
    pub nodes_to_come: f64,
    /// Given to the walk: nodes that must be split, however fine they are.
    pub forced_splits: Vec<NodeId>,
}

/// A node at which the walk went no deeper.
#[derive(Clone, Copy)]
pub(super) struct Stop {
    pub node: NodeId,
    /// Empty if it is out of view or hidden.
    pub parts: PartSet,
    /// `None` if any error will do, or if it only stands in for its children.
    pub tolerance: Option<Tolerance>,
    /// Of a triangle whose diagonal is one cell long.
    pub sag: f64,
    /// The box in which the eye is, for each of the node's triangles as it is before it is bent.
    pub eye: Option<EyeBox>,
    pub surface: Option<AssetId>,
    /// The least anywhere on it, and on the parts that show.
    pub pixel_length: f64,
    pub shown_pixel_length: f64,
    /// How far under the true ground the hem of a skirt may hang. `None` if no hem can be seen.
    pub hem_limit: Option<f64>,
}

impl Cut {
    /// With `held`, the walk makes do with the meshes that there are, and draws those nodes in place of their children.
    pub fn walk(&mut self, criteria: Criteria, view: &View, held: Option<&[NodeId]>) {
        self.stops.clear();
        self.consulted.clear();
        self.missing_drafts.clear();
        self.nodes_to_come = 0.0;
        // A node just out of view may have a skirt that closes a gap just inside it.
        let view = &view.widened(skirts::HEM_ERRORS * criteria.error);
        let mut walk = Walk { criteria, view, held, horizon: Horizon::new(view), cut: self };
        if let Some(root) = walk.draft(criteria.tree.root()) {
            walk.visit(root);
        }
    }
}

struct Walk<'a> {
    criteria: Criteria<'a>,
    view: &'a View,
    held: Option<&'a [NodeId]>,
    horizon: Option<Horizon>,
    cut: &'a mut Cut,
}

/// A node, its summary, and how far edits may have moved the ground from that.
type Drafted<'a> = (NodeId, &'a Summary, f64);

impl<'a> Walk<'a> {
    fn visit(&mut self, (node, summary, drift): Drafted) {
        let Criteria { cache, map, scale, error, texturing, .. } = self.criteria;
        let bend = self.view.curvature.bend(&summary.bounds);
        let bounds = &bend.applied_to(&summary.bounds);
        let mut stop = Stop {
            node,
            parts: 0,
            tolerance: None,
            sag: 0.0,
            eye: None,
            surface: None,
            pixel_length: 0.0,
            shown_pixel_length: 0.0,
            hem_limit: None,
        };
        if !self.view.sees(bounds) || self.horizon.as_ref().is_some_and(|horizon| horizon.hides(bounds)) {
            return self.cut.stops.push(stop);
        }
        let whole = self.view.pixel_scale(bounds);
        let exposed = skirts::are_exposed(self.view, &map, bounds);
        // A neighbour's hem hangs by this node's error, even beside parts that do not show.
        let most = whole.tolerance(error) * if exposed { skirts::HEM_ERRORS.recip() } else { MAX_RELIEF };
        let outline = match summary.least_outline_error {
            Some(_) => self.view.in_any_direction(whole).tolerance(error),
            None => f64::INFINITY,
        };
        let is_surely_coarse = node.level > 0
            && (most < summary.least_error
                || summary.least_outline_error.is_some_and(|least| outline < least)
                || self.cut.forced_splits.contains(&node));
        if is_surely_coarse && self.descend(node, bounds, most) {
            return;
        }

        let mesh = cache.mesh(node);
        let sag = whole.sag(scale.spacing.max_element().powi(2));
        let drift = drift + mesh.map_or(0.0, |(_, drift)| drift);
        let demand = Demand::new(self.view, self.horizon.as_ref(), summary, &bend, whole, most + drift);
        if demand.parts == 0 && !is_surely_coarse {
            return self
                .cut
                .stops
                .push(Stop { tolerance: Some(Tolerance { height: most, outline }), ..stop });
        }
        let tolerance = Tolerance { height: most.min(demand.pixel_scale.tolerance(error)), outline };
        let surface = texturing.map(|texturing| texturing.surface(node, demand.footprint * error.max(1.0)));
        // Land can be too rough for a mesh to have the grade that its draft promises.
        let falls_short = mesh.is_some_and(|(mesh, _)| !mesh.grade_within(tolerance, sag, &scale).is_within);
        if falls_short {
            self.cut.consulted.push(AssetId::Mesh(node));
        }
        let is_coarse = is_surely_coarse
            || node.level > 0
                && (tolerance.height < summary.least_error || surface == Some(None) || falls_short);
        let children_will_do = || self.held.is_some() && mesh.is_none() && self.has_meshed_child(node);
        if !is_surely_coarse && (is_coarse || children_will_do()) && self.descend(node, bounds, most) {
            return;
        }

        stop.sag = sag;
        stop.eye = EyeBox::new(self.view, &summary.bounds, &bend);
        stop.parts = demand.parts;
        stop.surface = surface.flatten();
        stop.pixel_length = whole.pixel_length();
        stop.hem_limit = exposed.then(|| whole.tolerance(error));
        stop.shown_pixel_length = demand.pixel_scale.pixel_length();
        stop.tolerance = (!is_coarse).then_some(tolerance);
        self.cut.stops.push(stop);
        let drawn_error =
            self.held.and_then(|_| Some(cache.best_mesh(node)?.1.grade_within(tolerance, sag, &scale).error));
        if let (Some(horizon), Some(ridges)) = (&mut self.horizon, &summary.ridges) {
            let error = tolerance.height.max(drawn_error.unwrap_or_default()) + drift;
            horizon.add(&summary.bounds, &bend, ridges, error.min(bounds.size().y));
        }
    }

    /// Visits the children, if all have their drafts.
    fn descend(&mut self, node: NodeId, bounds: &Bounds, tolerance: f64) -> bool {
        if self.held.is_some_and(|held| held.contains(&node)) {
            return false;
        }
        let Criteria { tree, scale, .. } = self.criteria;
        let missing = self.cut.missing_drafts.len();
        let mut children = [None; 4];
        for (slot, child) in
            children.iter_mut().zip(tree.children_from(node, self.view.sorting_point().xz() / scale.spacing))
        {
            *slot = self.draft(child);
        }
        let has_all = self.cut.missing_drafts.len() == missing;
        if has_all {
            children.into_iter().flatten().for_each(|child| self.visit(child));
        } else if self.view.sees_whole(bounds) {
            let too_coarse = bounds.size().xz().min_element() / FINEST_GRADE / tolerance;
            self.cut.nodes_to_come += too_coarse.min(node.stride().into()).powi(2) / 8.0;
        }
        has_all
    }

    fn draft(&mut self, node: NodeId) -> Option<Drafted<'a>> {
        let draft = self.criteria.cache.summary(node);
        if draft.is_some() { &mut self.cut.consulted } else { &mut self.cut.missing_drafts }
            .push(AssetId::Draft(node));
        draft.map(|(summary, drift)| (node, summary, drift))
    }

    fn has_meshed_child(&self, node: NodeId) -> bool {
        let Criteria { tree, cache, .. } = self.criteria;
        node.level > 0 && tree.children(node, UVec2::ZERO).any(|child| cache.mesh(child).is_some())
    }
}
