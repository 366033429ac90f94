//! Decoding a map once into a scratch file, when it is too large for memory and cannot be read in parts.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

use glam::UVec2;

use super::error::{ReadError, Result};
use super::header::Header;
use super::input::Input;
use super::reading::{Reading, Sink};
use super::sample::{ByteOrder, Sample};
use crate::terrain::Region;

#[derive(Clone)]
pub(crate) struct Spill {
    header: Header,
    /// The samples, as floats. The file has no name, so it goes when the process does.
    floats: Input,
}

struct Writer {
    file: File,
    header: Header,
    outcome: io::Result<()>,
}

impl Spill {
    pub fn new(Reading { header, fill, .. }: Reading, folder: &Path) -> Result<Self> {
        let unwritable = |error| ReadError::Scratch(folder.into(), error);
        let mut writer =
            Writer { file: tempfile::tempfile_in(folder).map_err(unwritable)?, header, outcome: Ok(()) };
        fill(&mut writer)?;
        writer.outcome.map_err(unwritable)?;
        Ok(Self { header: writer.header, floats: Input::of_file(folder, writer.file)? })
    }

    pub fn reading(&self) -> Reading {
        let as_stored = Header::new("", self.header.size, Sample::F32);
        Reading {
            header: self.header.clone(),
            ..Reading::rows(as_stored, &self.floats, 0, ByteOrder::NATIVE)
        }
    }
}

impl Writer {
    fn write_at(&mut self, index: u64, samples: &[f32]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(index * size_of::<f32>() as u64))?;
        self.file.write_all(bytemuck::cast_slice(samples))
    }
}

impl Sink for Writer {
    fn wanted(&self) -> Region {
        Region::whole(self.header.size - 1)
    }

    fn put(&mut self, first: UVec2, samples: &mut [f32]) {
        let index = u64::from(first.y) * u64::from(self.header.size.x) + u64::from(first.x);
        if self.outcome.is_ok() && first.y < self.header.size.y {
            self.outcome = self.write_at(index, samples);
        }
    }

    fn note_rounding(&mut self) {
        self.header.is_wide = true;
    }
}
