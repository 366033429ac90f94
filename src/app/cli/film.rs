//! The pictures that a run saves: its last frame, each frame, or a video.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use glam::UVec2;

use super::fly_args::FlyArgs;
use super::screenshot;
use super::video::Video;
use crate::app::playback::DEFAULT_FPS;
use crate::formats::{OpenedLand, Output, WorldFile};
use crate::lod::Camera;
use crate::mipmaps::Rgba;
use crate::terrain::Grid;

/// The most frames that are saved as files of their own.
const MAX_STILLS: usize = 1_000_000;

pub(super) struct Film<'a> {
    args: &'a FlyArgs,
    frames: usize,
    video: Option<Video>,
}

impl<'a> Film<'a> {
    pub fn has_every_frame(args: &FlyArgs) -> bool {
        args.video.is_some() || args.screenshot.as_deref().is_some_and(|path| numbered(path, 0).is_some())
    }

    /// Refuses the files of a run of this many frames, if any may not be written.
    pub fn check(args: &FlyArgs, frames: usize) -> Result<()> {
        let mut outputs = Vec::from_iter(args.video.clone());
        let stills = match args.screenshot.as_deref() {
            None => Vec::new(),
            Some(path) if numbered(path, 0).is_none() => vec![path.to_owned()],
            Some(pattern) => {
                ensure!(
                    frames <= MAX_STILLS,
                    "--screenshot saves at most {MAX_STILLS} frames, and this flight has {frames}"
                );
                (0..frames).filter_map(|frame| numbered(pattern, frame)).collect()
            }
        };
        outputs.extend(stills.iter().cloned());
        let is_placed = args.view.camera.lens().is_ortho;
        if is_placed {
            outputs.extend(stills.iter().flat_map(|still| screenshot::side_files(still)));
        }
        args.view.check_distinct(&Vec::from_iter(outputs.iter().map(PathBuf::as_path)))?;
        stills.iter().try_for_each(|still| screenshot::check_may_replace(still, is_placed, args.view.force))
    }

    pub fn start(args: &'a FlyArgs, frames: usize, size: UVec2) -> Result<Self> {
        let fps = args.view.camera.fps.unwrap_or(DEFAULT_FPS);
        Ok(Self {
            args,
            frames,
            video: args.video.as_deref().map(|path| Video::start(path, size, fps)).transpose()?,
        })
    }

    pub fn wants(&self, frame: usize) -> bool {
        self.video.is_some() || self.still(frame).is_some()
    }

    pub fn add(
        &mut self,
        frame: usize,
        picture: &Grid<Rgba>,
        camera: &Camera,
        map: &OpenedLand,
    ) -> Result<()> {
        if let Some(path) = &self.still(frame) {
            let world_file = WorldFile::of(camera, map);
            // Another program may have taken the name during the flight.
            screenshot::check_may_replace(path, world_file.is_some(), self.args.view.force)?;
            screenshot::save(Output { path, replace: true }, picture, world_file)?;
        }
        self.video.as_mut().map_or(Ok(()), |video| video.add(picture))
    }

    pub fn finish(self) -> Result<()> {
        self.video.map_or(Ok(()), |video| video.finish(self.args.view.force))
    }

    fn still(&self, frame: usize) -> Option<PathBuf> {
        let path = self.args.screenshot.as_deref()?;
        numbered(path, frame).or_else(|| (frame + 1 == self.frames).then(|| path.into()))
    }
}

/// The path with a number in place of its name's `%d` or `%03d`. `None` if it has neither.
fn numbered(path: &Path, number: usize) -> Option<PathBuf> {
    let name = path.file_name()?.to_str()?;
    name.match_indices('%').find_map(|(start, _)| {
        let (digits, rest) = name[start + 1..].split_once('d')?;
        // Names from the web have other codes, as in `Mont%20du%20Chat` and `%d0%ad`.
        let width: usize = match digits.strip_prefix('0') {
            Some(width) => width.parse::<u8>().ok()?.into(),
            None if digits.is_empty() && !rest.starts_with(char::is_alphanumeric) => 0,
            None => return None,
        };
        Some(path.with_file_name(format!("{}{number:0width$}{rest}", &name[..start])))
    })
}
