//! What `--texture` reads.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};

use super::cache;
use crate::app::console::notice;
use crate::app::progress::ProgressBar;
use crate::bake::is_opaque;
use crate::formats::{OpenedLand, Photos, read_texture};
use crate::gl::Rgba;
use crate::terrain::Grid;

pub(crate) enum Pictures {
    None,
    /// One that is opaque, and covers the whole map.
    Whole(Arc<Grid<Rgba>>),
    Placed(Arc<Photos>),
}

impl Pictures {
    pub(super) fn read(paths: &[PathBuf], map: &OpenedLand) -> Result<Self> {
        match paths {
            [] => return Ok(Self::None),
            [path] if Photos::is_plain_picture(path) => {
                let cannot_read = || format!("cannot read the texture {}", path.display());
                let picture = read_texture(path, map.info.window).with_context(cannot_read)?;
                if is_opaque(&picture) {
                    return Ok(Self::Whole(picture.into()));
                }
            }
            _ => {}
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
        Ok(Self::Placed(photos.into()))
    }

    /// Fails once a part that came into view could not be read.
    pub fn check(&self) -> Result<()> {
        let Self::Placed(photos) = self else { return Ok(()) };
        photos
            .failure()
            .map_or(Ok(()), |error| Err(anyhow!("cannot read the texture {}", error.message().with_flags())))
    }
}
