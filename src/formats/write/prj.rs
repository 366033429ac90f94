//! The .prj file beside a grid that is written. It is found by name alone, so it may be another map's.

use glam::DVec2;

use super::atomic::Output;
use super::error::WriteError;
use super::losses::{ExportLosses, KeptCoordinates};
use super::side_files::has_placed_namesake;
use crate::formats::map::{MapInfo, projection_beside};
use crate::geo::{GeoKeys, Georeference};

/// The extensions of the files that are read with a .prj of the same name, here or by other programs.
const READERS: [&str; 9] = ["xyz", "csv", "tsv", "txt", "dat", "bt", "shp", "bil", "flt"];

pub(super) enum PrjPlan {
    Nothing,
    /// The one that is there names the map's system.
    Matches,
    /// The map's system has no text, and the one that is there gives it the right spacing.
    Tolerate,
    Write(String),
}

impl PrjPlan {
    /// Refuses a grid that would be read wrongly. It changes no file that another map is read with.
    pub fn new(grid: Output, map: &MapInfo) -> Result<Self, WriteError> {
        let place = map.place.as_ref().filter(|place| !place.is_rotated());
        let wkt = place.and_then(|place| place.keys.as_ref()?.wkt());
        let mut others = READERS.iter().flat_map(|name| [name.to_string(), name.to_uppercase()]);
        let is_shared =
            others.any(|name| grid.path.with_extension(name).exists()) || has_placed_namesake(grid.path);
        let gives_spacing = |text: &str| {
            let found = || {
                let (keys, ground) = GeoKeys::of_prj(text)?;
                Georeference { keys: Some(keys), ..Georeference::new(place?.transform, ground) }
                    .spacing(map.size())
            };
            found().zip(map.spacing()).is_some_and(|(found, own)| (found / own).abs_diff_eq(DVec2::ONE, 1e-6))
        };
        match (projection_beside(grid.path), wkt) {
            (None, Some(wkt)) if !is_shared => Ok(Self::Write(wkt.into())),
            (None, _) => Ok(Self::Nothing),
            (Some(found), Some(wkt)) if GeoKeys::citable(&found) == wkt => Ok(Self::Matches),
            (Some(_), Some(wkt)) if grid.replace && grid.path.exists() && !is_shared => {
                Ok(Self::Write(wkt.into()))
            }
            (Some(found), None) if gives_spacing(&found) => Ok(Self::Tolerate),
            (Some(_), _) => Err(WriteError::OtherProjection(grid.path.with_extension("prj"))),
        }
    }

    /// Call this once the grid is written. Returns what to tell the user.
    pub fn carry_out(
        self,
        grid: Output,
        map: &MapInfo,
        lost: &mut ExportLosses,
    ) -> Result<Option<String>, WriteError> {
        let path = grid.path.with_extension("prj");
        if matches!(self, Self::Matches | Self::Write(_)) {
            lost.coordinates = KeptCoordinates::WithSystem;
            lost.spacing = map.spacing();
        }
        Ok(match self {
            Self::Nothing | Self::Matches => None,
            Self::Tolerate => Some(format!("{} was there already, and will be read with it", path.display())),
            Self::Write(wkt) => {
                Output { path: &path, ..grid }
                    .write(|file| std::io::Write::write_all(file, wkt.as_bytes()))?;
                Some(format!("its coordinate system is in {}", path.display()))
            }
        })
    }
}
