//! Saving the layers' weights, and keeping a copy of them while they are unsaved.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use image::{ColorType, ImageFormat};

use super::save_file::{SaveFile, free_name_beside};
use crate::app::console::notice;
use crate::bake::Splat;
use crate::formats::{Output, shell_word};

const COPY_PREFIX: &str = "unsaved-splat-";

pub(super) struct PaintFiles {
    pub splat: Arc<Splat>,
    /// What the first save is named after, and the file that it made.
    source: PathBuf,
    destination: Option<SaveFile>,
    /// An earlier run's copy that the weights were read from, until they are saved.
    restored: Option<PathBuf>,
    /// Where this run's copy may go, the best first. Each name was free at the start.
    copies: Vec<PathBuf>,
    /// The revisions that the copy and the saved file have.
    copied: u64,
    saved: u64,
}

impl PaintFiles {
    /// Names on standard error any other copies that earlier runs have left in the folders.
    pub fn new(splat: Arc<Splat>, source: Option<&Path>, map: &Path, folders: &[PathBuf]) -> Self {
        let is_copy =
            |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().starts_with(COPY_PREFIX);
        let restored = source.filter(|source| is_copy(source));
        let is_source =
            |path: &Path| restored.is_some_and(|it| same_file::is_same_file(it, path).unwrap_or(false));
        let files = folders.iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
        for path in files.filter(|path| is_copy(path) && !is_source(path)) {
            notice(format_args!(
                "another run has unsaved paint; open it with --splat {}, or delete that",
                shell_word(&path)
            ));
        }
        let map = map.file_stem().unwrap_or_default().to_string_lossy();
        let name = format!("{COPY_PREFIX}{map:.40}-{}.png", std::process::id());
        let source = match source {
            // A copy is no place to save beside.
            Some(source) if restored.is_none() => source,
            _ => Path::new("splat"),
        };
        Self {
            splat,
            source: source.into(),
            destination: None,
            restored: restored.map(PathBuf::from),
            copies: folders.iter().map(|folder| free_name_beside(&folder.join(&name), "png")).collect(),
            copied: 0,
            saved: 0,
        }
    }

    pub fn is_restored(&self) -> bool {
        self.restored.is_some()
    }

    /// Returns lines that say what came of it, or none if there was nothing to save.
    pub fn save(&mut self) -> Result<Vec<String>> {
        let revision = self.splat.weights().revision();
        let mut report = Vec::new();
        if let Some(taken) = self.destination.take_if(|file| file.is_taken()) {
            report.push(taken.why_taken());
        } else if revision == self.saved && !self.is_restored() {
            return Ok(report);
        }
        let mut file = self.destination.clone().unwrap_or_else(|| SaveFile::new_beside(&self.source, "png"));
        // A folder that cannot be written to must not trap the paint in the window.
        if self.write(file.output()).is_err() {
            let here = SaveFile::new_beside(file.path.file_name().unwrap_or_default().as_ref(), "png");
            self.write(here.output()).with_context(|| format!("cannot save as {}", file.path.display()))?;
            file = here;
        }
        report.push(format!("saved the paint; open it with --splat {}", shell_word(&file.path)));
        self.destination = Some(SaveFile::as_it_is(file.path));
        self.saved = revision;
        if let Some(copy) = self.restored.take() {
            let _ = fs::remove_file(copy);
        }
        Ok(report)
    }

    pub fn keep_copy(&mut self) -> Result<()> {
        let revision = self.splat.weights().revision();
        if std::mem::replace(&mut self.copied, revision) == revision {
            return Ok(());
        }
        let mut written = Err(io::ErrorKind::NotFound.into());
        for copy in &self.copies {
            let write = || {
                copy.parent()
                    .map_or(Ok(()), fs::create_dir_all)
                    .and_then(|()| self.write(Output { path: copy, replace: true }))
            };
            written = written.or_else(|_| write());
        }
        written.context("paint cannot be kept safe from a crash")
    }

    pub fn delete_copy(&mut self) {
        if std::mem::take(&mut self.copied) > 0 {
            for copy in &self.copies {
                let _ = fs::remove_file(copy);
            }
        }
    }

    /// With an alpha only if a fourth layer has some weight: a paint program would show the rest as transparent.
    fn write(&self, output: Output) -> io::Result<()> {
        let weights = self.splat.weights().picture();
        let channels = if weights.values().iter().any(|pixel| pixel[3] > 0) { 4 } else { 3 };
        let bytes =
            Vec::from_iter(weights.values().iter().flat_map(|pixel| pixel[..channels].iter().copied()));
        let [width, height] = weights.size().to_array();
        let colour = if channels == 4 { ColorType::Rgba8 } else { ColorType::Rgb8 };
        output.write(|file| {
            image::write_buffer_with_format(file, &bytes, width, height, colour, ImageFormat::Png)
                .map_err(io::Error::other)
        })
    }
}
