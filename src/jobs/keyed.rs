//! Jobs that are known by a key. In each frame their owner says which it wants, and takes what has been finished.

use std::collections::hash_map::Entry;
use std::hash::Hash;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use rustc_hash::FxHashMap;

use super::schedule::Schedule;
use crate::pyramid::{Request, SourceError, TileFailure};
use crate::queue::{SLOW_READ, Task, Ticket};
use crate::terrain::{Land, LandReader, Region};

/// Each job makes a `T`. A `C` describes a change that can make that stale.
pub(crate) struct Jobs<K, T, C = Region> {
    /// Queued or started, and not yet taken.
    in_hand: FxHashMap<K, Job<C>>,
    sender: Sender<Outcome<K, T>>,
    receiver: Receiver<Outcome<K, T>>,
}

struct Job<C> {
    ticket: Arc<Ticket>,
    is_wanted: bool,
    missed: Vec<C>,
}

/// What a job's thread sends back.
struct Outcome<K, T> {
    key: K,
    made: Result<T, SourceError>,
    failure: Option<TileFailure>,
}

pub(crate) struct Finished<K, T, C = Region> {
    pub key: K,
    pub made: T,
    /// Why it was made from a stand-in, if it was.
    pub failure: Option<TileFailure>,
    /// The changes since the job was queued, which it may not have seen.
    pub missed: Vec<C>,
}

impl<K, T, C> Default for Jobs<K, T, C> {
    fn default() -> Self {
        let (sender, receiver) = channel();
        Self { in_hand: FxHashMap::default(), sender, receiver }
    }
}

impl<K: Copy + Eq + Hash + Send + 'static, T: Send + 'static, C: Clone> Jobs<K, T, C> {
    /// Says which jobs are wanted now, the most urgent first. Any other that has not started never will. One that has
    /// is left to finish, unless it is in a slow read: then it is cancelled.
    pub fn want(
        &mut self,
        schedule: &Schedule,
        land: &Land,
        keys: impl Iterator<Item = K>,
        work: impl Fn(K, &LandReader) -> Result<T, SourceError> + Clone + Send + 'static,
    ) {
        // Those still wanted are queued again below, with their new urgency.
        self.in_hand.retain(|_, job| {
            job.is_wanted = false;
            !job.ticket.withdraw()
        });
        let mut tasks = Vec::new();
        for key in keys {
            match self.in_hand.entry(key) {
                Entry::Occupied(mut started) => started.get_mut().is_wanted = true,
                Entry::Vacant(slot) => {
                    let ticket = Arc::<Ticket>::default();
                    slot.insert(Job { ticket: ticket.clone(), is_wanted: true, missed: Vec::new() });
                    let land = land.clone();
                    let work = work.clone();
                    let sender = self.sender.clone();
                    let retry_before = schedule.retry_before();
                    let run = move |turn| {
                        // Nobody listens once the owner is dropped.
                        let _ = sender.send(run_job(key, &land, &Request::new(turn, retry_before), work));
                    };
                    tasks.push(Task { urgency: tasks.len(), ticket, run: Box::new(run) });
                }
            }
        }
        for job in self.in_hand.values().filter(|job| !job.is_wanted && job.ticket.is_stalled()) {
            job.ticket.cancel();
        }
        if !tasks.is_empty() {
            schedule.queue.add(tasks);
        }
    }

    /// Tells the jobs in hand of a change that they may miss.
    pub fn note_change(&mut self, change: C) {
        for job in self.in_hand.values_mut() {
            job.missed.push(change.clone());
        }
    }

    pub fn is_idle(&self) -> bool {
        self.in_hand.is_empty()
    }

    /// A job that has finished, if there is one. It never waits.
    pub fn take_finished(&mut self) -> Result<Option<Finished<K, T, C>>, SourceError> {
        while let Ok(outcome) = self.receiver.try_recv() {
            if let Some(finished) = self.close(outcome)? {
                return Ok(Some(finished));
            }
        }
        Ok(None)
    }

    /// A job that has finished. A frame that waits does so while any job that it wants is in hand.
    pub fn take_or_wait(&mut self, schedule: &Schedule) -> Result<Option<Finished<K, T, C>>, SourceError> {
        let mut finished = self.take_finished()?;
        while finished.is_none() && schedule.waits() && self.in_hand.values().any(|job| job.is_wanted) {
            if !schedule.queue.has_threads() && schedule.queue.run_next() {
                finished = self.take_finished()?;
            } else if let Ok(outcome) = self.receiver.recv_timeout(SLOW_READ) {
                finished = self.close(outcome)?;
            } else {
                schedule.queue.fill_turns();
            }
        }
        Ok(finished)
    }

    /// `None` for a job that gave up a read when it was cancelled.
    fn close(&mut self, outcome: Outcome<K, T>) -> Result<Option<Finished<K, T, C>>, SourceError> {
        let Outcome { key, made, failure } = outcome;
        let job = self.in_hand.remove(&key).expect("a job is in hand until it is closed");
        if job.ticket.is_cancelled() && failure.is_some() {
            return Ok(None);
        }
        Ok(Some(Finished { key, made: made?, failure, missed: job.missed }))
    }
}

impl<K, T, C> Drop for Jobs<K, T, C> {
    fn drop(&mut self) {
        for job in self.in_hand.values() {
            job.ticket.withdraw();
            job.ticket.cancel();
        }
    }
}

fn run_job<K: Copy, T>(
    key: K,
    land: &Land,
    request: &Request,
    work: impl Fn(K, &LandReader) -> Result<T, SourceError>,
) -> Outcome<K, T> {
    // A frame may be waiting for this job, and must hear of a panic too.
    let made = catch_unwind(AssertUnwindSafe(|| work(key, &LandReader::new(land, request))));
    let made = made.unwrap_or_else(|_| Err("a worker panicked".into()));
    Outcome { key, made, failure: request.failure().cloned() }
}
