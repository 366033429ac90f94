//! Writing a file whole or not at all.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

/// Creates or replaces a file with what `write` writes. If that fails, or the process is stopped, the path
/// is left as it was. The writer is buffered, and can seek.
pub fn write_atomically<T, E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<AtomicWriteFile>) -> Result<T, E>,
) -> Result<T, E> {
    Output { path, replace: true }.write(write)
}

/// A file to write.
#[derive(Clone, Copy)]
pub(crate) struct Output<'a> {
    pub path: &'a Path,
    /// Without this, the write fails if the file exists when it ends.
    pub replace: bool,
}

impl Output<'_> {
    /// Writes the file whole or not at all, as [`write_atomically`] does.
    pub fn write<T, E: From<io::Error>>(
        self,
        write: impl FnOnce(&mut BufWriter<AtomicWriteFile>) -> Result<T, E>,
    ) -> Result<T, E> {
        let target = resolve_links(self.path)?;
        let folder = target.parent().unwrap_or(&target);
        let old = target.metadata().ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Err(io::Error::other("this is not an ordinary file").into());
        }
        // `AtomicWriteFile` leaves nothing behind a killed process, but it always replaces, and it needs room to
        // lengthen the name. So it writes under a short name, and the finished file is renamed.
        let mut names = tempfile::Builder::new();
        let (file, staged) =
            names.prefix(".drumlin-").make_in(folder, |name| Ok(AtomicWriteFile::open(name)))?.into_parts();
        let file = file?;
        if let Some(old) = old {
            inherit_access(&file, &old);
        }
        let mut writer = BufWriter::with_capacity(1 << 16, file);
        let result = write(&mut writer)?;
        writer.into_inner().map_err(io::Error::from)?.commit()?;
        if self.replace { staged.persist(&target) } else { staged.persist_noclobber(&target) }
            .map_err(io::Error::from)?;
        // This makes the new name survive a power cut. Not every system can sync a folder.
        let _ = File::open(folder).and_then(|folder| folder.sync_all());
        Ok(result)
    }
}

/// The absolute path of the file that writing to `path` would make, even through a link to nothing.
pub(crate) fn resolve_links(path: &Path) -> io::Result<PathBuf> {
    const MAX_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return Ok(path) };
        let folder = folder.canonicalize()?;
        match fs::read_link(&path) {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(folder.join(name)),
        }
    }
    Err(io::Error::other("its links run in a circle"))
}

/// Only root may give a file away, and some file systems have no modes, so failures are passed over.
fn inherit_access(file: &File, old: &Metadata) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(file, Some(old.uid()), Some(old.gid()));
    }
    let _ = file.set_permissions(old.permissions());
}
