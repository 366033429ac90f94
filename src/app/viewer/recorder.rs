//! Recording a flight, for `--path`.

use std::fs::File;
use std::io::{self, ErrorKind, LineWriter, Write};
use std::path::PathBuf;

use crate::app::flight::Pose;
use crate::lod::Camera;

/// Writes each frame's pose as it is flown, so that quitting loses none.
pub(super) struct Recorder {
    pub path: PathBuf,
    file: LineWriter<File>,
}

impl Recorder {
    /// Takes the first free name of `flight-1.txt`, `flight-2.txt` and so on, in the working folder.
    pub fn start() -> io::Result<Self> {
        let mut number = 0_u32;
        loop {
            number += 1;
            let path = PathBuf::from(format!("flight-{number}.txt"));
            match File::create_new(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                created => return Ok(Self { path, file: LineWriter::new(created?) }),
            }
        }
    }

    pub fn add(&mut self, camera: &Camera) -> io::Result<()> {
        writeln!(
            self.file,
            "{}",
            Pose { eye: camera.eye, target: camera.eye + camera.forward() * camera.far }
        )
    }
}
