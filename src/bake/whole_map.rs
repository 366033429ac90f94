//! One unlit picture of a whole map, whose edges lie on the map's: for `Shade::Texture`, and for exported meshes.

use glam::{DVec2, UVec2};

use super::texels::Texels;
use crate::mipmaps::Rgba;
use crate::pool::Pool;
use crate::pyramid::{Request, SourceError};
use crate::terrain::{Grid, Land, LandReader, Source};

const BAND_ROWS: u32 = 64;

/// Has `colour` fill in a picture of this size, a band at a time. It fails if anything had to stand in for a tile.
pub(crate) fn picture_of_map(
    land: &Land,
    size: UVec2,
    pool: Pool,
    colour: impl Fn(&LandReader, Texels) -> Result<Grid<Rgba>, SourceError> + Sync,
) -> Result<Grid<Rgba>, SourceError> {
    let step = land.cells().as_dvec2() / size.as_dvec2();
    let request = Request::default();
    let mut picture = Grid::filled(size, Rgba::default());
    let top_rows = Vec::from_iter((0..size.y).step_by(BAND_ROWS as usize));
    // A batch at a time, so that the picture is never in memory twice.
    for batch in top_rows.chunks(4 * pool.threads().max(1)) {
        let bands = pool.map(batch, |&row| {
            let first = (DVec2::Y * f64::from(row) + 0.5) * step;
            let count = size.with_y((size.y - row).min(BAND_ROWS));
            colour(&LandReader::new(land, &request), Texels { first, step, count })
        });
        for (&row, band) in batch.iter().zip(bands) {
            picture.paste(&band?, UVec2::Y * row);
        }
        if let Some(failure) = request.failure() {
            return Err(failure.clone().into());
        }
    }
    Ok(picture)
}
