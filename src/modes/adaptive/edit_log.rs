//! Marking nodes out of date. They stay drawable, and are made again only when they are next drawn.

use super::cache::CachedNode;
use crate::terrain::{Change, NodeId, Region, Scale, Tree};

#[derive(Clone, Copy)]
pub(super) enum Staleness {
    Heights(Change, Scale),
    Light(Region),
}

impl Staleness {
    pub fn apply(self, tree: &Tree, id: NodeId, cached: &mut CachedNode) {
        let region = tree.region(id);
        match self {
            Self::Heights(change, scale) if region.touches(change.region) => {
                let (bounds, new) = (&mut cached.node.bounds, scale.bounds(region, change.range));
                (bounds.min, bounds.max) = (bounds.min.min(new.min), bounds.max.max(new.max));
                cached.node.drift += f64::from(change.largest) * scale.height_unit;
                cached.stale_shape = true;
            }
            // The slopes at a texture's border come from the texels beyond it.
            Self::Light(lit) if region.grown(tree.side(id.level) / 32 + 1).touches(lit) => {
                cached.stale_surface = cached.surface.is_some();
            }
            _ => {}
        }
    }
}

/// What has happened since the oldest job in hand was started. A job's revision is the count at its start.
#[derive(Default)]
pub(super) struct EditLog {
    items: Vec<Staleness>,
    forgotten: usize,
}

impl EditLog {
    pub fn revision(&self) -> usize {
        self.forgotten + self.items.len()
    }

    pub fn add(&mut self, item: Staleness) {
        self.items.push(item);
    }

    pub fn since(&self, revision: usize) -> &[Staleness] {
        &self.items[revision - self.forgotten..]
    }

    /// Call only when no job is in hand.
    pub fn forget(&mut self) {
        self.forgotten = self.revision();
        self.items.clear();
    }
}
