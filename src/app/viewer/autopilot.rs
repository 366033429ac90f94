//! Flying the flight that the command line gave.

use std::time::Duration;

use crate::app::playback::Playback;
use crate::navigation::Pose;

pub(super) struct Autopilot {
    playback: Option<Playback>,
    /// How far the flight has come. Both stand still while the user flies.
    frame: usize,
    flown: Duration,
    pub is_engaged: bool,
}

impl Autopilot {
    pub fn new(playback: Option<Playback>) -> Self {
        Self { is_engaged: playback.is_some(), playback, frame: 0, flown: Duration::ZERO }
    }

    /// The pose for a frame that comes `elapsed` after the last, unless the user has taken over.
    pub fn next_pose(&mut self, elapsed: Duration) -> Option<Pose> {
        if !self.is_engaged {
            return None;
        }
        let playback = self.playback.as_ref()?;
        if self.frame > 0 {
            self.flown += elapsed;
        }
        let pose = playback.live_pose(self.frame, self.flown);
        self.frame = self.frame.wrapping_add(1);
        Some(pose)
    }

    pub fn is_moving(&self) -> bool {
        self.is_engaged && self.playback.as_ref().is_some_and(|playback| playback.frames() > 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::navigation::Flight;

    #[test]
    fn it_goes_by_the_clock_and_carries_on_from_where_the_user_took_over() {
        let line = ["0 9 0 0 0 -9", "100 9 0 100 0 -9"].map(|pose| pose.parse().unwrap());
        let flight = Flight::through(line, 10.0).unwrap();
        let mut autopilot = Autopilot::new(Some(Playback::Timed { flight, fps: None }));
        let mut fly = |is_engaged, seconds| {
            autopilot.is_engaged = is_engaged;
            autopilot.next_pose(Duration::from_secs(seconds)).map(|pose| pose.eye.x.round())
        };
        let flown = [(true, 5), (true, 1), (true, 3), (false, 30), (true, 1), (true, 7)];
        let expected = [Some(0.0), Some(10.0), Some(40.0), None, Some(50.0), Some(20.0)];
        assert_eq!(flown.map(|(is_engaged, seconds)| fly(is_engaged, seconds)), expected);
    }
}
