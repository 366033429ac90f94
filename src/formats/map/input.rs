//! A file's bytes, on disk or in memory, which several readers can go through at once; and the files beside it.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::error::{ReadError, Result};
use crate::lock::unpoisoned;

/// A side file is read up to this length.
const MAX_SIDE_BYTES: u64 = 1 << 22;

/// Where files are found by their paths: the disk, or an archive.
pub(crate) trait Directory: Send + Sync {
    fn open(self: Arc<Self>, path: &Path) -> Result<Input>;

    /// All the files, if there are not too many to list.
    fn paths(&self) -> &[PathBuf] {
        &[]
    }
}

pub(crate) struct Disk;

impl Directory for Disk {
    fn open(self: Arc<Self>, path: &Path) -> Result<Input> {
        Input::open(path)
    }
}

/// A file that is not open.
#[derive(Clone)]
pub(crate) struct Entry {
    pub directory: Arc<dyn Directory>,
    pub path: PathBuf,
}

impl Entry {
    pub fn on_disk(path: &Path) -> Self {
        Self { directory: Arc::new(Disk), path: path.into() }
    }

    pub fn open(&self) -> Result<Input> {
        Arc::clone(&self.directory).open(&self.path)
    }
}

/// Clones share the bytes.
#[derive(Clone)]
pub(crate) struct Input {
    pub path: PathBuf,
    pub length: u64,
    /// Where the files beside it are, if it has any.
    pub directory: Option<Arc<dyn Directory>>,
    store: Arc<Storage>,
}

enum Storage {
    /// The lock keeps each seek together with its read.
    Disk(Mutex<File>),
    Memory(Cow<'static, [u8]>),
}

impl Input {
    pub fn open(path: &Path) -> Result<Self> {
        if !fs::metadata(path).map_err(ReadError::Open)?.is_file() {
            return Err(ReadError::NotAFile);
        }
        let input = Self::of_file(path, File::open(path).map_err(ReadError::Open)?)?;
        Ok(Self { directory: Some(Arc::new(Disk)), ..input })
    }

    pub fn of_file(path: &Path, file: File) -> Result<Self> {
        let length = file.metadata().map_err(ReadError::Open)?.len();
        Ok(Self { path: path.into(), length, directory: None, store: Storage::Disk(file.into()).into() })
    }

    pub fn in_memory(
        path: PathBuf,
        bytes: Cow<'static, [u8]>,
        directory: Option<Arc<dyn Directory>>,
    ) -> Self {
        Self { path, length: bytes.len() as u64, directory, store: Storage::Memory(bytes).into() }
    }

    /// Stands for a file that is yet to be written, to find what it would be read with.
    pub fn planned(path: &Path, length: u64) -> Self {
        Self { length, ..Self::in_memory(path.into(), Cow::default(), Some(Arc::new(Disk))) }
    }

    pub fn is_on_disk(&self) -> bool {
        matches!(*self.store, Storage::Disk(_))
    }

    /// The file that has this extension in place of this one's, in either case.
    pub fn beside(&self, extension: &str) -> Option<Self> {
        let spellings = [extension.to_owned(), extension.to_uppercase()];
        spellings
            .iter()
            .find_map(|spelling| self.directory.clone()?.open(&self.path.with_extension(spelling)).ok())
    }

    /// The file that has this extension added to the input's whole name, as in `a.tif.aux.xml`.
    pub fn beside_whole_name(&self, extension: &str) -> Option<Self> {
        Self { path: self.path.with_added_extension("x"), ..self.clone() }.beside(extension)
    }

    /// The text of the .prj file that came with this one.
    pub fn projection(&self) -> Option<String> {
        self.beside("prj")?.text(MAX_SIDE_BYTES / 64).ok()
    }

    pub fn side_text(&self) -> Result<String> {
        self.text(MAX_SIDE_BYTES)
    }

    /// Up to `most_bytes` of it, as UTF-8 unless it has the mark of UTF-16.
    pub fn text(&self, most_bytes: u64) -> Result<String> {
        let file = self.at(0).take(most_bytes);
        let mut bytes = Vec::new();
        DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(file)
            .read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// A reader with a position of its own.
    pub fn at(&self, position: u64) -> Reader {
        Reader { store: Arc::clone(&self.store), length: self.length, position }
    }

    pub fn buffered(&self) -> BufReader<Reader> {
        BufReader::with_capacity(1 << 16, self.at(0))
    }

    /// Up to `count` bytes from the start.
    pub fn head(&self, count: u64) -> Result<Vec<u8>> {
        let mut head = Vec::new();
        self.at(0).take(count).read_to_end(&mut head)?;
        Ok(head)
    }
}

/// The text of the .prj file that a file of this name would be read with.
pub(crate) fn projection_beside(path: &Path) -> Option<String> {
    Input::planned(path, 0).projection()
}

/// A path's extension in lower case, or nothing.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(crate) struct Reader {
    store: Arc<Storage>,
    length: u64,
    position: u64,
}

impl Reader {
    /// The next few bytes, to be given to a `from_le_bytes`.
    pub fn field<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.read_exact(&mut bytes).map(|()| bytes)
    }

    pub fn position(&self) -> u64 {
        self.position
    }
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        fn read_at(mut store: impl Read + Seek, position: u64, buffer: &mut [u8]) -> io::Result<usize> {
            store.seek(SeekFrom::Start(position))?;
            store.read(buffer)
        }
        let count = match &*self.store {
            Storage::Disk(file) => read_at(&*unpoisoned(file.lock()), self.position, buffer)?,
            Storage::Memory(bytes) => read_at(Cursor::new(bytes), self.position, buffer)?,
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Reader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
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
