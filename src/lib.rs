//! A terrain renderer for OpenGL ES 2.0 and GL 2.1, with a guaranteed pixel error.

#[cfg(feature = "app")]
pub mod app;
pub mod formats;
mod mesh;
mod terrain;

pub use terrain::{Bounds, Grid, HeightRange, Region, Scale, SourceError, Terrain, TerrainError};
pub use {glam, glow};
