//! Which surface texture a node is drawn with: the coarsest that the view cannot tell from a finer one.

use super::asset::{AssetId, TEXELS};
use super::cache::Cache;
use crate::bake::Baker;
use crate::render::ModeContext;
use crate::terrain::{NodeId, Source, Tree};

/// The root has no ancestor, and may need few.
pub(super) const MIN_TEXELS: u32 = 64;
/// A leaf cannot be split, and a draped picture may have much in it.
const MAX_LEAF_TEXELS: u32 = 1024;

#[derive(Clone, Copy)]
pub(super) struct Texturing<'a> {
    tree: Tree,
    cell_width: f64,
    baker: &'a Baker,
    /// The texels to a cell beyond which a texture shows no more of the land's shape: a power of two.
    map_density: f64,
}

impl<'a> Texturing<'a> {
    /// `None` if the shading has no surface textures.
    pub fn new(context: &'a ModeContext, tree: Tree) -> Option<Self> {
        let baker = context.baker.as_ref()?;
        let map_density = (baker.map_density().ceil() as u32).min(MAX_LEAF_TEXELS).next_power_of_two().into();
        Some(Self { tree, cell_width: context.land.scale().cell_width(), baker, map_density })
    }

    /// What covers any node that has nothing better yet.
    pub fn last_resort(self) -> AssetId {
        AssetId::Surface(self.tree.root(), MIN_TEXELS)
    }

    /// The texture whose texels are at most this long in the world. `None` if that takes the node's children.
    pub fn surface(self, node: NodeId, texel: f64) -> Option<AssetId> {
        let side = f64::from(self.tree.side(node.level));
        let density = self.cell_width / texel;
        let imagery =
            if density > self.map_density { self.baker.imagery_density(self.tree.region(node)) } else { 0.0 };
        let wanted = side * density.min(self.map_density.max(imagery));
        let texels = (wanted.ceil() as u32).min(MAX_LEAF_TEXELS).next_power_of_two();
        if texels > TEXELS && node.level > 0 {
            return None;
        }
        let levels_up = (TEXELS / texels).max(1).ilog2().min(self.tree.root().level - node.level);
        Some(AssetId::Surface(node.ancestor(node.level + levels_up), (texels << levels_up).max(MIN_TEXELS)))
    }

    /// The best that has been built, of the node or an ancestor.
    pub fn at_hand(self, node: NodeId, cache: &Cache) -> Option<AssetId> {
        let ancestors = (node.level..=self.tree.root().level).map(|level| node.ancestor(level));
        let sizes = (MIN_TEXELS.ilog2()..=MAX_LEAF_TEXELS.ilog2()).rev().map(|bits| 1 << bits);
        let may_exist =
            |&(node, texels): &(NodeId, u32)| texels == TEXELS || node.level == 0 || node == self.tree.root();
        let surfaces =
            ancestors.flat_map(|node| sizes.clone().map(move |texels| (node, texels))).filter(may_exist);
        surfaces.map(|(node, texels)| AssetId::Surface(node, texels)).find(|&id| cache.get(id).is_some())
    }
}
