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

use std::time::Instant;

use glam::{DVec2, DVec4};

use self::build::{NodeBuilder, NodeParts, Work};
use self::cache::{Cache, Stored, upload_bytes};
use self::edit_log::{EditLog, Staleness};
#[cfg(test)]
pub(crate) use self::graded_mesh::GradedMesh;
use self::selection::{BuiltNodes, PixelLimits, Selection};
use self::workers::{Finished, Job, Workers};
use crate::gl::{GlError, Vertex};
use crate::lod::{Allowance, Camera, View};
use crate::memory::MEGABYTE;
use crate::mesh::GridVertex;
use crate::render::{Detail, ModeContext, ModeShader, Pass, Placement, RenderError, Technique};
use crate::terrain::{Change, NodeId, Region, Source, TileFailure, Wait};

pub(super) const SHADER: ModeShader = ModeShader {
    vertex: include_str!("../../../shaders/adaptive.vert"),
    attributes: &[GridVertex::ATTRIBUTES],
    uniforms: &["u_extent", "u_skirt_depths", "u_skirt_lean"],
};

/// The error is lowered again only once memory use is under this share of the budget. After a failure, it must be
/// under half of that for some frames, to avoid thrashing.
const ROOMY: f64 = 0.75;
const FRAMES_BETWEEN_TRIES: u32 = 60;
/// A frame that must not wait stops uploading nodes once it has sent this much.
const UPLOAD_BYTES_A_FRAME: u64 = MEGABYTE;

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
    /// Whether any node has ever been built from a stand-in.
    has_failed: bool,
}

impl Adaptive {
    pub fn new(context: &ModeContext) -> Result<Self, RenderError> {
        Ok(Self {
            builder: NodeBuilder::new(context),
            cache: Cache::default(),
            workers: Workers::new(&context.pool),
            edit_log: EditLog::default(),
            selection: Selection::default(),
            needs: Vec::new(),
            allowance: Allowance::default(),
            crowded: None,
            has_failed: false,
        })
    }

    /// Chooses among the nodes built so far, and sets the workers to what that lacks.
    fn walk(&mut self, context: &ModeContext, view: &View, frame_start: Instant) {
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
            // A node just out of view may have a skirt that closes a gap just inside it.
            &view.widened(skirts::HEM_ERRORS * error),
            PixelLimits { error, texel: (2.0 * error).max(1.0), culling: context.settings.culling },
        );
        cache.keep(&selection.used);

        selection.wanted.sort_unstable_by(|(_, a), (_, b)| a.total_cmp(b));
        needs.clear();
        if self.has_failed {
            let is_due =
                |id: &&NodeId| cache.failure(**id).is_some_and(|failure| failure.is_due(frame_start));
            needs.extend(selection.used.iter().filter(is_due).map(|&id| (id, Work::Whole)));
        }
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
        most_bytes: u64,
        mut block: bool,
    ) -> Result<(), RenderError> {
        let (mut crowded, mut uploaded) = (false, 0);
        self.workers.help_if_alone();
        while uploaded < most_bytes
            && let Some(Finished { id, revision, built }) = self.workers.collect(std::mem::take(&mut block))
        {
            let NodeParts { shape, surface, failure } = built?;
            uploaded += upload_bytes(context, shape.as_ref(), surface.as_ref());
            self.has_failed |= failure.is_some();
            match (shape, surface) {
                (None, surface) => self.cache.resurface(context, id, surface)?,
                (Some(shape), surface) => match self.cache.insert(context, id, shape, surface)? {
                    Stored::NoRoomFor(bytes) if id == self.builder.tree.root() => {
                        return Err(context.over_budget(bytes));
                    }
                    Stored::NoRoomFor(_) => crowded = true,
                    Stored::Yes => {}
                },
            }
            // A node that edits have overtaken is kept, and marked stale: under a moving brush, all of them are.
            if let Some(cached) = self.cache.get_mut(id) {
                cached.failure = failure.or(cached.failure.take());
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
        let most_bytes = if wait == Wait::Never { UPLOAD_BYTES_A_FRAME } else { u64::MAX };
        self.take_deliveries(context, view, most_bytes, false)?;
        if self.has_failed && wait == Wait::ForDetail {
            self.cache.iter_mut().flat_map(|(_, cached)| &cached.failure).for_each(TileFailure::expire);
        }
        let start = Instant::now();
        loop {
            self.walk(context, view, start);
            match (self.needs.is_empty(), wait) {
                (true, _) if self.try_tightening(context, view) => {}
                (true, _) => return Ok(context.detail(self.selection.error)),
                (false, Wait::Never) => return Ok(Detail::Refining),
                (false, Wait::ForDetail) => self.take_deliveries(context, view, most_bytes, true)?,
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

    fn failure(&self) -> Option<&TileFailure> {
        self.has_failed.then(|| self.selection.used.iter().rev().find_map(|&id| self.cache.failure(id)))?
    }

    fn relight(&mut self, region: Region) {
        self.mark(Staleness::Light(region));
    }
}
