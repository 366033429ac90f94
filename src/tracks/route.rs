//! One way through several lines, for a camera to follow.

use glam::DVec2;

/// A line goes on from a route if the gap between them is at most this share of the shorter one's length.
const MAX_GAP_SHARE: f64 = 0.5;

/// Lines joined end to end. Each point is a world (x, z).
#[derive(Default)]
pub(crate) struct Route {
    points: Vec<DVec2>,
    length: f64,
}

impl Route {
    /// Takes the first line, and a later one if it starts near the route's end, as the next day of a walk does.
    pub fn extend_if_near(&mut self, line: &[DVec2]) {
        if let (Some(end), Some(&start)) = (self.points.last(), line.first())
            && end.distance(start) > MAX_GAP_SHARE * self.length.min(length_of(line))
        {
            return;
        }
        self.points.extend(line);
        self.length += length_of(line);
    }

    pub fn into_points(self) -> Vec<DVec2> {
        self.points
    }
}

fn length_of(line: &[DVec2]) -> f64 {
    line.windows(2).map(|ends| ends[0].distance(ends[1])).sum()
}
