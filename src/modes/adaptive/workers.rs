//! Building nodes on the pool's threads, the most urgent first.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard};

use rustc_hash::FxHashSet;

use super::build::{NodeBuilder, NodeParts, Work};
use crate::lock::unpoisoned;
use crate::pool::Pool;
use crate::terrain::{NodeId, SourceError};

pub(super) struct Job {
    pub id: NodeId,
    pub work: Work,
    /// It may miss any edit after this.
    pub revision: usize,
    pub builder: NodeBuilder,
}

pub(super) struct Finished {
    pub id: NodeId,
    pub revision: usize,
    pub built: Result<NodeParts, SourceError>,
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
    waiting: Vec<Job>,
    /// Started, and not yet collected.
    taken: FxHashSet<NodeId>,
    /// Calls of [`JobQueue::work`] that the pool has yet to start. Each takes whichever job is then most urgent.
    queued: usize,
}

impl Workers {
    pub fn new(pool: &Pool) -> Self {
        let (results, finished) = channel();
        Self { queue: Arc::new(JobQueue { jobs: Mutex::default(), results }), finished, pool: pool.clone() }
    }

    /// Replaces the jobs that have not started with these, of which the last is the most urgent.
    /// True if any older job is still in hand.
    pub fn assign(&self, wanted: impl Iterator<Item = Job>) -> bool {
        let Jobs { waiting, taken, queued } = &mut *self.queue.lock();
        waiting.clear();
        waiting.extend(wanted.filter(|job| !taken.contains(&job.id)));
        while self.pool.threads() > 0 && *queued < waiting.len() {
            let queue = Arc::clone(&self.queue);
            self.pool.spawn(move || queue.work());
            *queued += 1;
        }
        !taken.is_empty()
    }

    /// With no threads, the caller does the most urgent job.
    pub fn help_if_alone(&self) {
        if self.pool.threads() == 0 {
            self.queue.work();
        }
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
    fn work(&self) {
        let mut jobs = self.lock();
        jobs.queued = jobs.queued.saturating_sub(1);
        let Some(Job { id, work, revision, builder }) = jobs.waiting.pop() else { return };
        if jobs.taken.insert(id) {
            drop(jobs);
            // A frame may be waiting for this node, and must hear of a panic too.
            let built = catch_unwind(AssertUnwindSafe(|| builder.build(id, work)));
            let built = built.unwrap_or_else(|_| Err("a worker panicked".into()));
            // Nobody listens once the mode is dropped.
            let _ = self.results.send(Finished { id, revision, built });
        }
    }
}
