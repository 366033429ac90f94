//! Mode 7: a quadtree of irregular meshes with measured error, built on demand by worker threads.

mod build;
mod cache;
mod edit_log;
mod graded_mesh;
mod horizon;
mod node;
mod selection;
mod skirts;
mod workers;

use glam::{DVec2, DVec4};

use self::build::NodeBuilder;
use self::cache::{Cache, Stored};
use self::edit_log::{EditLog, Staleness};
#[cfg(test)]
pub(crate) use self::graded_mesh::GradedMesh;
use self::selection::{BuiltNodes, PixelLimits, Selection};
use self::workers::{Finished, Job, Work, Workers};
use crate::gl::{GlError, Vertex};
use crate::lod::{Allowance, Camera, View};
use crate::mesh::GridVertex;
use crate::render::{Detail, ModeContext, ModeShader, Pass, Placement, RenderError, Technique};
use crate::terrain::{Change, NodeId, Region, Source, Wait};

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
    builder: NodeBuilder,
    cache: Cache,
    workers: Workers,
    edit_log: EditLog,
    selection: Selection,
    /// What the last walk found missing or stale, the most urgent last.
    needs: Vec<(NodeId, Work)>,
    allowance: Allowance,
    /// The camera for which the allowance last had to be loosened, and the frames since.
    crowded: Option<(Camera, u32)>,
}

impl Adaptive {
    pub fn new(context: &ModeContext) -> Result<Self, RenderError> {
        Ok(Self {
            builder: NodeBuilder::new(context),
            cache: Cache::default(),
            workers: Workers::new(context.threads()),
            edit_log: EditLog::default(),
            selection: Selection::default(),
            needs: Vec::new(),
            allowance: Allowance::default(),
            crowded: None,
        })
    }

    /// Chooses among the nodes built so far, and sets the workers to what that lacks.
    fn walk(&mut self, context: &ModeContext, view: &View) {
        let Self { builder, cache, selection, needs, .. } = self;
        let (map, spacing) = (context.land.bounds(), context.land.scale().spacing);
        let nodes = BuiltNodes {
            tree: builder.tree,
            map,
            spacing,
            built: |id| cache.get(id).map(|cached| &cached.node),
        };
        let error = self.allowance.pixels(context.settings.error);
        selection.update(
            &nodes,
            view,
            PixelLimits { error, texel: (2.0 * error).max(1.0), culling: context.settings.culling },
        );
        cache.keep(&selection.used);

        selection.wanted.sort_unstable_by(|(_, a), (_, b)| a.total_cmp(b));
        needs.clear();
        needs.extend(selection.wanted.iter().map(|&(id, _)| (id, Work::Whole)));
        let far_to_near = || selection.chosen.iter().rev().map(|chosen| chosen.id);
        let unlit = far_to_near()
            .map(|id| builder.surface_owner(id))
            .filter(|&id| cache.get(id).is_some_and(|owner| owner.stale_surface));
        needs.extend(unlit.map(|id| (id, Work::Surface)));
        needs.extend(
            far_to_near()
                .filter(|&id| cache.get(id).is_some_and(|node| node.stale_shape))
                .map(|id| (id, Work::Whole)),
        );
        needs.dedup();

        let revision = self.edit_log.revision();
        if !self.workers.assign(needs.iter().map(|&(id, work)| Job {
            id,
            work,
            revision,
            builder: builder.clone(),
        })) {
            self.edit_log.forget();
        }
    }

