//! Finding a node's entry and tile in a file, and trusting neither until its checksum holds.

use std::io::Read;

use super::index::{ENTRY_BYTES, Entry};
use super::layout::{entry_count, entry_number, tile_tree};
use super::preamble::Preamble;
use super::tile::StoredTile;
use crate::formats::map::{Input, ReadError, Result};
use crate::terrain::{NodeId, Tree};

/// Several times what a tile of random bits takes.
const MAX_TILE_BYTES: u32 = 1 << 20;

pub(super) struct Contents {
    pub preamble: Preamble,
    pub tree: Tree,
    index_offset: u64,
}

impl Contents {
    /// Reads the preamble alone.
    pub fn read(input: &Input) -> Result<Self> {
        let (preamble, index_offset) = Preamble::read(input)?;
        let tree = tile_tree(preamble.size);
        let needed = preamble.file_length.max(index_offset + entry_count(tree) * ENTRY_BYTES);
        if input.length < needed {
            return Err(ReadError::damaged(format_args!("it has {} of its {needed} bytes", input.length)));
        }
        Ok(Self { preamble, tree, index_offset })
    }

    pub fn entry(&self, input: &Input, node: NodeId) -> Result<Entry> {
        let number = entry_number(self.tree, node);
        let bytes: [u8; ENTRY_BYTES as usize] = input.at(self.index_offset + number * ENTRY_BYTES).field()?;
        Entry::from_bytes(&bytes, number)
    }

    pub fn fetch(&self, input: &Input, node: NodeId) -> Result<StoredTile> {
        let extent = self.entry(input, node)?.tile;
        let mut bytes = vec![0; extent.length.min(MAX_TILE_BYTES) as usize];
        input.at(extent.offset).read_exact(&mut bytes)?;
        if crc32fast::hash(&bytes) == extent.checksum {
            let Preamble { version, coding, .. } = self.preamble;
            return Ok(StoredTile { bytes, size: self.tree.sampling(node).size(), version, coding });
        }
        let [column, row] = self.tree.region(node).first.to_array();
        Err(ReadError::damaged(format_args!("the tile at column {column}, row {row} fails its checksum")))
    }
}
