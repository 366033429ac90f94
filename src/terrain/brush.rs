//! What a round brush does to the ground.

use glam::{DVec2, UVec2};

use super::region::{Region, coordinates};
use super::scale::Scale;

/// One touch of a round brush, whose effect fades smoothly to nothing at its rim. Lengths are in world units.
///
/// It moves only the samples within its rim, so one that is narrower than a cell does less, or nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Brush {
    /// The world (x, z) of its middle.
    pub centre: DVec2,
    /// The distance from there to its rim.
    pub radius: f64,
    /// What it does.
    pub tool: Tool,
}

/// What a [`Brush`] does at its middle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    /// Lifts the ground by this much.
    Raise(f64),
    /// Sinks the ground by this much.
    Lower(f64),
    /// Moves the ground this share of the way, from 0 to 1, to the mean of its neighbours.
    Smooth(f64),
    /// Moves the ground towards a world height.
    Flatten {
        /// The height.
        height: f64,
        /// The share of the way there, from 0 to 1.
        share: f64,
    },
    /// Digs a bowl this deep, and throws up a lip round it. One that is too small for the grid is all bowl.
    Crater(f64),
}

impl Brush {
    pub(super) fn is_valid(&self) -> bool {
        self.centre.is_finite() && self.radius.is_finite() && self.radius > 0.0
    }

    /// The samples that it can move, unless it is off the map.
    pub(crate) fn region(&self, scale: Scale, cells: UVec2) -> Option<Region> {
        let first = ((self.centre - self.radius) / scale.spacing).ceil().as_uvec2();
        let end = ((self.centre + self.radius) / scale.spacing + 1.0).as_uvec2().min(cells + 1);
        first.cmplt(end).all().then(|| Region { first, last: end - 1 })
    }

    /// The new stored height of a sample. `height` gives the old ones of it and its neighbours.
    pub(super) fn applied_to(&self, sample: UVec2, scale: Scale, height: impl Fn(UVec2) -> f32) -> f32 {
        let out = (sample.as_dvec2() * scale.spacing).distance(self.centre) / self.radius;
        let diagonal = scale.spacing.length() / self.radius;
        let world_height = |at| scale.world_height(height(at));
        let rise = if out < 1.0 { self.tool.rise(world_height, sample, out, diagonal) } else { 0.0 };
        (f64::from(height(sample)) + rise / scale.height_unit) as f32
    }
}

impl Tool {
    /// How far to lift a sample that is `out` of the way from the brush's middle to its rim. A cell's `diagonal` is
    /// a share of the radius too.
    fn rise(self, height: impl Fn(UVec2) -> f64, sample: UVec2, out: f64, diagonal: f64) -> f64 {
        let bell = |out: f64| (1.0 - out * out).max(0.0).powi(2);

        let towards = |target: f64, share: f64| (target - height(sample)) * share.clamp(0.0, 1.0);
        match self {
            Self::Raise(by) => by * bell(out),
            Self::Lower(by) => -by * bell(out),
            Self::Smooth(share) => {
                let around =
                    coordinates(UVec2::splat(3)).map(|step| (sample + step).saturating_sub(UVec2::ONE));
                towards(around.map(&height).sum::<f64>() / 9.0, share) * bell(out)
            }
            // Level across the inner half, so that it leaves a floor and no dimple.
            Self::Flatten { height, share } => towards(height, share) * bell((2.0 * out - 1.0).max(0.0)),
            // The corners of the cell under the middle set its height, so they belong to the bowl and never to the lip.
            Self::Crater(depth) => {
                let bowl = bell(out / diagonal.clamp(0.7, 1.0));
                let lip = if out > diagonal { 0.3 * bell((out - 0.7) / 0.3) } else { 0.0 };
                depth * (lip - bowl)
            }
        }
    }
}
