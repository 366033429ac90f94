//! Telling the viewer's saves from the tiles that they were sculpted from.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::formats::read::detect;

/// The viewer saves a sculpted `a.tif` beside it, as `a-edited.tif`, then `a-edited-2.tif`, and so on.
pub(crate) const EDITED_SUFFIX: &str = "-edited";

/// Takes out and returns each save whose original is there too. One that has taken its original's place is a tile.
pub(super) fn take_saved_edits(files: &mut Vec<PathBuf>) -> Vec<PathBuf> {
    let may_be_map = |file: &Path| detect::named(file).is_some();
    let stems: HashSet<PathBuf> =
        files.iter().filter(|file| may_be_map(file)).map(|file| file.with_extension("")).collect();
    let is_save =
        |file: &Path| may_be_map(file) && original_stem(file).is_some_and(|stem| stems.contains(&stem));
    files.extract_if(.., |file| is_save(file)).collect()
}

/// `tiles/a` for `tiles/a-edited-2.tif`.
fn original_stem(save: &Path) -> Option<PathBuf> {
    let (stem, number) = save.file_stem()?.to_str()?.split_once(EDITED_SUFFIX)?;
    let is_numbered = number.strip_prefix('-').is_some_and(|digits| digits.parse::<u64>().is_ok());
    (number.is_empty() || is_numbered).then(|| save.with_file_name(stem))
}
