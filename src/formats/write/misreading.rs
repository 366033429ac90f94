//! Side files that a write must leave alone, since they may be another map's, but that would misread the new one.

use std::path::{Path, PathBuf};

use glam::DAffine2;

use super::format::{HeightmapFormat, OutputFormat};
use super::side_files::own_side_files;
use crate::formats::map::{Input, MapInfo, limits};
use crate::formats::read::{hdr, raw, side_files};

/// The first such file, for `map` written to `path`.
pub(super) fn misleading_side_file(path: &Path, format: OutputFormat, map: &MapInfo) -> Option<PathBuf> {
    let samples = limits::area(map.size());
    let keeps_place = map.place.as_ref().is_some_and(|place| place.assumed.is_none() || !place.is_local);
    match format {
        OutputFormat::Heightmap(HeightmapFormat::Asc) | OutputFormat::Mesh(_) => None,
        OutputFormat::Heightmap(HeightmapFormat::Tiff) | OutputFormat::Drum if keeps_place => None,
        OutputFormat::Heightmap(HeightmapFormat::Tiff | HeightmapFormat::Png) | OutputFormat::Drum => {
            wrong_world_file(path, map)
        }
        OutputFormat::Heightmap(HeightmapFormat::R16) => {
            wrong_world_file(path, map).or_else(|| wrong_layout(path, 2 * samples, map))
        }
        OutputFormat::Heightmap(HeightmapFormat::R32) => {
            wrong_world_file(path, map).or_else(|| wrong_layout(path, 4 * samples, map))
        }
    }
}

/// A world file that stays, and gives another grid than the map's.
fn wrong_world_file(path: &Path, map: &MapInfo) -> Option<PathBuf> {
    let removed = own_side_files(path);
    let file =
        side_files::world_files(&Input::planned(path, 0)).find(|file| !removed.contains(&file.path))?;
    let is_maps = |found: DAffine2| map.place.as_ref().is_some_and(|place| place.transform == found);
    if side_files::world_transform(&file).is_ok_and(is_maps) { None } else { Some(file.path) }
}

/// A `.hdr` or `.json` that fits a headerless file of this many bytes.
fn wrong_layout(path: &Path, length: u64, map: &MapInfo) -> Option<PathBuf> {
    let planned = Input::planned(path, length);
    let file = if hdr::describes(&planned) {
        hdr::header_file(&planned)
    } else if raw::size_beside(&planned).is_some_and(|size| size != map.size()) {
        planned.beside("json")
    } else {
        None
    };
    file.map(|file| file.path)
}
