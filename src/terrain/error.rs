//! The limits of a terrain, and why some heights make none.

use glam::UVec2;

pub(super) const MAX_SAMPLES: u32 = 65_535;
pub(super) const WORLD_LIMIT: f64 = 1e15;

/// Why some heights make no terrain.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TerrainError {
    /// Too few samples, or too many.
    #[error("a map needs from 2 to {} samples on each side, and this one is {}x{}", MAX_SAMPLES, .0.x, .0.y)]
    Size(UVec2),
    /// A height that is NaN or infinite.
    #[error("the height at column {}, row {} is not a finite number", .0.x, .0.y)]
    NotFinite(UVec2),
    /// A spacing or height unit that is not positive, or a world too large or too small to draw.
    #[error(
        "the spacing and the height unit must be at least {:e}, and heights and distances at most {:e}",
        WORLD_LIMIT.recip(), WORLD_LIMIT
    )]
    Scale,
}
