//! The files beside one that is written. Readers find them by name alone, so old ones would describe the new file.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::atomic::resolve_links;
use crate::formats::map::extension;
use crate::formats::read::world_extensions;

/// What GDAL adds to a file's whole name: for its place and scale, its smaller copies, and its mask.
const ADDED_EXTENSIONS: [&str; 3] = ["aux.xml", "ovr", "msk"];

/// The extensions of maps and pictures that take their place from a world file.
const PLACED_FORMATS: [&str; 21] = [
    "png", "pngraw", "jpg", "jpeg", "jp2", "tif", "tiff", "bmp", "gif", "tga", "webp", "pgm", "exr", "raw",
    "r8", "r16", "r32", "bil", "bip", "bsq", "drum",
];

/// Whether nothing has this name, and no side file is waiting for a file that does.
#[cfg(feature = "app")]
pub(crate) fn is_free_name(path: &Path) -> bool {
    path.symlink_metadata().is_err() && !side_names(path).iter().any(|file| file.exists())
}

/// The files that exist, and describe the file of this name and no other. It need not exist itself.
pub(crate) fn own_side_files(path: &Path) -> Vec<PathBuf> {
    let own = |path: &Path| {
        let files = side_names(path).into_iter().filter(|file| file.is_file());
        Vec::from_iter(files.filter(|file| other_owner(file, path).is_none()))
    };
    let mut files = own(path);
    // A write through a link also outdates the side files of the link's target.
    if path.is_symlink() {
        files.extend(resolve_links(path).iter().flat_map(|target| own(target)));
    }
    files
}

/// A file that differs from `path` only in its extension, and is read with this side file too.
pub(crate) fn other_owner(side_file: &Path, path: &Path) -> Option<PathBuf> {
    namesakes(path).find(|other| side_names(other).iter().any(|name| name == side_file))
}

/// Whether a file that differs from `path` only in its extension has a world file. It is then read with a .prj too.
pub(super) fn has_placed_namesake(path: &Path) -> bool {
    namesakes(path).any(|other| world_names(&other).iter().any(|file| file.exists()))
}

/// Where case is ignored, a list may name one file twice.
pub(crate) fn remove_side_files(files: &[PathBuf]) -> io::Result<()> {
    for file in files {
        if let Err(error) = fs::remove_file(file)
            && error.kind() != io::ErrorKind::NotFound
        {
            return Err(io::Error::other(format!("cannot remove the old {}: {error}", file.display())));
        }
    }
    Ok(())
}

/// The maps and pictures that exist, and differ from `path` only in their extension.
fn namesakes(path: &Path) -> impl Iterator<Item = PathBuf> {
    let own = extension(path);
    let others = PLACED_FORMATS.into_iter().filter(move |&other| other != own);
    others.flat_map(both_cases).map(|other| path.with_extension(other)).filter(|other| other.is_file())
}

fn side_names(path: &Path) -> Vec<PathBuf> {
    let added = ADDED_EXTENSIONS.into_iter().flat_map(both_cases).map(|name| path.with_added_extension(name));
    world_names(path).into_iter().chain(added).collect()
}

fn world_names(path: &Path) -> Vec<PathBuf> {
    // Only a screenshot can be written with no extension.
    let format = if path.extension().is_some() { extension(path) } else { "png".into() };
    let extensions = world_extensions(&format);
    extensions.iter().flat_map(|name| both_cases(name)).map(|name| path.with_extension(name)).collect()
}

fn both_cases(extension: &str) -> [String; 2] {
    [extension.into(), extension.to_uppercase()]
}
