//! What a file said beside its heights, kept so that an edited map can be saved with it.

use super::heightmap::{HeightUnit, Heightmap, PositionStatus, Window};
use super::sample::Sample;
use crate::geo::Georeference;
use crate::terrain::{Grid, HeightRange, Region, Scale, Terrain, TerrainError, VoidMask, coordinates};

/// A map's place on Earth, its unit and its voids.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// The map without its samples.
    outline: Option<Heightmap>,
    /// The samples that were filled in.
    pub voids: Option<VoidMask>,
}

impl Heightmap {
    /// As [`into_terrain`](Self::into_terrain), keeping all that is needed to save the map again.
    pub fn into_terrain_and_origin(mut self, scale: Scale) -> Result<(Terrain, Origin), TerrainError> {
        let samples = std::mem::replace(&mut self.samples, Grid::from_fn(glam::UVec2::ZERO, |_| 0.0));
        let mut outline = self.clone();
        outline.settle_guesses(scale.spacing);
        let (terrain, voids) = Self { samples, ..self }.into_terrain(scale)?;
        Ok((terrain, Origin { outline: Some(outline), voids }))
    }
}

impl Origin {
    /// The map that was read, with the terrain's edits in it. Every other sample is the file's own, and every
    /// other void stays void. Write it with the [`HeightOptions`](super::HeightOptions) that it was scaled by.
    pub fn edited_map(&self, terrain: &Terrain) -> Heightmap {
        let Some(outline) = &self.outline else { return self.heightmap_of(terrain, []) };
        let heights = terrain.heights();
        let samples =
            Grid::from_fn(heights.size(), |at| if terrain.is_void(at) { f32::NAN } else { heights[at] });
        let (range, voids) = range_and_voids(&samples);
        Heightmap { samples, range, voids, window: whole(terrain), ..outline.clone() }
    }

    /// The terrain as it is drawn, in metres, so that it opens again with the same shape and no options.
    /// Voids stay void, except those in the `edited` regions that an edit has moved.
    pub fn heightmap_of(&self, terrain: &Terrain, edited: impl IntoIterator<Item = Region>) -> Heightmap {
        let (scale, size) = (terrain.scale(), terrain.heights().size());
        let in_metres = |at| scale.world_height(terrain.heights()[at]) as f32;
        let was_void = |at| self.voids.as_ref().is_some_and(|voids| voids.contains(at));
        let mut samples = Grid::from_fn(size, |at| if was_void(at) { f32::NAN } else { in_metres(at) });
        for region in edited.into_iter().filter(|_| self.voids.is_some()) {
            let in_region = coordinates(region.cells() + 1).map(|at| region.first + at);
            in_region.filter(|&at| !terrain.is_void(at)).for_each(|at| samples[at] = in_metres(at));
        }
        let (range, voids) = range_and_voids(&samples);
        let position = self.outline.as_ref().map_or(PositionStatus::Unknown, |map| map.position);
        let unmoved = self.outline.as_ref().filter(|map| map.spacing() == Some(scale.spacing));
        let place = unmoved.and_then(|map| map.place.clone());
        Heightmap {
            voids,
            samples,
            range,
            window: whole(terrain),
            guesses: Vec::new(),
            format: "edited map",
            sample: Sample::F32,
            storable: Sample::F32.storable(),
            unit: HeightUnit::Metres(1.0),
            position: if position == PositionStatus::Kept && place.is_none() {
                PositionStatus::Dropped
            } else {
                position
            },
            place: Some(place.unwrap_or_else(|| Georeference::local(scale.spacing, size))),
            guessed_spacing: None,
            is_wide: false,
            whole_range: range,
        }
    }
}

fn whole(terrain: &Terrain) -> Window {
    Window { region: terrain.region(), whole: terrain.heights().size() }
}

fn range_and_voids(samples: &Grid<f32>) -> (Option<HeightRange>, u64) {
    (
        Some(HeightRange::of(samples.values())),
        samples.values().iter().filter(|height| height.is_nan()).count() as u64,
    )
}
