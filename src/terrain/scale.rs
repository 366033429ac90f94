//! From samples and stored heights to the world.

use glam::{DVec2, DVec3};

use super::{HeightRange, Region};

/// Where samples lie in the world: x runs east with columns, z south with rows, y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    /// The ground distance between columns and between rows.
    pub spacing: DVec2,
    /// World units in one unit of stored height.
    pub height_unit: f64,
    /// The world height of a stored 0.
    pub height_offset: f64,
}

impl Default for Scale {
    fn default() -> Self {
        Self { spacing: DVec2::ONE, height_unit: 1.0, height_offset: 0.0 }
    }
}

impl Scale {
    /// The world position of a stored height at a (column, row).
    pub fn to_world(&self, sample: DVec2, height: f32) -> DVec3 {
        let ground = sample * self.spacing;
        DVec3::new(ground.x, self.world_height(height), ground.y)
    }

    /// The world height of a stored one.
    pub fn world_height(&self, height: f32) -> f64 {
        self.height_offset + self.height_unit * f64::from(height)
    }

    /// The world size of one column, one unit of stored height and one row.
    pub(crate) fn axes(&self) -> DVec3 {
        DVec3::new(self.spacing.x, self.height_unit, self.spacing.y)
    }

    pub(crate) fn bounds(&self, region: Region, range: HeightRange) -> Bounds {
        Bounds {
            min: self.to_world(region.first.as_dvec2(), range.low),
            max: self.to_world(region.last.as_dvec2(), range.high),
        }
    }
}

/// A box in the world, along its axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The low north-west corner.
    pub min: DVec3,
    /// The high south-east corner.
    pub max: DVec3,
}

impl Bounds {
    /// The middle.
    pub fn centre(&self) -> DVec3 {
        (self.min + self.max) / 2.0
    }

    /// The lengths of the sides.
    pub fn size(&self) -> DVec3 {
        self.max - self.min
    }

    /// The distance to the nearest point of the box; 0 inside it.
    pub fn distance_to(&self, point: DVec3) -> f64 {
        point.distance(point.clamp(self.min, self.max))
    }

    /// The eight corners.
    pub fn corners(&self) -> [DVec3; 8] {
        std::array::from_fn(|i| {
            DVec3::select(glam::BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min)
        })
    }
}
