//! The files on disk that a map is read from. The cache goes by them, and no output may replace one.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::listing::{Listing, SIDE_EXTENSIONS, files_in, is_part_of_grid};
use super::vrt;
use crate::formats::map::extension;
use crate::formats::read::world_extensions;

/// Every file that [`MapFile::open_all`](crate::formats::MapFile::open_all) may read for these paths: the files to
/// watch for changes, and never to write over. The side files of a file that is named need not exist yet.
pub fn files_of(paths: &[PathBuf]) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in Listing::used_of_named(paths) {
        if path.is_dir() {
            files.extend(used_in_folder(&path));
        } else {
            let maps = vrt::sources_of(&path).into_iter().chain([path]);
            files.extend(maps.flat_map(|map| with_side_files(&map)));
        }
    }
    files
}

fn used_in_folder(folder: &Path) -> Vec<PathBuf> {
    let present = files_in(folder).unwrap_or_default();
    let maps = Listing::used_in_folder(present.clone());
    // Looking each name up in the list is far quicker than asking the disk for it.
    let present: HashSet<PathBuf> = present.into_iter().collect();
    maps.iter().flat_map(|map| with_side_files(map)).filter(|file| present.contains(file)).collect()
}

fn with_side_files(map: &Path) -> Vec<PathBuf> {
    let mut files = vec![map.to_owned()];
    match extension(map).as_str() {
        "gz" => files.extend(with_side_files(&map.with_extension(""))),
        "adf" => {
            let neighbours = map.with_file_name(".").read_dir().into_iter().flatten().flatten();
            let neighbours = neighbours.map(|entry| map.with_file_name(entry.file_name()));
            files.extend(neighbours.filter(|file| is_part_of_grid(file)));
        }
        _ => {}
    }
    for added in ["aux.xml", "msk", "ovr", "hdr"] {
        files.extend([map.with_added_extension(added), map.with_added_extension(added.to_uppercase())]);
    }
    for name in SIDE_EXTENSIONS.map(String::from).into_iter().chain(world_extensions(&extension(map))) {
        files.extend([map.with_extension(name.to_uppercase()), map.with_extension(name)]);
    }
    files
}
