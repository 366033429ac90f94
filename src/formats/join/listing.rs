//! Finding the maps among files, folders and archives, which often hold masks, previews and notes as well.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::vrt;
use crate::formats::map::{Directory, Entry, Guess, ReadError, ReadOptions, Result, extension};
use crate::formats::read::detect::{self, Content, Route};
use crate::formats::read::{Archive, world_extensions};

/// Enough for `tiles/z/x/y.png` inside a folder of downloads.
const MOST_DEPTH: u32 = 4;
const MOST_FILES: usize = 200_000;

/// Of files that describe the one whose stem they share.
const SIDE_EXTENSIONS: [&str; 12] =
    ["prj", "hdr", "json", "xml", "msk", "ovr", "sgrd", "gri", "ige", "stx", "aux", "rdc"];

/// Words by which AW3D30, ASTER, Copernicus, NASADEM and terrain editors name the layers that are not heights.
const NOT_HEIGHTS: &str = "msk mask stk num hem flm wbm edm acm src qa err ql quicklook preview thumb thumbnail browse \
    hillshade hs shade slope aspect count ortho photo albedo color colour normal normals splat splatmap \
    readme license licence meta metadata";

/// The viewer saves a sculpted `a.tif` beside it, as `a-edited.tif`.
pub(crate) const EDITED_SUFFIX: &str = "-edited";

pub(crate) struct Listing {
    /// At least one.
    pub maps: Vec<Entry>,
    pub notes: Vec<Guess>,
    /// Whether drumlin picked any of them, and not the user.
    pub is_chosen: bool,
}

impl Listing {
    /// `paths` must not be empty.
    pub fn of(paths: &[PathBuf], options: &ReadOptions) -> Result<Self> {
        let mut listing = Self { maps: Vec::new(), notes: Vec::new(), is_chosen: false };
        // A shell's wildcard also brings side files.
        let wanted = paths.iter().filter(|path| paths.len() == 1 || !is_side_file(path));
        let mut seen = HashSet::new();
        for path in wanted.filter(|path| seen.insert(path.canonicalize().unwrap_or(path.to_path_buf()))) {
            let added = if path.is_dir() {
                listing.add_folder(path)
            } else {
                listing.add_file(path, paths.len() > 1, options)
            };
            added.map_err(|error| if paths.len() > 1 { error.in_file(path) } else { error })?;
        }
        if listing.maps.is_empty() {
            return Err(ReadError::Unclear(
                "these files only describe maps; name the maps themselves".into(),
            ));
        }
        Ok(listing)
    }

    pub fn of_archive(archive: Arc<Archive>) -> Result<Self> {
        let mut listing = Self { maps: Vec::new(), notes: Vec::new(), is_chosen: true };
        let members =
            archive.paths().iter().map(|path| Entry { directory: archive.clone(), path: path.clone() });
        listing.choose(members.collect(), Content::Headerless);
        if listing.maps.is_empty() {
            return Err(ReadError::Unclear(
                "the archive holds no heightmap that is known by its name; unpack it".into(),
            ));
        }
        Ok(listing)
    }

