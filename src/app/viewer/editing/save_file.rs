//! Names for what Ctrl+S writes, and whether a later save may still replace it.

use std::path::{Path, PathBuf};

use crate::app::stamp::Stamp;
use crate::formats::{EDITED_SUFFIX, Output, is_free_name};

/// A file to save to. It is replaced only while it is as drumlin last saw it.
#[derive(Clone)]
pub(crate) struct SaveFile {
    pub path: PathBuf,
    /// `None` if there was no file.
    seen: Option<Stamp>,
}

impl SaveFile {
    /// Whatever is there now may be replaced.
    pub fn as_it_is(path: PathBuf) -> Self {
        Self { seen: Stamp::of(&path), path }
    }

    pub fn new_beside(source: &Path, extension: &str) -> Self {
        Self { path: free_name_beside(source, extension), seen: None }
    }

    /// Whether another program has written it since.
    pub fn is_taken(&self) -> bool {
        Stamp::of(&self.path).is_some_and(|now| Some(now) != self.seen)
    }

    /// Says why a save goes elsewhere.
    pub fn why_taken(&self) -> String {
        format!("another program has written {}, so that is left as it is", self.path.display())
    }

    pub fn output(&self) -> Output<'_> {
        Output { path: &self.path, replace: self.seen.is_some() && !self.is_taken() }
    }
}

/// The first of `STEM-edited.EXTENSION`, `STEM-edited-2.EXTENSION` and so on that is free.
pub(super) fn free_name_beside(source: &Path, extension: &str) -> PathBuf {
    /// A name has at most 255 bytes.
    const MAX_STEM_BYTES: usize = 220;
    let stem = source.file_stem().unwrap_or_default().to_string_lossy();
    let stem =
        stem[..stem.floor_char_boundary(MAX_STEM_BYTES)].split(EDITED_SUFFIX).next().unwrap_or_default();
    let mut names = (1_u64..).map(|number| match number {
        1 => source.with_file_name(format!("{stem}{EDITED_SUFFIX}.{extension}")),
        _ => source.with_file_name(format!("{stem}{EDITED_SUFFIX}-{number}.{extension}")),
    });
    names.find(|name| is_free_name(name)).expect("some name is free")
}
