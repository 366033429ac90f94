//! Saving a sculpted map.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::app::cli::{FlyArgs, World, outputs};
use crate::app::console::{rounded_up, with_override};
use crate::app::edits_file::{EDITS_EXTENSION, Subject, write_squares};
use crate::app::progress::ProgressBar;
use crate::formats::{Export, HeightmapFormat, Output, OutputFormat, Precision, shell_word};
use crate::terrain::{Land, Region, Source};

/// Where Ctrl+S writes.
pub(crate) enum Destination {
    File {
        path: PathBuf,
        replace: bool,
    },
    /// The first free name beside this one, chosen at the first save.
    Beside(PathBuf),
}

impl Destination {
    /// The file that a save is written to, or beside.
    pub fn named_in(args: &FlyArgs) -> &Path {
        let source = args
            .view
            .terrain
            .first()
            .map(PathBuf::as_path)
            .filter(|source| source.file_name().is_some() && source.exists());
        args.save.as_deref().or(source).unwrap_or("terrain".as_ref())
    }

    /// Refuses a `--save` that would fail or do harm now, before any work depends on it.
    pub fn new(args: &FlyArgs) -> Result<Self> {
        let Some(path) = args.save.clone() else {
            return Ok(Self::Beside(Self::named_in(args).into()));
        };
        args.view.check_distinct(&[&path])?;
        format_of(&path)?;
        let replace = args.view.force || path.metadata().is_ok_and(|file| file.len() == 0);
        if !replace {
            outputs::check_is_new(&path)?;
        }
        Ok(Self::File { path, replace })
    }

    /// Writes the land whole or not at all, and returns lines that say what came of it. `command` opens the
    /// land without its edits.
    pub(super) fn save(&mut self, world: &World, command: &str) -> Result<Vec<String>> {
        let extension = default_extension(world.land());
        let (path, replace) = match self {
            Self::File { path, replace } => (path.clone(), *replace),
            Self::Beside(source) => (free_name_beside(source, extension), false),
        };
        let write = |path: &Path, replace| {
            write(Output { path, replace }, world, command)
                .with_context(|| format!("cannot save as {}", path.display()))
        };
        let (path, report) = match write(&path, replace) {
            Ok(report) => (path, report),
            // Neither a folder that cannot be written to nor a damaged tile must trap the edits in the window.
            Err(error) => {
                let extensions = [Some(extension), world.land().is_streamed().then_some(EDITS_EXTENSION)];
                let in_working_folder =
                    |extension| free_name_beside(path.file_name().unwrap_or_default().as_ref(), extension);
                let saved = extensions
                    .into_iter()
                    .flatten()
                    .map(in_working_folder)
                    .find_map(|path| Some((write(&path, false).ok()?, path)));
                let Some((report, path)) = saved else { return Err(error) };
                (path, [vec![format!("{error:#}")], report].concat())
            }
        };
        *self = Self::File { path, replace: true };
        Ok(report)
    }
}

enum SaveFormat {
    Heightmap(HeightmapFormat),
    Drum,
    Edits,
}

fn write(output: Output, World { map, heights, .. }: &World, command: &str) -> Result<Vec<String>> {
    let (land, origin) = (&map.land, &map.origin);
    let (map, bar) = (origin.edited_map(land), ProgressBar::new("Saving"));
    let export = Export::new(output, heights, bar.listener());
    let (written, guesses) = match format_of(output.path)? {
        SaveFormat::Edits => return write_edits(output, land, command),
        _ if map.is_too_vast_to_measure() => bail!("this land is too large to write whole"),
        SaveFormat::Heightmap(format) => export.heightmap(format, map.into_heightmap()?),
        SaveFormat::Drum => export.drum(&map, Precision::Exact),
    }?;
    let error = Some(written.largest_error).filter(|&error| error > 0.0);
    let error = error.map(|error| format!(", largest error {}", rounded_up(error))).unwrap_or_default();
    let mut report = vec![format!("saved {}{error}", output.path.display())];
    report.extend(heights.exaggeration.map(|factor| format!("its heights are exaggerated {factor} times")));
    report.extend(written.losses);
    report.extend(guesses.iter().map(with_override));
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

pub(super) fn free_name_beside(source: &Path, extension: &str) -> PathBuf {
    /// A name has at most 255 bytes.
    const MOST_STEM_BYTES: usize = 220;
    let stem = source.file_stem().unwrap_or_default().to_string_lossy();
    let stem = stem[..stem.floor_char_boundary(MOST_STEM_BYTES)].split("-edited").next().unwrap_or_default();
    let names = (1_u64..).map(|number| match number {
        1 => source.with_file_name(format!("{stem}-edited.{extension}")),
        _ => source.with_file_name(format!("{stem}-edited-{number}.{extension}")),
    });
    names.into_iter().find(|name| name.symlink_metadata().is_err()).expect("some name is free")
}
