//! What drumlin asks of ffmpeg besides a film: which encoders it has, and what a file holds.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use crate::formats::extension;

/// The comment in every film that drumlin makes.
pub(super) const MARK: &str = "comment=drumlin film";

pub(super) struct Encoder {
    pub name: &'static str,
    /// Options for a constant, high quality. By default MPEG-4 has 200 kbit/s, whatever the size.
    pub quality: &'static [&'static str],
    /// The extensions of the files that can hold its video.
    extensions: &'static [&'static str],
}

/// The encoders that most players take come first. Every build of ffmpeg has the last.
const ENCODERS: [Encoder; 3] = [
    Encoder { name: "libx264", quality: &["-crf", "18"], extensions: &["mp4", "mov", "mkv"] },
    Encoder {
        name: "libvpx-vp9",
        quality: &["-crf", "24", "-b:v", "0", "-cpu-used", "2", "-row-mt", "1"],
        extensions: &["mp4", "mkv", "webm"],
    },
    Encoder { name: "mpeg4", quality: &["-q:v", "2"], extensions: &["mp4", "mov", "mkv"] },
];

impl Encoder {
    /// The best that the installed ffmpeg has for a film of this name.
    pub fn for_film(path: &Path) -> Result<&'static Self> {
        let listed = command().arg("-encoders").output().ok().context(
            "--video needs ffmpeg (on Debian: sudo apt install ffmpeg); or save each frame with --screenshot f%04d.png",
        )?;
        let list = String::from_utf8_lossy(&listed.stdout);
        // Each line has an encoder's abilities, its name, and a description.
        let is_listed = |name| list.lines().any(|line| line.split_whitespace().nth(1) == Some(name));
        let format = extension(path);
        let suitable = || ENCODERS.iter().filter(|encoder| encoder.extensions.contains(&format.as_str()));
        suitable().find(|encoder| is_listed(encoder.name)).with_context(|| {
            let names = Vec::from_iter(suitable().map(|encoder| encoder.name)).join(" or ");
            format!("ffmpeg says that it has no encoder for .{format}; install a build that has {names}")
        })
    }
}

/// ffmpeg, quiet but for errors.
pub(super) fn command() -> Command {
    let mut command = Command::new("ffmpeg");
    command.args(["-v", "error"]).stdin(Stdio::null());
    command
}

/// Whether it has the mark, and one stream. Adding sound to a film keeps its mark, but makes it the user's work.
pub(super) fn is_drumlins(film: &Path) -> bool {
    let metadata = copied_as(film, &["-t", "0", "-f", "ffmetadata"]);
    let count = |wanted: &str| metadata.lines().filter(|line| line.eq_ignore_ascii_case(wanted)).count();
    count(MARK) == 1 && count("[STREAM]") == 1
}

/// The frames that can be read from a film. None is decoded.
pub(super) fn count_frames(film: &Path) -> usize {
    copied_as(film, &["-f", "framecrc"]).lines().filter(|line| !line.starts_with('#')).count()
}

/// The film's streams in one of ffmpeg's text formats. Empty if it cannot be read.
fn copied_as(film: &Path, format: &[&str]) -> String {
    // Without this, a name with a colon would be taken for a protocol.
    let mut input = OsString::from("file:");
    input.push(film);
    let run = command().arg("-i").arg(input).args(["-map", "0", "-c", "copy"]).args(format).arg("-").output();
    run.map(|run| String::from_utf8_lossy(&run.stdout).into()).unwrap_or_default()
}
