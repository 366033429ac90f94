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
    ready: RwLock<Ready<Id, Tile>>,
    /// When the read of each began.
    pending: Mutex<FxHashMap<Id, Instant>>,
    read_ended: Condvar,
    attempts: Attempts<Id>,
}

struct Ready<Id, Tile> {
    tiles: Cache<Id, Tile>,
    /// A read during which this grows may be out of date, and is not kept.
    invalidations: u64,
}

impl<Id: Copy + Eq + Hash, Tile> Pyramid<Id, Tile> {
    pub fn new(max_bytes: u64) -> Self {
        Self {
            max_bytes,
            ready: Ready { tiles: Cache::default(), invalidations: 0 }.into(),
            pending: Mutex::default(),
            read_ended: Condvar::new(),
            attempts: Attempts::default(),
        }
    }

    /// Asks about a tile if it is ready. Edits wait while `ask` runs, so it must be quick.
    pub fn with_ready<T>(&self, id: Id, ask: impl FnOnce(&Tile) -> T) -> Option<T> {
        unpoisoned(self.ready.read()).tiles.touch(id).map(ask)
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
        unpoisoned(self.ready.read()).tiles.iter().any(|(id, _)| is_wanted(id))
    }

    /// Whether asking for a tile now would have to wait for a read.
    pub fn needs_reading(&self, id: Id) -> bool {
        self.with_ready(id, |_| ()).is_none() && !self.attempts.is_backing_off(&id)
    }

    /// No tile is looked at or added while `change` runs.
    pub fn change_ready(&self, change: impl FnOnce(&mut Cache<Id, Tile>)) {
        change(&mut unpoisoned(self.ready.write()).tiles);
    }

    /// Forgets all that was read of a region, and any failure there.
    pub fn invalidate(&self, source: &impl TileSource<Id, Tile>, region: Region) {
        let mut ready = unpoisoned(self.ready.write());
        ready.tiles.remove_if(|id| source.subject(id).region().touches(region));
        ready.invalidations += 1;
        self.attempts.forget_failures(region);
    }

    /// Makes a tile pending. If it is already, the error says since when.
    fn claim(&self, id: Id) -> Result<Claim<'_, Id, Tile>, Instant> {
        let mut pending = unpoisoned(self.pending.lock());
        if let Some(&since) = pending.get(&id) {
            return Err(since);
        }
        pending.insert(id, Instant::now());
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
        let invalidations = unpoisoned(self.ready.read()).invalidations;
        let attempt = Attempt { key: id, subject: source.subject(id), may_wait: source.may_wait() };
        let mut tile = match self.attempts.run(attempt, request, || source.read(id, request))? {
            Some(tile) => tile,
            None => self.in_place_of_absent(source, id, request)?,
        };

        let mut ready = unpoisoned(self.ready.write());
        source.apply_edits(&mut tile);
        let answer = ask(&tile);
        if ready.invalidations == invalidations {
            let bytes = source.bytes(&tile);
            ready.tiles.evict_until(|held| held.cpu + bytes <= self.max_bytes);
            ready.tiles.insert(id, tile, Footprint::on_cpu(bytes));
        }
        Ok(answer)
    }

    fn in_place_of_absent(
        &self,
        source: &impl TileSource<Id, Tile>,
        id: Id,
        request: &Request,
    ) -> Result<Tile, TileFailure> {
        let from_parent: &dyn Fn(&Tile) -> Tile = &|parent| source.stand_in(id, Some(parent));
        match source.parent(id) {
            Some(parent) => self.with_tile(source, parent, request, from_parent),
            None => Ok(source.stand_in(id, None)),
        }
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
