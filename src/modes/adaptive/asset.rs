//! The things that are built of a node, each only when a view needs it.

use std::hash::{Hash, Hasher};

use crate::terrain::NodeId;

/// Texels on the side of a usual surface texture. A node that needs fewer shares an ancestor's, which saves the driver a
/// binding, and one that needs more is split.
pub(super) const TEXELS: u32 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// As one word, since a frame looks up thousands.
impl Hash for AssetId {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let NodeId { level, at } = self.node();
        let is_draft = matches!(self, Self::Draft(_));
        hasher.write_u64(
            u64::from(at.x) << 34 ^ u64::from(at.y) << 6 ^ u64::from(level) << 1 ^ u64::from(is_draft),
        );
    }
}
