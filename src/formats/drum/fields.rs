//! Little-endian fields, and the checksum that ends a record of them.

use crate::formats::map::{ReadError, Result};
use crate::terrain::HeightRange;

/// The fields that are yet to be read.
pub(super) struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    /// The fields of a record, if it ends with their checksum.
    pub fn checked(record: &'a [u8]) -> Option<Self> {
        let (fields, checksum) = record.split_last_chunk()?;
        (crc32fast::hash(fields) == u32::from_le_bytes(*checksum)).then_some(Self(fields))
    }

    pub fn next<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (field, rest) = self.0.split_first_chunk().ok_or_else(too_short)?;
        self.0 = rest;
        Ok(*field)
    }

    pub fn u8(&mut self) -> Result<u8> {
        self.next().map(u8::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.next().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Result<u64> {
        self.next().map(u64::from_le_bytes)
    }

    pub fn f32(&mut self) -> Result<f32> {
        self.next().map(f32::from_le_bytes)
    }

    pub fn f64(&mut self) -> Result<f64> {
        self.next().map(f64::from_le_bytes)
    }

    pub fn range(&mut self) -> Result<HeightRange> {
        let range = HeightRange { low: self.f32()?, high: self.f32()? };
        let is_sound = range.low <= range.high && range.low.is_finite() && range.high.is_finite();
        is_sound.then_some(range).ok_or_else(|| ReadError::damaged("it has a range that holds no heights"))
    }

    pub fn weights<const N: usize>(&mut self) -> Result<[i16; N]> {
        let mut weights = [0; N];
        for weight in &mut weights {
            *weight = i16::from_le_bytes(self.next()?);
        }
        Ok(weights)
    }

    /// A list of bytes.
    pub fn bytes(&mut self) -> Result<&'a [u8]> {
        Ok(self.list::<1>()?.as_flattened())
    }

    /// A count, and then as many items of `N` bytes.
    pub fn list<const N: usize>(&mut self) -> Result<&'a [[u8; N]]> {
        let count = self.u32()? as usize;
        let items = self.0.as_chunks().0.get(..count).ok_or_else(too_short)?;
        self.0 = &self.0[count * N..];
        Ok(items)
    }
}

fn too_short() -> ReadError {
    ReadError::damaged("a record is too short")
}

/// Fields that are being written.
#[derive(Default)]
pub(super) struct Record(pub Vec<u8>);

impl Record {
    pub fn put<const N: usize>(&mut self, fields: impl IntoIterator<Item = [u8; N]>) {
        self.0.extend(fields.into_iter().flatten());
    }

    pub fn put_range(&mut self, HeightRange { low, high }: HeightRange) {
        self.put([low, high].map(f32::to_le_bytes));
    }

    pub fn put_list<const N: usize>(&mut self, items: impl ExactSizeIterator<Item = [u8; N]>) {
        self.put([(items.len() as u32).to_le_bytes()]);
        self.put(items);
    }

    pub fn put_bytes(&mut self, bytes: &[u8]) {
        self.put_list(bytes.iter().map(|&byte| [byte]));
    }

    pub fn with_checksum(mut self) -> Vec<u8> {
        self.put([crc32fast::hash(&self.0).to_le_bytes()]);
        self.0
    }
}
