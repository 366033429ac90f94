//! Which surface texture a node is drawn with: the coarsest that the view cannot tell from a finer one.

use super::asset::{AssetId, TEXELS};
use super::assets::Assets;
use crate::bake::Baker;
use crate::render::ModeContext;
use crate::terrain::{NodeId, Source, Tree};

/// The fewest texels on a texture's side. Only the root's can be so small: any other node shares an ancestor's instead.
pub(super) const MIN_TEXELS: u32 = 64;
/// The most texels on a side. Only a leaf's can be so large: it cannot be split, and a draped picture may have much in
/// it.
const MAX_LEAF_TEXELS: u32 = 1024;

#[derive(Clone, Copy)]
pub(super) struct Texturing<'a> {
    tree: Tree,
    cell_width: f64,
    baker: &'a Baker,
    /// The texels to a cell beyond which a texture shows no more of the land's shape: a power of two.
    map_density: f64,
}

/// What a node needs for its texels to be small enough.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SurfaceNeed {
    /// The shading has no surface textures.
    Nothing,
    /// This texture, which is the node's own or an ancestor's.
    Texture(AssetId),
    /// More texels than one texture has, so the node must be split.
    Split,
}

impl SurfaceNeed {
    pub fn texture(self) -> Option<AssetId> {
        match self {
            Self::Texture(id) => Some(id),
            Self::Nothing | Self::Split => None,
        }
    }
}

impl<'a> Texturing<'a> {
    /// `None` if the shading has no surface textures.
    pub fn new(context: &'a ModeContext, tree: Tree) -> Option<Self> {
        let baker = context.baker.as_ref()?;
        let map_density = (baker.map_density().ceil() as u32).min(MAX_LEAF_TEXELS).next_power_of_two().into();
        Some(Self { tree, cell_width: context.land.scale().cell_width(), baker, map_density })
    }

    /// The root's smallest texture, which covers any node that has nothing better yet.
    pub fn last_resort(self) -> AssetId {
        AssetId::Surface(self.tree.root(), MIN_TEXELS)
    }

    /// What a node needs, if a texel may be `texel_length` long in the world.
    pub fn need(self, node: NodeId, texel_length: f64) -> SurfaceNeed {
        let texels = self.texels_across(node, texel_length);
        if texels > TEXELS && node.level > 0 {
            return SurfaceNeed::Split;
        }
        // Each level up has twice the texels at the same density. Go up until the texture is of the usual size.
        let levels_up = (TEXELS / texels).max(1).ilog2().min(self.tree.root().level - node.level);
        let owner = node.ancestor(node.level + levels_up);
        SurfaceNeed::Texture(AssetId::Surface(owner, (texels << levels_up).max(MIN_TEXELS)))
    }

    /// The texels that a node needs along its side: a power of two, and no more than there is detail to fill.
    #[inline(always)]
    fn texels_across(self, node: NodeId, texel_length: f64) -> u32 {
        let cells = f64::from(self.tree.side(node.level));
        let wanted_density = self.cell_width / texel_length;
        let imagery_density = if wanted_density > self.map_density {
            self.baker.imagery_density(self.tree.region(node))
        } else {
            0.0
        };
        let density = wanted_density.min(self.map_density.max(imagery_density));
        ((cells * density).ceil() as u32).min(MAX_LEAF_TEXELS).next_power_of_two()
    }

    /// The largest texture that has been built for the node, or else for its nearest ancestor that has one.
    pub fn at_hand(self, node: NodeId, assets: &Assets) -> Option<AssetId> {
        let root = self.tree.root();
        for level in node.level..=root.level {
            let owner = node.ancestor(level);
            let may_have_any_size = level == 0 || owner == root;
            for bits in (MIN_TEXELS.ilog2()..=MAX_LEAF_TEXELS.ilog2()).rev() {
                let texels = 1 << bits;
                let id = AssetId::Surface(owner, texels);
                if (texels == TEXELS || may_have_any_size) && assets.get(id).is_some() {
                    return Some(id);
                }
            }
        }
        None
    }
}
