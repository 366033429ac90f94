//! Sharing out work that the caller waits for. Work that goes on in the background is in [`queue`](crate::queue).

use std::sync::Mutex;
use std::thread;

use crate::lock::unpoisoned;

/// A number of threads to work with.
#[derive(Clone, Copy)]
pub(crate) struct Pool {
    threads: usize,
}

impl Pool {
    /// With no threads, the caller does all the work.
    pub fn new(threads: usize) -> Self {
        Self { threads }
    }

    /// More than 8 threads would mostly wait for uploads.
    pub fn for_all_cores() -> Self {
        Self::new(thread::available_parallelism().map_or(1, |cores| cores.get().min(8)))
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    /// The result of `work` for each item, in order.
    pub fn map<T: Sync, R: Send>(&self, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
        let mut results = Vec::from_iter(items.iter().map(|_| None));
        let remaining = Mutex::new(items.iter().zip(&mut results));
        let take_next = || unpoisoned(remaining.lock()).next();
        let work_through = || {
            while let Some((item, result)) = take_next() {
                *result = Some(work(item));
            }
        };
        thread::scope(|scope| {
            for _ in 0..self.threads.min(items.len()) {
                let _ = worker_thread().spawn_scoped(scope, work_through);
            }
        });
        // Work is left only if no thread could be started, as in a browser.
        work_through();
        results.into_iter().flatten().collect()
    }
}

pub(crate) fn worker_thread() -> thread::Builder {
    thread::Builder::new().name("drumlin-worker".into())
}
