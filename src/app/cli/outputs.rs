//! Checking the files that a run will write, before any work is done for them.

use std::collections::HashSet;
use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::BufReader;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use glam::{DVec2, UVec2};

use super::screenshot;
use crate::formats;
use crate::formats::{ReadError, ReadOptions};
use crate::terrain::Region;

/// Refuses an output that has no folder, or that is an input or another output.
pub(crate) fn check_distinct(inputs: &[PathBuf], outputs: &[&Path]) -> Result<()> {
    let (read, mut targets, mut files) = (
        HashSet::<_>::from_iter(inputs.iter().filter_map(|input| identity(input))),
        HashSet::new(),
        HashSet::new(),
    );
    for &output in outputs {
        let cannot_write = || format!("cannot write {}", output.display());
        let target = formats::resolve_links(output).context("check its folder").with_context(cannot_write)?;
        let file = identity(&target);
        ensure!(
            !inputs.contains(&target) && file.is_none_or(|file| !read.contains(&file)),
            "{}: it is being read, and would be lost; give another name",
            cannot_write()
        );
        ensure!(
            targets.insert(target) && file.is_none_or(|file| files.insert(file)),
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

/// Refuses to replace a map with a screenshot, a table or a chart.
pub(super) fn check_spares_maps(output: &Path) -> Result<()> {
    let is_map = output.canonicalize().is_ok_and(|file| may_be_map(&file));
    ensure!(
        !is_map,
        "cannot write {}: it is a map, and would be lost; give another name, or --force",
        output.display()
    );
    Ok(())
}

pub(crate) fn check_is_new(output: &Path) -> Result<()> {
    ensure!(
        output.symlink_metadata().is_err(),
        "{} already exists; give --force to replace it",
        output.display()
    );
    Ok(())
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

/// Whether the file would open as a map, given the right options.
fn may_be_map(file: &Path) -> bool {
    if let Some(is_map) = file.is_file().then(|| rgb_png_is_map(file)).flatten() {
        return is_map;
    }
    let corner = Region { first: UVec2::ZERO, last: UVec2::ZERO };
    let options = ReadOptions { crop: Some(corner), spacing: Some(DVec2::ONE), ..ReadOptions::default() };
    let is_text = file
        .extension()
        .is_some_and(|found| ["csv", "txt"].iter().any(|text| found.eq_ignore_ascii_case(text)));
    match formats::read(file, &options) {
        Err(ReadError::Unclear(_)) => !is_text,
        Err(
            ReadError::NotAFile
            | ReadError::UnknownFormat
            | ReadError::NotAMap { .. }
            | ReadError::Damaged(_)
            | ReadError::Line { .. }
            | ReadError::Colour,
        ) => false,
        _ => true,
    }
}

/// Settles what reading would get wrong: a screenshot may be grey, and a colour picture may pack heights.
fn rgb_png_is_map(file: &Path) -> Option<bool> {
    let mut decoder = png::Decoder::new(BufReader::new(File::open(file).ok()?));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().ok()?;
    if screenshot::is_marked(reader.info()) {
        return Some(false);
    }
    let (colour, depth) = reader.output_color_type();
    if colour.samples() < 3 || depth != png::BitDepth::Eight {
        return None;
    }
    // On Earth, the red of Terrain-RGB and of Terrarium keeps within these.
    let (mut is_mask, mut is_terrain_rgb, mut is_terrarium) = (true, true, true);
    while let Some(row) = reader.next_row().ok()? {
        for pixel in row.data().chunks_exact(colour.samples()).filter(|pixel| pixel.get(3) != Some(&0)) {
            is_mask &= matches!(pixel, [0, 0, 0] | [255, 255, 255]);
            is_terrain_rgb &= pixel[0] <= 2;
            is_terrarium &= (85..=163).contains(&pixel[0]) || pixel[..3] == [0; 3];
        }
    }
    (is_mask || is_terrain_rgb || is_terrarium).then_some(!is_mask)
}
