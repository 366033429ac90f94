//! Mode 7: a quadtree of irregular meshes with measured error, built on demand by worker threads.
//!
//! A node has up to three [assets](AssetId): a draft, a mesh and a surface texture. A frame goes like this:
//!
//! 1. Store the assets that jobs have finished.
//! 2. Plan: walk the tree from near to far (`walk.rs`), and match the nodes at which the walk stops with the assets
//!    that there are (`selection.rs`).
//! 3. Ask for jobs for what the plan lacks. A frame that waits gets those, and goes back to step 2, since each draft
//!    that arrives lets the walk go deeper. Any other frame makes do with coarser nodes.
//! 4. Deepen the skirts until they close the cracks between nodes (`seams.rs`), and list the triangles that may show (`culled_mesh.rs`).
//! 5. Draw each node in one call.
//!
//! Whenever a plan does not fit the budget, it is made again with more error (`error_control.rs`).

mod asset;
mod assets;
mod build;
mod chosen;
mod culled_mesh;
mod cut;
mod error_control;
mod eye_path;
mod graded_mesh;
mod horizon;
mod parts;
mod seams;
mod selection;
mod skirts;
mod staleness;
mod summary;
mod texturing;
mod visible_parts;
mod walk;

use glam::{DVec2, UVec2};

use self::asset::AssetId;
use self::assets::Assets;
use self::build::{AssetBuilder, BuiltAsset, LEAF_SIDE};
use self::chosen::Chosen;
use self::error_control::{ErrorControl, ROOMY};
#[cfg(test)]
pub(crate) use self::graded_mesh::Mesher;
use self::graded_mesh::{GradedMesh, MAX_TRIANGLES, NodeVertex};
#[cfg(test)]
pub(crate) use self::parts::Parts;
use self::selection::Selection;
use self::staleness::Staleness;
use self::texturing::{MIN_TEXELS, Texturing};
use self::walk::Criteria;
use crate::gl::{GlError, Vertex};
use crate::jobs::{Finished, Jobs};
use crate::lod::{Forecast, View};
use crate::memory::MEGABYTE;
use crate::mesh::OutlineEdge;
use crate::mipmaps::Mipmaps;
use crate::pyramid::TileFailure;
use crate::render::{
    Detail, ModeContext, ModeShader, Pass, Placement, Range, RenderError, Technique, TriangleList,
};
use crate::terrain::{Change, LandReader, Region, Scale, Source};

pub(super) const SHADER: ModeShader = ModeShader {
    vertex: include_str!("../../../shaders/adaptive.vert"),
    attributes: &[NodeVertex::ATTRIBUTES],
};

/// A frame that must not wait takes no more finished jobs once it has uploaded this much of textures.
const UPLOAD_BYTES_A_FRAME: u64 = MEGABYTE;
/// Idle workers build for where the camera will be in this many frames.
const FRAMES_AHEAD: f64 = 16.0;
/// That view is planned in one frame of this many.
const FRAMES_A_FORECAST: u64 = 3;

pub(super) struct Adaptive {
    builder: AssetBuilder,
    assets: Assets,
    jobs: Jobs<AssetId, BuiltAsset, Staleness>,
    error_control: ErrorControl,
    /// The plan for the camera.
    selection: Selection,
    /// The assets that the plan lacks, the most urgent first.
    to_build: Vec<AssetId>,
    forecast: Forecast,
    /// The plan for the camera that is forecast.
    ahead: Selection,
    frames: u64,
    /// Whether any asset has ever been built from a stand-in. Until then, no frame looks for failures.
    has_failed: bool,
    /// Whether any draft has had a gap. The root's has, if the land has any.
    has_gaps: bool,
    /// For listing a node's triangles. Reused between frames to avoid allocating.
    triangles: Vec<[u16; 3]>,
}

/// Whether the assets that a view needs can all be held.
#[derive(Clone, Copy, PartialEq)]
enum Room {
    Enough,
    TooLittle,
}

impl Adaptive {
    pub fn new(context: &ModeContext) -> Result<Self, RenderError> {
        // The least that can be drawn is the root: a draft, a mesh and a texture.
        let texture = context.baker.as_ref().map_or(0, |_| Mipmaps::bytes(UVec2::splat(MIN_TEXELS)));
        context.admit(mesh_bytes(context, MAX_TRIANGLES) + draft_bytes(context) + texture)?;
        Ok(Self {
            builder: AssetBuilder::new(context),
            assets: Assets::default(),
            jobs: Jobs::default(),
            error_control: ErrorControl::default(),
            selection: Selection::default(),
            to_build: Vec::new(),
            forecast: Forecast::default(),
            ahead: Selection::default(),
            frames: 0,
            has_failed: false,
            has_gaps: false,
            triangles: Vec::new(),
        })
    }

