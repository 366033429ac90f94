//! Keeping a coarse copy of streamed land up to date, for the modes that need a whole map.

use crate::jobs::{Progress, Schedule, SingleJob};
use crate::pyramid::{Request, SourceError};
use crate::terrain::{Land, LandReader, Region, Terrain, read_overview, read_overview_part};

pub(super) struct Overview {
    /// Land in memory.
    pub copy: Land,
    /// The revision of the streamed land whose changes have been noted.
    revision: u64,
    /// Whether the copy was first read with stand-ins. Its gaps, and all that a mode found out from it at the start,
    /// may then be wrong, so it is to be replaced and not just corrected.
    is_provisional: bool,
    /// It gives a new copy if it has one.
    job: SingleJob<Option<Terrain>>,
}

/// What an update did to the copy.
#[derive(PartialEq)]
pub(super) enum CopyUpdate {
    /// Any change was an edit to it.
    Kept,
    /// Whatever was built from the old one must be built again.
    Replaced,
}

impl Overview {
    pub fn read(land: &Land) -> Result<Self, SourceError> {
        let revision = land.revision();
        let request = Request::default();
        let terrain = read_overview(&LandReader::new(land, &request))?;
        Ok(Self {
            copy: Land::from(terrain).with_geography(land.geography().clone()),
            revision,
            is_provisional: request.failure().is_some(),
            job: SingleJob::after_first_run(land, request.failure().cloned()),
        })
    }

    pub fn progress(&self) -> Progress {
        self.job.progress()
    }

    /// Has what has changed or failed read again.
    pub fn update(&mut self, schedule: &Schedule, land: &Land) -> Result<CopyUpdate, SourceError> {
        let (changes, revision) = land.changes_since(self.revision);
        self.revision = revision;
        for change in changes {
            self.job.invalidate(change.region);
        }

        let copy = self.copy.clone();
        let is_provisional = self.is_provisional;
        let read = move |region: Region, land: &LandReader| {
            let (first, heights) = read_overview_part(land, region)?;
            copy.overwrite(first, &heights)?;
            let can_replace = is_provisional && land.request.failure().is_none();
            can_replace.then(|| read_overview(land)).transpose()
        };
        match self.job.update(schedule, land, read)?.flatten() {
            Some(terrain) if self.job.progress().failure.is_none() => {
                self.copy = Land::from(terrain).with_geography(land.geography().clone());
                self.is_provisional = false;
                Ok(CopyUpdate::Replaced)
            }
            _ => Ok(CopyUpdate::Kept),
        }
    }
}
