//! The .drumlin-edits format: a land's edits without the land. `docs/drum.md` specifies it.

use std::io::{self, BufReader, Read, Write};

use glam::UVec2;
use rustc_hash::FxHashMap;

use crate::terrain::{Edit, EditSquare, Grid};

pub(super) const EDITS_EXTENSION: &str = "drumlin-edits";
/// The last byte is the version.
const SIGNATURE: &[u8] = b"\x89EDITS\n\x01";
/// Keeps a record far below the 4 GB that its length can give.
const SQUARES_IN_RECORD: usize = 1 << 16;

/// The map that the edits were made to.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Subject {
    pub size: UVec2,
    /// The command that opens it.
    pub command: String,
}

pub(super) struct EditsFile {
    pub subject: Subject,
    /// The last version of each square.
    pub squares: Vec<EditSquare>,
    /// False if a record was damaged or cut off. That one and any after it are left out.
    pub is_whole: bool,
}

impl Subject {
    /// Reads the start of a file.
    pub fn read(file: &mut impl Read) -> io::Result<Self> {
        Self::decode(file).ok_or_else(|| io::Error::other("this is not a .drumlin-edits file of version 1"))
    }

    fn decode(file: &mut impl Read) -> Option<Self> {
        let mut signature = [0; SIGNATURE.len()];
        file.read_exact(&mut signature).ok()?;
        if signature != SIGNATURE {
            return None;
        }
        let mut fields = &read_record(file)?[..];
        Some(Self { size: read_pair(&mut fields)?, command: String::from_utf8_lossy(fields).into() })
    }

    /// Starts a file, to which squares can then be added.
    pub fn write(&self, file: &mut impl Write) -> io::Result<()> {
        file.write_all(SIGNATURE)?;
        write_record(
            file,
            &[self.size.to_array().map(u32::to_le_bytes).as_flattened(), self.command.as_bytes()].concat(),
        )
    }
}

impl EditsFile {
    pub fn read(file: &mut impl Read) -> io::Result<Self> {
        let mut file = BufReader::new(file);
        let subject = Subject::read(&mut file)?;
        let mut latest = FxHashMap::default();
        let mut is_whole = true;
        while is_whole && !io::BufRead::fill_buf(&mut file)?.is_empty() {
            let squares = read_record(&mut file).and_then(|record| decode(&record, subject.size));
            is_whole = squares.is_some();
            latest.extend(squares.into_iter().flatten().map(|square| (square.first, square)));
        }
        Ok(Self { subject, squares: latest.into_values().collect(), is_whole })
    }
}

pub(super) fn write_squares(file: &mut impl Write, squares: &[EditSquare]) -> io::Result<()> {
    squares.chunks(SQUARES_IN_RECORD).try_for_each(|squares| {
        let words = squares.iter().flat_map(|EditSquare { first, edits }| {
            let heights = edits.values().iter().flat_map(|edit| [edit.from, edit.to].map(f32::to_bits));
            [first.x, first.y, edits.size().x, edits.size().y].into_iter().chain(heights)
        });
        write_record(file, &Vec::from_iter(words.flat_map(u32::to_le_bytes)))
    })
}

fn decode(mut fields: &[u8], map_size: UVec2) -> Option<Vec<EditSquare>> {
    let mut squares = Vec::new();
    while !fields.is_empty() {
        let first = read_pair(&mut fields)?;
        let size = read_pair(&mut fields)?;
        let is_on_map = size.min_element() > 0 && size.cmple(map_size.saturating_sub(first)).all();
        if !is_on_map {
            return None;
        }
        let pairs = (0..size.as_u64vec2().element_product()).map_while(|_| read_pair(&mut fields));
        let edits = pairs.map(|bits| Edit { from: f32::from_bits(bits.x), to: f32::from_bits(bits.y) });
        squares.push(EditSquare { first, edits: Grid::new(size, edits.collect())? });
    }
    Some(squares)
}

fn write_record(file: &mut impl Write, payload: &[u8]) -> io::Result<()> {
    let length = u32::try_from(payload.len()).map_err(io::Error::other)?;
    file.write_all([length, crc32fast::hash(payload)].map(u32::to_le_bytes).as_flattened())?;
    file.write_all(payload)
}

fn read_record(file: &mut impl Read) -> Option<Vec<u8>> {
    let [length, checksum] = read_pair(file)?.to_array();
    let mut payload = Vec::new();
    file.take(length.into()).read_to_end(&mut payload).ok()?;
    (payload.len() == length as usize && crc32fast::hash(&payload) == checksum).then_some(payload)
}

fn read_pair(file: &mut impl Read) -> Option<UVec2> {
    Some(UVec2::new(read_word(file)?, read_word(file)?))
}

fn read_word(file: &mut impl Read) -> Option<u32> {
    let mut bytes = [0; 4];
    file.read_exact(&mut bytes).ok().map(|()| u32::from_le_bytes(bytes))
}
