//! Mode 7: a quadtree of irregular meshes with measured error, built on demand by worker threads.

mod build;
mod cache;
mod upkeep;
mod workers;

use glam::{DVec2, DVec4};

use self::build::Recipe;
use self::cache::{Cache, Stored};
use self::upkeep::{News, Staleness};
use self::workers::{Finished, Job, Work, Workers};
use super::{Detail, RenderError, Scene, Technique, Wait};
use crate::gl::{GlError, Vertex};
use crate::lod::adaptive::{Forest, Limits, Selection};
use crate::lod::{Allowance, Camera, NodeId, View};
use crate::mesh::GridVertex;
use crate::shading::{ModeShader, Pass, Placement};
use crate::terrain::{Change, Region, Source};

pub(super) const SHADER: ModeShader = ModeShader {
    vertex: include_str!("../../../shaders/adaptive.vert"),
    attributes: &[GridVertex::ATTRIBUTES],
    uniforms: &["u_extent", "u_skirt_depths", "u_skirt_lean"],
};

/// Below this share of the budget, one notch less error is likely to fit. Lest a moving camera try and fail over
/// and over, it waits some frames after a failure, unless the share has fallen to half of that.
const ROOMY: f64 = 0.75;
const FRAMES_BETWEEN_TRIES: u32 = 60;

pub(super) struct Adaptive {
    recipe: Recipe,
    cache: Cache,
    workers: Workers,
    news: News,
    selection: Selection,
    /// What the last walk found missing or stale, the most urgent last.
    needs: Vec<(NodeId, Work)>,
    allowance: Allowance,
    /// The camera for which the allowance last had to be loosened, and the frames since.
    crowded: Option<(Camera, u32)>,
}

impl Adaptive {
    pub fn new(scene: &Scene) -> Result<Self, RenderError> {
        Ok(Self {
            recipe: Recipe::new(scene),
            cache: Cache::default(),
            workers: Workers::new(scene.threads()),
            news: News::default(),
            selection: Selection::default(),
            needs: Vec::new(),
            allowance: Allowance::default(),
            crowded: None,
        })
    }

    /// Chooses among the nodes built so far, and sets the workers to what that lacks.
    fn walk(&mut self, scene: &Scene, view: &View) {
        let Self { recipe, cache, selection, needs, .. } = self;
        let (map, spacing) = (scene.land.bounds(), scene.land.scale().spacing);
        let forest = Forest {
            tree: recipe.tree,
            map,
            spacing,
            built: |id| cache.get(id).map(|resident| &resident.node),
        };
        let error = self.allowance.pixels(scene.settings.error);
        selection.update(
            &forest,
            view,
            Limits { error, texel: (2.0 * error).max(1.0), culling: scene.settings.culling },
        );
        cache.keep(&selection.used);

        selection.wanted.sort_unstable_by(|(_, a), (_, b)| a.total_cmp(b));
        needs.clear();
        needs.extend(selection.wanted.iter().map(|&(id, _)| (id, Work::Whole)));
        let far_to_near = || selection.chosen.iter().rev().map(|chosen| chosen.id);
        let unlit = far_to_near()
            .map(|id| recipe.surface_owner(id))
            .filter(|&id| cache.get(id).is_some_and(|owner| owner.stale_surface));
        needs.extend(unlit.map(|id| (id, Work::Surface)));
        needs.extend(
            far_to_near()
                .filter(|&id| cache.get(id).is_some_and(|node| node.stale_shape))
                .map(|id| (id, Work::Whole)),
        );
        needs.dedup();

        let revision = self.news.revision();
        if !self.workers.assign(needs.iter().map(|&(id, work)| Job {
            id,
            work,
            revision,
            recipe: recipe.clone(),
        })) {
            self.news.forget();
        }
    }

