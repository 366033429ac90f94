//! Telling whether a file is still as it was, without reading it where its disk allows that.

use std::fs::{File, Metadata};
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

/// What tells one version of a file from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Stamp {
    length: u64,
    /// Since 1970.
    modified: Option<Duration>,
    /// Seconds and nanoseconds of the last change of any kind. `cp -p` and `tar` set `modified` back, but not this.
    changed: Option<(i64, i64)>,
    /// A checksum of the contents, which stands in for `changed`, which Windows and FAT disks do not give.
    checksum: Option<u32>,
}

impl Stamp {
    /// `None` if there is no such file.
    pub fn of(path: &Path) -> Option<Self> {
        Some(Self::of_metadata(path)?.completed(path))
    }

    /// Never reads the file, and so may miss a change. For a file that has checksums of its own.
    pub fn of_metadata(path: &Path) -> Option<Self> {
        let file = path.metadata().ok()?;
        let modified = file.modified().ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
        let changed = if is_on_fat(path) { None } else { change_time(&file) };
        Some(Self { length: file.len(), modified, changed, checksum: None })
    }

    fn completed(mut self, path: &Path) -> Self {
        if self.changed.is_none() {
            self.checksum = checksum(path).ok();
        }
        self
    }
}

fn checksum(path: &Path) -> io::Result<u32> {
    let mut file = BufReader::with_capacity(1 << 20, File::open(path)?);
    let mut hasher = crc32fast::Hasher::new();
    while let bytes @ [_, ..] = file.fill_buf()? {
        hasher.update(bytes);
        let length = bytes.len();
        file.consume(length);
    }
    Ok(hasher.finalize())
}

#[cfg(unix)]
fn change_time(file: &Metadata) -> Option<(i64, i64)> {
    use std::os::unix::fs::MetadataExt;
    Some((file.ctime(), file.ctime_nsec()))
}

#[cfg(not(unix))]
fn change_time(_: &Metadata) -> Option<(i64, i64)> {
    None
}

/// FAT and exFAT keep no change time, and Linux makes one up for them.
#[cfg(target_os = "linux")]
fn is_on_fat(path: &Path) -> bool {
    const FAT: rustix::fs::FsWord = 0x4d44;
    const EXFAT: rustix::fs::FsWord = 0x2011_bab0;
    rustix::fs::statfs(path).is_ok_and(|disk| matches!(disk.f_type, FAT | EXFAT))
}

#[cfg(not(target_os = "linux"))]
fn is_on_fat(_: &Path) -> bool {
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_no_change_time_the_contents_tell_two_versions_apart() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let stamp = |contents: &str| {
            std::fs::write(file.path(), contents).unwrap();
            file.as_file().set_modified(SystemTime::UNIX_EPOCH).unwrap();
            let as_on_fat = Stamp { changed: None, ..Stamp::of_metadata(file.path()).unwrap() };
            as_on_fat.completed(file.path())
        };
        assert_eq!(stamp("old"), stamp("old"));
        assert_ne!(stamp("old"), stamp("new"));
    }
}
