//! The one pyramid of tiles, for heights and for pictures.
//!
//! | A tile is | When | Whoever asks for it |
//! |---|---|---|
//! | pending | one thread is reading it, with no lock held | waits for that thread |
//! | ready | it is in the cache | has it at once |
//! | absent | its source has no such tile | gets one made from its parent, which is then kept as ready |
//! | failed | its read failed, until the back-off ends | gets the failure, or a stand-in made from its parent |
//!
//! Each level is read for itself, so a coarse tile need not be a thinning of the finer ones.

mod attempts;
mod failure;
mod request;
#[cfg(test)]
mod tests;

use std::hash::Hash;
use std::sync::{Condvar, Mutex, RwLock};

use rustc_hash::FxHashMap;
use web_time::Instant;

pub(crate) use self::attempts::{Attempt, Attempts};
pub(crate) use self::failure::Subject;
pub use self::failure::{SourceError, TileFailure};
pub use self::request::Request;
use crate::cache::{Cache, Footprint};
use crate::lock::unpoisoned;
use crate::queue::SLOW_READ;
use crate::terrain::Region;

/// Where a pyramid's tiles come from.
pub(crate) trait TileSource<Id, Tile> {
    fn subject(&self, id: Id) -> Subject;

    /// Whether a read may wait for something other than the processor.
    fn may_wait(&self) -> bool;

    /// `None` if the tile is absent.
    fn read(&self, id: Id, request: &Request) -> Result<Option<Tile>, SourceError>;

    /// The coarser tile that can stand in for this one.
    fn parent(&self, id: Id) -> Option<Id>;

    /// Makes a tile from its parent, or from nothing if it has none.
    fn stand_in(&self, id: Id, parent: Option<&Tile>) -> Tile;

    /// Applies the user's edits to a new tile. No [`Pyramid::change_ready`] comes between this and its being ready.
    fn apply_edits(&self, _tile: &mut Tile) {}

    fn bytes(&self, tile: &Tile) -> u64;
}

pub(crate) struct Pyramid<Id, Tile> {
    max_bytes: u64,
    ready: RwLock<Cache<Id, Tile>>,
    pending: Mutex<FxHashMap<Id, Pending>>,
    read_ended: Condvar,
    attempts: Attempts<Id>,
}

/// A read that is under way.
struct Pending {
    since: Instant,
    /// Whether the tile's region has been invalidated since. Then neither the tile nor its failure is kept.
    is_outdated: bool,
}

impl<Id: Copy + Eq + Hash, Tile> Pyramid<Id, Tile> {
    pub fn new(max_bytes: u64) -> Self {
        Self {
            max_bytes,
            ready: RwLock::default(),
            pending: Mutex::default(),
            read_ended: Condvar::new(),
            attempts: Attempts::default(),
        }
    }

    /// Asks about a tile if it is ready. Edits wait while `ask` runs, so it must be quick.
    pub fn with_ready<T>(&self, id: Id, ask: impl FnOnce(&Tile) -> T) -> Option<T> {
        unpoisoned(self.ready.read()).touch(id).map(ask)
    }

    /// Asks about a tile, after reading it if need be.
    pub fn with_tile<T>(
        &self,
        source: &impl TileSource<Id, Tile>,
        id: Id,
        request: &Request,
        mut ask: impl FnMut(&Tile) -> T,
    ) -> Result<T, TileFailure> {
        loop {
            if let Some(answer) = self.with_ready(id, &mut ask) {
                return Ok(answer);
            }
            match self.claim(id) {
                Ok(_claim) => {
                    // Another thread may have finished the tile just before the claim.
                    let answer = self.with_ready(id, &mut ask);
                    return answer.map_or_else(|| self.read(source, id, request, &mut ask), Ok);
                }
                Err(_) if request.is_cancelled() => return Err(TileFailure::cancelled(source.subject(id))),
                Err(since) => request.during_read(source.may_wait(), since, || self.await_read(id, request)),
            }
        }
    }

    /// As [`with_tile`](Self::with_tile), but with a stand-in for a tile that fails. The request notes the failure.
    pub fn with_tile_or_stand_in<T>(
        &self,
        source: &impl TileSource<Id, Tile>,
        id: Id,
        request: &Request,
        ask: &mut dyn FnMut(&Tile) -> T,
    ) -> T {
        self.with_tile(source, id, request, &mut *ask).unwrap_or_else(|failure| {
            request.note(failure);
            let mut from_parent = |parent: &Tile| source.stand_in(id, Some(parent));
            let mut tile = match source.parent(id) {
                Some(parent) => self.with_tile_or_stand_in(source, parent, request, &mut from_parent),
                None => source.stand_in(id, None),
            };
            source.apply_edits(&mut tile);
            ask(&tile)
        })
    }

