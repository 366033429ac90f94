//! Changing the ground under a round brush, and changing it back.

use std::sync::Arc;

use glam::{DVec2, UVec2};

use super::grid::Grid;
use super::in_memory::Terrain;
use super::region::{HeightRange, Region, coordinates};

/// One touch of a round brush, whose effect fades smoothly to nothing at its rim. Lengths are in world units.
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
    /// Digs a bowl this deep, and throws up a lip round it.
    Crater(f64),
}

/// Why the land was left as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SculptError {
    /// Only land in memory can be changed.
    #[error("streamed land cannot be sculpted")]
    Streamed,
    /// A number that is not finite, a radius that is not positive, or ground pushed past the world's limit.
    #[error("a brush needs finite numbers and a radius above 0, and must keep the ground within the world")]
    Brush,
    /// An [`Undo`] of some other land.
    #[error("this edit was made to another map")]
    OtherMap,
}

/// The heights that an edit replaced.
#[derive(Clone, Debug)]
pub struct Undo {
    first: UVec2,
    heights: Grid<f32>,
    /// Which of them stand in for voids, if the map has any.
    voids: Option<Grid<bool>>,
}

/// What a renderer needs to know of an edit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Change {
    pub region: Region,
    /// The most that a stored height rose or fell.
    pub largest: f32,
    /// Holds the new heights.
    pub range: HeightRange,
}

impl Change {
    /// One change that stands for several, unless they are so scattered that it would cover far more.
    pub fn merged(changes: &[Self]) -> Option<Self> {
        let area = |change: &Self| (change.region.cells() + 1).as_u64vec2().element_product();
        let merged = changes.iter().copied().reduce(|a, b| Self {
            region: Region {
                first: a.region.first.min(b.region.first),
                last: a.region.last.max(b.region.last),
            },
            largest: a.largest + b.largest,
            range: a.range.union(b.range),
        });
        merged.filter(|merged| area(merged) <= 4 * changes.iter().map(area).sum::<u64>())
    }
}

impl Brush {
    /// The new heights, of no samples if the brush is off the map.
    pub(super) fn applied_to(&self, terrain: &Terrain) -> Result<Undo, SculptError> {
        if !(self.centre.is_finite() && self.radius.is_finite() && self.radius > 0.0) {
            return Err(SculptError::Brush);
        }
        let (scale, size) = (terrain.scale, terrain.heights.size());
        let first = ((self.centre - self.radius) / scale.spacing).ceil().as_uvec2().min(size);
        let end = ((self.centre + self.radius) / scale.spacing + 1.0).as_uvec2().clamp(first, size);
        let heights = Grid::from_fn(end - first, |at| {
            let sample = first + at;
            let out = (sample.as_dvec2() * scale.spacing).distance(self.centre) / self.radius;
            let rise = if out < 1.0 { self.tool.rise(terrain, sample, out) } else { 0.0 };
            (f64::from(terrain.heights[sample]) + rise / scale.height_unit) as f32
        });
        Undo::setting(terrain, first, heights)
    }
}

impl Tool {
    /// How far to lift a sample that is `out` of the way from the brush's middle to its rim.
    fn rise(self, terrain: &Terrain, sample: UVec2, out: f64) -> f64 {
        let bell = |out: f64| (1.0 - out * out).max(0.0).powi(2);
        let height = |sample| terrain.scale.world_height(terrain.heights[sample]);
        let towards = |target: f64, share: f64| (target - height(sample)) * share.clamp(0.0, 1.0);
        match self {
            Self::Raise(by) => by * bell(out),
            Self::Lower(by) => -by * bell(out),
            Self::Smooth(share) => {
                let around = coordinates(UVec2::splat(3))
                    .map(|step| (sample + step).saturating_sub(UVec2::ONE).min(terrain.cells()));
                towards(around.map(height).sum::<f64>() / 9.0, share) * bell(out)
            }
            // Level across the inner half, so that it leaves a floor and no dimple.
            Self::Flatten { height, share } => towards(height, share) * bell((2.0 * out - 1.0).max(0.0)),
            Self::Crater(depth) => depth * (0.3 * bell((out - 0.7) / 0.3) - bell(out / 0.7)),
        }
    }
}

impl Undo {
    pub(super) fn of(terrain: &Terrain, region: Region) -> Self {
        let Region { first, last } = region.within(terrain.cells());
        let size = (last + 1).saturating_sub(first);
        let voids = terrain.voids.as_ref().map(|voids| Grid::from_fn(size, |at| voids.contains(first + at)));
        Self { first, heights: Grid::from_fn(size, |at| terrain.heights[first + at]), voids }
    }

    /// What would give a terrain these heights from `first` on. A void stays one unless its height changes.
    pub(super) fn setting(terrain: &Terrain, first: UVec2, heights: Grid<f32>) -> Result<Self, SculptError> {
        let in_world = |&height: &f32| {
            f64::from(height.abs()).max(terrain.scale.world_height(height).abs()) <= Terrain::WORLD_LIMIT
        };
        if !heights.values().iter().all(|height| height.is_finite() && in_world(height)) {
            return Err(SculptError::Brush);
        }
        let Self { heights, .. } = Self { first, heights, voids: None }.fitted_to(terrain)?;
        let stays_void = |at| terrain.is_void(first + at) && heights[at] == terrain.heights[first + at];
        Ok(Self {
            first,
            voids: terrain.voids.as_ref().map(|_| Grid::from_fn(heights.size(), stays_void)),
            heights,
        })
    }

    /// The samples that it would restore, unless the brush missed the map.
    pub fn region(&self) -> Option<Region> {
        let size = self.heights.size();
        (size.min_element() > 0).then(|| Region { first: self.first, last: self.first + size - 1 })
    }

    pub(super) fn fitted_to(self, terrain: &Terrain) -> Result<Self, SculptError> {
        let fits = self.region().is_none_or(|region| region.last.cmple(terrain.cells()).all());
        if fits { Ok(self) } else { Err(SculptError::OtherMap) }
    }

    /// Swaps these heights with the terrain's.
    pub(super) fn exchange_with(&mut self, terrain: &mut Arc<Terrain>) -> Option<Change> {
        let region = self.region()?;
        let Terrain { heights, pyramid, voids, .. } = Arc::make_mut(terrain);
        let (mut largest, range) = (0.0_f32, HeightRange::of(self.heights.values()));
        for at in coordinates(self.heights.size()) {
            std::mem::swap(&mut self.heights[at], &mut heights[self.first + at]);
            largest = largest.max((self.heights[at] - heights[self.first + at]).abs());
        }
        if let (Some(own), Some(voids)) = (&mut self.voids, voids) {
            for at in coordinates(own.size()) {
                voids.set(self.first + at, std::mem::replace(&mut own[at], voids.contains(self.first + at)));
            }
        }
        pyramid.update(heights, region);
        Some(Change { region, largest, range })
    }
}
