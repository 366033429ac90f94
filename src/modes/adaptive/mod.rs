//! Mode 7: a quadtree of irregular meshes with measured error, built on demand by worker threads.

mod asset;
mod build;
mod cache;
mod chosen;
mod culled_mesh;
mod cut;
mod demand;
mod edit_log;
mod eye_path;
mod graded_mesh;
mod horizon;
mod parts;
mod seams;
mod selection;
mod skirts;
mod summary;
mod texturing;
mod walk;
mod workers;

use glam::{DVec2, UVec2};
use web_time::Instant;

use self::asset::AssetId;
use self::build::{AssetBuilder, BuiltAsset, LEAF_SIDE};
use self::cache::Cache;
use self::chosen::Chosen;
use self::edit_log::{EditLog, Staleness};
#[cfg(test)]
pub(crate) use self::graded_mesh::Mesher;
use self::graded_mesh::{GradedMesh, MAX_TRIANGLES, NodeVertex};
#[cfg(test)]
pub(crate) use self::parts::Parts;
use self::selection::Selection;
use self::texturing::{MIN_TEXELS, Texturing};
use self::walk::Criteria;
use self::workers::{Finished, Workers};
use crate::gl::{GlError, Mipmaps, Vertex};
use crate::lod::{Allowance, Camera, Forecast, View};
use crate::memory::MEGABYTE;
use crate::mesh::OutlineEdge;
use crate::render::{
    Detail, ModeContext, ModeShader, Pass, Placement, Range, RenderError, Technique, TriangleList,
};
use crate::terrain::{Change, Region, Scale, Source, TileFailure, Wait};

pub(super) const SHADER: ModeShader = ModeShader {
    vertex: include_str!("../../../shaders/adaptive.vert"),
    attributes: &[NodeVertex::ATTRIBUTES],
};

/// The error is lowered again only once memory use is under this share of the budget. After a failure, it must be
/// under half of that for some frames, to avoid thrashing.
const ROOMY: f64 = 0.75;
const FRAMES_BETWEEN_TRIES: u32 = 60;
/// A frame that must not wait stops uploading textures once it has sent this much.
const UPLOAD_BYTES_A_FRAME: u64 = MEGABYTE;
/// Idle workers build for where the camera will be in this many frames. That is worked out in one frame of a few.
const FRAMES_AHEAD: f64 = 16.0;
const FRAMES_A_FORECAST: u64 = 3;

pub(super) struct Adaptive {
    builder: AssetBuilder,
    cache: Cache,
    workers: Workers,
    edit_log: EditLog,
    selection: Selection,
    /// What the view lacks, the most urgent first.
    needs: Vec<AssetId>,
    forecast: Forecast,
    /// For the camera that is forecast.
    ahead: Selection,
    frames: u64,
    allowance: Allowance,
    /// The camera for which the allowance last had to be loosened, and the frames since.
    crowded: Option<(Camera, u32)>,
    /// Whether any asset has ever been built from a stand-in.
    has_failed: bool,
    /// Whether any draft has had a gap. The root's has, if the land has any.
    has_gaps: bool,
    /// Scratch memory.
    triangles: Vec<[u16; 3]>,
}

impl Adaptive {
    pub fn new(context: &ModeContext) -> Result<Self, RenderError> {
        // The least that can be drawn is the root: a draft, a mesh and a texture.
        let texture = context.baker.as_ref().map_or(0, |_| Mipmaps::bytes(UVec2::splat(MIN_TEXELS)));
        context.admit(mesh_bytes(context, MAX_TRIANGLES) + draft_bytes(context) + texture)?;
        Ok(Self {
            builder: AssetBuilder::new(context),
            cache: Cache::default(),
            workers: Workers::new(&context.pool),
            edit_log: EditLog::default(),
            selection: Selection::default(),
            needs: Vec::new(),
            forecast: Forecast::default(),
            ahead: Selection::default(),
            frames: 0,
            allowance: Allowance::default(),
            crowded: None,
            has_failed: false,
            has_gaps: false,
            triangles: Vec::new(),
        })
    }

