//! Threads that build nodes, the most urgent first.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use super::build::{BuiltNode, Recipe};
use crate::lod::NodeId;
use crate::terrain::SourceError;

pub(super) struct Job {
    pub id: NodeId,
    /// Which state of the terrain the recipe reads.
    pub revision: u64,
    pub recipe: Recipe,
}

pub(super) struct Finished {
    pub id: NodeId,
    pub revision: u64,
    pub built: Result<BuiltNode, SourceError>,
}

pub(super) struct Workers {
    board: Arc<Board>,
    finished: Receiver<Finished>,
    threads: Vec<JoinHandle<()>>,
}

#[derive(Default)]
struct Board {
    jobs: Mutex<Jobs>,
    changed: Condvar,
}

#[derive(Default)]
struct Jobs {
    /// The most urgent last.
    waiting: Vec<Job>,
    /// Started, and not yet collected.
    taken: HashSet<NodeId>,
    closed: bool,
}

impl Workers {
    pub fn new(count: usize) -> std::io::Result<Self> {
        let (sender, finished) = channel();
        let mut workers = Self { board: Arc::default(), finished, threads: Vec::new() };
        for _ in 0..count {
            let (board, sender) = (Arc::clone(&workers.board), sender.clone());
            let thread =
                thread::Builder::new().name("drumlin-mesher".into()).spawn(move || board.work(&sender))?;
            workers.threads.push(thread);
        }
        Ok(workers)
    }

    /// Replaces the jobs that have not started with these, of which the last is the most urgent.
    pub fn assign(&self, wanted: impl Iterator<Item = Job>) {
        let Jobs { waiting, taken, .. } = &mut *self.board.lock();
        waiting.clear();
        waiting.extend(wanted.filter(|job| !taken.contains(&job.id)));
        if !waiting.is_empty() {
            self.board.changed.notify_all();
        }
    }

    /// A finished job, if there is one. Ask to `block` only while a job is assigned.
    pub fn collect(&self, block: bool) -> Option<Finished> {
        let finished = if block { self.finished.recv().ok() } else { self.finished.try_recv().ok() }?;
        self.board.lock().taken.remove(&finished.id);
        Some(finished)
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.board.lock().closed = true;
        self.board.changed.notify_all();
        for thread in self.threads.drain(..) {
            // A worker catches its own panics, so there is nothing to learn here.
            let _ = thread.join();
        }
    }
}

impl Board {
    fn lock(&self) -> MutexGuard<'_, Jobs> {
        self.jobs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn work(&self, results: &Sender<Finished>) {
        while let Some(Job { id, revision, recipe }) = self.next_job() {
            // A frame may be waiting for this node, and must hear of a panic too.
            let built = catch_unwind(AssertUnwindSafe(|| recipe.build(id)));
            let built = built.unwrap_or_else(|_| Err("a worker thread panicked".into()));
            if results.send(Finished { id, revision, built }).is_err() {
                return;
            }
        }
    }

    fn next_job(&self) -> Option<Job> {
        let idle = |jobs: &mut Jobs| !jobs.closed && jobs.waiting.is_empty();
        let mut jobs = self.changed.wait_while(self.lock(), idle).unwrap_or_else(PoisonError::into_inner);
        let job = jobs.waiting.pop().filter(|_| !jobs.closed)?;
        jobs.taken.insert(job.id);
        Some(job)
    }
}
