//! Keeping unsaved edits on the disk as they are made, so that nothing has to run when the program is stopped.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};

use super::history::History;
use super::journal;
use super::journal::{Journal, Square, Subject};
use crate::app::console::notice;
use crate::memory::MEGABYTE;
use crate::terrain::{Grid, Land, Region, Source};

pub(super) struct Recovery {
    /// The first that can be written to is used.
    folders: Vec<PathBuf>,
    subject: Subject,
    /// This run's file, and the size up to which it is appended to.
    journal: Option<(Journal, u64)>,
    /// Files that earlier runs left for this map, the newest last.
    pub offers: Vec<Journal>,
}

impl Recovery {
    /// Looks for what earlier runs have left, and names on standard error any that is for another map.
    pub fn new(land: &Land, command: String, spare_folder: PathBuf) -> Self {
        let own_folder = dirs::state_dir().or_else(dirs::data_local_dir).map(|folder| folder.join("drumlin"));
        let folders: Vec<_> = own_folder.into_iter().chain([spare_folder]).collect();
        let subject = Subject { size: land.cells() + 1, command };
        let files = folders.iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
        let mut files: Vec<_> = files
            .filter(|path| path.extension() == Some(journal::EXTENSION.as_ref()) && path.is_file())
            .collect();
        files.sort_by_cached_key(|path| path.metadata().and_then(|file| file.modified()).ok());
        let (offers, others): (Vec<_>, _) =
            files.into_iter().filter_map(Journal::open).partition(|journal| journal.subject == subject);
        for Journal { path, subject, .. } in others {
            notice(format_args!(
                "{} holds unsaved edits; to restore them, run: {}",
                path.display(),
                subject.command
            ));
        }
        Self { folders, subject, journal: None, offers }
    }

    /// Brings the file up to date with the changes since the last call.
    pub fn keep(&mut self, land: &Land, history: &mut History) -> Result<()> {
        let changed = history.take_changed(land);
        if !history.has_unsaved_edits() {
            self.delete();
        } else if !changed.is_empty() {
            let usable = self.journal.as_mut().filter(|(journal, most)| journal.bytes() < *most);
            let changed = read(land, &changed)?;
            if usable.is_none_or(|(journal, _)| journal.append(&changed).is_err()) {
                self.start_afresh(land, history)?;
            }
        }
        Ok(())
    }

    /// Writes every edit to a new file, and only then deletes the old one.
    pub fn start_afresh(&mut self, land: &Land, history: &History) -> Result<()> {
        let squares = read(land, &history.edited(land))?;
        let mut created = Err(anyhow!("there is no folder for them"));
        for folder in &self.folders {
            let create =
                || fs::create_dir_all(folder).and_then(|()| Journal::create(folder, &self.subject, &squares));
            created = created.or_else(|_| Ok(create()?));
        }
        // The old file may end in half a record, after which nothing could be read.
        self.journal.iter_mut().for_each(|(_, most)| *most = 0);
        let journal = created.context("edits are not being kept safe from a crash, so save often")?;
        self.delete();
        // Going over the same ground again and again must not fill the disk.
        let most = 4 * journal.bytes() + 16 * MEGABYTE;
        self.journal = Some((journal, most));
        Ok(())
    }

    pub fn delete(&mut self) {
        self.journal.take().into_iter().for_each(|(journal, _)| journal.delete());
    }
}

fn read(land: &Land, regions: &[Region]) -> Result<Vec<Square>> {
    let read = |&region: &Region| {
        let heights = land.samples(region, 1).map_err(anyhow::Error::from_boxed)?;
        let is_void = |at| land.is_void(region.first + at).unwrap_or(false);
        let heights = Grid::from_fn(heights.size(), |at| if is_void(at) { f32::NAN } else { heights[at] });
        Ok(Square { first: region.first, heights })
    };
    regions.iter().map(read).collect()
}
