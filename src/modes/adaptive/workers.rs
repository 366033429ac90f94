//! Building assets on the pool's threads, the most urgent first.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard};

use rustc_hash::FxHashSet;

use super::asset::AssetId;
use super::build::{AssetBuilder, BuiltAsset};
use crate::lock::unpoisoned;
use crate::pool::Pool;
use crate::terrain::{SourceError, TileFailure};

pub(super) struct Finished {
    pub id: AssetId,
    /// It may miss any edit after this.
    pub revision: usize,
    pub built: Result<(BuiltAsset, Option<TileFailure>), SourceError>,
}

pub(super) struct Workers {
    queue: Arc<JobQueue>,
    finished: Receiver<Finished>,
    pool: Pool,
}

struct JobQueue {
    jobs: Mutex<Jobs>,
    results: Sender<Finished>,
}

#[derive(Default)]
struct Jobs {
    /// The most urgent last.
    waiting: Vec<AssetId>,
    /// What builds them, and the revision of the edits that it has.
    builder: Option<(AssetBuilder, usize)>,
    /// Started, and not yet collected.
    taken: FxHashSet<AssetId>,
    /// Calls of [`JobQueue::work`] that the pool has yet to start. Each takes whichever job is then most urgent.
    queued: usize,
}

impl Workers {
    pub fn new(pool: &Pool) -> Self {
        let (results, finished) = channel();
        Self { queue: Arc::new(JobQueue { jobs: Mutex::default(), results }), finished, pool: pool.clone() }
    }

    /// Replaces the jobs that have not started with these, of which the first is the most urgent.
    /// True if any older job is still in hand.
    pub fn assign(
        &self,
        wanted: impl DoubleEndedIterator<Item = AssetId>,
        builder: (AssetBuilder, usize),
    ) -> bool {
        let Jobs { waiting, taken, queued, builder: held } = &mut *self.queue.lock();
        *held = Some(builder);
        waiting.clear();
        waiting.extend(wanted.rev().filter(|id| !taken.contains(id)));
        while self.pool.threads() > 0 && *queued < waiting.len() {
            let queue = Arc::clone(&self.queue);
            self.pool.spawn(move || queue.work());
            *queued += 1;
        }
        !taken.is_empty()
    }

    /// With no threads, the caller does the most urgent job. False if it did none.
    pub fn help_if_alone(&self) -> bool {
        self.pool.threads() == 0 && self.queue.work()
    }

    /// A finished job, if there is one. Ask to `block` only while a job is assigned.
    pub fn collect(&self, block: bool) -> Option<Finished> {
        let finished = if block { self.finished.recv().ok() } else { self.finished.try_recv().ok() }?;
        self.queue.lock().taken.remove(&finished.id);
        Some(finished)
    }
}

/// A job that has started is left to end by itself, since its source may never answer.
impl Drop for Workers {
    fn drop(&mut self) {
        self.queue.lock().waiting.clear();
    }
}

impl JobQueue {
    fn lock(&self) -> MutexGuard<'_, Jobs> {
        unpoisoned(self.jobs.lock())
    }

    /// Does the most urgent job, if there is one.
    fn work(&self) -> bool {
        let mut jobs = self.lock();
        jobs.queued = jobs.queued.saturating_sub(1);
        let Some((id, (builder, revision))) = jobs.waiting.pop().zip(jobs.builder.clone()) else {
            return false;
        };
        jobs.waiting.retain(|&other| other != id);
        jobs.taken.insert(id);
        drop(jobs);
        // A frame may be waiting for this asset, and must hear of a panic too.
        let built = catch_unwind(AssertUnwindSafe(|| builder.build(id)));
        let built = built.unwrap_or_else(|_| Err("a worker panicked".into()));
        // Nobody listens once the mode is dropped.
        let _ = self.results.send(Finished { id, revision, built });
        true
    }
}
