//! What `--texture` reads.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow};

use super::cache;
use crate::app::console::notice;
use crate::app::progress::ProgressBar;
use crate::bake::Imagery;
use crate::formats::{OpenedLand, Photos};

/// `None` if there are no paths.
pub(super) fn read_pictures(paths: &[PathBuf], map: &OpenedLand) -> Result<Option<Arc<dyn Imagery>>> {
    if paths.is_empty() {
        return Ok(None);
    }
    #[cfg(target_os = "linux")]
    {
        // Each stays open, and the usual limit is 1,024 files.
        use rustix::process::{Resource::Nofile, Rlimit, getrlimit, setrlimit};
        let most = getrlimit(Nofile).maximum;
        let _ = setrlimit(Nofile, Rlimit { current: most, maximum: most });
    }
    let bar = ProgressBar::new("Reading pictures");
    let photos = Photos::open(paths, map, &cache::scratch_folder(), &bar.listener());
    drop(bar);
    let photos =
        photos.map_err(|error| anyhow!("cannot use the texture {}", error.message().with_flags()))?;
    photos.guesses.iter().for_each(notice);
    Ok(Some(Arc::new(photos)))
}
