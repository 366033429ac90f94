//! What is known of some land as a real place.

use std::sync::Arc;

use glam::{DVec2, DVec3};

/// What a [`Land`](super::Land)'s heights stand for, and the planet that it lies on. The default claims nothing.
#[derive(Clone)]
pub struct Geography {
    /// With one, the land is drawn [curved](crate::Curvature).
    pub planet: Option<Planet>,
    /// Whether the heights are metres above sea level, but for `exaggeration`. Colours then go by those metres, and
    /// not by the map's own range.
    pub has_true_heights: bool,
    /// The factor that the heights have been multiplied by. Colours leave it out. The planet's curve is multiplied by
    /// it too, so that the same land is in sight.
    pub exaggeration: f64,
}

impl Default for Geography {
    fn default() -> Self {
        Self { planet: None, has_true_heights: false, exaggeration: 1.0 }
    }
}

/// The body that some land lies on.
#[derive(Clone)]
pub struct Planet {
    pub(crate) radius: f64,
    pub(crate) refraction: f64,
    pub(crate) surface: Option<Arc<PlanetSurface>>,
}

/// From a world (x, z) to the point at sea level there, counted from the planet's centre.
pub(crate) type PlanetSurface = dyn Fn(DVec2) -> Option<DVec3> + Send + Sync;

impl Planet {
    /// The share of the Earth's curve that light follows in standard air.
    pub const STANDARD_REFRACTION: f64 = 0.13;

    /// A sphere over which the map is true to scale everywhere. `None` unless the radius is above 0, and the
    /// refraction from 0 to under 1.
    pub fn sphere(radius: f64, refraction: f64) -> Option<Self> {
        let is_valid = radius > 0.0 && radius.is_normal() && (0.0..1.0).contains(&refraction);
        is_valid.then_some(Self { radius, refraction, surface: None })
    }
}
