//! The names of the draw modes.

use std::fmt;

use crate::gl::{Api, Capabilities};

/// A way to draw terrain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "app", derive(clap::ValueEnum))]
pub enum Mode {
    /// Vertices in client memory, sent every frame.
    Arrays,
    /// Six vertices a cell in static buffers, or if indexed, the strip's vertices.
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

    /// Whether the mode follows [`Settings::error`](crate::Settings::error). The others follow
    /// [`Settings::resolution`](crate::Settings::resolution).
    pub fn has_levels(self) -> bool {
        !matches!(self, Self::Arrays | Self::Triangles | Self::Strip)
    }

    /// Why a device cannot run this mode, if it cannot.
    pub fn unsupported_on(self, device: &Capabilities) -> Option<&'static str> {
        match self {
            Self::Arrays if device.api == Api::Core => Some("a core profile has no client arrays"),
            Self::Arrays if !device.client_arrays => {
                Some("client arrays need the context's loader, and WebGL has none")
            }
            Self::Geomip if !device.vertex_textures => {
                Some("the device cannot read textures in a vertex shader")
            }
            _ => None,
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}
