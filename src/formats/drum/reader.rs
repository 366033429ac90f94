//! Reading a .drum file, or a part of it, into memory.

use glam::UVec2;

use super::contents::Contents;
use crate::formats::map::{Assembler, Header, Heightmap, Input, ReadOptions, Result};
use crate::terrain::Region;

pub(crate) fn describe(input: &Input, _: &mut ReadOptions) -> Result<Header> {
    Ok(Contents::read(input)?.preamble.header())
}

pub(crate) fn read_drum(input: &Input, options: &ReadOptions) -> Result<Heightmap> {
    let contents = Contents::read(input)?;
    let mut assembler = Assembler::new(contents.preamble.header(), options)?;
    let wanted = assembler.wanted();
    for node in contents.tree.covering(wanted, 0) {
        let mut tile = contents.decode(&contents.fetch(input, node)?, node)?;
        for (height, _) in tile.heights.values_mut().iter_mut().zip(tile.voids).filter(|(_, void)| *void != 0)
        {
            *height = f32::NAN;
        }
        // Tiles share their borders, and the assembler takes each sample once.
        let (first, width) = (contents.tree.region(node).first, tile.heights.size().x as usize);
        let shared = UVec2::from(first.cmpgt(wanted.first));
        for (row, heights) in
            (first.y..).zip(tile.heights.values_mut().chunks_mut(width)).skip(shared.y as usize)
        {
            assembler.put(UVec2::new(first.x + shared.x, row), &mut heights[shared.x as usize..]);
        }
    }
    Ok(assembler.finish())
}

/// Checks the checksum of every entry and tile above full resolution.
pub(crate) fn verify_coarse_levels(input: &Input) -> Result<()> {
    let contents = Contents::read(input)?;
    let levels = 1..=contents.tree.root().level;
    let mut nodes =
        levels.flat_map(|level| contents.tree.covering(Region::whole(contents.tree.cells), level));
    nodes.try_for_each(|node| contents.fetch(input, node).map(drop))
}
