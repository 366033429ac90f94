//! Which files a run may write. It is checked before any work is done for them.
//!
//! No output replaces an input, and none removes an input's side file. Without `--force`, an output replaces only an
//! earlier one of its own [`Kind`].

use std::collections::HashSet;
use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::formats::{self, own_side_files};

/// A kind of output that the same command may write again and again.
pub(crate) struct Kind {
    pub name: &'static str,
    /// Whether drumlin wrote this file as one.
    pub is_one: fn(&Path) -> bool,
}

impl Kind {
    /// Refuses to replace anything else that has content, unless `force`.
    pub fn check_may_replace(&self, path: &Path, force: bool) -> Result<()> {
        let Ok(old) = path.metadata() else { return Ok(()) };
        ensure!(old.is_file(), "cannot write {}: this is not an ordinary file", path.display());
        ensure!(
            force || old.len() == 0 || (self.is_one)(path),
            "cannot write {}: it is not a {} that drumlin wrote, and would be lost; give another name, or --force",
            path.display(),
            self.name
        );
        Ok(())
    }
}

/// Whether a file starts with this text.
pub(crate) fn starts_with(path: &Path, text: &str) -> bool {
    let mut start = vec![0; text.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == text.as_bytes()
}

/// Refuses an output that has no folder, that is an input or another output, or whose side file is an input.
pub(crate) fn check_distinct(inputs: &[PathBuf], outputs: &[&Path]) -> Result<()> {
    let read: HashSet<u64> = inputs.iter().filter_map(|input| identity(input)).collect();
    let is_read = |path: &Path| identity(path).is_some_and(|file| read.contains(&file));
    let mut targets = HashSet::new();
    let mut files = HashSet::new();
    for &output in outputs {
        let cannot_write = || format!("cannot write {}", output.display());
        let target = formats::resolve_links(output).context("check its folder").with_context(cannot_write)?;
        ensure!(
            !inputs.contains(&target) && !is_read(&target),
            "{}: it is being read, and would be lost; give another name",
            cannot_write()
        );
        if let Some(file) = own_side_files(output).iter().find(|file| is_read(file)) {
            bail!(
                "{}: {} is being read, and would be lost; give another name",
                cannot_write(),
                file.display()
            );
        }
        ensure!(
            identity(&target).is_none_or(|file| files.insert(file)) && targets.insert(target),
            "{}: it is given for two outputs; give another name",
            cannot_write()
        );
    }
    Ok(())
}

/// The same for every name of a file. It keeps no file open, since a film has thousands.
fn identity(path: &Path) -> Option<u64> {
    // Opening a pipe would wait for ever.
    let handle = path.is_file().then(|| same_file::Handle::from_path(path).ok())??;
    Some(BuildHasherDefault::<DefaultHasher>::new().hash_one(handle))
}

/// Refuses a map's name if a file has it, or if an old side file is waiting for it.
pub(crate) fn check_is_new(map: &Path) -> Result<()> {
    ensure!(map.symlink_metadata().is_err(), "{} already exists; give --force to replace it", map.display());
    if let Some(file) = own_side_files(map).first() {
        bail!("{} would be read with {}; give --force to remove it", file.display(), map.display());
    }
    Ok(())
}

/// Refuses to write a map in a folder that is read as tiles, since that would change what the folder opens as.
pub(crate) fn check_outside_tiles(terrain: &[PathBuf], map: &Path) -> Result<()> {
    if let Some(folder) = terrain.iter().find(|folder| is_within(map, folder)) {
        bail!(
            "cannot write {}: it would become one of the tiles in {}; write it outside that folder, or give --force",
            map.display(),
            folder.display()
        );
    }
    Ok(())
}

/// Whether a file of this name would be in the folder, or in one below it.
pub(crate) fn is_within(file: &Path, folder: &Path) -> bool {
    let Ok(folder) = folder.canonicalize() else { return false };
    folder.is_dir() && formats::resolve_links(file).is_ok_and(|file| file.starts_with(folder))
}

/// Takes a file name with one of these extensions, or with none.
pub(crate) fn named(extensions: &'static [&str]) -> impl Fn(&str) -> Result<PathBuf, String> + Clone {
    move |text| {
        let found = Path::new(text).extension();
        let suits =
            found.is_none_or(|found| extensions.iter().any(|allowed| found.eq_ignore_ascii_case(allowed)));
        suits
            .then(|| text.into())
            .ok_or_else(|| format!("expected a name that ends in .{}", extensions.join(" or .")))
    }
}
