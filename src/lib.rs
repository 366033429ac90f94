//! A terrain renderer for OpenGL ES 2.0 and GL 2.1, with a guaranteed pixel error.
//!
//! ```no_run
//! use drumlin::glam::UVec2;
//! use drumlin::{Camera, Frame, Gpu, Grid, Land, Renderer, Scale, Settings, Sky, Terrain, Wait};
//!
//! # fn show(gl: std::sync::Arc<drumlin::glow::Context>) -> Result<(), Box<dyn std::error::Error>> {
//! let heights = Grid::from_fn(UVec2::splat(257), |at| 14.0 * (at.x as f32 / 19.0).sin());
//! let land = Land::from(Terrain::new(heights, Scale::default())?);
//! // SAFETY: your context is current, and stays so while these are used and dropped.
//! let gpu = unsafe { Gpu::new(gl, None, None)? };
//! let mut renderer = Renderer::new(&gpu, &land, Settings::default())?;
//! let sky = Sky::new(&gpu)?;
//! // In each frame:
//! let camera = Camera::overlooking(&land, UVec2::new(1280, 720));
//! Frame::new(&camera, Wait::Never).draw(&mut renderer, &sky)?;
//! # Ok(()) }
//! ```
//!
//! | To | Use |
//! |---|---|
//! | make land from heights, or from a file | [`Terrain`], [`formats`] |
//! | stream land of any size | [`Source`], [`Land::streamed`] |
//! | ask for heights, normals and ray hits, or sculpt | [`Land`], [`Query`], [`Brush`] |
//! | draw a whole frame, with its sky and tracks | [`Frame`] |
//! | fly, walk or orbit, by hand or along a path | [`Pilot`], [`Flight`] |
//! | choose the technique, the error and the look | [`Settings`] |
//! | put land on a planet, with photos and tracks | [`Geography`], [`Curvature`], [`Imagery`], [`Tracks`] |
//! | make a triangle strip or a globe, with no GL | [`GridStrip`] |
//!
//! With default features off, this crate pulls in no window, command-line or file code. The feature `formats`
//! adds the files alone.

#[cfg(feature = "app")]
mod app;
mod bake;
mod cache;
#[cfg(feature = "formats")]
pub mod formats;
mod fused;
#[cfg(feature = "formats")]
mod geo;
mod gl;
mod jobs;
mod lock;
mod lod;
mod memory;
mod mesh;
mod mipmaps;
mod modes;
mod navigation;
mod pool;
mod pyramid;
mod queue;
mod render;
mod terrain;
mod tracks;

pub use glam;
pub use glow;

#[cfg(feature = "app")]
#[doc(hidden)]
pub use self::app::main;
#[cfg(feature = "app")]
pub use self::app::platform;
pub use self::bake::{ColourStop, Imagery, Layer, Light, Look, Painting, Palette, Shade, Splat, Sun};
pub use self::gl::{Api, Capabilities, Emulation, GlError, Gpu, Loader};
pub use self::lod::{Camera, Curvature, PicturePart, Projection};
pub use self::mesh::{GridStrip, SphereVertex};
pub use self::navigation::{Controls, Flight, Lens, Movement, Orientation, ParsePoseError, Pilot, Pose};
pub use self::pyramid::{Request, SourceError, TileFailure};
pub use self::render::{
    Detail, Frame, FrameStats, Mode, Paints, RenderError, Renderer, Resolution, Settings, Sky,
};
pub use self::terrain::{
    Bounds, Brush, GeneratedLand, Geography, Grid, HeightRange, Land, Patch, PatchPlan, Planet, Query,
    Region, Scale, SculptError, Source, Terrain, TerrainError, Tool, Undo, Wait,
};
pub use self::tracks::{Line, Tracks, Waypoint};
