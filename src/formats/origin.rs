//! What a file said beside its heights, kept so that an edited map can be saved with it.

use super::heightmap::HeightUnit;
use super::place::Place;
use super::sample::Sample;
use super::{Heightmap, Window};
use crate::terrain::{VoidMask, coordinates};
use crate::{Grid, HeightRange, Region, Scale, Terrain, TerrainError};

/// A map's place on Earth and its voids.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    place: Option<Place>,
    /// The samples that were filled in.
    pub voids: Option<VoidMask>,
}

impl Heightmap {
    /// As [`into_terrain`](Self::into_terrain), keeping all that is needed to save the map again.
    pub fn into_terrain_and_origin(self, scale: Scale) -> Result<(Terrain, Origin), TerrainError> {
        let place = self.place.clone().filter(|_| self.spacing() == Some(scale.spacing));
        let (terrain, voids) = self.into_terrain(scale)?;
        Ok((terrain, Origin { place, voids }))
    }
}

impl Origin {
    /// The terrain as it is drawn, in metres, so that it opens again with the same shape and no options.
    /// Voids stay void, except in the `edited` regions.
    pub fn heightmap_of(&self, terrain: &Terrain, edited: impl IntoIterator<Item = Region>) -> Heightmap {
        let (scale, size) = (terrain.scale(), terrain.heights().size());
        let in_metres = |at| scale.world_height(terrain.heights()[at]) as f32;
        let is_void = |at| self.voids.as_ref().is_some_and(|voids| voids.contains(at));
        let mut samples = Grid::from_fn(size, |at| if is_void(at) { f32::NAN } else { in_metres(at) });
        for region in edited.into_iter().filter(|_| self.voids.is_some()) {
            coordinates(region.cells() + 1)
                .for_each(|at| samples[region.first + at] = in_metres(region.first + at));
        }
        let range = Some(HeightRange::of(samples.values()));
        Heightmap {
            voids: samples.values().iter().filter(|height| height.is_nan()).count() as u64,
            samples,
            range,
            window: Window { region: terrain.region(), whole: size },
            guesses: Vec::new(),
            format: "edited map",
            sample: Sample::F32,
            storable: Sample::F32.storable(),
            unit: HeightUnit::Metres(1.0),
            place: Some(self.place.clone().unwrap_or_else(|| Place::local(scale.spacing, size))),
            lost_position: false,
            whole_range: range,
        }
    }
}
