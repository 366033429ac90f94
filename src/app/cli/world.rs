//! All that a command which draws has read from files.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use crate::app::console::notice;
use crate::app::edits_file::EditsFile;
use crate::app::flight::Flight;
use crate::bake::Look;
use crate::formats::{HeightOptions, Heightmap, Origin, Readout, read_photo};
use crate::gl::Gpu;
use crate::memory::{MEGABYTE, can_allocate};
use crate::render::{RenderError, Renderer, Settings};
use crate::terrain::{Grid, Land, Source};

pub(crate) struct World {
    pub name: String,
    pub land: Land,
    pub origin: Origin,
    pub heights: HeightOptions,
    pub readout: Readout,
    pub look: Look,
    pub texture: Option<Arc<Grid<[u8; 4]>>>,
    /// From `--camera`, `--path` or `--duration`.
    pub flight: Option<Flight>,
}

impl World {
    pub fn renderer(&self, gpu: &Gpu, settings: Settings) -> Result<Renderer, RenderError> {
        Renderer::draped(gpu, &self.land, self.texture.clone(), settings)
    }
}

/// Reads a picture as RGBA, top row north, cropped as the heights were.
pub(super) fn read_drape(path: &Path, map: &Heightmap) -> Result<Grid<[u8; 4]>> {
    /// Short of this much address space, a GL driver fails to load or aborts, and does not say why.
    const DRIVER_BYTES: u64 = 768 * MEGABYTE;
    let cannot_read = || format!("cannot read the texture {}", path.display());
    let picture = read_photo(path, map).with_context(cannot_read)?;
    let bytes = size_of_val(picture.values()) as u64;
    ensure!(
        bytes < 32 * MEGABYTE || can_allocate(bytes / 3 + DRIVER_BYTES),
        "{}: drawing it needs {} MB of memory, which is not available; use a smaller picture",
        cannot_read(),
        (bytes + bytes / 3 + DRIVER_BYTES) / MEGABYTE
    );
    Ok(picture)
}

pub(super) fn apply_edits(path: &Path, land: &Land) -> Result<()> {
    let apply = || {
        let EditsFile { subject, squares, is_whole } = EditsFile::read(&mut File::open(path)?)?;
        ensure!(is_whole, "it is damaged or cut off");
        ensure!(subject.size == land.cells() + 1, "they were made to another map: {}", subject.command);
        squares.iter().map(|square| Ok(land.apply_edits(square)?)).sum::<Result<usize>>()
    };
    let changed = apply().with_context(|| format!("cannot apply the edits in {}", path.display()))?;
    if changed > 0 {
        notice(format_args!(
            "the map differs under {changed} edited samples, which were moved by as much as before"
        ));
    }
    Ok(())
}
