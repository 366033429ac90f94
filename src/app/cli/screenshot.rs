//! Saving a frame as a PNG, marked so that it is never mistaken for a heightmap.

use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::formats::{Output, WorldFile};
use crate::gl::Rgba;
use crate::terrain::Grid;

const MARK: (&str, &str) = crate::formats::SCREENSHOT_MARK;
const PLACED_MARK: (&str, &str) = ("Comment", "saved with a world file");

/// The side files of a picture that it replaces go too, since they would put the new one in the wrong place.
pub(crate) fn save(output: Output, picture: &Grid<Rgba>, world_file: Option<WorldFile>) -> Result<()> {
    let cannot_write = |path: &Path| format!("cannot write {}", path.display());
    output
        .write(|file| encode(file, picture, world_file.is_some()))
        .with_context(|| cannot_write(output.path))?;

    let texts = world_file.map_or([None, None], |file| [Some(file.transform), file.system]);
    for (path, text) in side_files(output.path).iter().zip(texts) {
        match text {
            Some(text) => Output { path, replace: true }.write(|file| file.write_all(text.as_bytes())),
            None if output.replace && path.exists() => fs::remove_file(path),
            None => Ok(()),
        }
        .with_context(|| cannot_write(path))?;
    }
    Ok(())
}

/// Refuses to lose a picture's place, unless that came with an earlier screenshot.
pub(super) fn check_spares_places(picture: &Path) -> Result<()> {
    let old = Some(picture).filter(|path| path.is_file()).and_then(|path| File::open(path).ok());
    let old = old.and_then(|file| png::Decoder::new(BufReader::new(file)).read_info().ok());
    let has = |mark| old.as_ref().is_some_and(|old| has_mark(old.info(), mark));
    let [world_file, system] = side_files(picture);
    // A GIS leaves statistics in the last of these, beside any picture that it has shown.
    let others = [picture.with_extension("wld"), system].into_iter().filter(|_| old.is_some() && !has(MARK));
    match [world_file].into_iter().chain(others).find(|path| path.exists() && !has(PLACED_MARK)) {
        Some(path) => bail!(
            "cannot write {}: {} gives it a place, which would be lost; give another name, or --force",
            picture.display(),
            path.display()
        ),
        None => Ok(()),
    }
}

/// Its world file, and the one that names its coordinate system.
pub(super) fn side_files(picture: &Path) -> [PathBuf; 2] {
    [picture.with_extension("pgw"), picture.with_added_extension("aux.xml")]
}

fn encode(file: impl Write, picture: &Grid<Rgba>, is_placed: bool) -> io::Result<()> {
    let mut encoder = png::Encoder::new(file, picture.size().x, picture.size().y);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    for (keyword, text) in [MARK].into_iter().chain(is_placed.then_some(PLACED_MARK)) {
        encoder.add_text_chunk(keyword.into(), text.into())?;
    }
    let mut writer = encoder.write_header()?;
    let mut rows = writer.stream_writer_with_size(1 << 16)?;
    for row in (0..picture.size().y).map(|row| picture.row(row)) {
        rows.write_all(&Vec::from_iter(row.iter().flat_map(|&[red, green, blue, _]| [red, green, blue])))?;
    }
    rows.finish()?;
    Ok(writer.finish()?)
}

pub(super) fn is_marked(png: &png::Info) -> bool {
    has_mark(png, MARK)
}

fn has_mark(png: &png::Info, mark: (&str, &str)) -> bool {
    png.uncompressed_latin1_text.iter().any(|chunk| (&*chunk.keyword, &*chunk.text) == mark)
}
