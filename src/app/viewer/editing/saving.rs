//! Saving a sculpted map.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::app::cli::{FlyArgs, outputs, rounded_up};
use crate::formats::{
    Export, HeightOptions, HeightmapFormat, Origin, Output, OutputFormat, Precision, Progress,
};
use crate::terrain::Land;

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
    /// Refuses a `--save` that would fail or do harm now, before any work depends on it.
    pub fn new(args: &FlyArgs) -> Result<Self> {
        let Some(path) = args.save.clone() else {
            let source = args.view.terrain.as_deref().filter(|source| source.is_file());
            return Ok(Self::Beside(source.unwrap_or("terrain".as_ref()).into()));
        };
        args.view.check_distinct(&[&path])?;
        format_of(&path)?;
        let replace = args.view.force || path.metadata().is_ok_and(|file| file.len() == 0);
        if !replace {
            outputs::check_is_new(&path)?;
        }
        Ok(Self::File { path, replace })
    }

    pub(super) fn folder(&self) -> PathBuf {
        let (Self::File { path, .. } | Self::Beside(path)) = self;
        path.with_file_name(".")
    }

    /// Writes the land whole or not at all, and returns lines that say what came of it.
    pub(super) fn save(
        &mut self,
        land: &Land,
        origin: &Origin,
        heights: &HeightOptions,
    ) -> Result<Vec<String>> {
        let (path, replace) = match self {
            Self::File { path, replace } => (path.clone(), *replace),
            Self::Beside(source) => (free_name_beside(source), false),
        };
        let write = |path: &Path, replace| {
            write(Output { path, replace }, land, origin, heights)
                .with_context(|| format!("cannot save as {}", path.display()))
        };
        let (path, report) = match write(&path, replace) {
            Ok(report) => (path, report),
            // A folder that cannot be written to must not trap the edits in the window.
            Err(error) => {
                let in_working_folder = free_name_beside(path.file_name().unwrap_or_default().as_ref());
                let Ok(report) = write(&in_working_folder, false) else { return Err(error) };
                (in_working_folder, [vec![format!("{error:#}")], report].concat())
            }
        };
        *self = Self::File { path, replace: true };
        Ok(report)
    }
}

fn write(output: Output, land: &Land, origin: &Origin, heights: &HeightOptions) -> Result<Vec<String>> {
    let map = origin.edited_map(&*land.overview().map_err(anyhow::Error::from_boxed)?);
    let export = Export { output, heights, progress: &Progress::default() };
    let (written, guesses) = match format_of(output.path)? {
        Some(format) => export.heightmap(format, map),
        None => export.drum(&map.into(), Precision::Exact),
    }?;
    let error = Some(written.largest_error).filter(|&error| error > 0.0);
    let error = error.map(|error| format!(", largest error {}", rounded_up(error))).unwrap_or_default();
    let mut report = vec![format!("saved {}{error}", output.path.display())];
    report.extend(heights.exaggeration.map(|factor| format!("its heights are exaggerated {factor} times")));
    report.extend(written.losses);
    report.extend(guesses.iter().map(ToString::to_string));
    report.extend(written.read_back.map(|command| format!("open it with: {command}")));
    Ok(report)
}

/// `None` for a .drum.
fn format_of(path: &Path) -> Result<Option<HeightmapFormat>> {
    match OutputFormat::of(path) {
        Ok(OutputFormat::Heightmap(format)) => Ok(Some(format)),
        Ok(OutputFormat::Drum) => Ok(None),
        _ => bail!("cannot save as {}: it needs a heightmap's extension, such as .tif", path.display()),
    }
}

/// A GeoTIFF, since that keeps every bit of the heights, their spacing and their place.
fn free_name_beside(source: &Path) -> PathBuf {
    /// A name has at most 255 bytes.
    const MOST_STEM_BYTES: usize = 230;
    let stem = source.file_stem().unwrap_or_default().to_string_lossy();
    let stem = stem[..stem.floor_char_boundary(MOST_STEM_BYTES)].split("-edited").next().unwrap_or_default();
    let names = (1_u64..).map(|number| match number {
        1 => source.with_file_name(format!("{stem}-edited.tif")),
        _ => source.with_file_name(format!("{stem}-edited-{number}.tif")),
    });
    names.into_iter().find(|name| name.symlink_metadata().is_err()).expect("some name is free")
}
