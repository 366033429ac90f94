//! Colour tables: those of `gdaldem color-relief` and QGIS, and those of GMT.

mod gdaldem;
mod gmt;
mod gmt_colour;

use std::path::Path;

use super::land::OpenedLand;
use super::map::{Input, ReadError, Result, extension};
use crate::bake::ColourStop;
use crate::terrain::{HeightRange, Source};

const MAX_BYTES: u64 = 4 << 20;

/// The stops for [`Renderer::set_colour_table`](crate::Renderer::set_colour_table).
/// The file's heights are in the map's own unit. Its alphas
/// and its colour for voids are passed over. One of GMT's that is not made for the map's heights is stretched over them.
pub fn read_colour_table(path: &Path, map: &OpenedLand) -> Result<Vec<ColourStop>> {
    let input = Input::open(path)?;
    if input.length > MAX_BYTES {
        return Err(ReadError::unsupported("a colour table of over 4 MB", "give one with fewer rows"));
    }
    let text = input.text(MAX_BYTES)?.replace("\r\n", "\n").replace('\r', "\n");
    let mut stops = if gmt::is_table(&text, extension(path) == "cpt") {
        gmt::read(&text, Heights(map))?
    } else {
        gdaldem::read(&text, Heights(map))?
    };
    if stops.is_empty() {
        return Err(ReadError::unclear("it has no colours; give one a line, as HEIGHT R G B"));
    }
    sort(&mut stops);
    Ok(stops)
}

/// Stops at one height keep their order, and make a sharp edge.
fn sort(stops: &mut [ColourStop]) {
    stops.sort_by(|a, b| a.height.total_cmp(&b.height));
}

/// Turns a table's heights into those of a [`ColourStop`].
#[derive(Clone, Copy)]
struct Heights<'a>(&'a OpenedLand);

impl Heights<'_> {
    /// Converts a height from the map's own unit.
    fn of(self, height: f64) -> f32 {
        self.of_sample(self.0.readout.sample_at(height))
    }

    /// The map's lowest and highest.
    fn range(self) -> HeightRange {
        let HeightRange { low, high } = self.0.info.range.unwrap_or(self.0.land.range());
        HeightRange { low: self.of_sample(low), high: self.of_sample(high) }
    }

    fn of_sample(self, sample: f32) -> f32 {
        let land = &self.0.land;
        (land.scale().world_height(sample) / land.geography().exaggeration) as f32
    }
}
