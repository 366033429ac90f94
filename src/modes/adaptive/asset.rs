//! The things that are built of a node, each only when a view needs it.

use crate::terrain::NodeId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum AssetId {
    /// The node's summary, and a coarse grid to draw until its mesh arrives. Every node visited has one.
    Draft(NodeId),
    /// Its graded mesh. A node that is only passed through on the way down needs none.
    Mesh(NodeId),
    /// Its surface texture, with this many texels on a side.
    Surface(NodeId, u32),
}

impl AssetId {
    pub fn node(self) -> NodeId {
        let (Self::Draft(node) | Self::Mesh(node) | Self::Surface(node, _)) = self;
        node
    }
}
