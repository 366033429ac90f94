//! Flying the flight that the command line gave.

use std::time::Duration;

use crate::app::flight::{Flight, Pose};

pub(super) struct Autopilot {
    flight: Option<Flight>,
    /// How far it has come. Both stand still while the user flies.
    frame: usize,
    flown: Duration,
    pub is_engaged: bool,
}

impl Autopilot {
    pub fn new(flight: Option<Flight>) -> Self {
        Self { is_engaged: flight.is_some(), flight, frame: 0, flown: Duration::ZERO }
    }

    /// The pose for a frame that comes `elapsed` after the last, unless the user has taken over.
    pub fn next_pose(&mut self, elapsed: Duration) -> Option<Pose> {
        let flight = self.flight.as_ref().filter(|_| self.is_engaged)?;
        self.flown += if self.frame > 0 { elapsed } else { Duration::ZERO };
        let pose = flight.live_pose(self.frame, self.flown);
        self.frame = self.frame.wrapping_add(1);
        Some(pose)
    }

    pub fn is_moving(&self) -> bool {
        self.is_engaged && self.flight.as_ref().is_some_and(|flight| flight.frames() > 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::flight::Timing;

    #[test]
    fn it_goes_by_the_clock_and_carries_on_from_where_the_user_took_over() {
        let line = Flight::through(["0 9 0 0 0 -9", "100 9 0 100 0 -9"].map(|pose| pose.parse().unwrap()));
        let mut autopilot = Autopilot::new(Some(line.timed(Timing { seconds: 10.0, fps: None })));
        let mut fly = |is_engaged, seconds| {
            autopilot.is_engaged = is_engaged;
            autopilot.next_pose(Duration::from_secs(seconds)).map(|pose| pose.eye.x.round())
        };
        let flown = [(true, 5), (true, 1), (true, 3), (false, 30), (true, 1), (true, 7)];
        let expected = [Some(0.0), Some(10.0), Some(40.0), None, Some(50.0), Some(20.0)];
        assert_eq!(flown.map(|(is_engaged, seconds)| fly(is_engaged, seconds)), expected);
    }
}
