//! Marking assets out of date. They stay drawable, and are made again only when they are next drawn.

use super::asset::AssetId;
use super::assets::{Asset, CachedAsset};
use crate::terrain::{Change, Region, Scale, Tree};

/// Something that has happened to the land.
#[derive(Clone, Copy)]
pub(super) enum Staleness {
    /// Its heights have changed, which drafts and meshes are made from.
    Heights(Change, Scale),
    /// Its light or colour has changed in a region, which surface textures show.
    Light(Region),
}

impl Staleness {
    /// Marks an asset, if this affects it.
    pub fn apply(self, tree: &Tree, id: AssetId, cached: &mut CachedAsset) {
        let region = tree.region(id.node());
        match (self, id) {
            (Self::Heights(change, scale), AssetId::Draft(_) | AssetId::Mesh(_))
                if region.touches(change.region) =>
            {
                // The node must not be culled by bounds that the ground has left.
                if let Asset::Draft(summary, _) = &mut cached.asset {
                    let changed = scale.bounds(region, change.range);
                    summary.bounds.min = summary.bounds.min.min(changed.min);
                    summary.bounds.max = summary.bounds.max.max(changed.max);
                }
                cached.drift += f64::from(change.largest) * scale.height_unit;
                cached.status.is_stale = true;
            }
            (Self::Light(lit), AssetId::Surface(..)) => {
                // The slopes at a texture's border come from the texels beyond it.
                let margin = tree.side(id.node().level) / 16 + 1;
                cached.status.is_stale |= region.grown(margin).touches(lit);
            }
            _ => {}
        }
    }
}
