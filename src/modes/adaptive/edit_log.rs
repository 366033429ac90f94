//! Marking assets out of date. They stay drawable, and are made again only when they are next drawn.

use super::asset::AssetId;
use super::cache::{Asset, CachedAsset};
use crate::terrain::{Change, Region, Scale, Tree};

#[derive(Clone, Copy)]
pub(super) enum Staleness {
    Heights(Change, Scale),
    Light(Region),
}

impl Staleness {
    pub fn apply(self, tree: &Tree, id: AssetId, cached: &mut CachedAsset) {
        let region = tree.region(id.node());
        let side = tree.side(id.node().level);
        match (self, id) {
            (Self::Heights(change, scale), AssetId::Draft(_) | AssetId::Mesh(_))
                if region.touches(change.region) =>
            {
                if let Asset::Draft(summary, _) = &mut cached.asset {
                    let bounds = &mut summary.bounds;
                    let new = scale.bounds(region, change.range);
                    bounds.min = bounds.min.min(new.min);
                    bounds.max = bounds.max.max(new.max);
                }
                cached.drift += f64::from(change.largest) * scale.height_unit;
                cached.is_stale = true;
            }
            // The slopes at a texture's border come from the texels beyond it.
            (Self::Light(lit), AssetId::Surface(..)) if region.grown(side / 16 + 1).touches(lit) => {
                cached.is_stale = true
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