    /// Finds what the view lacks, and what to draw meanwhile if the frame must not wait. `is_revision` says that nothing
    /// has changed since the last plan but the arrival of assets.
    fn plan(
        &mut self,
        context: &ModeContext,
        view: &View,
        wait: Wait,
        frame_start: Instant,
        is_revision: bool,
    ) {
        let Self { builder, cache, selection, needs, ahead, .. } = self;
        let criteria = Criteria {
            cache,
            tree: builder.tree,
            map: context.land.bounds(),
            scale: context.land.scale(),
            texturing: Texturing::new(context, builder.tree),
            error: self.allowance.pixels(context.settings.error),
            culling: context.settings.culling,
        };
        if is_revision {
            selection.revise(criteria, view)
        } else {
            selection.plan(criteria, view)
        }

        // What lies behind a missing draft may turn out to be hidden, and a frame that waits builds nothing in vain.
        let drafts = &selection.cut.missing_drafts;
        needs.clone_from(if wait == Wait::ForDetail && !drafts.is_empty() {
            drafts
        } else {
            &selection.wanted
        });
        if self.has_failed {
            let is_due =
                |id: &&AssetId| cache.failure(**id).is_some_and(|failure| failure.is_due(frame_start));
            needs.extend(selection.used.iter().filter(is_due));
        }

        let has_spare = wait == Wait::Never && context.pool.threads() > 0 && cache.pressure(context) < ROOMY;
        match self.forecast.after(FRAMES_AHEAD).filter(|_| has_spare) {
            Some(camera) if self.frames.is_multiple_of(FRAMES_A_FORECAST) => {
                ahead.plan(criteria, &view.seen_by(&camera))
            }
            Some(_) => {}
            None => *ahead = Selection::default(),
        }
        ahead.wanted.retain(|&id| cache.get(id).is_none());
        if wait == Wait::Never {
            selection.make_do(criteria, view);
        }
        cache.keep(&selection.used);
        cache.favour(&ahead.used);
    }

    /// Sets the workers to what the view lacks, and then to what it soon will.
    fn assign(&mut self) {
        let wanted = self.needs.iter().chain(&self.ahead.wanted).copied();
        if !self.workers.assign(wanted, (self.builder.clone(), self.edit_log.revision())) {
            self.edit_log.forget();
        }
    }

    /// Stores what the workers have finished: all that is needed if the frame waits. False if there is no room.
    fn take_deliveries(&mut self, context: &ModeContext, wait: Wait) -> Result<bool, RenderError> {
        let mut uploaded = 0;
        while uploaded < UPLOAD_BYTES_A_FRAME || wait == Wait::ForDetail {
            let must_block = wait == Wait::ForDetail && !self.needs.is_empty();
            if must_block {
                self.workers.help_if_alone();
            }
            let Some(Finished { id, revision, built }) = self.workers.collect(must_block) else { break };
            let (built, failure) = built?;
            let was_needed = self.needs.contains(&id);
            self.needs.retain(|&needed| needed != id);
            self.has_failed |= failure.is_some();
            if let BuiltAsset::Draft(summary, _) = &built {
                self.has_gaps |= summary.least_outline_error.is_some();
            }
            uploaded += if let BuiltAsset::Surface(baked) = &built { baked.bytes() } else { 0 };
            match self.cache.insert(context, id, built)? {
                // An asset that edits have overtaken is kept, and marked stale: under a moving brush, all of them are.
                Some(cached) => {
                    cached.failure = failure;
                    self.edit_log
                        .since(revision)
                        .iter()
                        .for_each(|item| item.apply(&self.builder.tree, id, cached));
                }
                None if was_needed => return Ok(false),
                None => {}
            }
        }
        Ok(true)
    }

    /// Allows a notch more error, since this view does not fit.
    fn loosen(&mut self, context: &ModeContext, view: &View) -> Result<(), RenderError> {
        self.allowance = self.allowance.looser().ok_or_else(|| context.over_budget(context.room() + 1))?;
        self.crowded = Some((view.camera, 0));
        Ok(())
    }

    /// Allows a notch less error if there seems to be room, unless that has failed for this very view.
    fn try_tightening(&mut self, context: &ModeContext, view: &View) -> bool {
        let pressure = self.cache.pressure(context);
        let (camera, frames) = self.crowded.unzip();
        let enough_room = if frames < Some(FRAMES_BETWEEN_TRIES) { ROOMY / 2.0 } else { ROOMY };
        let promising = camera != Some(view.camera) && pressure < enough_room;
        self.allowance.tighter().filter(|_| promising).inspect(|&tighter| self.allowance = tighter).is_some()
    }