    /// Uploads what the workers have finished, and allows more error if there is no room for it.
    fn take_deliveries(&mut self, scene: &Scene, view: &View, mut block: bool) -> Result<(), RenderError> {
        let mut crowded = false;
        self.workers.help_if_alone();
        while let Some(Finished { id, revision, built }) = self.workers.collect(std::mem::take(&mut block)) {
            match built? {
                (None, surface) => self.cache.resurface(scene, id, surface)?,
                (Some(shape), surface) => match self.cache.insert(scene, id, shape, surface)? {
                    Stored::NoRoomFor(bytes) if id == self.recipe.tree.root() => {
                        return Err(scene.over_budget(bytes));
                    }
                    Stored::NoRoomFor(_) => crowded = true,
                    Stored::Yes => {}
                },
            }
            // Under a moving brush every result is late. It still shows more than the one that it replaces.
            if let Some(resident) = self.cache.get_mut(id) {
                self.news.since(revision).iter().for_each(|item| item.apply(&self.recipe.tree, id, resident));
            }
        }
        if crowded {
            self.allowance = self.allowance.looser().ok_or_else(|| scene.over_budget(scene.room() + 1))?;
            self.crowded = Some((view.camera, 0));
        }
        Ok(())
    }

    /// Allows a notch less error if there seems to be room, unless that has failed for this very view.
    fn try_tightening(&mut self, scene: &Scene, view: &View) -> bool {
        let (pressure, (camera, frames)) = (self.cache.pressure(scene), self.crowded.unzip());
        let enough_room = if frames < Some(FRAMES_BETWEEN_TRIES) { ROOMY / 2.0 } else { ROOMY };
        let promising = camera != Some(view.camera) && pressure < enough_room;
        self.allowance.tighter().filter(|_| promising).inspect(|&tighter| self.allowance = tighter).is_some()
    }

    fn mark(&mut self, staleness: Staleness) {
        self.cache.iter_mut().for_each(|(&id, resident)| staleness.apply(&self.recipe.tree, id, resident));
        self.news.add(staleness);
    }
}

impl Technique for Adaptive {
    fn select(&mut self, scene: &Scene, view: &View, wait: Wait) -> Result<Detail, RenderError> {
        self.recipe = Recipe::new(scene);
        self.crowded = self.crowded.map(|(camera, frames)| (camera, frames.saturating_add(1)));
        self.take_deliveries(scene, view, false)?;
        loop {
            self.walk(scene, view);
            match (self.needs.is_empty(), wait) {
                (true, _) if self.try_tightening(scene, view) => {}
                (true, _) => return Ok(scene.detail(self.selection.error)),
                (false, Wait::Never) => return Ok(Detail::Refining),
                (false, Wait::ForDetail) => self.take_deliveries(scene, view, true)?,
            }
        }
    }

    fn draw<'a>(&'a self, scene: &Scene, pass: &mut Pass<'a>) -> Result<(), GlError> {
        let scale = scene.land.scale();
        for chosen in self.selection.chosen.iter().filter(|chosen| !chosen.runs.is_empty()) {
            let Some(resident) = self.cache.get(chosen.id) else { continue };
            let surface =
                self.cache.get(self.recipe.surface_owner(chosen.id)).and_then(|owner| owner.surface.as_ref());
            let (region, frame) = (self.recipe.tree.region(chosen.id), resident.frame);
            let stride = DVec2::splat(frame.stride.into());
            pass.place(Placement { first: region.first.as_dvec2(), stride, base: frame.base_height });
            pass.cover(region.first, stride, surface);
            pass.set_uniforms([
                (frame.last_index.as_vec2(), (region.cells().as_dvec2() / stride).as_vec2()).into(),
                (DVec4::from(chosen.skirts.depths) / scale.height_unit).as_vec4(),
                ((chosen.skirts.lean / (stride * scale.spacing)).as_vec2(), 0.0, 0.0).into(),
            ]);
            pass.attributes.point(&resident.vertices);
            for run in &self.selection.runs[chosen.runs.clone()] {
                pass.draw(&resident.triangles, run.clone(), chosen.id.level)?;
            }
        }
        Ok(())
    }

    fn invalidate(&mut self, scene: &Scene, change: &Change) -> Result<(), RenderError> {
        self.mark(Staleness::Heights(*change, scene.land.scale()));
        Ok(())
    }

    fn relight(&mut self, region: Region) {
        self.mark(Staleness::Light(region));
    }
}
