//! The pictures that a run saves: its last frame, each frame, or a video.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use glam::UVec2;

use super::fly_args::FlyArgs;
use super::screenshot;
use super::video::Video;
use crate::app::flight::USUAL_FPS;
use crate::formats::{OpenedLand, Output, WorldFile};
use crate::gl::Rgba;
use crate::lod::Camera;
use crate::terrain::Grid;

/// The most frames that are saved as files of their own.
const MOST_STILLS: usize = 1_000_000;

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
        let count = if args.screenshot.as_deref().is_some_and(|path| numbered(path, 0).is_some()) {
            frames
        } else {
            1
        };
        ensure!(
            count <= MOST_STILLS,
            "--screenshot saves at most {MOST_STILLS} frames, and this flight has {frames}"
        );
        let stills = (0..count).filter_map(|frame| {
            args.screenshot.as_deref().map(|path| numbered(path, frame).unwrap_or(path.into()))
        });
        let stills = Vec::from_iter(stills);
        stills
            .iter()
            .filter(|_| !args.view.force)
            .try_for_each(|still| screenshot::check_spares_places(still))?;
        let side_files = stills
            .iter()
            .filter(|_| args.view.camera.lens().is_ortho)
            .flat_map(|still| screenshot::side_files(still));
        let outputs = Vec::from_iter(stills.iter().cloned().chain(side_files).chain(args.video.clone()));
        args.view.check_outputs(&Vec::from_iter(outputs.iter().map(PathBuf::as_path)))
    }

    pub fn start(args: &'a FlyArgs, frames: usize, size: UVec2) -> Result<Self> {
        let fps = args.view.camera.fps.unwrap_or(USUAL_FPS);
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
            screenshot::save(Output { path, replace: true }, picture, WorldFile::of(camera, map))?;
        }
        self.video.as_mut().map_or(Ok(()), |video| video.add(picture))
    }

    pub fn finish(self) -> Result<()> {
        self.video.map_or(Ok(()), Video::finish)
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
        let width = if digits.is_empty() { 0 } else { digits.parse::<u8>().ok()?.into() };
        Some(path.with_file_name(format!("{}{number:0width$}{rest}", &name[..start])))
    })
}
