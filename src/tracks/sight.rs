//! Which waypoints are in sight.

use glam::DVec3;

use super::frame::TrackFrame;
use crate::jobs::Progress;
use crate::pyramid::Request;
use crate::terrain::{LandReader, Query, Source};

/// A frame that must not wait follows no more lines of sight than this.
const RAYS_A_FRAME: usize = 24;
/// Such a frame keeps an answer until the eye has moved by this share of the distance.
const LEEWAY: f64 = 0.002;
/// A summit's coordinates may lie just behind it, so ground within this many cells of a point does not hide it. Nor does
/// ground that rises less than some pixels over it.
const OWN_CELLS: f64 = 3.0;
const OWN_PIXELS: f64 = 1.0;
/// Over a planet, a line of sight is followed to within this many pixels. A smaller number would take more steps.
const SIGHT_TOLERANCE: f64 = 0.1;

/// Whether a point is in sight.
#[derive(Clone, Copy, Default)]
pub(super) struct Sighting {
    pub is_seen: bool,
    /// `None` if the answer is not to be kept.
    tested: Option<Test>,
}

impl Sighting {
    /// The answer stands until it has been tested again.
    pub fn expire(&mut self) {
        self.tested = None;
    }
}

/// What a sighting was made from.
#[derive(Clone, Copy)]
struct Test {
    eye: DVec3,
    revision: u64,
    /// Whether it waited for the full-resolution land.
    is_exact: bool,
}

/// Follows the lines of sight of one frame.
pub(super) struct Lookout {
    rays: usize,
    is_behind: bool,
    request: Request,
}

impl Lookout {
    pub fn new(frame: &TrackFrame) -> Self {
        Self { rays: 0, is_behind: false, request: Request::new(None, frame.schedule.retry_before()) }
    }

    pub fn update(&mut self, frame: &TrackFrame, sighting: &mut Sighting, point: DVec3) {
        let must_wait = frame.schedule.waits();
        let now =
            Test { eye: frame.view.camera.eye, revision: frame.ground.land.revision(), is_exact: must_wait };
        let leeway = if must_wait { 0.0 } else { LEEWAY * now.eye.distance(point) };
        let still_holds = |then: Test| {
            then.revision == now.revision
                && then.eye.distance(now.eye) <= leeway
                && (then.is_exact || !must_wait)
        };
        if sighting.tested.is_some_and(still_holds) {
            return;
        }
        if self.rays >= RAYS_A_FRAME && !must_wait {
            self.is_behind = true;
            return;
        }
        self.rays += 1;
        let query = LandReader::new(frame.ground.land, &self.request).query(frame.schedule.wait);
        sighting.is_seen = is_in_sight(frame, query, point);
        sighting.tested = self.request.failure().is_none().then_some(now);
    }

    pub fn progress(&self) -> Progress {
        Progress { is_building: self.is_behind, failure: self.request.failure().cloned() }
    }
}

fn is_in_sight(frame: &TrackFrame, query: Query, point: DVec3) -> bool {
    let land = frame.ground.land;
    let camera = &frame.view.camera;
    let point = frame.view.curvature.apparent(point);
    let (_, pixel_length) = frame.sight_of(point);
    let target = point + DVec3::Y * OWN_PIXELS * pixel_length;
    let Some((origin, direction)) = camera.pixel_of(target).map(|pixel| camera.ray_through(pixel)) else {
        return false;
    };
    let length = origin.distance(target) - OWN_CELLS * land.scale().spacing.max_element();
    if length <= 0.0 {
        return true;
    }
    let tolerance = SIGHT_TOLERANCE * pixel_length / origin.distance(target);
    frame.view.curvature.cast_segment(query, origin, direction, length, tolerance).is_none()
}
