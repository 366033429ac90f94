//! Shorthands for the usual jobs. Each opens a [`MapFile`] and asks it one thing.

use std::path::Path;

use super::land::{OpenedLand, Streamed};
use super::map::{HeightOptions, Heightmap, LazyMap, ReadOptions, Result};
use super::map_file::MapFile;

/// Opens any map as land, with [`MapFile::open`] and [`MapFile::land`].
pub fn open_land(path: &Path, options: &ReadOptions, heights: &HeightOptions) -> Result<OpenedLand> {
    MapFile::open(path, options)?.land(heights)
}

/// Opens a file's bytes as land, with [`MapFile::in_memory`] and [`MapFile::land`].
pub fn open_land_in_memory(
    name: &str,
    bytes: Vec<u8>,
    options: &ReadOptions,
    heights: &HeightOptions,
) -> Result<OpenedLand> {
    MapFile::in_memory(name, bytes, options)?.land(heights)
}

/// Reads any map into memory, with [`MapFile::open`] and [`MapFile::read`].
pub fn read(path: &Path, options: &ReadOptions) -> Result<Heightmap> {
    MapFile::open(path, options)?.read()
}

/// Reads a map from a file's bytes, with [`MapFile::in_memory`] and [`MapFile::read`].
pub fn read_bytes(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Heightmap> {
    MapFile::in_memory(name, bytes.to_vec(), options)?.read()
}

/// Opens a .drum file or generated land as a source, with [`MapFile::open`] and [`MapFile::stream`].
pub fn stream(path: &Path, options: &ReadOptions, heights: &HeightOptions) -> Result<Option<Streamed>> {
    MapFile::open(path, options)?.stream(heights)
}

impl LazyMap {
    /// Opens any map with [`MapFile::open`] and [`MapFile::blocks`], using the system's temporary folder.
    pub fn open(path: &Path, options: &ReadOptions) -> Result<Self> {
        MapFile::open(path, options)?.blocks(&std::env::temp_dir())
    }
}
