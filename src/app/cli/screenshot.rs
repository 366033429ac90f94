//! Saving a frame as a PNG, marked so that it is never mistaken for a heightmap.

use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::outputs::Kind;
use crate::formats::{
    Output, SCREENSHOT_MARK, WorldFile, extension, other_owner, own_side_files, remove_side_files,
};
use crate::mipmaps::Rgba;
use crate::terrain::Grid;

const PLACED_MARK: (&str, &str) = ("Comment", "saved with a world file");

const SCREENSHOT: Kind = Kind { name: "screenshot", is_one: |path| has_mark(path, SCREENSHOT_MARK) };

/// The side files of a picture that it replaces go too, since they would put the new one in the wrong place.
pub(crate) fn save(output: Output, picture: &Grid<Rgba>, world_file: Option<WorldFile>) -> Result<()> {
    let cannot_write = |path: &Path| format!("cannot write {}", path.display());
    output
        .write(|file| encode(file, picture, world_file.is_some()))
        .and_then(|()| remove_side_files(&own_side_files(output.path)))
        .with_context(|| cannot_write(output.path))?;

    let Some(WorldFile { transform, system }) = world_file else { return Ok(()) };
    for (path, text) in side_files(output.path).iter().zip([Some(transform), system]) {
        if let Some(text) = text {
            let written = Output { path, replace: false }.write(|file| file.write_all(text.as_bytes()));
            written.with_context(|| cannot_write(path))?;
        }
    }
    Ok(())
}

/// Refuses to lose anything but an earlier screenshot and what came of it. Even `force` spares another picture's place.
pub(super) fn check_may_replace(picture: &Path, is_placed: bool, force: bool) -> Result<()> {
    let [world_file, _] = side_files(picture);
    if is_placed && let Some(owner) = other_owner(&world_file, picture) {
        bail!(
            "cannot write {}: {} would be read with {} too; give another name",
            picture.display(),
            world_file.display(),
            owner.display()
        );
    }
    if !force && let Some(file) = own_side_files(picture).iter().find(|file| !is_disposable(file, picture)) {
        bail!(
            "cannot write {}: its side file {} would be lost; give another name, or --force",
            picture.display(),
            file.display()
        );
    }
    SCREENSHOT.check_may_replace(picture, force)
}

/// Whether a side file was saved with the picture, or is what a GIS works out from any picture that it shows.
fn is_disposable(side_file: &Path, picture: &Path) -> bool {
    let gives_place = |xml: String| ["<GeoTransform", "<GCP"].iter().any(|element| xml.contains(element));
    match extension(side_file).as_str() {
        "ovr" => true,
        "xml" => fs::read_to_string(side_file).is_ok_and(|xml| !gives_place(xml)),
        _ => side_file.extension() == Some("pgw".as_ref()) && has_mark(picture, PLACED_MARK),
    }
}

/// A picture's world file, and the file that names its coordinate system.
pub(super) fn side_files(picture: &Path) -> [PathBuf; 2] {
    [picture.with_extension("pgw"), picture.with_added_extension("aux.xml")]
}

fn encode(file: impl Write, picture: &Grid<Rgba>, is_placed: bool) -> io::Result<()> {
    let mut encoder = png::Encoder::new(file, picture.size().x, picture.size().y);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    for (keyword, text) in [SCREENSHOT_MARK].into_iter().chain(is_placed.then_some(PLACED_MARK)) {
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

fn has_mark(path: &Path, mark: (&str, &str)) -> bool {
    // Opening a pipe would wait for ever.
    let Some(Ok(file)) = path.is_file().then(|| File::open(path)) else { return false };
    let Ok(png) = png::Decoder::new(BufReader::new(file)).read_info() else { return false };
    png.info().uncompressed_latin1_text.iter().any(|chunk| (&*chunk.keyword, &*chunk.text) == mark)
}
