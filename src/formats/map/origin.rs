//! What a file said beside its heights, kept so that an edited map can be saved with it.

use glam::UVec2;

use super::error::ReadError;
use super::heightmap::Heightmap;
use super::info::{HeightUnit, MapInfo, PositionStatus, Window};
use super::lazy::LazyMap;
use super::sample::Sample;
use crate::geo::Georeference;
use crate::terrain::{Grid, Land, Region, Scale, Source, Terrain, VoidMask, coordinates};

/// A map's place on Earth, its unit and its voids.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// `None` for land that came from no file.
    info: Option<MapInfo>,
    /// The samples that were filled in.
    pub voids: Option<VoidMask>,
}

impl Origin {
    /// `scale` is the one that the map is drawn at.
    pub(crate) fn new(mut info: MapInfo, scale: Scale, voids: Option<VoidMask>) -> Self {
        info.settle_guesses(scale.spacing);
        Self { info: Some(info), voids }
    }

    /// The map that was read, with the land's edits in it. Every other sample is the file's own, and every
    /// other void stays void. Write it with the [`HeightOptions`](super::HeightOptions) that it was scaled by.
    /// For land that came from no file, the default origin gives world heights.
    pub fn edited_map(&self, land: &Land) -> LazyMap {
        let land = land.clone();
        let is_from_file = self.info.is_some();
        let info = self.info.clone().unwrap_or_else(|| self.info_in_metres(land.scale(), land.cells()));
        LazyMap::new(MapInfo { window: Window::uncropped(land.cells() + 1), ..info }, move |region| {
            let mut heights = land.samples(region, 1).map_err(ReadError::Source)?;
            if !is_from_file {
                let scale = land.scale();
                for height in heights.values_mut() {
                    *height = scale.world_height(*height) as f32;
                }
            }
            if let Some(voids) = land.voids(region).map_err(ReadError::Source)? {
                for (height, &is_void) in heights.values_mut().iter_mut().zip(voids.values()) {
                    if is_void {
                        *height = f32::NAN;
                    }
                }
            }
            Ok(heights)
        })
    }

    /// The terrain as it is drawn, in metres, so that it opens again with the same shape and no options.
    /// Voids stay void, except those in the `edited` regions that an edit has moved.
    pub fn heightmap_of(&self, terrain: &Terrain, edited: impl IntoIterator<Item = Region>) -> Heightmap {
        let scale = terrain.scale();
        let in_metres = |at| scale.world_height(terrain.heights()[at]) as f32;
        let was_void = |at| self.voids.as_ref().is_some_and(|voids| voids.contains(at));
        let mut samples =
            Grid::from_fn(terrain.heights().size(), |at| if was_void(at) { f32::NAN } else { in_metres(at) });
        for region in edited {
            for at in coordinates(region.cells() + 1).map(|at| region.first + at) {
                if was_void(at) && !terrain.is_void(at) {
                    samples[at] = in_metres(at);
                }
            }
        }
        let mut info = self.info_in_metres(scale, terrain.cells());
        info.measure(&samples);
        Heightmap { info, samples }
    }

    /// Describes world heights. They keep the map's place only if they are drawn at its own spacing.
    fn info_in_metres(&self, scale: Scale, cells: UVec2) -> MapInfo {
        let unmoved = self.info.as_ref().filter(|map| map.spacing() == Some(scale.spacing));
        let place = unmoved.and_then(|map| map.place.clone());
        let position = match self.info.as_ref().map(|map| map.position) {
            Some(PositionStatus::Kept) if place.is_none() => PositionStatus::Dropped,
            Some(position) => position,
            None => PositionStatus::Unknown,
        };
        MapInfo {
            range: None,
            voids: 0,
            window: Window::uncropped(cells + 1),
            guesses: Vec::new(),
            format: "edited map",
            sample: Sample::F32,
            storable: Sample::F32.storable(),
            unit: HeightUnit::Metres(1.0),
            position,
            place: Some(place.unwrap_or_else(|| Georeference::local(scale.spacing, cells + 1))),
            guessed_spacing: None,
            is_wide: false,
            coding: None,
            whole_range: None,
        }
    }
}
