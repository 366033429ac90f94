//! Keeping a coarse copy of streamed land up to date, for the modes that need a whole map.

use web_time::Instant;

use crate::pool::{Pool, Task};
use crate::terrain::{
    FallbackLand, Land, Region, Source, SourceError, TileFailure, Wait, read_overview, read_overview_part,
};

pub(super) struct Overview {
    /// In memory.
    pub copy: Land,
    /// The revision of the streamed land whose changes have been noted.
    revision: u64,
    stale: Option<Region>,
    reading: Option<Task<Result<Unread, SourceError>>>,
    unread: Unread,
}

/// A region in which coarser land stands in for some tiles, and why.
type Unread = Option<(Region, TileFailure)>;

impl Overview {
    pub fn read(land: &Land) -> Result<Self, SourceError> {
        let revision = land.revision();
        let fallback = FallbackLand::new(land);
        let copy = Land::from(read_overview(&fallback)?).with_geography(land.geography().clone());
        let unread = fallback.failure().map(|failure| (Region::whole(land.cells()), failure.clone()));
        Ok(Self { copy, revision, stale: None, reading: None, unread })
    }

    pub fn failure(&self) -> Option<&TileFailure> {
        self.unread.as_ref().map(|(_, failure)| failure)
    }

    /// Reads what has changed or failed, on a worker. False until the copy has it.
    pub fn update(&mut self, land: &Land, pool: &Pool, wait: Wait) -> Result<bool, SourceError> {
        let (changes, must_wait);
        (changes, self.revision) = land.changes_since(self.revision);
        must_wait = wait == Wait::ForDetail;
        self.stale = changes.iter().map(|change| change.region).chain(self.stale).reduce(Region::union);
        self.collect(must_wait)?;
        self.failure().filter(|_| must_wait).inspect(|failure| failure.expire());
        let is_due =
            self.stale.is_some() || self.failure().is_some_and(|failure| failure.is_due(Instant::now()));
        let wanted = self.unread.iter().map(|&(region, _)| region).chain(self.stale).reduce(Region::union);
        if let Some(region) = wanted.filter(|_| is_due && self.reading.is_none()) {
            let fallback = FallbackLand::new(land);
            let copy = self.copy.clone();
            self.stale = None;
            self.reading = Some(pool.spawn(move || {
                let (first, heights) = read_overview_part(&fallback, region)?;
                copy.overwrite(first, &heights)?;
                Ok(fallback.failure().map(|failure| (region, failure.clone())))
            }));
            self.collect(must_wait)?;
        }
        Ok(self.reading.is_none())
    }

    fn collect(&mut self, block: bool) -> Result<(), SourceError> {
        if let Some(unread) = self.reading.as_ref().and_then(|task| task.take(block)) {
            self.reading = None;
            self.unread = unread?;
        }
        Ok(())
    }
}
