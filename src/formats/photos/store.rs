//! The tiles of all of a map's pictures: the latest in memory, and in a nameless file, those that are slow to make.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use glam::UVec2;
use rustc_hash::FxHashMap;
use tempfile::SpooledTempFile;

use crate::formats::map::{ReadError, Result};
use crate::gl::Rgba;
use crate::lock::unpoisoned;
use crate::terrain::Grid;

const MAX_RECENT_BYTES: usize = 32 << 20;
/// The file is made only once it would hold more than this.
const MAX_SPOOLED_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct TileId {
    pub photo: usize,
    pub level: usize,
    pub at: UVec2,
}

pub(super) struct TileStore {
    recent: Mutex<Recent>,
    kept: Mutex<Kept>,
    folder: PathBuf,
}

#[derive(Default)]
struct Recent {
    /// With the time of their last use.
    tiles: FxHashMap<TileId, (Arc<Grid<Rgba>>, u64)>,
    clock: u64,
    bytes: usize,
}

struct Kept {
    file: SpooledTempFile,
    /// The offset and the size of each.
    index: FxHashMap<TileId, (u64, UVec2)>,
}

impl TileStore {
    pub fn new(folder: &Path) -> Self {
        let kept = Kept {
            file: tempfile::spooled_tempfile_in(MAX_SPOOLED_BYTES, folder),
            index: FxHashMap::default(),
        };
        Self { recent: Mutex::default(), kept: kept.into(), folder: folder.into() }
    }

    /// No lock is held during `make`.
    pub fn get_or(&self, id: TileId, make: impl FnOnce() -> Result<Grid<Rgba>>) -> Result<Arc<Grid<Rgba>>> {
        if let Some(tile) = unpoisoned(self.recent.lock()).get(id) {
            return Ok(tile);
        }
        let kept = unpoisoned(self.kept.lock()).read(id).map_err(|error| self.failure(error))?;
        let tile = Arc::new(kept.map_or_else(make, Ok)?);
        unpoisoned(self.recent.lock()).insert(id, tile.clone());
        Ok(tile)
    }

    pub fn keep(&self, id: TileId, tile: &Grid<Rgba>) -> Result<()> {
        let Kept { file, index } = &mut *unpoisoned(self.kept.lock());
        let written = file
            .seek(SeekFrom::End(0))
            .and_then(|offset| file.write_all(tile.values().as_flattened()).map(|()| offset));
        index.insert(id, (written.map_err(|error| self.failure(error))?, tile.size()));
        Ok(())
    }

    fn failure(&self, error: io::Error) -> ReadError {
        ReadError::Scratch(self.folder.clone(), error)
    }
}

impl Recent {
    fn get(&mut self, id: TileId) -> Option<Arc<Grid<Rgba>>> {
        let (tile, last_use) = self.tiles.get_mut(&id)?;
        self.clock += 1;
        *last_use = self.clock;
        Some(tile.clone())
    }

    fn insert(&mut self, id: TileId, tile: Arc<Grid<Rgba>>) {
        let bytes =
            |held: Option<(Arc<Grid<Rgba>>, u64)>| held.map_or(0, |(tile, _)| size_of_val(tile.values()));
        self.bytes += size_of_val(tile.values());
        self.bytes -= bytes(self.tiles.insert(id, (tile, self.clock)));
        while let Some((&oldest, _)) = (self.bytes > MAX_RECENT_BYTES)
            .then(|| self.tiles.iter().min_by_key(|(_, (_, time))| time))
            .flatten()
        {
            self.bytes -= bytes(self.tiles.remove(&oldest));
        }
    }
}

impl Kept {
    fn read(&mut self, id: TileId) -> io::Result<Option<Grid<Rgba>>> {
        let Some(&(offset, size)) = self.index.get(&id) else { return Ok(None) };
        let mut tile = Grid::filled(size, Rgba::default());
        self.file.seek(SeekFrom::Start(offset))?;
        self.file.read_exact(tile.values_mut().as_flattened_mut()).map(|()| Some(tile))
    }
}
