//! A job that keeps one thing up to date with the land.

use super::keyed::{Finished, Jobs};
use super::schedule::Schedule;
use super::status::{Progress, Status};
use crate::pyramid::{Request, SourceError, TileFailure};
use crate::terrain::{Land, LandReader, Region};

pub(crate) struct SingleJob<T> {
    jobs: Jobs<(), T>,
    status: Status,
    /// Holds all that has changed, or could not be read, since the thing was last made without fault.
    outdated: Option<Region>,
}

impl<T: Send + 'static> SingleJob<T> {
    /// For a thing that is yet to be made.
    pub fn new(land: &Land) -> Self {
        let mut job = Self::after_first_run(land, None);
        job.invalidate(land.region());
        job
    }

    /// For a thing that has just been made, perhaps from a stand-in.
    pub fn after_first_run(land: &Land, failure: Option<TileFailure>) -> Self {
        Self {
            jobs: Jobs::default(),
            outdated: failure.is_some().then(|| land.region()),
            status: Status { is_stale: false, failure },
        }
    }

    pub fn invalidate(&mut self, changed: Region) {
        self.status.is_stale = true;
        self.outdated = Some(self.outdated.map_or(changed, |region| region.union(changed)));
        self.jobs.note_change(changed);
    }

    pub fn progress(&self) -> Progress {
        self.status.progress()
    }

    /// Runs `work` on the outdated region if that is due, and gives what it has made once it is done.
    pub fn update(
        &mut self,
        schedule: &Schedule,
        land: &Land,
        work: impl Fn(Region, &LandReader) -> Result<T, SourceError> + Clone + Send + 'static,
    ) -> Result<Option<T>, SourceError> {
        let mut made = None;
        while let Some(region) = self.outdated
            && self.status.is_due(schedule)
        {
            if schedule.waits() && self.jobs.is_idle() {
                // This thread would only wait for a worker, which may be busy.
                let request = Request::new(None, schedule.retry_before());
                made = Some(work(region, &LandReader::new(land, &request))?);
                self.record(request.failure().cloned(), &[]);
                continue;
            }
            let work = work.clone();
            self.jobs.want(schedule, land, [()].into_iter(), move |(), land| work(region, land));
            if let Some(Finished { made: newest, failure, missed, .. }) = self.jobs.take_or_wait(schedule)? {
                made = Some(newest);
                self.record(failure, &missed);
            }
            if !schedule.waits() {
                break;
            }
        }
        Ok(made)
    }

    fn record(&mut self, failure: Option<TileFailure>, missed: &[Region]) {
        if failure.is_none() {
            self.outdated = missed.iter().copied().reduce(Region::union);
        }
        self.status = Status { is_stale: !missed.is_empty(), failure };
    }
}
