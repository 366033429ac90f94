//! The seams between chosen nodes. Each mesh may be off by its own error there, so the crack between two can be as high
//! as both errors together, and the skirts on both sides must hang that far.

use super::chosen::Chosen;
use crate::mesh::{Side, z_order};
use crate::terrain::NodeId;

/// Finds which nodes share a side. Reused between frames to avoid allocating.
#[derive(Default)]
pub(super) struct Seams {
    /// Sorted by Z order, in which each node is one unbroken run of leaves.
    runs: Vec<Run>,
}

#[derive(Clone, Copy)]
struct Run {
    /// The place in Z order of the node's first leaf.
    start: u64,
    /// The node's index among the chosen.
    index: usize,
}

impl Seams {
    /// Deepens and widens each skirt, to suit the neighbour along its side that has the most error.
    pub fn close(&mut self, chosen: &mut [Chosen]) {
        self.sort(chosen);
        for small in 0..chosen.len() {
            for side in Side::ALL {
                let Some(large) = self.larger_neighbour(chosen, small, side) else { continue };
                let crack = chosen[small].error + chosen[large].error;
                let small_skirts = chosen[small].skirts;
                let large_skirts = chosen[large].skirts;
                chosen[small].skirts.close_crack(side, crack, &large_skirts);
                chosen[large].skirts.close_crack(side.opposite(), crack, &small_skirts);
            }
        }
    }

    /// Adds to `splits` the nodes whose hems would be seen to hang too far. False if there are no new ones.
    ///
    /// A skirt has one depth for a whole side. A small neighbour at the far end of that side may have more error than
    /// the near end allows, and then only a shorter side will do.
    pub fn find_long_hems(&mut self, chosen: &[Chosen], splits: &mut Vec<NodeId>) -> bool {
        if chosen.iter().all(|node| node.hem_limit.is_none()) {
            return false;
        }
        self.sort(chosen);
        let known = splits.len();
        for (index, small) in chosen.iter().enumerate() {
            for side in Side::ALL {
                let Some(neighbour) = self.larger_neighbour(chosen, index, side) else { continue };
                let large = &chosen[neighbour];
                let node = large.mesh.node();
                // The mesh may be too low by its own error, and the hem hangs by both errors from there.
                let hem_depth = 2.0 * large.error + small.error;
                let is_too_long = large.hem_limit.is_some_and(|limit| hem_depth > limit);
                let is_larger = node.level > small.mesh.node().level;
                if is_too_long && is_larger && large.is_final && small.is_final && !splits.contains(&node) {
                    splits.push(node);
                }
            }
        }
        splits.len() > known
    }

    fn sort(&mut self, chosen: &[Chosen]) {
        self.runs.clear();
        self.runs.extend(chosen.iter().enumerate().map(|(index, node)| {
            let id = node.mesh.node();
            Run { start: z_order(id.at << id.level), index }
        }));
        self.runs.sort_unstable_by_key(|run| run.start);
    }

    /// The index of the node beyond a side of `chosen[index]`, if it is at least as large. Smaller neighbours find the
    /// seam from their own side.
    #[inline(always)]
    fn larger_neighbour(&self, chosen: &[Chosen], index: usize, side: Side) -> Option<usize> {
        let id = chosen[index].mesh.node();
        let place = z_order(id.at.checked_add_signed(side.outward())? << id.level);
        let starting_before = self.runs.partition_point(|run| run.start <= place);
        let run = self.runs[..starting_before].last()?;
        let level = chosen[run.index].mesh.node().level;
        let leaves = 1 << (2 * level);
        (level >= id.level && place - run.start < leaves).then_some(run.index)
    }
}
