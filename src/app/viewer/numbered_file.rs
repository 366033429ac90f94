//! Names for the files that a key writes.

use std::path::PathBuf;

use crate::formats::is_free_name;

/// The first of `STEM-1.EXTENSION`, `STEM-2.EXTENSION` and so on that is free in the working folder.
pub(super) fn first_free(stem: &str, extension: &str) -> PathBuf {
    let mut names = (1_u64..).map(|number| PathBuf::from(format!("{stem}-{number}.{extension}")));
    names.find(|name| is_free_name(name)).expect("some name is free")
}
