//! The tiles of all of a map's pictures: the latest in a pyramid, and in a nameless file those that are slow to make.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use glam::UVec2;
use rustc_hash::FxHashMap;
use tempfile::SpooledTempFile;

use crate::formats::map::{ReadError, Result};
use crate::lock::unpoisoned;
use crate::mipmaps::Rgba;
use crate::pyramid::Pyramid;
use crate::terrain::Grid;

const MAX_READY_BYTES: u64 = 32 << 20;
/// The file is made only once it would hold more than this.
const MAX_SPOOLED_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct TileId {
    pub photo: usize,
    pub level: usize,
    pub at: UVec2,
}

pub(super) struct TileStore {
    pub pyramid: Pyramid<TileId, Grid<Rgba>>,
    /// The first error in reading any tile.
    pub first_error: OnceLock<ReadError>,
    kept: Mutex<Kept>,
    folder: PathBuf,
}

struct Kept {
    file: SpooledTempFile,
    index: FxHashMap<TileId, KeptTile>,
}

#[derive(Clone, Copy)]
struct KeptTile {
    offset: u64,
    size: UVec2,
}

impl TileStore {
    pub fn new(folder: &Path) -> Self {
        let file = tempfile::spooled_tempfile_in(MAX_SPOOLED_BYTES, folder);
        Self {
            pyramid: Pyramid::new(MAX_READY_BYTES),
            first_error: OnceLock::new(),
            kept: Kept { file, index: FxHashMap::default() }.into(),
            folder: folder.into(),
        }
    }

    pub fn keep(&self, id: TileId, tile: &Grid<Rgba>) -> Result<()> {
        unpoisoned(self.kept.lock()).write(id, tile).map_err(|error| self.failure(error))
    }

    /// `None` if the tile has not been kept.
    pub fn kept(&self, id: TileId) -> Result<Option<Grid<Rgba>>> {
        unpoisoned(self.kept.lock()).read(id).map_err(|error| self.failure(error))
    }

    fn failure(&self, error: io::Error) -> ReadError {
        ReadError::Scratch(self.folder.clone(), error)
    }
}

impl Kept {
    fn write(&mut self, id: TileId, tile: &Grid<Rgba>) -> io::Result<()> {
        let offset = self.file.seek(SeekFrom::End(0))?;
        self.file.write_all(tile.values().as_flattened())?;
        self.index.insert(id, KeptTile { offset, size: tile.size() });
        Ok(())
    }

    fn read(&mut self, id: TileId) -> io::Result<Option<Grid<Rgba>>> {
        let Some(&KeptTile { offset, size }) = self.index.get(&id) else { return Ok(None) };
        let mut tile = Grid::filled(size, Rgba::default());
        self.file.seek(SeekFrom::Start(offset))?;
        self.file.read_exact(tile.values_mut().as_flattened_mut())?;
        Ok(Some(tile))
    }
}
