//! Reading the tiles round a moving point on a worker, so that queries which cannot wait find them.

use glam::DVec3;

use crate::pool::{Pool, Task};
use crate::terrain::{Land, Wait};

/// One read at a time.
#[derive(Default)]
pub(crate) struct Prefetch(Option<Task<bool>>);

impl Prefetch {
    pub fn request(&mut self, land: &Land, pool: &Pool, point: DVec3) {
        self.0.take_if(|task| task.take(false).is_some());
        if self.0.is_none() && land.is_streamed() && !land.query(Wait::Never).gather_round(point) {
            let land = land.clone();
            self.0 = Some(pool.spawn(move || land.query(Wait::ForDetail).gather_round(point)));
        }
    }
}
