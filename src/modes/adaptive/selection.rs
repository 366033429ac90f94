//! From a view to two lists: the nodes to draw, and the assets to build.
//!
//! A frame calls, in this order:
//!
//! 1. [`Selection::plan`], which walks the tree and matches each stop with what the cache has.
//! 2. If the frame waits, [`Selection::revise`] whenever assets arrive, until nothing is wanted. If it must not wait,
//!    [`Selection::make_do`], which chooses again among the meshes that there are.
//! 3. [`Selection::close_seams`], which sizes the skirts now that each node's neighbours are known.

use super::asset::AssetId;
use super::assets::Assets;
use super::chosen::Chosen;
use super::culled_mesh::{Order, Sight};
use super::cut::{Cut, Goal, Stop};
use super::graded_mesh::{GradedMesh, Tolerance};
use super::parts::ALL_PARTS;
use super::seams::Seams;
use super::skirts::{self, Skirts};
use super::walk::{Criteria, Purpose, walk};
use crate::lod::View;
use crate::terrain::NodeId;

/// Reused between frames to avoid allocating.
#[derive(Default)]
pub(super) struct Selection {
    /// The outcome of the last walk.
    pub cut: Cut,
    /// The nodes to draw, from near to far.
    pub chosen: Vec<Chosen>,
    /// The built assets that are drawn, or that decided what is. The cache must keep them.
    pub used: Vec<AssetId>,
    /// The assets that are missing or stale. Missing drafts come first, since their land can hide the rest. The others
    /// follow from near to far.
    pub wanted: Vec<AssetId>,
    /// Whether building the wanted assets could change the cut.
    is_provisional: bool,
    /// The hidden nodes that are drawn because culling is off. They are kept apart until the skirts are sized, so that
    /// they do not change the picture.
    hidden: Vec<Chosen>,
    /// The nodes that are split only because their hems would be seen to hang too far.
    forced_splits: Vec<NodeId>,
    /// As in [`Purpose::MakeDo`].
    kept_whole: Vec<NodeId>,
    seams: Seams,
}

/// What the cache has of an asset.
#[derive(Clone, Copy, PartialEq)]
enum Readiness {
    Missing,
    /// An edit has outdated it, but it can be drawn until it is built again.
    Stale,
    Fresh,
}

impl Readiness {
    fn of(id: AssetId, assets: &Assets) -> Self {
        match assets.get(id) {
            None => Self::Missing,
            Some(cached) if cached.status.is_stale => Self::Stale,
            Some(_) => Self::Fresh,
        }
    }
}

impl Selection {
    /// Finds what a view needs. While a mesh is missing, the node's draft is chosen, which is coarser than need be.
    pub fn plan(&mut self, criteria: Criteria, view: &View) {
        self.forced_splits.clear();
        walk(criteria, view, Purpose::Plan, &self.forced_splits, &mut self.cut);
        self.match_assets(&criteria, view);
        while self.seams.find_long_hems(&self.chosen, &mut self.forced_splits) {
            walk(criteria, view, Purpose::Plan, &self.forced_splits, &mut self.cut);
            self.match_assets_again(&criteria, view);
        }
    }

    /// Brings a plan up to date, where nothing has changed but that assets have arrived. It walks again only if they
    /// can have changed the cut.
    pub fn revise(&mut self, criteria: Criteria, view: &View) {
        // Any mesh that has arrived can change how far a visible hem hangs.
        self.is_provisional |= self.cut.stops.iter().any(|stop| stop.hem_limit.is_some());
        if !self.is_provisional {
            self.match_assets(&criteria, view);
        }
        // Matching may have just found a mesh that is coarser than its draft promised.
        if self.is_provisional {
            self.plan(criteria, view);
        }
    }

    /// After a plan that lacks meshes or drafts, chooses again. In place of a draft it takes the parent's mesh if there
    /// is one, or else the children's. This replaces `cut` and `wanted`, so first copy what the plan lacks.
    pub fn make_do(&mut self, criteria: Criteria, view: &View) {
        let mut drafts =
            self.chosen.iter().filter(|chosen| matches!(chosen.mesh, AssetId::Draft(_))).peekable();
        if drafts.peek().is_none() && self.cut.missing_drafts.is_empty() {
            return;
        }
        let parents = drafts.map(|chosen| chosen.mesh.node().parent());
        self.kept_whole.clear();
        self.kept_whole.extend(parents.filter(|&parent| criteria.assets.mesh(parent).is_some()));
        let purpose = Purpose::MakeDo { kept_whole: &self.kept_whole };
        walk(criteria, view, purpose, &self.forced_splits, &mut self.cut);
        self.match_assets_again(&criteria, view);
    }

    /// Sizes the skirts, and completes the list of chosen nodes. Call it once, before drawing.
    pub fn close_seams(&mut self) {
        self.seams.close(&mut self.chosen);
        self.chosen.append(&mut self.hidden);
    }

