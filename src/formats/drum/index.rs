//! What the index says about each node. Entries are read as they are wanted, so each has its own checksum.

use super::fields::{Fields, Record};
use crate::formats::map::{ReadError, Result};
use crate::terrain::HeightRange;

pub(super) const ENTRY_BYTES: u64 = 44;

pub(super) struct Entry {
    pub tile: Extent,
    pub summary: Summary,
}

/// Where a tile is in the file. All zero for a node that has none.
#[derive(Default)]
pub(super) struct Extent {
    pub offset: u64,
    pub length: u32,
    pub checksum: u32,
}

/// What a node's samples alone would not tell about the full-resolution surface.
#[derive(Clone, Copy)]
pub(super) struct Summary {
    pub range: HeightRange,
    /// How far that surface can be from the one at half the node's stride, at its stride, and at twice that.
    pub slacks: [f32; 3],
}

impl Entry {
    pub fn to_bytes(&self, number: u64) -> Vec<u8> {
        let mut record = Record::default();
        record.put([self.tile.offset.to_le_bytes()]);
        record.put([self.tile.length, self.tile.checksum, number as u32].map(u32::to_le_bytes));
        record.put_range(self.summary.range);
        record.put(self.summary.slacks.map(f32::to_le_bytes));
        record.with_checksum()
    }

    pub fn from_bytes(bytes: &[u8], number: u64) -> Result<Self> {
        let damaged = || ReadError::damaged("its index fails its checksum");
        let mut fields = Fields::checked(bytes).ok_or_else(damaged)?;
        let tile = Extent { offset: fields.u64()?, length: fields.u32()?, checksum: fields.u32()? };
        let is_in_place = fields.u32()? == number as u32;
        let summary =
            Summary { range: fields.range()?, slacks: [fields.f32()?, fields.f32()?, fields.f32()?] };
        let is_sound = is_in_place && summary.slacks.iter().all(|&slack| slack >= 0.0);
        is_sound.then_some(Self { tile, summary }).ok_or_else(damaged)
    }
}
