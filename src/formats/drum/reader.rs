//! Reading a .drum file, or a part of it, into memory.

use glam::UVec2;

use super::contents::Contents;
use crate::formats::map::{Input, ReadOptions, Reading, Result, Sink};
use crate::terrain::Region;

pub(crate) fn open_in_parts(input: &Input, _: &ReadOptions) -> Result<Reading> {
    let contents = Contents::read(input)?;
    let input = input.clone();
    Ok(Reading::in_parts(contents.preamble.header(), move |sink| read(&contents, &input, sink)))
}

fn read(contents: &Contents, input: &Input, sink: &mut dyn Sink) -> Result<()> {
    let wanted = sink.wanted();
    for node in contents.tree.covering(wanted, 0) {
        let tile = contents.fetch(input, node)?;
        let mut heights = tile.heights(1)?;
        for (height, _) in heights.values_mut().iter_mut().zip(tile.voids()?).filter(|(_, void)| *void != 0) {
            *height = f32::NAN;
        }
        // Tiles share their borders, and a sink takes each sample once.
        let first = contents.tree.region(node).first;
        let width = tile.size.x as usize;
        let shared = UVec2::from(first.cmpgt(wanted.first));
        for (row, heights) in (first.y..).zip(heights.values_mut().chunks_mut(width)).skip(shared.y as usize)
        {
            sink.put(UVec2::new(first.x + shared.x, row), &mut heights[shared.x as usize..]);
        }
    }
    Ok(())
}

/// Checks the checksum of every entry and tile above full resolution.
pub(crate) fn verify_coarse_levels(input: &Input) -> Result<()> {
    let contents = Contents::read(input)?;
    let levels = 1..=contents.tree.root().level;
    let mut nodes =
        levels.flat_map(|level| contents.tree.covering(Region::whole(contents.tree.cells), level));
    nodes.try_for_each(|node| contents.fetch(input, node).map(drop))
}