    pub fn has_ready(&self, is_wanted: impl Fn(Id) -> bool) -> bool {
        unpoisoned(self.ready.read()).iter().any(|(id, _)| is_wanted(id))
    }

    /// Whether asking for a tile now would have to wait for a read.
    pub fn needs_reading(&self, id: Id) -> bool {
        self.with_ready(id, |_| ()).is_none() && !self.attempts.is_backing_off(&id)
    }

    /// No tile is looked at or added while `change` runs.
    pub fn change_ready(&self, change: impl FnOnce(&mut Cache<Id, Tile>)) {
        let mut ready = unpoisoned(self.ready.write());
        change(&mut ready);
    }

    /// Forgets all that was read of a region, and any failure there.
    pub fn invalidate(&self, source: &impl TileSource<Id, Tile>, region: Region) {
        let is_there = |id| source.subject(id).region().touches(region);
        let mut ready = unpoisoned(self.ready.write());
        ready.remove_if(is_there);
        for (&id, read) in unpoisoned(self.pending.lock()).iter_mut() {
            read.is_outdated |= is_there(id);
        }
        self.attempts.forget_failures(region);
    }

    /// Makes a tile pending. If it is already, the error says since when.
    fn claim(&self, id: Id) -> Result<Claim<'_, Id, Tile>, Instant> {
        let mut pending = unpoisoned(self.pending.lock());
        if let Some(read) = pending.get(&id) {
            return Err(read.since);
        }
        pending.insert(id, Pending { since: Instant::now(), is_outdated: false });
        Ok(Claim { pyramid: self, id })
    }

    /// Waits for another thread's read, and looks now and then at whether the tile is still wanted.
    fn await_read(&self, id: Id, request: &Request) {
        let mut pending = unpoisoned(self.pending.lock());
        while pending.contains_key(&id) && !request.is_cancelled() {
            pending = unpoisoned(self.read_ended.wait_timeout(pending, SLOW_READ)).0;
        }
    }

    fn read<T>(
        &self,
        source: &impl TileSource<Id, Tile>,
        id: Id,
        request: &Request,
        ask: &mut dyn FnMut(&Tile) -> T,
    ) -> Result<T, TileFailure> {
        let outcome = self.read_or_derive(source, id, request);
        // No invalidation can come between this lock and the tile's being ready.
        let mut ready = unpoisoned(self.ready.write());
        let is_outdated = unpoisoned(self.pending.lock())[&id].is_outdated;
        if is_outdated {
            self.attempts.forget_failure_of(&id);
        }
        let mut tile = outcome?;
        source.apply_edits(&mut tile);
        let answer = ask(&tile);
        if !is_outdated {
            let bytes = source.bytes(&tile);
            ready.evict_until(|held| held.cpu + bytes <= self.max_bytes);
            ready.insert(id, tile, Footprint::on_cpu(bytes));
        }
        Ok(answer)
    }

    /// The source's tile, or if that is absent, one made from its parent.
    fn read_or_derive(
        &self,
        source: &impl TileSource<Id, Tile>,
        id: Id,
        request: &Request,
    ) -> Result<Tile, TileFailure> {
        let attempt = Attempt { key: id, subject: source.subject(id), may_wait: source.may_wait() };
        if let Some(tile) = self.attempts.run(attempt, request, || source.read(id, request))? {
            return Ok(tile);
        }
        let Some(parent) = source.parent(id) else { return Ok(source.stand_in(id, None)) };
        let from_parent: &dyn Fn(&Tile) -> Tile = &|parent| source.stand_in(id, Some(parent));
        let derived = self.with_tile(source, parent, request, from_parent);
        if let Err(failure) = &derived
            && !request.is_cancelled()
        {
            // Otherwise the source would be asked for the absent tile in every frame.
            self.attempts.note_failure(id, failure.clone());
        }
        derived
    }
}

/// The right to read a tile. The tile is pending until this is dropped.
struct Claim<'a, Id: Eq + Hash, Tile> {
    pyramid: &'a Pyramid<Id, Tile>,
    id: Id,
}

impl<Id: Eq + Hash, Tile> Drop for Claim<'_, Id, Tile> {
    fn drop(&mut self) {
        unpoisoned(self.pyramid.pending.lock()).remove(&self.id);
        self.pyramid.read_ended.notify_all();
    }
}