    fn add_file(&mut self, path: &Path, is_one_of_many: bool, options: &ReadOptions) -> Result<()> {
        let entry = Entry::on_disk(path);
        let input = entry.open()?;
        if let Route::Archive = detect::identify(&input, options)?.route {
            let Self { maps, notes, .. } =
                Self::of_archive(Archive::new(&input, is_one_of_many.then_some(&entry))?)?;
            self.is_chosen = true;
            self.maps.extend(maps);
            self.notes.extend(notes.into_iter().filter(|_| !is_one_of_many));
        } else {
            self.maps.push(entry);
        }
        Ok(())
    }

    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        let mut found = Vec::new();
        for path in files_in(folder)? {
            let entry = Entry::on_disk(&path);
            if detect::named(&path).is_some_and(|format| matches!(format.route, Route::Archive)) {
                let archive = entry.open().and_then(|input| Archive::new(&input, Some(&entry)));
                let listed = Self::of_archive(archive.map_err(|error| error.in_file(&path))?);
                found.extend(listed.map(|listing| listing.maps).unwrap_or_default());
            } else {
                found.push(entry);
            }
        }
        let before = self.maps.len();
        // Tiles from two sources may be in two formats.
        self.choose(found, Content::Bands);
        self.is_chosen = true;
        match self.maps.len() > before {
            true => Ok(()),
            false => {
                Err(ReadError::Unclear("the folder holds no heightmap that is known by its name".into()))
            }
        }
    }

    /// Takes the files that are likeliest to be maps. Those as likely as `enough`, or more, count as equals.
    fn choose(&mut self, files: Vec<Entry>, enough: Content) {
        let content = |entry: &Entry| {
            detect::named(&entry.path)
                .map(|format| format.content)
                .filter(|&content| content != Content::Container)
        };
        let mut candidates = Vec::from_iter(
            files
                .into_iter()
                .filter(|entry| !is_hidden(&entry.path))
                .filter_map(|entry| Some((content(&entry)?, entry))),
        );
        candidates.sort_by_key(|&(content, _)| std::cmp::Reverse(content));
        let rank = |(content, entry): &(Content, Entry)| {
            (*content > Content::Text, !names_other_layer(&entry.path), *content.min(&enough))
        };
        let best = candidates.iter().map(rank).max();
        // The same name twice is one map in two formats.
        let mut names = HashSet::new();
        let (chosen, others): (Vec<_>, Vec<_>) = candidates.into_iter().partition(|candidate| {
            Some(rank(candidate)) == best && names.insert(candidate.1.path.with_extension(""))
        });
        let others = Vec::from_iter(others.iter().filter(|(content, _)| *content >= Content::Bands));
        if let Some((_, example)) = others.first() {
            let (count, name) = (others.len(), example.path.file_name().unwrap_or_default().display());
            let files =
                if count == 1 { format!("{name} is") } else { format!("{count} files, such as {name}, are") };
            self.notes.push(Guess::new(format!("{files} left out, as another layer or a copy"), ""));
        }
        self.maps.extend(chosen.into_iter().map(|(_, entry)| entry));
    }
}

fn names_other_layer(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    stem.split(|letter: char| !letter.is_alphabetic())
        .any(|word| NOT_HEIGHTS.split_whitespace().any(|known| known == word))
}

/// macOS adds a hidden twin of each file to an archive.
fn is_hidden(path: &Path) -> bool {
    path.file_name().is_none_or(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn is_side_file(path: &Path) -> bool {
    let name = extension(path);
    path.is_file()
        && (SIDE_EXTENSIONS.contains(&&*name)
            || (detect::named(path).is_none() && name.ends_with('w'))
            || name == "wld")
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let (mut files, mut folders, mut seen) = (Vec::new(), vec![(folder.to_owned(), 0)], 0);
    while let Some((folder, depth)) = folders.pop() {
        for entry in folder.read_dir().map_err(ReadError::Open)? {
            let path = entry.map_err(ReadError::Open)?.path();
            seen += 1;
            if seen > MOST_FILES {
                return Err(ReadError::Unclear(format!(
                    "the folder holds over {MOST_FILES} files; name a smaller one"
                )));
            } else if path.is_file() {
                files.push(path);
            } else if path.is_dir() && !is_hidden(&path) && depth < MOST_DEPTH {
                folders.push((path, depth + 1));
            }
        }
    }
    files.sort();
    Ok(files)
}

/// Every file on disk that opening these may read, whether or not it exists yet.
pub(crate) fn files_of(paths: &[PathBuf]) -> Vec<PathBuf> {
    let with_side_files = |path: PathBuf| {
        let whole_name = ["aux.xml", "msk", "hdr"].map(|added| path.with_added_extension(added));
        let extensions =
            SIDE_EXTENSIONS.map(String::from).into_iter().chain(world_extensions(&extension(&path)));
        let beside = Vec::from_iter(
            extensions.flat_map(|name| [path.with_extension(name.to_uppercase()), path.with_extension(name)]),
        );
        [path].into_iter().chain(whole_name).chain(beside)
    };
    let of_path = |path: &PathBuf| match files_in(path) {
        Ok(files) => files,
        Err(_) => [path.clone()].into_iter().chain(vrt::sources_of(path)).flat_map(with_side_files).collect(),
    };
    paths.iter().flat_map(of_path).collect()
}
