//! The adaptive mode's choice of nodes: near to far, past what is hidden, down to what is fine enough.

use std::ops::Range;

use glam::{DVec2, Vec3Swizzles};

use super::horizon::Horizon;
use super::node::{BuiltNode, Grade};
use super::skirts;
use super::skirts::{Chosen, Skirts};
use crate::lod::View;
use crate::terrain::{Bounds, NodeId, Tree};

/// Fewer hidden triangles than this cost less to draw than a call that skips them.
const DRAW_CALL_TRIANGLES: usize = 64;

/// The limits on what is seen, in pixels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PixelLimits {
    pub error: f64,
    pub texel: f64,
    /// Without culling, nodes are chosen just the same, and the hidden ones are then drawn as well.
    pub culling: bool,
}

/// The outcome of a walk through the tree. It is kept between frames only for its memory.
#[derive(Default)]
pub(crate) struct Selection {
    /// Near to far.
    pub chosen: Vec<Chosen>,
    /// The triangles to draw of each chosen node.
    pub runs: Vec<Range<usize>>,
    /// Every built node that the walk needed.
    pub used: Vec<NodeId>,
    /// Nodes to build, with how many times too coarse their parent is.
    pub wanted: Vec<(NodeId, f64)>,
    /// The most pixels that a chosen node can be off by.
    pub error: f64,
    hidden: Vec<Chosen>,
    by_place: Vec<(u64, usize)>,
}

/// The nodes built so far.
pub(crate) struct BuiltNodes<F> {
    pub tree: Tree,
    pub map: Bounds,
    pub spacing: DVec2,
    pub built: F,
}

impl Selection {
    pub fn update<'n>(
        &mut self,
        nodes: &BuiltNodes<impl Fn(NodeId) -> Option<&'n BuiltNode>>,
        view: &View,
        limits: PixelLimits,
    ) {
        self.chosen.clear();
        self.runs.clear();
        self.used.clear();
        self.wanted.clear();
        self.error = 0.0;
        let root = nodes.tree.root();
        match (nodes.built)(root) {
            Some(node) => {
                self.used.push(root);
                Walk { nodes, view, limits, horizon: Horizon::new(view), selection: self }.visit(root, node);
            }
            None => self.wanted.push((root, f64::INFINITY)),
        }
        skirts::reach_neighbours(&mut self.chosen, &mut self.by_place);
        self.chosen.append(&mut self.hidden);
    }
}

struct Walk<'a, F> {
    nodes: &'a BuiltNodes<F>,
    view: &'a View,
    limits: PixelLimits,
    horizon: Option<Horizon>,
    selection: &'a mut Selection,
}

impl<'n, F: Fn(NodeId) -> Option<&'n BuiltNode>> Walk<'_, F> {
    fn visit(&mut self, id: NodeId, node: &BuiltNode) {
        if !self.view.sees(&node.bounds) || self.is_hidden(&node.bounds) {
            return self.pass_over(id, node);
        }
        let pixel_scale = self.view.pixel_scale(&node.bounds);
        let exposed = skirts::are_exposed(self.view, &self.nodes.map, &node.bounds);
        let reach = if exposed { skirts::HEM_ERRORS } else { 1.0 };
        let pixels = |grade: &Grade| pixel_scale.error_pixels(grade.error * reach);
        let finest = &node.grades[node.grades.len() - 1];
        let grade = node.grades.iter().find(|grade| pixels(grade) <= self.limits.error).unwrap_or(finest);

        let blur = node.texel / pixel_scale.pixel_length() / self.limits.texel;
        if id.level > 0 && (pixels(grade) > self.limits.error || blur > 1.0) {
            let urgency = blur.max(pixels(grade) / self.limits.error.max(0.25));
            if self.descend(id, urgency) {
                return;
            }
        }
        self.selection.error = self.selection.error.max(pixels(grade));
        let runs = self.visible_runs(node, grade);
        let error = grade.error + node.drift;
        self.selection.chosen.push(Chosen {
            id,
            runs,
            error,
            skirts: Skirts::own(error, pixel_scale.pixel_length(), exposed),
        });
        if let Some(horizon) = &mut self.horizon {
            horizon.add(&node.bounds, &node.ridges, grade.error);
        }
    }

    /// Visits the children if all are built, so that turning round never sends the land back to their parent.
    fn descend(&mut self, id: NodeId, urgency: f64) -> bool {
        let mut children = [None; 4];
        let mut all_built = true;
        let eye = self.view.sorting_point().xz() / self.nodes.spacing;
        for (slot, child) in children.iter_mut().zip(self.nodes.tree.children_from(id, eye)) {
            *slot = (self.nodes.built)(child).map(|node| (child, node));
            if slot.is_some() {
                self.selection.used.push(child);
            } else {
                self.selection.wanted.push((child, urgency));
                all_built = false;
            }
        }
        if all_built {
            children.into_iter().flatten().for_each(|(child, node)| self.visit(child, node));
        }
        all_built
    }

    fn visible_runs(&mut self, node: &BuiltNode, grade: &Grade) -> Range<usize> {
        let (first, all_in_view) = (self.selection.runs.len(), self.view.sees_whole(&node.bounds));
        for part in &grade.parts {
            let shows = (all_in_view || self.view.sees(&part.bounds)) && !self.is_hidden(&part.bounds);
            if self.limits.culling && !shows {
                continue;
            }
            match self.selection.runs[first..].last_mut() {
                Some(run) if part.triangles.start - run.end < DRAW_CALL_TRIANGLES => {
                    run.end = part.triangles.end
                }
                _ => self.selection.runs.push(part.triangles.clone()),
            }
        }
        first..self.selection.runs.len()
    }

    fn pass_over(&mut self, id: NodeId, node: &BuiltNode) {
        if !self.limits.culling {
            let grade = &node.grades[node.grades.len() - 1];
            let runs = self.visible_runs(node, grade);
            self.selection.hidden.push(Chosen { id, runs, error: grade.error, skirts: Skirts::default() });
        }
    }

    fn is_hidden(&self, bounds: &Bounds) -> bool {
        self.horizon.as_ref().is_some_and(|horizon| horizon.hides(bounds))
    }
}
