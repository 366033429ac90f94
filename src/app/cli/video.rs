//! Piping frames to ffmpeg.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};

use anyhow::{Context, Result, anyhow, ensure};
use glam::UVec2;
use tempfile::TempDir;

use super::cache;
use super::ffmpeg::{self, Encoder};
use super::outputs::{self, Kind};
use crate::app::platform::address_space;
use crate::formats::write_atomically;
use crate::mipmaps::Rgba;
use crate::terrain::Grid;

const PREFIX: &str = "drumlin-video-";
const EXTENSIONS: [&str; 4] = ["mp4", "mov", "mkv", "webm"];

const FILM: Kind = Kind { name: "film", is_one: ffmpeg::is_drumlins };

/// Takes the name of a video. Its extension chooses the format.
pub(super) fn named(text: &str) -> Result<PathBuf, String> {
    outputs::named(&EXTENSIONS)(text).and_then(|path| match path.extension() {
        Some(_) => Ok(path),
        None => Err("expected a name that ends in .mp4".into()),
    })
}

/// ffmpeg writes in a folder of its own, so the file appears whole or not at all.
pub(super) struct Video {
    ffmpeg: Child,
    folder: TempDir,
    name: PathBuf,
    path: PathBuf,
    /// Given to ffmpeg so far.
    frames: usize,
}

impl Video {
    /// Refuses a film that could not be encoded or may not take its name, before anything is drawn.
    pub fn check(path: &Path, force: bool) -> Result<()> {
        Encoder::for_film(path)?;
        FILM.check_may_replace(path, force)
    }

    pub fn start(path: &Path, size: UVec2, fps: f64) -> Result<Self> {
        let encoder = Encoder::for_film(path)?;
        let scratch = cache::scratch_folder();
        remove_abandoned(&scratch);
        let folder = TempDir::with_prefix_in(PREFIX, scratch)?;
        let log = File::create(folder.path().join("log"))?;
        // ffmpeg holds the lock for as long as it runs. Some file systems have none.
        let _ = log.try_lock();
        let name =
            Path::new("film").with_extension(path.extension().unwrap_or_default().to_ascii_lowercase());
        let ffmpeg = ffmpeg::command()
            .current_dir(&folder)
            // Without this, ffmpeg 5 reports success when it cannot write a film's end.
            .arg("-xerror")
            .args(["-f", "rawvideo", "-pix_fmt", "rgba", "-video_size", &format!("{}x{}", size.x, size.y)])
            .args(["-framerate", &fps.to_string(), "-i", "-"])
            // This is what every player takes, and it needs even sides.
            .args([
                "-vf",
                "scale=trunc((iw+1)/2)*2:trunc((ih+1)/2)*2:out_color_matrix=bt709",
                "-pix_fmt",
                "yuv420p",
            ])
            .args(["-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1"])
            .args(["-c:v", encoder.name])
            .args(encoder.quality)
            .args(["-metadata", ffmpeg::MARK])
            .args(address_space::ffmpeg_options())
            .envs(address_space::child_environment())
            .arg(&name)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(log)
            .spawn()
            .context("cannot run ffmpeg")?;
        Ok(Self { ffmpeg, folder, name, path: path.into(), frames: 0 })
    }

    pub fn add(&mut self, picture: &Grid<Rgba>) -> Result<()> {
        self.frames += 1;
        let written = self.ffmpeg.stdin.as_mut().map(|pipe| pipe.write_all(picture.values().as_flattened()));
        written.and_then(Result::ok).ok_or_else(|| self.failure())
    }

    /// The film takes its name only if every frame can be read back from it.
    pub fn finish(mut self, force: bool) -> Result<()> {
        if !self.ffmpeg.wait()?.success() {
            return Err(self.failure());
        }
        let film = self.folder.path().join(&self.name);
        ensure!(
            ffmpeg::count_frames(&film) == self.frames && ffmpeg::is_drumlins(&film),
            "cannot write {}: ffmpeg left the film cut off; {}",
            self.path.display(),
            self.advice()
        );
        // Another program may have taken the name during the flight.
        FILM.check_may_replace(&self.path, force)?;
        let copied = write_atomically(&self.path, |file| io::copy(&mut File::open(film)?, file));
        copied.map(drop).with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// The film is made on the cache's disk, which need not be the one that it is saved to.
    fn advice(&self) -> String {
        let scratch = self.folder.path().parent().unwrap_or(self.folder.path());
        format!("check the free space in {}", scratch.display())
    }

    fn failure(&mut self) -> anyhow::Error {
        let _ = self.ffmpeg.wait();
        let log = fs::read_to_string(self.folder.path().join("log")).unwrap_or_default();
        // On a full disk, the log stays empty too.
        let cause = log.lines().next().map_or("ffmpeg failed".into(), |line| format!("ffmpeg says: {line}"));
        anyhow!("cannot write {}: {cause}; {}", self.path.display(), self.advice())
    }
}

/// Removes the folders of runs that were killed: those that have been idle for a minute, and are not locked.
fn remove_abandoned(scratch: &Path) {
    for entry in fs::read_dir(scratch).into_iter().flatten().flatten() {
        let idle_time = |file: fs::DirEntry| file.metadata().ok()?.modified().ok()?.elapsed().ok();
        let is_abandoned = || {
            let idle = fs::read_dir(entry.path()).ok()?.flatten().filter_map(idle_time).min()?;
            File::open(entry.path().join("log")).ok()?.try_lock().ok().filter(|()| idle.as_secs() > 60)
        };
        if entry.file_name().to_string_lossy().starts_with(PREFIX) && is_abandoned().is_some() {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

impl Drop for Video {
    fn drop(&mut self) {
        let _ = self.ffmpeg.kill();
        let _ = self.ffmpeg.wait();
    }
}
