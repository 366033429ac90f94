//! Zip and gzip files that hold one map, which is unpacked into memory.

use std::io::Read;
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;
use zip::ZipArchive;
use zip::result::ZipError;

use super::hgt;
use crate::formats::map::{Input, ReadError, Result, extension, limits, read_projection};

const STEP_BYTES: u64 = 16 << 20;

pub(super) fn gunzip(input: &Input) -> Result<Input<'static>> {
    let name =
        if extension(&input.path) == "gz" { input.path.with_extension("") } else { input.path.clone() };
    // The last four bytes give the size, though they may lie.
    let claimed = u32::from_le_bytes(input.at(input.length.saturating_sub(4)).field()?);
    let hint = u64::from(claimed).min(input.length * limits::BEST_DEFLATE_RATIO).min(most_bytes(&name));
    let bytes = unpack(MultiGzDecoder::new(input.buffered()), &name, hint)?;
    let projection =
        Input::open(&name.with_extension("prj")).ok().and_then(|file| read_projection(file.at(0)));
    Ok(Input::in_memory(name, bytes.into(), projection))
}

/// `likelihood` ranks the members that may be maps, by their names.
pub(super) fn unzip(input: &Input, likelihood: fn(&Path) -> Option<u8>) -> Result<Input<'static>> {
    let mut archive = ZipArchive::new(input.buffered())?;
    let names: Vec<PathBuf> =
        archive.file_names().map(|name| Ok(name?.as_ref().into())).collect::<Result<_>>()?;
    let index = choose(&names, likelihood)?;
    let is_projection =
        |name: &PathBuf| extension(name) == "prj" && name.file_stem() == names[index].file_stem();
    let projection =
        names.iter().position(is_projection).and_then(|index| read_projection(archive.by_index(index).ok()?));

    let (member, name) = (archive.by_index(index)?, &names[index]);
    let claimed = member.size();
    if claimed > most_bytes(name) {
        return Err(ReadError::ArchiveTooLarge(most_bytes(name)));
    }
    let bytes = unpack(member, name, claimed.min(input.length * limits::BEST_DEFLATE_RATIO))?;
    Ok(Input::in_memory(name.clone(), bytes.into(), projection))
}

/// The one member that is likeliest to be a map. Downloads often bring a preview and a readme too.
fn choose(names: &[PathBuf], likelihood: fn(&Path) -> Option<u8>) -> Result<usize> {
    // macOS adds a hidden twin of each file.
    let is_hidden =
        |name: &Path| name.file_name().is_none_or(|name| name.as_encoded_bytes().starts_with(b"."));
    let content = |index: usize| likelihood(&names[index]).filter(|_| !is_hidden(&names[index]));
    let likeliest = (0..names.len()).filter_map(content).max();
    let maps: Vec<usize> =
        (0..names.len()).filter(|&index| likeliest.is_some() && content(index) == likeliest).collect();
    match maps[..] {
        [only] => Ok(only),
        [] => Err(ReadError::Unclear(
            "the archive holds no heightmap that is known by its name; unpack it".into(),
        )),
        [first, second, ..] => Err(ReadError::Unclear(format!(
            "the archive holds {} maps, such as {:?} and {:?}; unpack it and open one",
            maps.len(),
            names[first],
            names[second]
        ))),
    }
}

fn most_bytes(name: &Path) -> u64 {
    if extension(name) == "hgt" { hgt::MOST_BYTES } else { limits::MOST_UNPACKED_BYTES }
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
