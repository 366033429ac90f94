//! Saving the layers' weights, and keeping a copy of them while they are unsaved.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use image::{ColorType, ImageFormat};

use super::recovery::state_folder;
use super::saving::free_name_beside;
use crate::app::console::notice;
use crate::bake::Splat;
use crate::formats::{Output, shell_word};

const COPY_PREFIX: &str = "unsaved-splat-";

pub(super) struct PaintFiles {
    pub splat: Arc<Splat>,
    /// What the first save is named after, and the file that it made.
    source: PathBuf,
    destination: Option<PathBuf>,
    /// The copy, and the revisions that it and the saved file have.
    copy: PathBuf,
    copied: u64,
    saved: u64,
}

impl PaintFiles {
    /// Names on standard error any copies that earlier runs have left.
    pub fn new(splat: Arc<Splat>, source: Option<&Path>) -> Self {
        let folder = state_folder().unwrap_or_default();
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(COPY_PREFIX) {
                notice(format_args!(
                    "another run has unsaved paint; open it with --splat {}, or delete that",
                    shell_word(&entry.path())
                ));
            }
        }
        let copy = free_name_beside(&folder.join(format!("{COPY_PREFIX}{}", std::process::id())), "png");
        // A copy that is being restored is no place to save beside.
        let source = source.filter(|source| {
            !source.file_name().unwrap_or_default().to_string_lossy().starts_with(COPY_PREFIX)
        });
        Self {
            splat,
            source: source.unwrap_or("splat".as_ref()).into(),
            destination: None,
            copy,
            copied: 0,
            saved: 0,
        }
    }

    /// Returns a line that says what came of it, if there was anything to save.
    pub fn save(&mut self) -> Result<Option<String>> {
        let revision = self.splat.weights().revision();
        if revision == self.saved {
            return Ok(None);
        }
        let path = self.destination.clone().unwrap_or_else(|| free_name_beside(&self.source, "png"));
        // A folder that cannot be written to must not trap the paint in the window.
        let path = self.write(&path, self.destination.is_some()).map(|()| path.clone()).or_else(|_| {
            let here = free_name_beside(path.file_name().unwrap_or_default().as_ref(), "png");
            self.write(&here, false)
                .with_context(|| format!("cannot save as {}", path.display()))
                .map(|()| here)
        })?;
        let line = format!("saved the paint; open it with --splat {}", shell_word(&path));
        (self.destination, self.saved) = (Some(path), revision);
        Ok(Some(line))
    }

    pub fn keep_copy(&mut self) -> Result<()> {
        let revision = self.splat.weights().revision();
        if std::mem::replace(&mut self.copied, revision) == revision {
            return Ok(());
        }
        let written =
            self.copy.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| self.write(&self.copy, true));
        written.context("paint cannot be kept safe from a crash")
    }

    pub fn delete_copy(&mut self) {
        if std::mem::take(&mut self.copied) > 0 {
            let _ = fs::remove_file(&self.copy);
        }
    }

    /// With an alpha only if there is a fourth layer: a paint program would show the rest as transparent.
    fn write(&self, path: &Path, replace: bool) -> io::Result<()> {
        let (weights, channels) = (self.splat.weights().picture(), self.splat.layers.len().max(3));
        let bytes =
            Vec::from_iter(weights.values().iter().flat_map(|pixel| pixel[..channels].iter().copied()));
        let ([width, height], colour) =
            (weights.size().to_array(), if channels == 4 { ColorType::Rgba8 } else { ColorType::Rgb8 });
        Output { path, replace }.write(|file| {
            image::write_buffer_with_format(file, &bytes, width, height, colour, ImageFormat::Png)
                .map_err(io::Error::other)
        })
    }
}
