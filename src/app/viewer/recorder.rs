//! Recording a flight, for `--path`.

use std::fs::File;
use std::io::{self, LineWriter, Write};
use std::path::PathBuf;

use super::numbered_file::first_free;
use crate::navigation::Pose;

/// Writes each frame's pose as it is flown, so that quitting loses none.
pub(super) struct Recorder {
    pub path: PathBuf,
    file: LineWriter<File>,
}

impl Recorder {
    pub fn start() -> io::Result<Self> {
        let path = first_free("flight", "txt");
        Ok(Self { file: LineWriter::new(File::create_new(&path)?), path })
    }

    pub fn add(&mut self, pose: Pose) -> io::Result<()> {
        writeln!(self.file, "{pose}")
    }
}
