//! From samples and stored heights to the world.

use glam::{DVec2, DVec3, UVec2};

use super::error::{TerrainError, WORLD_LIMIT};
use super::region::{HeightRange, Region};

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

    /// The stored height of a world one.
    pub fn stored_height(&self, height: f64) -> f32 {
        ((height - self.height_offset) / self.height_unit) as f32
    }

    /// The position in samples of a world (x, z), if it is on a map of this many cells.
    pub(crate) fn position_on(&self, cells: UVec2, place: DVec2) -> Option<DVec2> {
        let on_map = place.cmpge(DVec2::ZERO).all() && place.cmple(cells.as_dvec2() * self.spacing).all();
        on_map.then(|| (place / self.spacing).min(cells.as_dvec2()))
    }

    /// The upward normal of ground that rises by `slope` in stored height for each column and row.
    pub(super) fn normal(&self, slope: DVec2) -> DVec3 {
        let slope = slope * self.height_unit / self.spacing;
        DVec3::new(-slope.x, 1.0, -slope.y).normalize()
    }

    /// Refuses a world too large or too small to draw.
    pub(super) fn check(&self, cells: UVec2, range: HeightRange) -> Result<(), TerrainError> {
        let Bounds { min, max } = self.bounds(Region::whole(cells), range);
        let magnitudes = [min.y, max.x, max.y, max.z, range.low.into(), range.high.into(), self.height_unit];
        let drawable = self.axes().to_array().iter().all(|&unit| unit >= WORLD_LIMIT.recip())
            && magnitudes.iter().all(|magnitude| magnitude.abs() <= WORLD_LIMIT)
            && range.low <= range.high;
        if drawable { Ok(()) } else { Err(TerrainError::Scale) }
    }

    /// The side of a square as large as a cell.
    pub(crate) fn cell_width(&self) -> f64 {
        self.spacing.element_product().sqrt()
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

    /// A map's box with the plinth that it stands on.
    pub(crate) fn with_plinth(self) -> Self {
        Self { min: self.min - DVec3::Y * 0.015 * self.size().x.max(self.size().z), ..self }
    }

    /// With the walls round a gap, which go down to the foot of the plinth under `map`.
    pub(crate) fn with_walls(self, map: &Self) -> Self {
        Self { min: self.min.with_y(self.min.y.min(map.with_plinth().min.y)), ..self }
    }

    /// The distances along a ray at which it enters and leaves the box, unless it misses.
    pub(super) fn crossed_by(&self, origin: DVec3, direction: DVec3) -> Option<(f64, f64)> {
        // Along a side that it runs in, 0 / 0 must not shut the ray out.
        let [a, b] = [(self.min, f64::MIN), (self.max, f64::MAX)].map(|(corner, instead)| {
            let distances = (corner - origin) / (direction + 0.0);
            DVec3::select(distances.is_nan_mask(), DVec3::splat(instead), distances)
        });
        let entry = a.min(b).max_element().max(0.0);
        let exit = a.max(b).min_element();
        (entry <= exit).then_some((entry, exit))
    }

    /// The eight corners.
    pub fn corners(&self) -> [DVec3; 8] {
        std::array::from_fn(|i| {
            DVec3::select(glam::BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min)
        })
    }
}