    fn start_frame(&mut self, context: &ModeContext, view: &View) {
        self.builder.baker.clone_from(&context.baker);
        self.error_control.count_frame();
        self.frames += 1;
        self.forecast.observe(&view.camera);
        if context.schedule.waits() {
            // What the last frame lacked must not be waited for.
            self.to_build.clear();
        }
    }

    /// Stores what jobs have finished. A frame that waits does so until it has all that is `to_build`.
    fn store_finished(&mut self, context: &ModeContext) -> Result<Room, RenderError> {
        let mut uploaded = 0;
        while uploaded < UPLOAD_BYTES_A_FRAME || context.schedule.waits() {
            let finished = if self.to_build.is_empty() {
                self.jobs.take_finished()?
            } else {
                self.jobs.take_or_wait(&context.schedule)?
            };
            let Some(Finished { key: id, made, failure, missed }) = finished else { break };
            let was_needed = self.to_build.contains(&id);
            self.to_build.retain(|&needed| needed != id);
            self.has_failed |= failure.is_some();
            match &made {
                BuiltAsset::Draft(summary, _) => self.has_gaps |= summary.least_outline_error.is_some(),
                BuiltAsset::Surface(baked) => uploaded += baked.bytes(),
                BuiltAsset::Mesh(_) => {}
            }

            if let Some(cached) = self.assets.insert(context, id, made)? {
                cached.status.failure = failure;
                // An asset that edits have overtaken is kept, and marked stale: under a moving brush, all of them are.
                for staleness in missed {
                    staleness.apply(&self.builder.tree, id, cached);
                }
            } else if was_needed {
                return Ok(Room::TooLittle);
            }
        }
        Ok(Room::Enough)
    }

    /// Plans with the least error that seems to fit the budget. `last_error` is that of an earlier plan in this frame.
    /// Returns the error of the new plan.
    fn plan_within_budget(
        &mut self,
        context: &ModeContext,
        view: &View,
        mut room: Room,
        mut last_error: Option<f64>,
    ) -> Result<f64, RenderError> {
        loop {
            if room == Room::TooLittle && !self.error_control.loosen(&view.camera) {
                return Err(context.over_budget(context.room() + 1));
            }
            let error = self.error_control.pixels(context.settings.error);
            // With the same error, all that has changed is that assets have arrived. But one that replaces a stand-in
            // can change everything.
            let is_revision = last_error.replace(error) == Some(error) && !self.has_failed;
            self.plan(context, view, error, is_revision);
            room = self.room_for_drafts(context);
            if room == Room::Enough && !self.try_tightening(context, view) {
                return Ok(error);
            }
        }
    }

    /// Finds what the view needs, and in a frame that must not wait, what to draw meanwhile.
    fn plan(&mut self, context: &ModeContext, view: &View, error: f64, is_revision: bool) {
        let Self { builder, assets, selection, to_build, ahead, .. } = self;
        let waits = context.schedule.waits();
        let criteria = Criteria {
            assets,
            tree: builder.tree,
            map: context.land.bounds(),
            scale: context.land.scale(),
            texturing: Texturing::new(context, builder.tree),
            error,
            culling: context.settings.culling,
        };
        if is_revision {
            selection.revise(criteria, view);
        } else {
            selection.plan(criteria, view);
        }

        // What lies behind a missing draft may turn out to be hidden, and a frame that waits builds nothing in vain.
        let drafts = &selection.cut.missing_drafts;
        to_build.clone_from(if waits && !drafts.is_empty() { drafts } else { &selection.wanted });
        if self.has_failed {
            let failure = |id| assets.get(id)?.status.failure.as_ref();
            let is_due =
                |&&id: &&AssetId| failure(id).is_some_and(|failure| context.schedule.should_retry(failure));
            to_build.extend(selection.used.iter().filter(is_due));
        }

        let can_build_ahead =
            !waits && context.schedule.queue.has_threads() && assets.pressure(context) < ROOMY;
        match self.forecast.after(FRAMES_AHEAD) {
            Some(camera) if can_build_ahead => {
                // A plan that lacks drafts cannot yet say which meshes it needs.
                if self.frames.is_multiple_of(FRAMES_A_FORECAST) || !ahead.cut.missing_drafts.is_empty() {
                    ahead.plan(criteria, &view.seen_by(&camera));
                }
                ahead.wanted.retain(|&id| assets.get(id).is_none());
            }
            _ => *ahead = Selection::default(),
        }
        if !waits {
            selection.make_do(criteria, view);
        }
        assets.keep(&selection.used, &ahead.used);
    }

    /// Whether the nodes that the missing drafts will lead to can have even their own drafts. This saves building a
    /// great many before finding out that they cannot.
    fn room_for_drafts(&self, context: &ModeContext) -> Room {
        let bytes = self.selection.cut.nodes_to_come * draft_bytes(context) as f64;
        if bytes < Assets::capacity(context).gpu as f64 { Room::Enough } else { Room::TooLittle }
    }