    /// Uploads what the workers have finished, and allows more error if there is no room for it.
    fn take_deliveries(
        &mut self,
        context: &ModeContext,
        view: &View,
        mut block: bool,
    ) -> Result<(), RenderError> {
        let mut crowded = false;
        self.workers.help_if_alone();
        while let Some(Finished { id, revision, built }) = self.workers.collect(std::mem::take(&mut block)) {
            match built? {
                (None, surface) => self.cache.resurface(context, id, surface)?,
                (Some(shape), surface) => match self.cache.insert(context, id, shape, surface)? {
                    Stored::NoRoomFor(bytes) if id == self.builder.tree.root() => {
                        return Err(context.over_budget(bytes));
                    }
                    Stored::NoRoomFor(_) => crowded = true,
                    Stored::Yes => {}
                },
            }
            // Under a moving brush every result is late. It still shows more than the one that it replaces.
            if let Some(cached) = self.cache.get_mut(id) {
                self.edit_log
                    .since(revision)
                    .iter()
                    .for_each(|item| item.apply(&self.builder.tree, id, cached));
            }
        }
        if crowded {
            self.allowance =
                self.allowance.looser().ok_or_else(|| context.over_budget(context.room() + 1))?;
            self.crowded = Some((view.camera, 0));
        }
        Ok(())
    }

    /// Allows a notch less error if there seems to be room, unless that has failed for this very view.
    fn try_tightening(&mut self, context: &ModeContext, view: &View) -> bool {
        let (pressure, (camera, frames)) = (self.cache.pressure(context), self.crowded.unzip());
        let enough_room = if frames < Some(FRAMES_BETWEEN_TRIES) { ROOMY / 2.0 } else { ROOMY };
        let promising = camera != Some(view.camera) && pressure < enough_room;
        self.allowance.tighter().filter(|_| promising).inspect(|&tighter| self.allowance = tighter).is_some()
    }

    fn mark(&mut self, staleness: Staleness) {
        self.cache.iter_mut().for_each(|(&id, cached)| staleness.apply(&self.builder.tree, id, cached));
        self.edit_log.add(staleness);
    }
}

impl Technique for Adaptive {
    fn select(&mut self, context: &ModeContext, view: &View, wait: Wait) -> Result<Detail, RenderError> {
        self.builder = NodeBuilder::new(context);
        self.crowded = self.crowded.map(|(camera, frames)| (camera, frames.saturating_add(1)));
        self.take_deliveries(context, view, false)?;
        loop {
            self.walk(context, view);
            match (self.needs.is_empty(), wait) {
                (true, _) if self.try_tightening(context, view) => {}
                (true, _) => return Ok(context.detail(self.selection.error)),
                (false, Wait::Never) => return Ok(Detail::Refining),
                (false, Wait::ForDetail) => self.take_deliveries(context, view, true)?,
            }
        }
    }

    fn draw<'a>(&'a self, context: &ModeContext, pass: &mut Pass<'a>) -> Result<(), GlError> {
        let scale = context.land.scale();
        for chosen in self.selection.chosen.iter().filter(|chosen| !chosen.runs.is_empty()) {
            let Some(cached) = self.cache.get(chosen.id) else { continue };
            let surface = self
                .cache
                .get(self.builder.surface_owner(chosen.id))
                .and_then(|owner| owner.surface.as_ref());
            let (region, frame) = (self.builder.tree.region(chosen.id), cached.frame);
            let stride = DVec2::splat(frame.stride.into());
            pass.place(Placement { first: region.first.as_dvec2(), stride, base: frame.base_height });
            pass.cover(region.first, stride, surface);
            pass.set_uniforms([
                (frame.last_index.as_vec2(), (region.cells().as_dvec2() / stride).as_vec2()).into(),
                (DVec4::from(chosen.skirts.depths) / scale.height_unit).as_vec4(),
                ((chosen.skirts.lean / (stride * scale.spacing)).as_vec2(), 0.0, 0.0).into(),
            ]);
            pass.attributes.point(&cached.vertices);
            for run in &self.selection.runs[chosen.runs.clone()] {
                pass.draw(&cached.triangles, run.clone(), chosen.id.level)?;
            }
        }
        Ok(())
    }

    fn invalidate(&mut self, context: &ModeContext, change: &Change) -> Result<(), RenderError> {
        self.mark(Staleness::Heights(*change, context.land.scale()));
        Ok(())
    }

    fn relight(&mut self, region: Region) {
        self.mark(Staleness::Light(region));
    }
}
