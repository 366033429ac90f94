//! Opening a map.

use std::path::Path;

use super::map::{Heightmap, Input, ReadError, ReadOptions};
use super::read::{detect, generated};

/// Reads a heightmap in any of the formats, or makes the land that `noise:SEED[:SAMPLES]` names.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Heightmap, ReadError> {
    match generated::named(path, options)? {
        Some(land) => generated::read(&land, options),
        None => detect::read(&Input::open(path)?, options),
    }
}

/// Reads a heightmap from memory, as if from a file of this name.
pub fn read_bytes(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Heightmap, ReadError> {
    detect::read(&Input::in_memory(name.into(), bytes.into(), None), options)
}
