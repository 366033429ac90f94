//! A cut through the quadtree: the nodes at which a walk stopped, which together cover the map once.

use super::asset::AssetId;
use super::eye_path::EyeBox;
use super::graded_mesh::Tolerance;
use super::parts::PartSet;
use crate::terrain::NodeId;

/// What a walk writes. Reused between frames to avoid allocating.
#[derive(Default)]
pub(super) struct Cut {
    /// From near to far.
    pub stops: Vec<Stop>,
    /// The assets that decided the cut. They must stay in the cache, even those that are not drawn.
    pub consulted: Vec<AssetId>,
    /// The drafts for lack of which the walk could not split a node.
    pub missing_drafts: Vec<AssetId>,
    /// A low estimate of how many more nodes the cut will have once those drafts and their descendants are built.
    pub nodes_to_come: f64,
}

/// A node at which the walk went no deeper, and what the view needs of it. Lengths are in world units.
#[derive(Clone, Copy)]
pub(super) struct Stop {
    pub node: NodeId,
    /// The parts that show. The set is empty if the node is out of view or behind the horizon.
    pub parts: PartSet,
    pub goal: Goal,
    /// What a triangle whose diagonal is one cell long misses of the planet's curve. It grows with the diagonal's
    /// square.
    pub unit_sag: f64,
    /// Where the eye is, as the node's triangles see it. `None` if those that face away must be drawn too.
    pub eye: Option<EyeBox>,
    /// The texture that the node should be drawn with, whether or not it has been built.
    pub surface: Option<AssetId>,
    /// The length of one pixel at the node's nearest point.
    pub pixel_length: f64,
    /// The length of one pixel at the nearest of the parts that show.
    pub shown_pixel_length: f64,
    /// How far under the true ground the hem of a skirt may hang. `None` if no hem can be seen.
    pub hem_limit: Option<f64>,
}

/// Which mesh a stop is drawn with.
#[derive(Clone, Copy)]
pub(super) enum Goal {
    /// One within this tolerance. Its mesh and texture are built if they are missing.
    Within(Tolerance),
    /// The finest that there is. Nothing is worth building: the node's whole box is hidden, or its children will take
    /// its place.
    BestAtHand,
}

impl Cut {
    pub fn clear(&mut self) {
        self.stops.clear();
        self.consulted.clear();
        self.missing_drafts.clear();
        self.nodes_to_come = 0.0;
    }
}

impl Stop {
    /// A node of which nothing shows. It is drawn only if culling is turned off.
    pub fn hidden(node: NodeId, goal: Goal) -> Self {
        Self {
            node,
            parts: 0,
            goal,
            unit_sag: 0.0,
            eye: None,
            surface: None,
            pixel_length: 0.0,
            shown_pixel_length: 0.0,
            hem_limit: None,
        }
    }

    pub fn shows(&self) -> bool {
        self.parts != 0
    }
}
