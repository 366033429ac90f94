//! The blocks of `tiles` and `geomip` that a gap cuts. Each in view has a list of triangles of its own.

use glam::UVec2;

use crate::gl::Usage;
use crate::lod::SeenBlock;
use crate::mesh::{Cutter, OutlineEdge};
use crate::render::{ModeContext, RenderError, TriangleList};
use crate::terrain::Region;

#[derive(Default)]
pub(super) struct CutBlocks(Vec<CutBlock>);

struct CutBlock {
    /// The block, with the level and the stitching that the list was made for.
    block: SeenBlock,
    triangles: TriangleList,
    outline: Vec<OutlineEdge>,
}

impl CutBlock {
    fn serves(&self, other: &SeenBlock) -> bool {
        self.block.at == other.at && self.block.level == other.level && self.block.stitched == other.stitched
    }
}

impl CutBlocks {
    /// Makes the lists that the blocks in view lack, and frees the others. `whole` gives all of a block's triangles,
    /// and `sample` the sample of the map at which one of its vertices lies.
    pub fn update(
        &mut self,
        context: &ModeContext,
        seen: &[SeenBlock],
        whole: impl Fn(&SeenBlock) -> Vec<[u16; 3]>,
        sample: impl Fn(&SeenBlock, u16) -> UVec2,
    ) -> Result<(), RenderError> {
        let terrain = context.terrain()?;
        let Some(cutter) = Cutter::of_map(&terrain) else { return Ok(()) };
        self.0.retain(|cut| seen.iter().any(|block| cut.serves(block)));
        for block in seen {
            if block.is_cut() && self.triangles(block).is_none() {
                let mut kept = whole(block);
                let mut outline = Vec::new();
                kept.retain(|corners| {
                    cutter.keeps(corners.map(|vertex| sample(block, vertex)), &mut outline)
                });
                let triangles =
                    TriangleList::new(&context.gpu, &kept, context.settings.shade, Usage::Static)?;
                self.0.push(CutBlock { block: *block, triangles, outline });
            }
        }
        Ok(())
    }

    /// `None` if no gap cuts the block.
    pub fn triangles(&self, block: &SeenBlock) -> Option<&TriangleList> {
        self.0.iter().find(|cut| cut.serves(block)).map(|cut| &cut.triangles)
    }

    pub fn add_outline(&self, outline: &mut Vec<OutlineEdge>) {
        outline.extend(self.0.iter().flat_map(|cut| &cut.outline));
    }

    /// Forgets the blocks whose heights have changed.
    pub fn invalidate(&mut self, changed: Region) {
        self.0.retain(|cut| !cut.block.region.touches(changed));
    }
}
