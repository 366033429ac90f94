//! The `quadtree` mode's choice of leaves: a node splits while the focus is within its split distance.
//!
//! That distance is where the node's own measured error comes to the pixels allowed. With one distance for a
//! whole level, the roughest node of the map would decide for all.

use glam::{DVec2, Vec3Swizzles};

use crate::lod::View;
use crate::mesh::Cutter;
use crate::pool::Pool;
use crate::terrain::{
    Change, Coverage, Grid, HeightRange, NodeId, Region, Terrain, Tree, departure, tile_count,
};

/// How far each node's ground departs from its two triangles.
pub(crate) struct NodeErrors {
    pub tree: Tree,
    /// A grid for each level from 1 up. A single cell departs from nothing.
    departures: Vec<Grid<HeightRange>>,
}

impl NodeErrors {
    pub fn measure(terrain: &Terrain, pool: &Pool) -> Self {
        let tree = Tree::new(terrain.cells(), 1);
        let departures = pool.map(&(1..=tree.root().level).collect::<Vec<_>>(), |&level| {
            let count = tile_count(terrain.cells(), tree.side(level));
            Grid::from_fn(count, |at| departure(terrain.heights(), tree.region(NodeId { level, at })))
        });
        Self { tree, departures }
    }

    /// Measures again the small nodes that an edit touched, and widens the large ones by all that it could have
    /// done to their ground and to their corners.
    pub fn update(&mut self, terrain: &Terrain, change: &Change) {
        const LARGEST_MEASURED: u32 = 128;
        for (level, departures) in (1..).zip(&mut self.departures) {
            let side = self.tree.side(level);
            for at in change.region.tiles(side, terrain.cells()) {
                let HeightRange { low, high } = departures[at];
                departures[at] = if side <= LARGEST_MEASURED {
                    departure(terrain.heights(), self.tree.region(NodeId { level, at }))
                } else {
                    HeightRange { low: low - 2.0 * change.largest, high: high + 2.0 * change.largest }
                };
            }
        }
    }

    fn departure(&self, id: NodeId) -> HeightRange {
        match id.level {
            0 => HeightRange { low: 0.0, high: 0.0 },
            level => self.departures[level as usize - 1][id.at],
        }
    }
}

/// What stops the splitting.
#[derive(Clone, Copy)]
pub(crate) struct SplitLimits {
    /// In pixels.
    pub error: f64,
    pub finest_level: u32,
    pub max_leaves: usize,
}

/// The shape of the tree for one view.
#[derive(Default, PartialEq)]
pub(crate) struct Cut {
    /// The nodes that were split.
    pub splits: Vec<NodeId>,
    /// The leaves in view, from the finest level to the coarsest.
    pub leaves: Vec<NodeId>,
}

impl Cut {
    /// Returns the most pixels that a leaf can be off by, or `None` if there would be too many leaves.
    pub fn update(
        &mut self,
        terrain: &Terrain,
        errors: &NodeErrors,
        view: &View,
        limits: SplitLimits,
    ) -> Option<f64> {
        self.splits.clear();
        self.leaves.clear();
        let eye = view.sorting_point().xz() / terrain.scale().spacing;
        let mut splitter = Splitter { terrain, errors, view, limits, eye, cut: self };
        let error = splitter.visit(errors.tree.root(), Cutter::of_map(terrain).as_ref())?;
        self.leaves.sort_by_key(|leaf| leaf.level);
        Some(error)
    }
}

struct Splitter<'a> {
    terrain: &'a Terrain,
    errors: &'a NodeErrors,
    view: &'a View,
    limits: SplitLimits,
    /// In samples.
    eye: DVec2,
    cut: &'a mut Cut,
}

impl Splitter<'_> {
    /// Returns the most pixels that a leaf under the node can be off by, or `None` if there are too many leaves.
    /// `cutter` is `None` where the node is known to have no gaps.
    fn visit(&mut self, id: NodeId, cutter: Option<&Cutter>) -> Option<f64> {
        let tree = self.errors.tree;
        let region = tree.region(id);
        let cutter = match cutter.map(|cutter| cutter.coverage(region)) {
            Some(Coverage::Void) => return Some(0.0),
            Some(Coverage::Mixed) => cutter,
            Some(Coverage::Land) | None => None,
        };
        let Some(pixels) = self.error_pixels(id, region, cutter.is_some()) else { return Some(0.0) };
        if pixels > self.limits.error && id.level > self.limits.finest_level {
            self.cut.splits.push(id);
            let mut worst = 0.0;
            for child in tree.children_from(id, self.eye) {
                worst = self.visit(child, cutter)?.max(worst);
            }
            return Some(worst);
        }
        self.cut.leaves.push(id);
        (self.cut.leaves.len() <= self.limits.max_leaves).then_some(pixels)
    }

    /// The most pixels that the node can be off by, as a leaf. `None` if it is out of view.
    #[inline(always)]
    fn error_pixels(&self, id: NodeId, region: Region, has_gap: bool) -> Option<f64> {
        let scale = self.terrain.scale();
        let departure = self.errors.departure(id);
        let corners = HeightRange::of(&region.corners().map(|corner| self.terrain.heights()[corner]));
        let ground = scale.bounds(region, corners.plus(departure));
        let size = ground.size();
        let with_walls = if has_gap { ground.with_walls(&self.terrain.bounds()) } else { ground };
        let bounds = self.view.bent(&with_walls);
        if !self.view.sees(&bounds) {
            return None;
        }
        // Stitching can lift the mesh to the ground's highest departure just where the ground is at its lowest.
        let error = f64::from(departure.high - departure.low) * scale.height_unit;
        let pixel_scale = self.view.rough_pixel_scale(&bounds);
        let sag = if id.level == 0 { 0.0 } else { pixel_scale.sag(size.xz().length_squared()) };
        let in_height = pixel_scale.error_pixels(error + sag);
        if has_gap && id.level > 0 {
            // The outline could be drawn anywhere in the node.
            return Some(in_height.max(self.view.in_any_direction(pixel_scale).error_pixels(size.length())));
        }
        Some(in_height)
    }
}
