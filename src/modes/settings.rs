//! What a [`Renderer`](super::Renderer) is asked to do.

use std::num::NonZeroU32;

use glam::DVec3;

use super::Mode;
use crate::shading::Shade;

/// How to draw. Start from [`Settings::default`] and change what you need.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The technique.
    pub mode: Mode,
    /// The colouring.
    pub shade: Shade,
    /// In the level-of-detail modes, the most pixels by which the picture may differ from full resolution.
    pub error: f64,
    /// How fine the full-grid modes are.
    pub resolution: Resolution,
    /// The most bytes of GPU memory to hold, if not the device's [default](crate::Capabilities::default_budget).
    pub gpu_budget: Option<u64>,
    /// Whether `adaptive` leaves out what is outside the view or behind hills. The picture is the same either way.
    pub culling: bool,
    /// Whether `geomip` draws a level's blocks in one call, where the device can.
    pub instancing: bool,
    /// The most times that `quadtree` splits the map. With a limit, `error` is not guaranteed.
    pub max_depth: Option<u32>,
    /// A place for detail to gather round, in place of the camera. With one, `error` is not guaranteed.
    pub focus: Option<DVec3>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            mode: Mode::Adaptive,
            shade: Shade::Relief,
            error: 1.0,
            resolution: Resolution::Fit,
            gpu_budget: None,
            culling: true,
            instancing: true,
            max_depth: None,
            focus: None,
        }
    }
}

impl Settings {
    /// Whether what was built for `other` serves these too. The rest is read afresh for each frame.
    pub(super) fn builds_like(&self, other: &Self) -> bool {
        let built_from =
            |settings: &Self| (settings.mode, settings.shade, settings.resolution, settings.gpu_budget);
        built_from(self) == built_from(other)
    }
}

/// The grid that `arrays`, `triangles` and `strip` draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resolution {
    /// The smallest step at which all three fit the budget.
    Fit,
    /// Every Nth sample, and the last.
    Step(NonZeroU32),
    /// The map resampled to the near-square grid with about this many triangles.
    Triangles(u32),
}
