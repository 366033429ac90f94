//! What a file said beside its heights, kept so that an edited map can be saved with it.

use glam::UVec2;

use super::error::ReadError;
use super::heightmap::{HeightUnit, Heightmap, PositionStatus, Window};
use super::lazy::LazyMap;
use super::sample::Sample;
use crate::geo::Georeference;
use crate::terrain::{
    Grid, HeightRange, Land, Region, Scale, Source, Terrain, TerrainError, VoidMask, coordinates,
};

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
        let samples = self.take_samples();
        let origin = Origin::of(self.clone(), scale);
        let (terrain, voids) = Self { samples, ..self }.into_terrain(scale)?;
        Ok((terrain, Origin { voids, ..origin }))
    }
}

impl Origin {
    pub(crate) fn of(mut outline: Heightmap, scale: Scale) -> Self {
        outline.settle_guesses(scale.spacing);
        Self { outline: Some(outline), voids: None }
    }

    /// The map that was read, with the land's edits in it. Every other sample is the file's own, and every
    /// other void stays void. Write it with the [`HeightOptions`](super::HeightOptions) that it was scaled by.
    /// For land that came from no file, the default origin gives world heights.
    pub fn edited_map(&self, land: &Land) -> LazyMap {
        let land = land.clone();
        let is_from_file = self.outline.is_some();
        let outline =
            self.outline.clone().unwrap_or_else(|| self.outline_in_metres(land.scale(), land.cells()));
        LazyMap::new(Heightmap { window: whole(land.cells()), ..outline }, move |region| {
            let mut heights = land.samples(region, 1).map_err(ReadError::Source)?;
            if !is_from_file {
                heights
                    .values_mut()
                    .iter_mut()
                    .for_each(|height| *height = land.scale().world_height(*height) as f32);
            }
            if let Some(voids) = land.voids(region).map_err(ReadError::Source)? {
                heights
                    .values_mut()
                    .iter_mut()
                    .zip(voids.values())
                    .filter(|(_, is_void)| **is_void)
                    .for_each(|(height, _)| *height = f32::NAN);
            }
            Ok(heights)
        })
    }

    /// The terrain as it is drawn, in metres, so that it opens again with the same shape and no options.
    /// Voids stay void, except those in the `edited` regions that an edit has moved.
    pub fn heightmap_of(&self, terrain: &Terrain, edited: impl IntoIterator<Item = Region>) -> Heightmap {
        let scale = terrain.scale();
        let size = terrain.heights().size();
        let in_metres = |at| scale.world_height(terrain.heights()[at]) as f32;
        let was_void = |at| self.voids.as_ref().is_some_and(|voids| voids.contains(at));
        let mut samples = Grid::from_fn(size, |at| if was_void(at) { f32::NAN } else { in_metres(at) });
        for region in edited.into_iter().filter(|_| self.voids.is_some()) {
            let in_region = coordinates(region.cells() + 1).map(|at| region.first + at);
            in_region.filter(|&at| !terrain.is_void(at)).for_each(|at| samples[at] = in_metres(at));
        }
        let range = Some(HeightRange::of(samples.values()));
        let voids = samples.values().iter().filter(|height| height.is_nan()).count() as u64;
        Heightmap {
            samples,
            range,
            voids,
            whole_range: range,
            ..self.outline_in_metres(scale, terrain.cells())
        }
    }

    fn outline_in_metres(&self, scale: Scale, cells: UVec2) -> Heightmap {
        let position = self.outline.as_ref().map_or(PositionStatus::Unknown, |map| map.position);
        let unmoved = self.outline.as_ref().filter(|map| map.spacing() == Some(scale.spacing));
        let place = unmoved.and_then(|map| map.place.clone());
        Heightmap {
            voids: 0,
            samples: Grid::filled(UVec2::ZERO, 0.0),
            range: None,
            window: whole(cells),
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
            place: Some(place.unwrap_or_else(|| Georeference::local(scale.spacing, cells + 1))),
            guessed_spacing: None,
            is_wide: false,
            whole_range: None,
        }
    }
}

fn whole(cells: UVec2) -> Window {
    Window { region: Region::whole(cells), whole: cells + 1 }
}
