//! Reading the file of `--path`.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::navigation::Pose;

/// The file has one pose a line, and at least one. Blank lines, and anything after a `#`, are passed over.
pub(super) fn read_poses(path: &Path) -> Result<Vec<Pose>> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read the path {}", path.display()))?;
    // A byte-order mark, as Windows writes, overrides UTF-8.
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let text = text.replace("\r\n", "\n");
    let mut poses = Vec::new();
    for (number, line) in (1..).zip(text.split(['\n', '\r'])) {
        let line = line.split('#').next().unwrap_or_default();
        let is_blank = line.chars().all(|letter| letter == ',' || letter.is_whitespace());
        if !is_blank {
            poses.push(line.parse().with_context(|| format!("{}, line {number}", path.display()))?);
        }
    }
    ensure!(!poses.is_empty(), "{} has no poses; give one a line, as EX,EY,EZ,TX,TY,TZ", path.display());
    Ok(poses)
}
