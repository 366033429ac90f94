//! The threads that build, bake and read beside the caller's.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, mpsc};
use std::thread;

use rayon_core::{ThreadPool, ThreadPoolBuilder};

/// Clones share the threads. Dropping the last one waits for nothing: each thread ends when its work does.
#[derive(Clone)]
pub(crate) struct Pool(Option<Arc<ThreadPool>>);

impl Pool {
    /// The caller does all the work.
    pub const NONE: Self = Self(None);

    /// Has no threads if they cannot be started.
    pub fn new(threads: usize) -> Self {
        let builder = ThreadPoolBuilder::new().num_threads(threads).thread_name(|_| "drumlin-worker".into());
        Self((threads > 0).then(|| builder.build().ok()).flatten().map(Arc::new))
    }

    /// More than 8 threads would mostly wait for uploads.
    pub fn for_all_cores() -> Self {
        Self::new(thread::available_parallelism().map_or(1, |cores| cores.get().min(8)))
    }

    pub fn threads(&self) -> usize {
        self.0.as_ref().map_or(0, |pool| pool.current_num_threads())
    }

    /// `work` for each item, in order.
    pub fn map<T: Sync, R: Send>(&self, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
        let Some(pool) = &self.0 else { return items.iter().map(work).collect() };
        let mut results = Vec::from_iter(items.iter().map(|_| None));
        let work = &work;
        pool.in_place_scope(|scope| {
            for (item, result) in items.iter().zip(&mut results) {
                scope.spawn(move |_| *result = Some(work(item)));
            }
        });
        results.into_iter().flatten().collect()
    }

    /// Starts some work. With no threads, it is done before this returns.
    pub fn spawn<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Task<T> {
        let (sender, receiver) = mpsc::sync_channel(1);
        let run = move || drop(sender.send(catch_unwind(AssertUnwindSafe(work))));
        match &self.0 {
            Some(pool) => pool.spawn(run),
            None => run(),
        }
        Task(receiver)
    }
}

/// Work that has been started. It goes on even if this is dropped.
pub(crate) struct Task<T>(mpsc::Receiver<thread::Result<T>>);

impl<T> Task<T> {
    /// The result, once. Unless it is to `block`, it is `None` until the work is done.
    pub fn take(&self, block: bool) -> Option<T> {
        let result = if block { self.0.recv().ok() } else { self.0.try_recv().ok() };
        Some(result?.unwrap_or_else(|panic| resume_unwind(panic)))
    }
}
