//! Locking. A panic under a lock reaches its own caller, so other threads go on with the data as it is.

use std::sync::{LockResult, PoisonError};

pub(crate) fn unpoisoned<T>(guard: LockResult<T>) -> T {
    guard.unwrap_or_else(PoisonError::into_inner)
}
