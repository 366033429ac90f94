//! Opening land to be drawn without reading it first.

use std::path::Path;
use std::sync::Arc;

use super::drum;
use super::map::{Assembler, HeightOptions, Heightmap, Input, ReadOptions, Result};
use super::read::{detect, generated};
use crate::terrain::Source;

/// Land that is read as it comes into view.
pub struct Streamed {
    /// Its heights, with voids filled, at the scale that `outline` gives.
    pub source: Arc<dyn Source>,
    /// All that is known of it without its samples, of which this has none.
    pub outline: Heightmap,
}

/// Opens a .drum file or generated land, at once whatever its size. Returns `None` for other formats, and for
/// options that move or change samples: those need [`read`](super::read).
pub fn stream(path: &Path, options: &ReadOptions, heights: &HeightOptions) -> Result<Option<Streamed>> {
    if options.crop.is_some() || options.nodata.is_some() || options.flip || options.transpose {
        return Ok(None);
    }
    if let Some(land) = generated::named(path, options)? {
        let outline = Assembler::outline(generated::describe(&land), options)?;
        return Ok(Some(Streamed { source: Arc::new(land.with_scale(outline.scale(heights).0)), outline }));
    }
    let input = Input::open(path)?;
    detect::is_drum(&input, options)?.then(|| drum::open(input, options, heights)).transpose()
}
