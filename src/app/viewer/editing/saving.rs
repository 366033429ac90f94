//! Saving a sculpted map.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::save_file::SaveFile;
use crate::app::cli::{FlyArgs, World, outputs};
use crate::app::console::{rounded_up, with_causes, with_override};
use crate::app::edits_file::{EDITS_EXTENSION, Subject, write_squares};
use crate::app::progress::ProgressBar;
use crate::formats::{Export, HeightmapFormat, Message, Output, OutputFormat, Precision, shell_word};
use crate::terrain::{Land, Region, Source};

/// Where Ctrl+S writes.
pub(crate) struct Destination {
    /// From `--save`, or from the last save.
    file: Option<SaveFile>,
    /// Without one, a save takes the first free name beside this.
    source: PathBuf,
    /// The folder that the map's tiles are in. A new map there would be joined with them.
    tile_folder: Option<PathBuf>,
}

impl Destination {
    /// The file that a save is written to, or beside.
    pub fn named_in(args: &FlyArgs) -> PathBuf {
        let terrain = &args.view.terrain;
        let source = tile_folder(terrain).or_else(|| terrain.first().cloned());
        let source = source.filter(|source| source.file_name().is_some() && source.exists());
        args.save.clone().or(source).unwrap_or("terrain".into())
    }

    /// Refuses a `--save` that would fail or do harm now, before any work depends on it.
    pub fn new(args: &FlyArgs) -> Result<Self> {
        if let Some(path) = &args.save {
            args.view.check_distinct(&[path])?;
            let is_map = !matches!(format_of(path)?, SaveFormat::Edits);
            if !args.view.force && is_map {
                outputs::check_outside_tiles(&args.view.terrain, path)?;
            }
            let is_empty = path.metadata().is_ok_and(|file| file.len() == 0);
            if !args.view.force && !is_empty {
                outputs::check_is_new(path)?;
            }
        }
        Ok(Self {
            file: args.save.clone().map(SaveFile::as_it_is),
            source: Self::named_in(args),
            tile_folder: tile_folder(&args.view.terrain),
        })
    }

    /// Writes the land whole or not at all, and returns lines that say what came of it. `command` opens the
    /// land without its edits.
    pub(super) fn save(&mut self, world: &World, command: &str) -> Result<Vec<String>> {
        let extension = default_extension(world.land());
        let mut report = Vec::new();
        if let Some(taken) = self.file.take_if(|file| file.is_taken()) {
            report.push(taken.why_taken());
            let format = taken.path.extension().unwrap_or_default().to_string_lossy();
            self.file = Some(SaveFile::new_beside(&taken.path, &format));
        }
        let mut file = self.file.clone().unwrap_or_else(|| SaveFile::new_beside(&self.source, extension));
        let write = |file: &SaveFile| {
            write(file.output(), world, command)
                .with_context(|| format!("cannot save as {}", file.path.display()))
        };
        match write(&file) {
            Ok(lines) => report.extend(lines),
            Err(error) => {
                let mut spares = self.spare_files(&file.path, extension).into_iter();
                let Some((lines, spare)) = spares.find_map(|spare| Some((write(&spare).ok()?, spare))) else {
                    return Err(error);
                };
                report.push(with_causes(&error));
                report.extend(lines);
                file = spare;
            }
        }
        self.file = Some(SaveFile::as_it_is(file.path));
        Ok(report)
    }

    /// Files in the working folder, for the map and then for its edits alone. Neither a folder that cannot be written
    /// to nor a damaged tile must trap the edits in the window.
    fn spare_files(&self, failed: &Path, extension: &str) -> Vec<SaveFile> {
        let name = Path::new(failed.file_name().unwrap_or_default());
        let map = SaveFile::new_beside(name, extension);
        let edits = SaveFile::new_beside(name, EDITS_EXTENSION);
        let is_among_tiles =
            self.tile_folder.as_ref().is_some_and(|folder| outputs::is_within(&map.path, folder));
        if is_among_tiles { vec![edits] } else { vec![map, edits] }
    }
}

/// The folder that is named, or the innermost that holds all the tiles that are. `None` for a map in one file.
fn tile_folder(terrain: &[PathBuf]) -> Option<PathBuf> {
    let paths = Vec::from_iter(terrain.iter().filter_map(|path| absolute(path)));
    let first = paths.first()?;
    if paths.len() == 1 && !first.is_dir() {
        return None;
    }
    first.ancestors().find(|folder| paths.iter().all(|path| path.starts_with(folder))).map(PathBuf::from)
}

/// With no `.` or `..` in it. A link keeps its own name, since that is where the user has the tile.
fn absolute(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => Some(folder.canonicalize().ok()?.join(name)),
        _ => path.canonicalize().ok(),
    }
}

enum SaveFormat {
    Heightmap(HeightmapFormat),
    Drum,
    Edits,
}

fn write(output: Output, World { map, heights, .. }: &World, command: &str) -> Result<Vec<String>> {
    let land = &map.land;
    let origin = &map.origin;
    let map = origin.edited_map(land);
    let bar = ProgressBar::new("Saving");
    let export = Export::new(output, heights, bar.listener());
    let written = match format_of(output.path)? {
        SaveFormat::Edits => return write_edits(output, land, command),
        _ if map.is_too_vast_to_measure() => bail!("this land is too large to write whole"),
        SaveFormat::Heightmap(format) => export.heightmap(format, map.into_heightmap()?),
        SaveFormat::Drum => export.drum(&map, Precision::Exact),
    }?;
    let error = Some(written.largest_error).filter(|&error| error > 0.0);
    let error = error.map(|error| format!(", largest error {}", rounded_up(error))).unwrap_or_default();
    let mut report = vec![format!("saved {}{error}", output.path.display())];
    report.extend(heights.exaggeration.map(|factor| format!("its heights are exaggerated {factor} times")));
    report.extend(written.losses.iter().map(Message::with_flags));
    report.extend(written.guesses.iter().map(with_override));
    report.extend(written.read_back.map(|command| format!("open it with: {command}")));
    Ok(report)
}

fn write_edits(output: Output, land: &Land, command: &str) -> Result<Vec<String>> {
    let subject = Subject { size: land.cells() + 1, command: command.into() };
    output.write(|file| {
        subject.write(file).and_then(|()| write_squares(file, &land.edits(|square, _| square.clone())))
    })?;
    let path = output.path;
    Ok(vec![
        format!("saved {}: the edits alone", path.display()),
        format!("open it with: {command} --edits {}", shell_word(path)),
    ])
}

fn format_of(path: &Path) -> Result<SaveFormat> {
    match OutputFormat::of(path) {
        Ok(OutputFormat::Heightmap(format)) => Ok(SaveFormat::Heightmap(format)),
        Ok(OutputFormat::Drum) => Ok(SaveFormat::Drum),
        _ if path.extension() == Some(EDITS_EXTENSION.as_ref()) => Ok(SaveFormat::Edits),
        _ => bail!("cannot save as {}: it needs a heightmap's extension, such as .tif", path.display()),
    }
}

/// A GeoTIFF keeps every bit of the heights, their spacing and their place. So does a .drum, which need not fit in
/// memory. Larger land still would take minutes to write.
fn default_extension(land: &Land) -> &'static str {
    match Region::whole(land.cells()).area() {
        samples if !land.is_streamed() || samples <= 4097 * 4097 => "tif",
        samples if samples <= 8193 * 8193 => "drum",
        _ => EDITS_EXTENSION,
    }
}
