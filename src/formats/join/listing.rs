//! Finding the maps among files, folders and archives, which often hold masks, previews and notes as well.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::saved_edits::take_saved_edits;
use crate::formats::map::{Directory, Entry, Guess, ReadError, ReadOptions, Result, extension};
use crate::formats::read::detect::{self, Content, Route};
use crate::formats::read::{Archive, is_screenshot, not_maps};

const MAX_FILES: usize = 200_000;

/// The extensions of files that describe the one whose stem they share.
pub(super) const SIDE_EXTENSIONS: [&str; 13] =
    ["lbl", "prj", "hdr", "json", "xml", "msk", "ovr", "sgrd", "gri", "ige", "stx", "aux", "rdc"];

/// Words by which AW3D30, ASTER, Copernicus, NASADEM and terrain editors name the layers that are not heights.
const NOT_HEIGHTS: &str = "msk mask stk num hem flm wbm edm acm src qa err ql quicklook preview thumb thumbnail browse \
    hillshade hs shade slope aspect count ortho photo albedo color colour normal normals splat splatmap \
    readme license licence meta metadata";

#[derive(Default)]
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
        let named = listing.without_saved_edits(paths.to_vec());
        let wanted = named.iter().filter(|path| paths.len() == 1 || !is_side_file(path));
        let mut seen = HashSet::new();
        for path in wanted.filter(|path| seen.insert(path.canonicalize().unwrap_or(path.to_path_buf()))) {
            let added = if path.is_dir() {
                listing.add_folder(path)
            } else {
                listing.add_file(path, paths.len() > 1, options)
            };
            added.map_err(|error| if paths.len() > 1 { error.in_file(path) } else { error })?;
        }
        // A wildcard may bring a screenshot too. One that is named alone is read.
        if paths.len() > 1 {
            let maps = std::mem::take(&mut listing.maps);
            listing.maps = listing.without_screenshots(maps);
        }
        if listing.maps.is_empty() {
            return Err(ReadError::unclear("these files only describe maps; name the maps themselves"));
        }
        Ok(listing)
    }

    pub fn of_archive(archive: Arc<Archive>) -> Result<Self> {
        let mut listing = Self { maps: Vec::new(), notes: Vec::new(), is_chosen: true };
        let members =
            archive.paths().iter().map(|path| Entry { directory: archive.clone(), path: path.clone() });
        listing.choose(members.collect(), Content::Headerless);
        if listing.maps.is_empty() {
            return Err(holds_no_map(
                archive.paths(),
                "the archive holds no heightmap that is known by its name; unpack it",
            ));
        }
        Ok(listing)
    }

    /// The paths that [`Self::of`] does not pass over as a screenshot or a saved edit.
    pub fn used_of_named(paths: &[PathBuf]) -> Vec<PathBuf> {
        if paths.len() == 1 {
            return paths.to_vec();
        }
        let mut listing = Self::default();
        let named = listing.without_saved_edits(paths.to_vec());
        let entries = listing.without_screenshots(named.iter().map(|path| Entry::on_disk(path)).collect());
        entries.into_iter().map(|entry| entry.path).collect()
    }

    /// The files of a folder that [`Self::of`] takes for maps, and all its archives, which are slow to look into.
    pub fn used_in_folder(files: Vec<PathBuf>) -> Vec<PathBuf> {
        let mut listing = Self::default();
        let files = listing.without_saved_edits(files);
        listing.choose(files.iter().map(|path| Entry::on_disk(path)).collect(), Content::Bands);
        let archives = files.into_iter().filter(|path| is_archive(path));
        listing.maps.into_iter().map(|entry| entry.path).chain(archives).collect()
    }

    fn add_file(&mut self, path: &Path, is_one_of_many: bool, options: &ReadOptions) -> Result<()> {
        let entry = Entry::on_disk(path);
        let input = entry.open()?;
        if let Route::Archive = detect::identify(&input, options)?.route {
            let Self { maps, notes, .. } =
                Self::of_archive(Archive::new(&input, is_one_of_many.then_some(&entry))?)?;
            self.is_chosen = true;
            self.maps.extend(maps);
            if !is_one_of_many {
                self.notes.extend(notes);
            }
        } else {
            self.maps.push(entry);
        }
        Ok(())
    }

    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        let mut found = Vec::new();
        let FolderContents { files, broken_links } = FolderContents::of(folder)?;
        self.notes
            .extend(left_out(broken_links.iter().map(PathBuf::as_path), "as a link that leads nowhere"));
        let files = self.without_saved_edits(files);
        for path in &files {
            let entry = Entry::on_disk(path);
            if is_archive(path) {
                let archive = entry.open().and_then(|input| Archive::new(&input, Some(&entry)));
                let listed = Self::of_archive(archive.map_err(|error| error.in_file(path))?);
                found.extend(listed.map(|listing| listing.maps).unwrap_or_default());
            } else {
                found.push(entry);
            }
        }
        let before = self.maps.len();
        // Tiles from two sources may be in two formats.
        self.choose(found, Content::Bands);
        self.is_chosen = true;
        if self.maps.len() > before {
            Ok(())
        } else {
            Err(holds_no_map(&files, "the folder holds no heightmap that is known by its name"))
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
            self.without_screenshots(files)
                .into_iter()
                .filter(|entry| !is_hidden(&entry.path) && !is_part_of_grid(&entry.path))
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
        let others = others.iter().filter(|(content, _)| *content >= Content::Bands);
        self.notes.extend(left_out(others.map(|(_, entry)| &*entry.path), "as another layer or a copy"));
        self.maps.extend(chosen.into_iter().map(|(_, entry)| entry));
    }

    fn without_saved_edits(&mut self, mut files: Vec<PathBuf>) -> Vec<PathBuf> {
        let saves = take_saved_edits(&mut files);
        self.notes.extend(left_out(saves.iter().map(PathBuf::as_path), "as a sculpted copy"));
        files
    }

    fn without_screenshots(&mut self, files: Vec<Entry>) -> Vec<Entry> {
        let is_marked = |entry: &Entry| {
            extension(&entry.path) == "png" && entry.open().is_ok_and(|input| is_screenshot(&input))
        };
        let (screenshots, others): (Vec<_>, Vec<_>) = files.into_iter().partition(is_marked);
        self.notes.extend(left_out(screenshots.iter().map(|entry| &*entry.path), "as a screenshot"));
        others
    }
}

