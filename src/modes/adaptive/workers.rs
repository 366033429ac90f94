//! Threads that build nodes, the most urgent first.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use rustc_hash::FxHashSet;

use super::build::{NodeBuilder, NodeShape};
use crate::bake::BakedSurface;
use crate::pool::Threads;
use crate::terrain::{NodeId, SourceError};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Work {
    Whole,
    Surface,
}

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
    pub built: Result<(Option<NodeShape>, Option<BakedSurface>), SourceError>,
}

pub(super) struct Workers {
    queue: Arc<JobQueue>,
    finished: Receiver<Finished>,
    threads: Vec<JoinHandle<()>>,
}

struct JobQueue {
    jobs: Mutex<Jobs>,
    changed: Condvar,
    results: Sender<Finished>,
}

#[derive(Default)]
struct Jobs {
    /// The most urgent last.
    waiting: Vec<Job>,
    /// Started, and not yet collected.
    taken: FxHashSet<NodeId>,
    closed: bool,
}

impl Workers {
    /// Makes do with as many threads as can be started.
    pub fn new(Threads(count): Threads) -> Self {
        let (results, finished) = channel();
        let queue = Arc::new(JobQueue { jobs: Mutex::default(), changed: Condvar::new(), results });
        let spawn = |_| {
            let queue = Arc::clone(&queue);
            thread::Builder::new().name("drumlin-mesher".into()).spawn(move || while queue.work(true) {}).ok()
        };
        Self { threads: (0..count).map_while(spawn).collect(), queue, finished }
    }

    /// Replaces the jobs that have not started with these, of which the last is the most urgent.
    /// True if any older job is still in hand.
    pub fn assign(&self, wanted: impl Iterator<Item = Job>) -> bool {
        let Jobs { waiting, taken, .. } = &mut *self.queue.lock();
        waiting.clear();
        waiting.extend(wanted.filter(|job| !taken.contains(&job.id)));
        if !waiting.is_empty() {
            self.queue.changed.notify_all();
        }
        !taken.is_empty()
    }

    /// With no threads, the caller does the most urgent job.
    pub fn help_if_alone(&self) {
        if self.threads.is_empty() {
            self.queue.work(false);
        }
    }

    /// A finished job, if there is one. Ask to `block` only while a job is assigned.
    pub fn collect(&self, block: bool) -> Option<Finished> {
        let finished = if block { self.finished.recv().ok() } else { self.finished.try_recv().ok() }?;
        self.queue.lock().taken.remove(&finished.id);
        Some(finished)
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.queue.lock().closed = true;
        self.queue.changed.notify_all();
        for thread in self.threads.drain(..) {
            // A worker catches its own panics, so there is nothing to learn here.
            let _ = thread.join();
        }
    }
}

impl JobQueue {
    fn lock(&self) -> MutexGuard<'_, Jobs> {
        self.jobs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes one job, after waiting for it if `waits`. False if there will be no more.
    fn work(&self, waits: bool) -> bool {
        let idle = |jobs: &mut Jobs| waits && !jobs.closed && jobs.waiting.is_empty();
        let mut jobs = self.changed.wait_while(self.lock(), idle).unwrap_or_else(PoisonError::into_inner);
        let Some(Job { id, work, revision, builder }) = jobs.waiting.pop().filter(|_| !jobs.closed) else {
            return false;
        };
        if jobs.taken.insert(id) {
            drop(jobs);
            let build =
                || Ok(((work == Work::Whole).then(|| builder.shape(id)).transpose()?, builder.surface(id)?));
            // A frame may be waiting for this node, and must hear of a panic too.
            let built =
                catch_unwind(AssertUnwindSafe(build)).unwrap_or_else(|_| Err("its source panicked".into()));
            return self.results.send(Finished { id, revision, built }).is_ok();
        }
        true
    }
}
