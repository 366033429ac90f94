//! A file's bytes, on disk or in memory, which several readers can go through at once.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::error::{ReadError, Result};
use crate::lock::unpoisoned;

pub(crate) struct Input<'a> {
    pub path: PathBuf,
    pub length: u64,
    store: Storage<'a>,
}

enum Storage<'a> {
    /// The lock keeps each seek together with its read.
    Disk(Mutex<File>),
    Memory {
        bytes: Cow<'a, [u8]>,
        projection: Option<String>,
    },
}

impl<'a> Input<'a> {
    pub fn open(path: &Path) -> Result<Self> {
        let metadata = fs::metadata(path).map_err(ReadError::Open)?;
        if !metadata.is_file() {
            return Err(ReadError::NotAFile);
        }
        let file = File::open(path).map_err(ReadError::Open)?;
        Ok(Self { path: path.into(), length: metadata.len(), store: Storage::Disk(file.into()) })
    }

    pub fn in_memory(path: PathBuf, bytes: Cow<'a, [u8]>, projection: Option<String>) -> Self {
        Self { path, length: bytes.len() as u64, store: Storage::Memory { bytes, projection } }
    }

    /// The text of the .prj file that came with this one.
    pub fn projection(&self) -> Option<String> {
        match &self.store {
            Storage::Memory { projection, .. } => projection.clone(),
            Storage::Disk(_) => projection_beside(&self.path),
        }
    }

    /// A reader with a position of its own.
    pub fn at(&self, position: u64) -> Reader<'_> {
        Reader { input: self, position }
    }

    pub fn buffered(&self) -> BufReader<Reader<'_>> {
        BufReader::with_capacity(1 << 16, self.at(0))
    }

    /// Up to `count` bytes from the start.
    pub fn head(&self, count: u64) -> Result<Vec<u8>> {
        let mut head = Vec::new();
        self.at(0).take(count).read_to_end(&mut head)?;
        Ok(head)
    }
}

pub(crate) fn projection_beside(path: &Path) -> Option<String> {
    let file =
        ["prj", "PRJ"].iter().find_map(|extension| Input::open(&path.with_extension(extension)).ok())?;
    read_projection(file.at(0))
}

pub(crate) fn read_projection(file: impl Read) -> Option<String> {
    let mut bytes = Vec::new();
    file.take(1 << 16).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// A path's extension in lower case, or nothing.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(crate) struct Reader<'a> {
    input: &'a Input<'a>,
    position: u64,
}

impl Reader<'_> {
    /// The next few bytes, to be given to a `from_le_bytes`.
    pub fn field<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.read_exact(&mut bytes).map(|()| bytes)
    }

    pub fn position(&self) -> u64 {
        self.position
    }
}

impl Read for Reader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        fn read_at(mut store: impl Read + Seek, position: u64, buffer: &mut [u8]) -> io::Result<usize> {
            store.seek(SeekFrom::Start(position))?;
            store.read(buffer)
        }
        let count = match &self.input.store {
            Storage::Disk(file) => read_at(&*unpoisoned(file.lock()), self.position, buffer)?,
            Storage::Memory { bytes, .. } => read_at(Cursor::new(bytes), self.position, buffer)?,
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Reader<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.input.length.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

/// A path as one word of a command that the user can paste.
pub(crate) fn shell_word(path: &Path) -> String {
    let word = path.to_string_lossy();
    let word = if word.starts_with('-') { format!("./{word}").into() } else { word };
    shlex::try_quote(&word).unwrap_or_default().into()
}
