//! What there is to draw. Places are world (x, z), and lie on the ground, whatever its height.

use glam::DVec2;

/// Lines and points to draw on the land. Whatever is off the map is left out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tracks {
    /// They are as wide at any distance, and are hidden by the land.
    pub lines: Vec<Line>,
    /// Those in sight get a dot and a label. Where labels crowd, the higher points keep theirs.
    pub waypoints: Vec<Waypoint>,
}

/// A path over the ground.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    /// Each is a world (x, z).
    pub points: Vec<DVec2>,
    /// sRGB.
    pub colour: [u8; 3],
}

impl Line {
    /// A red that few maps have.
    pub const COLOUR: [u8; 3] = [232, 24, 72];
}

/// A point on the ground.
#[derive(Clone, Debug, PartialEq)]
pub struct Waypoint {
    /// A world (x, z).
    pub place: DVec2,
    /// With none it is only a dot.
    pub name: String,
}
