//! Spreading work over the processor's cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// How many threads may be started for one job. With none, the caller does it all.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Threads(pub usize);

impl Threads {
    pub const NONE: Self = Self(0);

    /// One for each core. More than 8 would mostly wait for uploads.
    pub fn for_all_cores() -> Self {
        Self(thread::available_parallelism().map_or(1, |cores| cores.get().min(8)))
    }

    /// `work` for each item, in order. The caller takes a share, and all of it if no thread can be started.
    pub fn map<T: Sync, R: Send>(self, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
        let next = AtomicUsize::new(0);
        let share = || {
            let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            numbers.map_while(|number| Some((number, work(items.get(number)?)))).collect::<Vec<_>>()
        };
        let mut results = thread::scope(|scope| {
            let spawn = |_| thread::Builder::new().spawn_scoped(scope, share).ok();
            let helpers: Vec<_> = (1..self.0.min(items.len())).filter_map(spawn).collect();
            let mut results = share();
            for helper in helpers {
                results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
            results
        });
        results.sort_unstable_by_key(|&(number, _)| number);
        results.into_iter().map(|(_, result)| result).collect()
    }
}
