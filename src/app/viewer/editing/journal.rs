//! A recovery file: edited heights, appended as they are made. `docs/command-line.md` gives its format.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use glam::UVec2;

use crate::terrain::Grid;

pub(super) const EXTENSION: &str = "drumlin-edits";
/// The last byte is the version.
const SIGNATURE: &[u8] = b"\x89EDITS\n\x01";

/// The map that the edits were made to.
#[derive(Clone, PartialEq)]
pub(super) struct Subject {
    pub size: UVec2,
    /// The command that opens it.
    pub command: String,
}

/// Stored heights, from the sample `first` on. Voids are NaN.
#[derive(Debug, PartialEq)]
pub(super) struct Square {
    pub first: UVec2,
    pub heights: Grid<f32>,
}

/// It is locked while it is open, which tells other runs that it is in use.
pub(super) struct Journal {
    pub path: PathBuf,
    pub subject: Subject,
    file: File,
}

impl Journal {
    /// Returns once the squares are on the disk.
    pub fn create(folder: &Path, subject: &Subject, squares: &[Square]) -> io::Result<Self> {
        let mut file = tempfile::Builder::new()
            .prefix("unsaved-")
            .suffix(&format!(".{EXTENSION}"))
            .tempfile_in(folder)?;
        // Some network file systems have no locks.
        let _ = file.as_file().lock();
        file.write_all(SIGNATURE)?;
        let size = subject.size.to_array().map(u32::to_le_bytes);
        write_record(&mut file, &[size.as_flattened(), subject.command.as_bytes()].concat())?;
        write_record(&mut file, &encode(squares))?;
        file.as_file().sync_all()?;
        let (file, path) = file.keep()?;
        Ok(Self { path, subject: subject.clone(), file })
    }

    /// `None` if another run is using it, or it cannot be read.
    pub fn open(path: PathBuf) -> Option<Self> {
        let mut file = File::open(&path).ok()?;
        let mut signature = [0; SIGNATURE.len()];
        if matches!(file.try_lock(), Err(TryLockError::WouldBlock))
            || file.read_exact(&mut signature).is_err()
        {
            return None;
        }
        let header = read_record(&mut file).filter(|_| signature == SIGNATURE)?;
        let mut fields = &header[..];
        let subject =
            Subject { size: read_pair(&mut fields)?, command: String::from_utf8_lossy(fields).into() };
        Some(Self { path, subject, file })
    }

    /// When this returns, only a power cut can lose the squares. The wait for the disk is left to a thread.
    pub fn append(&mut self, squares: &[Square]) -> io::Result<()> {
        write_record(&mut self.file, &encode(squares))?;
        let file = self.file.try_clone()?;
        std::thread::Builder::new().spawn(move || file.sync_data()).map(drop)
    }

    pub fn bytes(&self) -> u64 {
        self.file.metadata().map_or(0, |file| file.len())
    }

    /// The last version of each square. A record that was cut off, and any after it, are left out.
    pub fn squares(&self) -> io::Result<Vec<Square>> {
        let mut file = BufReader::new(&self.file);
        file.seek(SeekFrom::Start(SIGNATURE.len() as u64))?;
        let mut latest = HashMap::new();
        for record in std::iter::from_fn(|| read_record(&mut file)).skip(1) {
            let mut fields = &record[..];
            latest
                .extend(std::iter::from_fn(|| read_square(&mut fields)).map(|square| (square.first, square)));
        }
        Ok(latest.into_values().collect())
    }

    pub fn delete(self) {
        // One that stays is offered again, which does no harm.
        let _ = fs::remove_file(&self.path);
    }
}

fn encode(squares: &[Square]) -> Vec<u8> {
    let words = squares.iter().flat_map(|Square { first, heights }| {
        let place = [first.x, first.y, heights.size().x, heights.size().y];
        place.into_iter().chain(heights.values().iter().map(|height| height.to_bits()))
    });
    words.flat_map(u32::to_le_bytes).collect()
}

fn read_square(fields: &mut &[u8]) -> Option<Square> {
    let (first, size) = (read_pair(fields)?, read_pair(fields)?);
    let heights =
        (0..size.as_u64vec2().element_product()).map_while(|_| read_word(fields)).map(f32::from_bits);
    Some(Square { first, heights: Grid::new(size, heights.collect())? })
}

fn write_record(file: &mut impl Write, payload: &[u8]) -> io::Result<()> {
    let length = u32::try_from(payload.len()).map_err(io::Error::other)?;
    file.write_all([length, crc32fast::hash(payload)].map(u32::to_le_bytes).as_flattened())?;
    file.write_all(payload)
}

fn read_record(file: &mut impl Read) -> Option<Vec<u8>> {
    let ([length, checksum], mut payload) = (read_pair(file)?.to_array(), Vec::new());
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

#[cfg(test)]
mod tests {
    use super::*;

    fn square(height: f32) -> Square {
        Square { first: UVec2::new(32, 0), heights: Grid::from_fn(UVec2::new(2, 1), |_| height) }
    }

    #[test]
    fn version_1_is_read_up_to_a_record_that_was_cut_off_and_not_while_in_use() {
        let folder = tempfile::tempdir().unwrap();
        let subject = Subject { size: UVec2::new(34, 2), command: "drumlin a.raw".into() };
        let mut journal = Journal::create(folder.path(), &subject, &[square(1.0)]).unwrap();
        [2.0, 3.0].into_iter().for_each(|height| journal.append(&[square(height)]).unwrap());
        assert!(Journal::open(journal.path.clone()).is_none());

        let stored = include_bytes!("../../../../tests/formats/version_1.drumlin-edits");
        assert_eq!(fs::read(&journal.path).unwrap(), stored);
        for (cut, height) in [(0, 3.0), (1, 2.0), (33, 1.0)] {
            let path = folder.path().join("copy");
            fs::write(&path, &stored[..stored.len() - cut]).unwrap();
            let copy = Journal::open(path).unwrap();
            assert!(copy.subject == subject);
            assert_eq!(copy.squares().unwrap(), [square(height)]);
        }
    }
}
