//! Zip, tar and gzip files, whose members are unpacked into memory one at a time.

use std::collections::HashMap;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use flate2::bufread::MultiGzDecoder;
use zip::ZipArchive;
use zip::result::ZipError;

use super::hgt;
use crate::formats::map::{Directory, Entry, Input, ReadError, Reader, Result, extension, limits};
use crate::lock::unpoisoned;

const STEP_BYTES: u64 = 16 << 20;

pub(crate) fn gunzip(input: &Input) -> Result<Input> {
    let name = match extension(&input.path).as_str() {
        "gz" => input.path.with_extension(""),
        "tgz" => input.path.with_extension("tar"),
        _ => input.path.clone(),
    };
    // The last four bytes give the size, though they may lie.
    let claimed = u32::from_le_bytes(input.at(input.length.saturating_sub(4)).field()?);
    let hint = u64::from(claimed).min(input.length * limits::BEST_DEFLATE_RATIO).min(most_bytes(&name));
    let bytes = unpack(MultiGzDecoder::new(input.buffered()), &name, hint)?;
    Ok(Input::in_memory(name, bytes.into(), input.directory.clone()))
}

/// A member's path is the archive's own, and then its name inside.
pub(crate) struct Archive {
    paths: Vec<PathBuf>,
    indices: HashMap<PathBuf, usize>,
    contents: Availability,
}

enum Availability {
    Open(Mutex<Contents>),
    /// Opened again for each member, so that a thousand archives hold neither files nor memory.
    Closed(Entry),
}

enum Contents {
    Zip(ZipArchive<BufReader<Reader>>, u64),
    /// The archive, and each member's offset and length.
    Tar(Input, Vec<(u64, u64)>),
}

impl Archive {
    /// Given the entry that `input` came from, it is not kept open.
    pub fn new(input: &Input, reopened_from: Option<&Entry>) -> Result<Arc<Self>> {
        let (contents, names) = Contents::list(input)?;
        let paths = Vec::from_iter(
            names.iter().map(|name| input.path.join(name.trim_start_matches('/').replace('\\', "/"))),
        );
        let indices = paths.iter().cloned().zip(0..).collect();
        let contents =
            reopened_from.cloned().map_or(Availability::Open(contents.into()), Availability::Closed);
        Ok(Arc::new(Self { paths, indices, contents }))
    }
}

impl Directory for Archive {
    fn open(self: Arc<Self>, path: &Path) -> Result<Input> {
        let &index = self.indices.get(path).ok_or(ReadError::Open(io::ErrorKind::NotFound.into()))?;
        let bytes = match &self.contents {
            Availability::Open(contents) => unpoisoned(contents.lock()).member(index, path),
            Availability::Closed(entry) => Contents::list(&entry.open()?)?.0.member(index, path),
        };
        Ok(Input::in_memory(path.into(), bytes?.into(), Some(self)))
    }

    fn paths(&self) -> &[PathBuf] {
        &self.paths
    }
}

impl Contents {
    fn list(input: &Input) -> Result<(Self, Vec<String>)> {
        let start = input.head(2)?;
        if start == b"PK" {
            let zip = ZipArchive::new(input.buffered())?;
            let names = zip.file_names().map(|name| Ok(name?.into_owned())).collect::<Result<_>>()?;
            return Ok((Self::Zip(zip, input.length), names));
        }
        let tar = if start == b"\x1f\x8b" { gunzip(input)? } else { input.clone() };
        let mut names = Vec::new();
        let mut extents = Vec::new();
        for member in tar::Archive::new(tar.at(0)).entries_with_seek()? {
            let member = member?;
            if member.header().entry_type().is_file() {
                names.push(String::from_utf8_lossy(&member.path_bytes()).into_owned());
                extents.push((member.raw_file_position(), member.size()));
            }
        }
        if extents.iter().any(|(offset, length)| offset.saturating_add(*length) > tar.length) {
            return Err(ReadError::damaged("it ends too soon"));
        }
        Ok((Self::Tar(tar, extents), names))
    }

    fn member(&mut self, index: usize, name: &Path) -> Result<Vec<u8>> {
        let (member, claimed, room): (Box<dyn Read>, _, _) = match self {
            Self::Zip(zip, length) => {
                let member = zip.by_index(index)?;
                let claimed = member.size();
                (Box::new(member), claimed, *length * limits::BEST_DEFLATE_RATIO)
            }
            Self::Tar(tar, extents) => {
                let &(offset, length) =
                    extents.get(index).ok_or_else(|| ReadError::damaged("it has changed"))?;
                (Box::new(tar.at(offset).take(length)), length, length)
            }
        };
        if claimed > most_bytes(name) {
            return Err(ReadError::ArchiveTooLarge(most_bytes(name)));
        }
        unpack(member, name, claimed.min(room))
    }
}

fn most_bytes(name: &Path) -> u64 {
    if extension(name) == "hgt" { hgt::MAX_BYTES } else { limits::MAX_UNPACKED_BYTES }
}

/// Holds to the limits whatever size was claimed.
fn unpack(mut packed: impl Read, name: &Path, likely_bytes: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut step = likely_bytes + 1;
    loop {
        limits::check_memory(step)?;
        bytes
            .try_reserve_exact(step as usize)
            .map_err(|_| ReadError::OutOfMemory(bytes.len() as u64 + step))?;
        let count = packed.by_ref().take(step).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > most_bytes(name) {
            return Err(ReadError::ArchiveTooLarge(most_bytes(name)));
        } else if (count as u64) < step {
            return Ok(bytes);
        }
        step = STEP_BYTES.max(bytes.len() as u64).min(most_bytes(name) + 1 - bytes.len() as u64);
    }
}

impl From<ZipError> for ReadError {
    fn from(error: ZipError) -> Self {
        match error {
            ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
                Self::unsupported(
                    format_args!("this kind of zip file ({error})"),
                    "unpack it and open the map",
                )
            }
            error => Self::damaged(error),
        }
    }
}