    /// Only a complete view shows how much room there is.
    fn try_tightening(&mut self, context: &ModeContext, view: &View) -> bool {
        self.to_build.is_empty()
            && self.error_control.try_tightening(&view.camera, self.assets.pressure(context))
    }

    /// Asks for what the view lacks, and then for what it soon will.
    fn ask_for_jobs(&mut self, context: &ModeContext) {
        let wanted = self.to_build.iter().chain(&self.ahead.wanted).copied();
        let builder = self.builder.clone();
        self.jobs.want(&context.schedule, &context.land, wanted, move |id, land: &LandReader| {
            builder.build(id, land)
        });
    }

    /// Closes the seams between the chosen nodes, and brings their buffers up to date.
    fn prepare_meshes(&mut self, context: &ModeContext) -> Result<(), GlError> {
        self.selection.close_seams();
        for chosen in &self.selection.chosen {
            if let Some(mesh) = self.assets.get_mut(chosen.mesh).and_then(|cached| cached.mesh_mut()) {
                mesh.prepare(context, chosen.sight, self.forecast.heading(), &mut self.triangles)?;
            }
        }
        Ok(())
    }

    fn draw_node<'a>(&'a self, chosen: &Chosen, scale: &Scale, pass: &mut Pass<'a>) -> Result<(), GlError> {
        let Some(mesh) = self.assets.get(chosen.mesh).and_then(|cached| cached.mesh()) else { return Ok(()) };
        let Some((vertices, triangles)) = mesh.buffers.as_ref().filter(|(_, list)| list.len() > 0) else {
            return Ok(());
        };
        let GradedMesh { region, stride, base_height, .. } = mesh.graded;
        let stride = DVec2::splat(stride.into());
        let surface = chosen.surface.and_then(|id| self.assets.get(id)?.surface());

        let placement = Placement { first: region.first.as_dvec2(), stride, base: base_height };
        pass.place(placement, surface, chosen.skirts.uniforms(&mesh.graded, scale));
        pass.attributes.point(vertices);
        pass.draw(triangles, 0..triangles.len(), chosen.mesh.node().level)
    }

    fn mark(&mut self, staleness: Staleness) {
        for (id, cached) in self.assets.iter_mut() {
            staleness.apply(&self.builder.tree, id, cached);
        }
        self.jobs.note_change(staleness);
    }
}

impl Technique for Adaptive {
    fn select(&mut self, context: &ModeContext, view: &View) -> Result<Detail, RenderError> {
        self.start_frame(context, view);
        let mut last_error = None;
        let error = loop {
            let room = self.store_finished(context)?;
            let error = self.plan_within_budget(context, view, room, last_error)?;
            self.ask_for_jobs(context);
            if self.to_build.is_empty() || !context.schedule.waits() {
                break error;
            }
            last_error = Some(error);
        };
        self.prepare_meshes(context)?;
        Ok(if self.to_build.is_empty() { context.detail(error) } else { Detail::Refining })
    }

    /// Each range has a program of its own, so the nodes are drawn a range at a time.
    fn draw<'a>(&'a self, context: &ModeContext, pass: &mut Pass<'a>) -> Result<(), GlError> {
        let scale = context.land.scale();
        for range in Range::ALL {
            let mut has_program = false;
            for chosen in &self.selection.chosen {
                if pass.range_at(chosen.shown_pixel_length) != range {
                    continue;
                }
                if !has_program {
                    pass.set_range(range);
                    has_program = true;
                }
                self.draw_node(chosen, &scale, pass)?;
            }
        }
        Ok(())
    }

    fn has_gaps(&self, _: &ModeContext) -> bool {
        self.has_gaps
    }

    fn add_outline(&self, outline: &mut Vec<OutlineEdge>) {
        for chosen in &self.selection.chosen {
            if let Some(mesh) = self.assets.get(chosen.mesh).and_then(|cached| cached.mesh()) {
                outline.extend(&mesh.graded.grades[chosen.sight.grade].outline);
            }
        }
    }

    fn invalidate(&mut self, context: &ModeContext, change: &Change) -> Result<(), RenderError> {
        self.mark(Staleness::Heights(*change, context.land.scale()));
        Ok(())
    }

    /// The failure of the finest asset in use, which names the smallest region.
    fn failure(&self) -> Option<&TileFailure> {
        if !self.has_failed {
            return None;
        }
        let failure_of = |id| self.assets.get(id)?.status.failure.as_ref();
        let failed = self.selection.used.iter().filter(|&&id| failure_of(id).is_some());
        failure_of(*failed.min_by_key(|id| id.node().level)?)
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
