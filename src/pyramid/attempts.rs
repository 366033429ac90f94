//! The one way in which a source is called: a panic is a failure, and a read that has failed backs off.

use std::hash::Hash;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use rustc_hash::FxHashMap;
use web_time::Instant;

use super::failure::{SourceError, Subject, TileFailure};
use super::request::Request;
use crate::lock::unpoisoned;
use crate::terrain::Region;

/// One read of a source.
pub(crate) struct Attempt<K> {
    /// Tells it from the source's other reads.
    pub key: K,
    pub subject: Subject,
    /// Whether the source may wait for something other than the processor.
    pub may_wait: bool,
}

/// The last failure of each read that has not worked since.
pub(crate) struct Attempts<K>(Mutex<FxHashMap<K, TileFailure>>);

impl<K> Default for Attempts<K> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash> Attempts<K> {
    pub fn run<T>(
        &self,
        Attempt { key, subject, may_wait }: Attempt<K>,
        request: &Request,
        read: impl FnOnce() -> Result<T, SourceError>,
    ) -> Result<T, TileFailure> {
        if request.is_cancelled() {
            return Err(TileFailure::cancelled(subject));
        }
        let previous = unpoisoned(self.0.lock()).get(&key).cloned();
        if let Some(failure) = &previous
            && !request.may_retry(failure)
        {
            return Err(failure.clone());
        }

        let outcome = request.during_read(may_wait, Instant::now(), || catch_unwind(AssertUnwindSafe(read)));
        match outcome.unwrap_or_else(|_| Err("its source panicked".into())) {
            Ok(answer) => {
                self.forget_failure_of(&key);
                Ok(answer)
            }
            Err(_) if request.is_cancelled() => Err(TileFailure::cancelled(subject)),
            Err(cause) => {
                let failure = TileFailure::new(subject, cause, previous.as_ref());
                self.note_failure(key, failure.clone());
                Err(failure)
            }
        }
    }

    /// The read is not tried again until the failure's back-off ends.
    pub fn note_failure(&self, key: K, failure: TileFailure) {
        let mut failures = unpoisoned(self.0.lock());
        failures.retain(|_, failure| !failure.is_abandoned());
        failures.insert(key, failure);
    }

    pub fn forget_failure_of(&self, key: &K) {
        unpoisoned(self.0.lock()).remove(key);
    }

    pub fn is_backing_off(&self, key: &K) -> bool {
        unpoisoned(self.0.lock()).get(key).is_some_and(|failure| !failure.has_backed_off_by(Instant::now()))
    }

    /// Lets the reads that touch a region be tried at once.
    pub fn forget_failures(&self, region: Region) {
        unpoisoned(self.0.lock()).retain(|_, failure| !failure.region().touches(region));
    }
}
