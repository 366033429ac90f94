//! Keeping unsaved edits on the disk as they are made, so that nothing has to run when the program is stopped.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use glam::UVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::journal::Journal;
use crate::app::console::notice;
use crate::app::edits_file::{EDITS_EXTENSION, Subject};
use crate::memory::MEGABYTE;
use crate::terrain::{Edit, EditSquare, Grid, Land, Source};

/// The default has no folder, and so touches no file.
#[derive(Default)]
pub(crate) struct Recovery {
    /// The first that can be written to is used.
    pub(super) folders: Vec<PathBuf>,
    command: String,
    /// The edits that the land was opened with, which the file leaves out.
    opened: FxHashMap<UVec2, Grid<Edit>>,
    /// This run's file.
    journal: Option<Journal>,
    /// A file of this size is replaced, and not appended to.
    max_bytes: u64,
    /// The land's revision when the file was last written, and the squares of edits that it then had.
    revision: u64,
    written: FxHashSet<Extent>,
    /// Files that earlier runs left for this map, the newest last.
    pub(super) offers: Vec<Journal>,
}

/// Where a square of edits lies, in samples.
#[derive(PartialEq, Eq, Hash)]
struct Extent {
    first: UVec2,
    size: UVec2,
}

impl Recovery {
    /// Looks for what earlier runs have left, and names on standard error any that is for another map.
    pub fn find(command: String, spare_folder: PathBuf) -> Self {
        let folders: Vec<_> = state_folder().into_iter().chain([spare_folder]).collect();
        let entries = folders.iter().flat_map(fs::read_dir).flatten().flatten();
        let files = entries
            .filter(|entry| entry.file_name().to_string_lossy().starts_with("unsaved-"))
            .map(|entry| entry.path());
        let mut files: Vec<_> = files
            .filter(|path| path.extension() == Some(EDITS_EXTENSION.as_ref()) && path.is_file())
            .collect();
        files.sort_by_cached_key(|path| path.metadata().and_then(|file| file.modified()).ok());
        let (offers, others): (Vec<_>, _) = files
            .into_iter()
            .filter_map(Journal::open)
            .partition(|journal| journal.subject.command == command);
        for Journal { path, subject, .. } in others {
            notice(format_args!(
                "{} holds unsaved edits; to restore them, run: {}",
                path.display(),
                subject.command
            ));
        }
        Self { folders, command, offers, ..Self::default() }
    }

    pub fn has_offer(&self) -> bool {
        !self.offers.is_empty()
    }

    pub(super) fn start(&mut self, land: &Land) {
        self.opened = land.edits(|square, _| (square.first, square.edits.clone())).into_iter().collect();
        self.revision = land.revision();
    }

    /// Brings the file up to date with the changes since the last call.
    pub(super) fn keep(&mut self, land: &Land) -> Result<()> {
        if land.revision() == self.revision {
            return Ok(());
        }
        let mut changed = self.squares_since(land, self.revision);
        let present = extents(land);
        let blank =
            |&Extent { first, size }| EditSquare { first, edits: Grid::from_fn(size, |_| Edit::default()) };
        changed.extend(self.written.difference(&present).map(blank));
        self.revision = land.revision();
        self.written = present;
        if let Some(journal) = &mut self.journal
            && journal.bytes() < self.max_bytes
            && journal.append(&changed).is_ok()
        {
            return Ok(());
        }
        self.start_afresh(land)
    }

    /// Writes every edit to a new file, and only then deletes the old one.
    pub(super) fn start_afresh(&mut self, land: &Land) -> Result<()> {
        let squares = self.squares_since(land, 0);
        let subject = Subject { size: land.cells() + 1, command: self.command.clone() };
        self.revision = land.revision();
        self.written = extents(land);
        let mut created = Err(anyhow!("there is no folder for them"));
        for folder in &self.folders {
            let create =
                || fs::create_dir_all(folder).and_then(|()| Journal::create(folder, &subject, &squares));
            created = created.or_else(|_| Ok(create()?));
        }
        // The old file may end in half a record, after which nothing could be read.
        self.max_bytes = 0;
        let journal = created.context("edits cannot be kept safe from a crash")?;
        self.delete();
        // Going over the same ground again and again must not fill the disk.
        self.max_bytes = 4 * journal.bytes() + 16 * MEGABYTE;
        self.journal = Some(journal);
        Ok(())
    }

    pub(super) fn delete(&mut self) {
        if let Some(journal) = self.journal.take() {
            journal.delete();
        }
    }

    /// The squares that changed after a revision, as edits of the land that was opened.
    fn squares_since(&self, land: &Land, revision: u64) -> Vec<EditSquare> {
        let rebased = |EditSquare { first, edits }: &EditSquare| {
            let from = |at| {
                self.opened
                    .get(first)
                    .map(|opened| opened[at])
                    .filter(|edit| !edit.is_none())
                    .map_or(edits[at].from, |edit| edit.to)
            };
            EditSquare {
                first: *first,
                edits: Grid::from_fn(edits.size(), |at| Edit { from: from(at), ..edits[at] }),
            }
        };
        land.edits(|square, changed| (changed > revision).then(|| rebased(square)))
            .into_iter()
            .flatten()
            .collect()
    }
}

fn extents(land: &Land) -> FxHashSet<Extent> {
    land.edits(|square, _| Extent { first: square.first, size: square.edits.size() }).into_iter().collect()
}

fn state_folder() -> Option<PathBuf> {
    dirs::state_dir().or_else(dirs::data_local_dir).map(|folder| folder.join("drumlin"))
}
