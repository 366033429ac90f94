//! Matching the nodes that a walk chose with the assets that there are.

use super::asset::AssetId;
use super::culled_mesh::Sight;
use super::graded_mesh::Fit;
use super::parts::PartSet;
use super::skirts::{self, Chosen, Skirts};
use super::walk::{Criteria, Cut, Stop};
use crate::lod::View;
use crate::terrain::NodeId;

/// It is kept between frames only for its memory.
#[derive(Default)]
pub(super) struct Selection {
    pub cut: Cut,
    /// Near to far.
    pub chosen: Vec<Chosen>,
    /// Every built asset that is needed.
    pub used: Vec<AssetId>,
    /// Those that are missing or stale: drafts first, since they can hide the rest, and then from near to far.
    pub wanted: Vec<AssetId>,
    /// Whether building those could change the cut.
    is_provisional: bool,
    hidden: Vec<Chosen>,
    held: Vec<NodeId>,
    by_place: Vec<(u64, usize)>,
}

impl Selection {
    /// Finds what a view needs. If a mesh is missing, the result is not fit to draw.
    pub fn plan(&mut self, criteria: Criteria, view: &View) {
        self.cut.forced_splits.clear();
        self.cut.walk(criteria, view, None);
        self.match_assets(criteria, view);
        self.shorten_hems(criteria, view);
    }

    /// Splits the nodes whose skirts would be seen to hang too far, until there are none.
    fn shorten_hems(&mut self, criteria: Criteria, view: &View) {
        while skirts::find_long_hems(&self.chosen, &mut self.by_place, &mut self.cut.forced_splits) {
            // The meshes that showed the need must stay, or they would be built again in every frame.
            let planned = std::mem::take(&mut self.used);
            self.cut.walk(criteria, view, None);
            self.match_assets(criteria, view);
            self.used.extend(planned);
        }
    }

    /// The same, after no more has changed than that assets have arrived.
    pub fn revise(&mut self, criteria: Criteria, view: &View) {
        // Any mesh that has arrived can change how far an exposed skirt hangs.
        self.is_provisional |= self.cut.stops.iter().any(|stop| stop.hem_limit.is_some());
        if !self.is_provisional {
            self.match_assets(criteria, view);
        }
        if self.is_provisional {
            self.plan(criteria, view);
        }
    }

    /// After a plan, chooses again if need be, among the meshes that there are.
    pub fn make_do(&mut self, criteria: Criteria, view: &View) {
        let mut drafts =
            self.chosen.iter().filter(|chosen| matches!(chosen.mesh, AssetId::Draft(_))).peekable();
        if drafts.peek().is_some() || !self.cut.missing_drafts.is_empty() {
            let parents = drafts.map(|chosen| chosen.mesh.node().parent());
            self.held.clear();
            self.held.extend(parents.filter(|&parent| criteria.cache.mesh(parent).is_some()));
            // What the plan has so far must stay too.
            let planned = std::mem::take(&mut self.used);
            self.cut.walk(criteria, view, Some(&self.held));
            self.match_assets(criteria, view);
            self.used.extend(planned);
        }
    }

    /// Call last, before drawing.
    pub fn close_seams(&mut self) {
        skirts::reach_neighbours(&mut self.chosen, &mut self.by_place);
        self.chosen.append(&mut self.hidden);
    }

    fn match_assets(&mut self, criteria: Criteria, view: &View) {
        self.chosen.clear();
        self.hidden.clear();
        self.used.clone_from(&self.cut.consulted);
        self.wanted.clone_from(&self.cut.missing_drafts);
        self.is_provisional = !self.wanted.is_empty();
        if let Some(id) = criteria.texturing.map(|texturing| texturing.last_resort()) {
            if criteria.cache.get(id).is_none() {
                return self.wanted.insert(0, id);
            }
            self.used.push(id);
        }
        for index in 0..self.cut.stops.len() {
            let stop = self.cut.stops[index];
            if stop.parts != 0 || !criteria.culling {
                self.choose(criteria, view, stop);
            }
        }
    }

    fn choose(
        &mut self,
        Criteria { cache, scale, texturing, culling, .. }: Criteria,
        view: &View,
        stop: Stop,
    ) {
        let node = stop.node;
        let Some((id, mesh, cached)) = cache.best_mesh(node) else { return };
        let Fit { grade, error, is_within } =
            mesh.grade_within(stop.tolerance.unwrap_or_default(), stop.sag, &scale);
        let is_fine = stop.tolerance.is_some() && is_within;
        let own_surface = stop.surface.and_then(|id| Some((id, cache.get(id)?.status.is_stale)));
        if stop.tolerance.is_some() {
            let stale_draft = Some(AssetId::Draft(node))
                .filter(|&id| cache.get(id).is_some_and(|draft| draft.status.is_stale));
            let is_meshed = id == AssetId::Mesh(node);
            let is_stale = is_meshed && cached.status.is_stale;
            self.wanted.extend(stale_draft);
            if !is_meshed || is_stale {
                self.wanted.push(AssetId::Mesh(node));
            }
            self.wanted.extend(stop.surface.filter(|_| own_surface.is_none_or(|(_, is_stale)| is_stale)));
            self.is_provisional |= stale_draft.is_some() || is_stale || is_meshed && !is_fine;
        }
        let surface = own_surface.map(|(id, _)| id).or_else(|| texturing?.at_hand(node, cache));
        self.used.extend(surface.into_iter().chain([id]));

        let eye = stop.eye.filter(|_| culling);
        let parts = if culling && is_fine { stop.parts } else { PartSet::MAX };
        let sight = Sight { grade, parts, skirts: skirts::facing(view, mesh.region, &scale), eye };
        let chosen = Chosen {
            mesh: id,
            surface,
            sight,
            error: error + cached.drift,
            pixel_length: stop.shown_pixel_length,
            skirts: Skirts::default(),
            is_final: is_fine && id == AssetId::Mesh(node) && !cached.status.is_stale,
            hem_limit: stop.hem_limit,
        };
        let swerve = view
            .curvature
            .swerve(f64::from(mesh.grades[grade].span_squared) * scale.spacing.max_element().powi(2));
        match stop.parts {
            0 => self.hidden.push(chosen),
            _ => self.chosen.push(Chosen {
                skirts: Skirts::own(chosen.error, swerve, stop.pixel_length, stop.hem_limit.is_some()),
                ..chosen
            }),
        }
    }
}
