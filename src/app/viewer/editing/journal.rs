//! A recovery file: edits, appended as they are made.

use std::fs::{self, File, TryLockError};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use crate::app::edits_file::{EDITS_EXTENSION, EditsFile, Subject, write_squares};
use crate::terrain::EditSquare;

/// A recovery file. It is locked while it is open, which tells other runs that it is in use.
pub(super) struct Journal {
    pub path: PathBuf,
    pub subject: Subject,
    file: File,
}

impl Journal {
    /// Returns once the squares are on the disk.
    pub fn create(folder: &Path, subject: &Subject, squares: &[EditSquare]) -> io::Result<Self> {
        let mut file = tempfile::Builder::new()
            .prefix("unsaved-")
            .suffix(&format!(".{EDITS_EXTENSION}"))
            .tempfile_in(folder)?;
        // Some network file systems have no locks.
        let _ = file.as_file().lock();
        subject.write(&mut file)?;
        write_squares(&mut file, squares)?;
        file.as_file().sync_all()?;
        let (file, path) = file.keep()?;
        Ok(Self { path, subject: subject.clone(), file })
    }

    /// `None` if another run is using it, or it cannot be read.
    pub fn open(path: PathBuf) -> Option<Self> {
        let mut file = File::open(&path).ok()?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return None;
        }
        Some(Self { path, subject: Subject::read(&mut file).ok()?, file })
    }

    /// When this returns, only a power cut can lose the squares. The wait for the disk is left to a thread.
    pub fn append(&mut self, squares: &[EditSquare]) -> io::Result<()> {
        write_squares(&mut self.file, squares)?;
        let file = self.file.try_clone()?;
        std::thread::Builder::new().spawn(move || file.sync_data()).map(drop)
    }

    pub fn bytes(&self) -> u64 {
        self.file.metadata().map_or(0, |file| file.len())
    }

    /// The squares in the file, up to any record that was cut off.
    pub fn squares(&self) -> io::Result<Vec<EditSquare>> {
        (&self.file).rewind()?;
        Ok(EditsFile::read(&mut &self.file)?.squares)
    }

    pub fn delete(self) {
        // A file that stays is offered again, which does no harm.
        let _ = fs::remove_file(&self.path);
    }
}

#[cfg(test)]
mod tests {
    use glam::UVec2;

    use super::*;
    use crate::terrain::{Edit, Grid};

    fn square(to: f32) -> EditSquare {
        EditSquare {
            first: UVec2::new(32, 0),
            edits: Grid::from_fn(UVec2::new(2, 1), |_| Edit { from: 0.5, to }),
        }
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
        for (cut, height) in [(0, 3.0), (1, 2.0), (41, 1.0)] {
            let path = folder.path().join("copy");
            fs::write(&path, &stored[..stored.len() - cut]).unwrap();
            let copy = Journal::open(path).unwrap();
            assert_eq!(copy.subject, subject);
            assert_eq!(copy.squares().unwrap(), [square(height)]);
        }
    }
}
