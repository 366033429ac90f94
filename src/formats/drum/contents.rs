//! Finding a node's entry and tile in a file, and trusting neither until its checksum holds.

use std::io::Read;

use super::index::{ENTRY_BYTES, Entry};
use super::layout::{Layout, Node};
use super::preamble::Preamble;
use super::tile::{self, Tile};
use crate::formats::error::{ReadError, Result};
use crate::formats::input::Input;

/// Several times what a tile of random bits takes.
const MOST_TILE_BYTES: u32 = 1 << 20;

pub(super) struct Contents {
    pub preamble: Preamble,
    pub layout: Layout,
    index_offset: u64,
}

impl Contents {
    /// Reads the preamble alone.
    pub fn read(input: &Input) -> Result<Self> {
        let (preamble, index_offset) = Preamble::read(input)?;
        let layout = Layout { cells: preamble.size - 1 };
        let needed = preamble.file_length.max(index_offset + layout.node_count() * ENTRY_BYTES);
        if input.length < needed {
            return Err(ReadError::damaged(format_args!("it has {} of its {needed} bytes", input.length)));
        }
        Ok(Self { preamble, layout, index_offset })
    }

    pub fn entry(&self, input: &Input, node: Node) -> Result<Entry> {
        let number = self.layout.number(node);
        let bytes: [u8; ENTRY_BYTES as usize] = input.at(self.index_offset + number * ENTRY_BYTES).field()?;
        Entry::from_bytes(&bytes, number)
    }

    /// The bytes of a node's tile, for [`Self::decode`].
    pub fn fetch(&self, input: &Input, node: Node) -> Result<Vec<u8>> {
        let extent = self.entry(input, node)?.tile;
        let mut bytes = vec![0; extent.length.min(MOST_TILE_BYTES) as usize];
        input.at(extent.offset).read_exact(&mut bytes)?;
        if crc32fast::hash(&bytes) == extent.checksum {
            return Ok(bytes);
        }
        let [column, row] = self.layout.region(node).first.to_array();
        Err(ReadError::damaged(format_args!("the tile at column {column}, row {row} fails its checksum")))
    }

    pub fn decode(&self, bytes: &[u8], node: Node) -> Result<Tile> {
        tile::decode(bytes, self.layout.size(node), self.preamble.coding)
    }
}
