//! A terrain renderer for OpenGL ES 2.0 and GL 2.1, with a guaranteed pixel error.
//!
//! Make a [`Terrain`] from heights, or read one with [`formats`]. Wrap your `glow` context in a [`Gpu`], give both
//! to a [`Renderer`], and call [`Renderer::draw`] with a [`Camera`] for each frame.

#[cfg(feature = "app")]
pub mod app;
pub mod formats;
mod gl;
mod lod;
mod mesh;
mod modes;
mod parallel;
mod shading;
mod terrain;

pub use gl::{Api, Capabilities, Emulation, GlError, Gpu, Loader};
pub use lod::{Camera, Projection};
pub use mesh::{GridStrip, SphereVertex};
pub use modes::{Detail, FrameStats, Mode, RenderError, Renderer, Resolution, Settings, Wait};
pub use shading::{Look, Shade, Sun};
pub use terrain::{
    Bounds, Brush, Grid, HeightRange, Land, Patch, Region, Scale, SculptError, Source, SourceError, Terrain,
    TerrainError, Tool, Undo,
};
pub use {glam, glow};

/// The unit of every budget and report: 2²⁰ bytes.
const MEGABYTE: u64 = 1 << 20;
