//! Jobs: all that a renderer builds from its land in the background.
//!
//! Meshes, surface textures, shores, the plinth's rim, tracks and overviews are each made by a job, so they all wait,
//! go stale, fail and are tried again in one way. [`Jobs`] makes many things by key, and [`SingleJob`] one.

mod keyed;
mod schedule;
mod single;
mod status;

pub(crate) use self::keyed::{Finished, Jobs};
pub(crate) use self::schedule::Schedule;
pub(crate) use self::single::SingleJob;
pub(crate) use self::status::{Progress, Status};
