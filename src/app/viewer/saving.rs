//! Saving a sculpted map.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::formats::{self, HeightOptions, HeightmapFormat, Origin, OutputFormat, Precision, Progress};
use crate::{Land, Region};

/// Where Ctrl+S writes.
pub(super) enum Destination {
    File(PathBuf),
    /// The first free name beside this one, chosen at the first save.
    Beside(PathBuf),
}

impl Destination {
    /// A new file beside the source, or in the working folder if the land is from no file.
    pub fn beside(source: Option<&Path>) -> Self {
        Self::Beside(source.filter(|source| source.is_file()).unwrap_or("terrain".as_ref()).into())
    }

    /// Refuses a name with the wrong extension now, before any work depends on it.
    pub fn file(path: &Path) -> Result<Self> {
        format_of(path).map(|_| Self::File(path.into()))
    }

    /// Writes the land whole or not at all, and says what came of it.
    pub fn save(
        &mut self,
        land: &Land,
        origin: &Origin,
        edited: impl Iterator<Item = Region> + Clone,
    ) -> Result<String> {
        let terrain = land.overview().map_err(anyhow::Error::from_boxed)?;
        let write = |path: PathBuf| {
            let map = origin.heightmap_of(&terrain, edited.clone());
            let (heights, progress) = (HeightOptions::default(), Progress::default());
            let written = match format_of(&path)? {
                Some(format) => formats::write_heightmap(&path, format, map, &heights, &progress),
                None => formats::write_drum(&path, &map.into(), &heights, Precision::Exact, &progress),
            };
            Ok::<_, anyhow::Error>((
                written.with_context(|| format!("cannot save as {}", path.display()))?,
                path,
            ))
        };
        // A folder that cannot be written to must not trap the edits in the window.
        let first_choice = match self {
            Self::File(path) => path.clone(),
            Self::Beside(source) => free_name_beside(source),
        };
        let in_working_folder = free_name_beside(first_choice.file_name().unwrap_or_default().as_ref());
        let (written, path, excuse) = match write(first_choice) {
            Ok((written, path)) => (written, path, None),
            Err(error) => match write(in_working_folder) {
                Ok((written, path)) => (written, path, Some(format!("{error:#}"))),
                Err(_) => return Err(error),
            },
        };
        let read_back = written.read_back.map(|command| format!("open it with: {command}"));
        let report = excuse
            .into_iter()
            .chain([format!("saved {}", path.display())])
            .chain(written.losses)
            .chain(read_back);
        *self = Self::File(path);
        Ok(report.collect::<Vec<_>>().join("; "))
    }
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
    let stem = source.file_stem().unwrap_or_default().to_string_lossy();
    let stem = stem.split("-edited").next().unwrap_or_default();
    let names = (1_u64..).map(|number| match number {
        1 => source.with_file_name(format!("{stem}-edited.tif")),
        _ => source.with_file_name(format!("{stem}-edited-{number}.tif")),
    });
    names.into_iter().find(|name| name.symlink_metadata().is_err()).expect("some name is free")
}
