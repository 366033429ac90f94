//! Mode 7: a quadtree of irregular meshes with measured error, built on demand by worker threads.

mod build;
mod cache;
mod workers;

use glam::{DVec2, DVec4, Vec4};

use self::build::{Recipe, surface_owner, tree_over};
use self::cache::Cache;
use self::workers::{Finished, Job, Workers};
use super::{Detail, RenderError, Scene, Technique, Wait};
use crate::gl::{GlError, Uniform, Vertex};
use crate::lod::adaptive::{Forest, Limits, Selection};
use crate::lod::{Allowance, Camera, Tree, View};
use crate::mesh::GridVertex;
use crate::shading::{ModeShader, Painter, Placement};
use crate::terrain::Region;

const SHADER: ModeShader = ModeShader {
    vertex: include_str!("../../../shaders/adaptive.vert"),
    attributes: &[GridVertex::ATTRIBUTES],
};

/// Below this share of the budget, one notch less error is likely to fit.
const ROOMY: f64 = 0.7;

pub(super) struct Adaptive {
    painter: Painter,
    extent: Uniform,
    skirt_depths: Uniform,
    skirt_lean: Uniform,
    tree: Tree,
    cache: Cache,
    workers: Workers,
    revision: u64,
    selection: Selection,
    allowance: Allowance,
    /// The camera for which the allowance last had to be loosened.
    crowded_view: Option<Camera>,
}

impl Adaptive {
    pub fn new(scene: &Scene) -> Result<Self, RenderError> {
        let painter = scene.painter(&SHADER)?;
        Ok(Self {
            extent: painter.program().uniform("u_extent"),
            skirt_depths: painter.program().uniform("u_skirt_depths"),
            skirt_lean: painter.program().uniform("u_skirt_lean"),
            painter,
            tree: tree_over(scene.terrain.cells()),
            cache: Cache::default(),
            workers: Workers::new(crate::parallel::thread_count())
                .map_err(|error| RenderError::Source(error.into()))?,
            revision: 0,
            selection: Selection::default(),
            allowance: Allowance::default(),
            crowded_view: None,
        })
    }

    /// Chooses among the nodes built so far, and sets the workers to the missing ones.
    fn walk(&mut self, scene: &Scene, view: &View) {
        let Scene { terrain, settings, .. } = scene;
        let forest = Forest {
            tree: self.tree,
            map: terrain.bounds(),
            spacing: terrain.scale().spacing,
            built: |id| self.cache.get(id).map(|resident| &resident.node),
        };
        let error = self.allowance.pixels(settings.error);
        self.selection.update(
            &forest,
            view,
            Limits { error, texel: (2.0 * error).max(1.0), culling: settings.culling },
        );
        self.cache.keep(&self.selection.used);

        let recipe =
            Recipe { source: terrain.clone(), shade: settings.shade, with_surface: scene.needs_surface() };
        self.selection.wanted.sort_unstable_by(|(_, a), (_, b)| a.total_cmp(b));
        let jobs = self.selection.wanted.iter().map(|&(id, _)| Job {
            id,
            revision: self.revision,
            recipe: recipe.clone(),
        });
        self.workers.assign(jobs);
    }

    /// Uploads what the workers have finished, and allows more error if there is no room for it.
    fn take_deliveries(&mut self, scene: &Scene, view: &View, mut block: bool) -> Result<(), RenderError> {
        let mut crowded = false;
        while let Some(Finished { id, revision, built }) = self.workers.collect(std::mem::take(&mut block)) {
            if revision != self.revision {
                continue;
            }
            let built = built.map_err(RenderError::Source)?;
            let bytes = built.bytes;
            match self.cache.insert(scene, id, built) {
                Ok(true) => {}
                Ok(false) if id == self.tree.root() => return Err(scene.over_budget(bytes)),
                Ok(false) => crowded = true,
                Err(error) => return Err(error.into()),
            }
        }
        if crowded {
            self.allowance = self.allowance.looser().ok_or_else(|| scene.over_budget(scene.budget()))?;
            self.crowded_view = Some(view.camera);
        }
        Ok(())
    }

    /// Allows a notch less error if there seems to be room, unless that has failed for this very view.
    fn try_tightening(&mut self, scene: &Scene, view: &View) -> bool {
        let promising = self.crowded_view != Some(view.camera) && self.cache.pressure(scene) < ROOMY;
        self.allowance.tighter().filter(|_| promising).inspect(|&tighter| self.allowance = tighter).is_some()
    }
}

impl Technique for Adaptive {
    fn select(&mut self, scene: &Scene, view: &View, wait: Wait) -> Result<Detail, RenderError> {
        self.take_deliveries(scene, view, false)?;
        self.walk(scene, view);
        loop {
            if self.selection.wanted.is_empty() {
                if !self.try_tightening(scene, view) {
                    break;
                }
            } else if wait == Wait::Never {
                break;
            } else {
                self.take_deliveries(scene, view, true)?;
            }
            self.walk(scene, view);
        }

        Ok(if self.selection.wanted.is_empty() {
            scene.detail(self.selection.error)
        } else {
            Detail::Refining
        })
    }

    fn draw(&self, scene: &Scene, view: &View) -> Result<(), GlError> {
        let (program, scale) = (self.painter.program(), scene.terrain.scale());
        let mut pass = self.painter.begin(view);
        for chosen in self.selection.chosen.iter().filter(|chosen| !chosen.runs.is_empty()) {
            let Some(resident) = self.cache.get(chosen.id) else { continue };
            let surface =
                self.cache.get(surface_owner(&self.tree, chosen.id)).and_then(|owner| owner.surface.as_ref());
            let (region, frame) = (self.tree.region(chosen.id), resident.frame);
            let stride = DVec2::splat(frame.stride.into());
            pass.place(Placement { first: region.first.as_dvec2(), stride, base: frame.base_height });
            pass.cover(region.first, stride, surface);

            let extent = (frame.last_index.as_vec2(), (region.cells().as_dvec2() / stride).as_vec2());
            let lean = chosen.skirts.lean / (stride * scale.spacing);
            program.set_vec4(self.extent, extent.into());
            program.set_vec4(
                self.skirt_depths,
                (DVec4::from(chosen.skirts.depths) / scale.height_unit).as_vec4(),
            );
            program.set_vec4(self.skirt_lean, Vec4::from((lean.as_vec2(), 0.0, 0.0)));

            pass.attributes.point(&resident.vertices);
            for run in &self.selection.runs[chosen.runs.clone()] {
                pass.draw(&resident.triangles, run.clone(), chosen.id.level)?;
            }
        }
        Ok(())
    }

    fn invalidate(&mut self, changed: Region) -> bool {
        self.revision += 1;
        // A node's light depends on the slopes just outside it too.
        let tree = self.tree;
        self.cache.evict_where(|id| tree.region(id).grown(tree.side(id.level) / 32 + 1).touches(changed));
        true
    }
}