/// A notice that names the first of some files, if there are any.
pub(super) fn left_out<'a>(mut paths: impl Iterator<Item = &'a Path>, reason: &str) -> Option<Guess> {
    let name = paths.next()?.file_name().unwrap_or_default().display();
    let files = match 1 + paths.count() {
        1 => format!("{name} is"),
        count => format!("{count} files, such as {name}, are"),
    };
    Some(Guess::note(format!("{files} left out, {reason}")))
}

/// Says what one of the files is instead, if that is known.
fn holds_no_map(files: &[PathBuf], otherwise: &str) -> ReadError {
    let mut others = files.iter().filter(|path| !is_hidden(path) && !has_side_extension(path));
    let known = others.find_map(|path| Some(not_maps::by_name(path)?.in_file(path)));
    known.unwrap_or_else(|| ReadError::unclear(otherwise))
}

/// An Arc/Info grid is a folder of .adf files, and its header stands for them all.
pub(super) fn is_part_of_grid(path: &Path) -> bool {
    extension(path) == "adf" && !path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("hdr"))
}

fn is_archive(path: &Path) -> bool {
    detect::named(path).is_some_and(|format| matches!(format.route, Route::Archive))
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
    path.is_file() && has_side_extension(path)
}

fn has_side_extension(path: &Path) -> bool {
    let name = extension(path);
    SIDE_EXTENSIONS.contains(&&*name)
        || (detect::named(path).is_none() && name.ends_with('w'))
        || name == "wld"
}

/// What a folder holds, at any depth but for hidden folders, in the order of their paths.
#[derive(Default)]
struct FolderContents {
    files: Vec<PathBuf>,
    broken_links: Vec<PathBuf>,
}

impl FolderContents {
    fn of(folder: &Path) -> Result<Self> {
        let mut contents = Self::default();
        let mut folders = VecDeque::from([folder.to_owned()]);
        let mut visited = HashSet::new();
        let mut seen = 0;
        while let Some(folder) = folders.pop_front() {
            // A link may lead back to a folder that holds it.
            if !visited.insert(folder.canonicalize().map_err(ReadError::Open)?) {
                continue;
            }
            for entry in folder.read_dir().map_err(ReadError::Open)? {
                let path = entry.map_err(ReadError::Open)?.path();
                seen += 1;
                if seen > MAX_FILES {
                    return Err(ReadError::unclear(format!(
                        "the folder holds over {MAX_FILES} files; name a smaller one"
                    )));
                } else if path.is_file() {
                    contents.files.push(path);
                } else if path.is_dir() && !is_hidden(&path) {
                    folders.push_back(path);
                } else if !path.exists() && !is_hidden(&path) {
                    contents.broken_links.push(path);
                }
            }
        }
        contents.files.sort();
        contents.broken_links.sort();
        Ok(contents)
    }
}

pub(super) fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    Ok(FolderContents::of(folder)?.files)
}