    /// Makes the lists of chosen nodes, used assets and wanted assets from the cut.
    fn match_assets(&mut self, criteria: &Criteria, view: &View) {
        self.chosen.clear();
        self.hidden.clear();
        self.used.clone_from(&self.cut.consulted);
        self.wanted.clone_from(&self.cut.missing_drafts);
        self.is_provisional = !self.wanted.is_empty();
        if let Some(texturing) = criteria.texturing {
            let last_resort = texturing.last_resort();
            if criteria.assets.get(last_resort).is_none() {
                // Nothing is drawn until every node can have some texture.
                self.wanted.insert(0, last_resort);
                return;
            }
            self.used.push(last_resort);
        }
        for index in 0..self.cut.stops.len() {
            let stop = self.cut.stops[index];
            if stop.shows() || !criteria.culling {
                self.choose(criteria, view, &stop);
            }
        }
    }

    /// Matches a frame's second cut. What the first used stays in use, or it would be evicted and built in every frame.
    fn match_assets_again(&mut self, criteria: &Criteria, view: &View) {
        let used_before = std::mem::take(&mut self.used);
        self.match_assets(criteria, view);
        self.used.extend(used_before);
    }

    /// Picks the mesh, the grade and the texture that a stop is drawn with, and asks for any that should be better.
    fn choose(&mut self, criteria: &Criteria, view: &View, stop: &Stop) {
        let Criteria { assets, scale, culling, .. } = criteria;
        let Some((mesh_id, mesh, cached)) = assets.best_mesh(stop.node) else { return };
        let mesh_readiness = match mesh_id {
            AssetId::Mesh(_) if cached.status.is_stale => Readiness::Stale,
            AssetId::Mesh(_) => Readiness::Fresh,
            _ => Readiness::Missing,
        };
        let surface_readiness = stop.surface.map_or(Readiness::Missing, |id| Readiness::of(id, assets));
        let tolerance = match stop.goal {
            Goal::Within(tolerance) => tolerance,
            Goal::BestAtHand => Tolerance::EXACT,
        };
        let fit = mesh.grade_within(tolerance, stop.unit_sag, scale);
        let is_worth_building = matches!(stop.goal, Goal::Within(_));
        let is_fine_enough = is_worth_building && fit.is_within;

        if is_worth_building {
            self.want_geometry(stop.node, assets, mesh_readiness, is_fine_enough);
            if surface_readiness != Readiness::Fresh {
                self.wanted.extend(stop.surface);
            }
        }

        let surface = match surface_readiness {
            Readiness::Fresh | Readiness::Stale => stop.surface,
            Readiness::Missing => {
                criteria.texturing.and_then(|texturing| texturing.at_hand(stop.node, assets))
            }
        };
        self.used.extend(surface);
        self.used.push(mesh_id);

        let sight = Sight {
            grade: fit.grade,
            // The parts were culled for a mesh within the tolerance. A coarser one may reach outside their boxes.
            parts: if *culling && is_fine_enough { stop.parts } else { ALL_PARTS },
            skirts: skirts::sides_to_draw(view, mesh.region, scale),
            eye: if *culling { stop.eye } else { None },
            order: Order::from_near_to_far(view.sorting_point(), mesh.region, scale),
        };
        let error = fit.error + cached.drift;
        let skirts = if stop.shows() {
            let sideways_sag = sideways_sag(criteria, view, mesh, fit.grade);
            Skirts::for_own_error(error, sideways_sag, stop.pixel_length, stop.hem_limit.is_some())
        } else {
            Skirts::default()
        };
        let list = if stop.shows() { &mut self.chosen } else { &mut self.hidden };
        list.push(Chosen {
            mesh: mesh_id,
            surface,
            sight,
            error,
            shown_pixel_length: stop.shown_pixel_length,
            skirts,
            is_final: is_fine_enough && mesh_readiness == Readiness::Fresh,
            hem_limit: stop.hem_limit,
        });
    }

    /// Asks for a node's draft and its mesh, unless they are fresh.
    #[inline(always)]
    fn want_geometry(&mut self, node: NodeId, assets: &Assets, mesh: Readiness, is_fine_enough: bool) {
        let draft_is_stale = Readiness::of(AssetId::Draft(node), assets) == Readiness::Stale;
        if draft_is_stale {
            self.wanted.push(AssetId::Draft(node));
        }
        if mesh != Readiness::Fresh {
            self.wanted.push(AssetId::Mesh(node));
        }
        // The walk reads the draft, the drifts, and whether a mesh falls short. A missing mesh is taken on trust.
        let falls_short = mesh == Readiness::Fresh && !is_fine_enough;
        self.is_provisional |= draft_is_stale || mesh == Readiness::Stale || falls_short;
    }
}

/// How far a grade's straight edges can be to one side of a grid that the planet has curved, in world units.
#[inline(always)]
fn sideways_sag(criteria: &Criteria, view: &View, mesh: &GradedMesh, grade: usize) -> f64 {
    let cell_squared = criteria.scale.spacing.max_element().powi(2);
    view.curvature.sideways_sag(f64::from(mesh.grades[grade].span_squared) * cell_squared)
}
