//! Names for the files that a key writes.

use std::path::PathBuf;

/// The first of `STEM-1.EXTENSION`, `STEM-2.EXTENSION` and so on that the working folder does not have.
pub(super) fn first_free(stem: &str, extension: &str) -> PathBuf {
    let mut names = (1_u64..).map(|number| PathBuf::from(format!("{stem}-{number}.{extension}")));
    names.find(|name| name.symlink_metadata().is_err()).expect("some name is free")
}