    fn draw_node<'a>(&'a self, chosen: &Chosen, scale: &Scale, pass: &mut Pass<'a>) -> Result<(), GlError> {
        let Some(mesh) = self.cache.get(chosen.mesh).and_then(|cached| cached.mesh()) else { return Ok(()) };
        let Some((vertices, triangles)) = mesh.buffers.as_ref().filter(|(_, list)| list.len() > 0) else {
            return Ok(());
        };
        let GradedMesh { region, stride, base_height, .. } = mesh.graded;
        let stride = DVec2::splat(stride.into());
        let surface = chosen.surface.and_then(|id| self.cache.get(id)?.surface());

        let placement = Placement { first: region.first.as_dvec2(), stride, base: base_height };
        pass.place(placement, surface, chosen.skirts.uniforms(&mesh.graded, scale));
        pass.attributes.point(vertices);
        pass.draw(triangles, 0..triangles.len(), chosen.mesh.node().level)
    }

    fn mark(&mut self, staleness: Staleness) {
        self.cache.iter_mut().for_each(|(&id, cached)| staleness.apply(&self.builder.tree, id, cached));
        self.edit_log.add(staleness);
    }
}

impl Technique for Adaptive {
    fn select(&mut self, context: &ModeContext, view: &View, wait: Wait) -> Result<Detail, RenderError> {
        self.builder.baker.clone_from(&context.baker);
        self.crowded = self.crowded.map(|(camera, frames)| (camera, frames.saturating_add(1)));
        self.frames += 1;
        self.forecast.observe(&view.camera);
        if wait == Wait::Never {
            while self.workers.help_if_alone() && context.may_build() {}
        } else {
            self.needs.clear();
        }
        let mut fits = self.take_deliveries(context, wait)?;
        if self.has_failed && wait == Wait::ForDetail {
            self.cache.iter_mut().flat_map(|(_, cached)| &cached.failure).for_each(TileFailure::expire);
        }
        let start = Instant::now();
        let mut planned_error = None;
        loop {
            if !fits {
                self.loosen(context, view)?;
            }
            let error = Some(self.allowance.pixels(context.settings.error));
            let is_revision = std::mem::replace(&mut planned_error, error) == error && !self.has_failed;
            self.plan(context, view, wait, start, is_revision);
            fits = self.selection.cut.nodes_to_come * (draft_bytes(context) as f64)
                < Cache::capacity(context) as f64;
            if !fits || self.needs.is_empty() && self.try_tightening(context, view) {
                continue;
            }
            self.assign();
            if self.needs.is_empty() || wait == Wait::Never {
                break;
            }
            fits = self.take_deliveries(context, wait)?;
        }

        self.selection.close_seams();
        for chosen in &self.selection.chosen {
            if let Some(mesh) = self.cache.get_mut(chosen.mesh).and_then(|cached| cached.mesh_mut()) {
                mesh.prepare(context, chosen.sight, self.forecast.heading(), &mut self.triangles)?;
            }
        }
        let error = self.allowance.pixels(context.settings.error);
        Ok(if self.needs.is_empty() { context.detail(error) } else { Detail::Refining })
    }

    fn draw<'a>(&'a self, context: &ModeContext, pass: &mut Pass<'a>) -> Result<(), GlError> {
        for range in Range::ALL {
            let mut is_set = false;
            for chosen in &self.selection.chosen {
                if pass.range_at(chosen.pixel_length) == range {
                    if !std::mem::replace(&mut is_set, true) {
                        pass.set_range(range);
                    }
                    self.draw_node(chosen, &context.land.scale(), pass)?;
                }
            }
        }
        Ok(())
    }

    fn has_gaps(&self, _: &ModeContext) -> bool {
        self.has_gaps
    }

    fn add_outline(&self, outline: &mut Vec<OutlineEdge>) {
        for chosen in &self.selection.chosen {
            if let Some(mesh) = self.cache.get(chosen.mesh).and_then(|cached| cached.mesh()) {
                outline.extend(&mesh.graded.grades[chosen.sight.grade].outline);
            }
        }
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

/// About the most GPU memory that a mesh of this many triangles takes.
fn mesh_bytes(context: &ModeContext, triangles: usize) -> u64 {
    TriangleList::bytes(triangles, context.settings.shade)
        + (triangles * 3 / 4 * size_of::<NodeVertex>()) as u64
}

fn draft_bytes(context: &ModeContext) -> u64 {
    mesh_bytes(context, 2 * LEAF_SIDE.pow(2) as usize)
}
