//! Reading the tiles round a moving point in the background, so that queries which cannot wait find them.

use glam::DVec3;

use crate::jobs::{Jobs, Schedule};
use crate::terrain::{Land, LandReader, NodeId, Wait};

#[derive(Default)]
pub(crate) struct Prefetch(Jobs<NodeId, ()>);

impl Prefetch {
    pub fn request(&mut self, schedule: &Schedule, land: &Land, point: DVec3) {
        // Each job leaves its tile with the land. A failure is reported by whatever draws that tile.
        while let Ok(Some(_)) = self.0.take_finished() {}
        if land.is_streamed() {
            let fetch = |id, land: &LandReader| {
                land.fetch(id);
                Ok(())
            };
            self.0.want(schedule, land, land.query(Wait::Never).lacking_round(point), fetch);
        }
    }
}
