//! Writing a file whole or not at all.

use std::io::{self, BufWriter};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

/// Creates or replaces a file with what `write` writes. If that fails, or the process is stopped, the path
/// is left as it was. The writer is buffered, and can seek.
pub fn write_atomically<T, E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<AtomicWriteFile>) -> Result<T, E>,
) -> Result<T, E> {
    // Replacing a link, or a device such as /dev/null, is never what is meant.
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    if target.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(io::Error::other("this is not an ordinary file").into());
    }
    let mut writer = BufWriter::with_capacity(1 << 16, AtomicWriteFile::open(target)?);
    let result = write(&mut writer)?;
    writer.into_inner().map_err(io::Error::from)?.commit()?;
    Ok(result)
}
