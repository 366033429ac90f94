//! The draw modes: one file each, behind one small trait.

mod adaptive;
mod arrays;
mod budget;
mod error;
mod full_grid;
mod geomip;
mod quadtree;
mod renderer;
mod running;
mod scene;
mod settings;
mod strip;
mod tiles;
mod triangles;

use std::fmt;

pub use error::RenderError;
use full_grid::FullGrid;
pub use renderer::{FrameStats, Renderer};
use scene::Scene;
pub use settings::{Resolution, Settings};

use crate::gl::{Capabilities, GlError};
use crate::lod::View;
use crate::shading::{ModeShader, Pass};
use crate::terrain::{Change, Region};

/// A way to draw terrain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "app", derive(clap::ValueEnum))]
pub enum Mode {
    /// Vertices in client memory, sent every frame.
    Arrays,
    /// Six unindexed vertices a cell, in static buffers.
    Triangles,
    /// One stitched triangle strip.
    Strip,
    /// Tiles whose insides are thinned while their borders stay at full resolution.
    Tiles,
    /// Geomipmapping: one shared grid, with heights read from a texture.
    Geomip,
    /// A quadtree that splits towards a focus, rebuilt into dynamic buffers.
    Quadtree,
    /// A quadtree of irregular meshes with measured error: the fast one.
    Adaptive,
}

impl Mode {
    /// Every mode, in the order of the viewer's keys.
    pub const ALL: [Self; 7] = [
        Self::Arrays,
        Self::Triangles,
        Self::Strip,
        Self::Tiles,
        Self::Geomip,
        Self::Quadtree,
        Self::Adaptive,
    ];

    /// Whether the mode follows [`Settings::error`]. The others follow [`Settings::resolution`].
    pub fn has_levels(self) -> bool {
        !matches!(self, Self::Arrays | Self::Triangles | Self::Strip)
    }

    /// Why a device cannot run this mode, if it cannot.
    pub fn unsupported_on(self, device: &Capabilities) -> Option<&'static str> {
        match self {
            Self::Arrays if device.api == crate::Api::Core => Some("a core profile has no client arrays"),
            Self::Arrays if !device.client_arrays => Some("client arrays need the context's loader"),
            Self::Geomip if !device.vertex_textures => {
                Some("the device cannot read textures in a vertex shader")
            }
            _ => None,
        }
    }

    fn shader(self) -> &'static ModeShader {
        match self {
            Self::Arrays | Self::Triangles | Self::Strip => &full_grid::SHADER,
            Self::Tiles | Self::Quadtree => &scene::MAP_SHADER,
            Self::Geomip => &geomip::SHADER,
            Self::Adaptive => &adaptive::SHADER,
        }
    }

    fn build(self, scene: &Scene) -> Result<Box<dyn Technique>, RenderError> {
        Ok(match self {
            Self::Arrays => Box::new(FullGrid::<arrays::Arrays>::new(scene)?),
            Self::Triangles => Box::new(FullGrid::<triangles::Triangles>::new(scene)?),
            Self::Strip => Box::new(FullGrid::<strip::Strip>::new(scene)?),
            Self::Tiles => Box::new(tiles::Tiles::new(scene)?),
            Self::Geomip => Box::new(geomip::Geomip::new(scene)?),
            Self::Quadtree => Box::new(quadtree::Quadtree::new(scene)?),
            Self::Adaptive => Box::new(adaptive::Adaptive::new(scene)?),
        })
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}

/// Whether a frame waits for meshes that are still being built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    /// Draws coarser land in their place. For a user who is flying.
    Never,
    /// Draws only when the frame is complete. For pictures and benchmarks.
    ForDetail,
}

/// How fine a frame was.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Detail {
    /// A full grid of every Nth sample.
    Step(u32),
    /// A full grid, resampled.
    Resampled,
    /// Within this many pixels of full resolution: [`Settings::error`], or more if the budget was too small.
    Error(f64),
    /// Within some pixels of every Nth sample: the land is streamed, and the mode needs it whole.
    Thinned {
        /// N.
        step: u32,
        /// The pixels.
        error: f64,
    },
    /// Coarser in places than it will be when the meshes being built arrive.
    Refining,
}

impl Detail {
    /// The samples from one vertex to the next, where a mode has a step.
    pub fn step(self) -> Option<u32> {
        if let Self::Step(step) | Self::Thinned { step, .. } = self { Some(step) } else { None }
    }

    /// The pixels that a complete frame of a level-of-detail mode is within.
    pub fn error(self) -> Option<f64> {
        if let Self::Error(error) | Self::Thinned { error, .. } = self { Some(error) } else { None }
    }
}

impl fmt::Display for Detail {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Step(step) => formatter.pad(&format!("step {step}")),
            Self::Resampled => formatter.pad("resampled"),
            Self::Error(pixels) => {
                formatter.pad(&format!("error {} px", (pixels * 100.0 - 1e-9).ceil().abs() / 100.0))
            }
            Self::Thinned { step, error } => {
                formatter.pad(&format!("{}, {}", Self::Step(*step), Self::Error(*error)))
            }
            Self::Refining => formatter.pad("refining"),
        }
    }
}

/// What a mode does, once built.
trait Technique {
    /// Chooses what to draw, and uploads whatever that lacks: all of it before the frame's first draw call.
    fn select(&mut self, scene: &Scene, view: &View, wait: Wait) -> Result<Detail, RenderError>;

    /// Draws what was last chosen.
    fn draw<'a>(&'a self, scene: &Scene, pass: &mut Pass<'a>) -> Result<(), GlError>;

    /// Takes in that the heights of a region have changed.
    fn invalidate(&mut self, scene: &Scene, change: &Change) -> Result<(), RenderError>;

    /// The world height of the drawn surface, for a mode that has no bound on its error.
    fn coarse_height_at(&self, _scene: &Scene, _place: glam::DVec2) -> Option<f64> {
        None
    }

    /// Takes in that the light of a region has changed, if the mode keeps surface textures of its own.
    fn relight(&mut self, _region: Region) {}
}
