//! Colour and light, worked out on the CPU.

mod baker;
pub(crate) mod grain;
mod ground;
mod look;
mod occlusion;
pub(crate) mod palette;
mod shade;
mod surface;
mod texels;

pub(crate) use self::baker::{Baker, Paint};
pub use self::look::{Look, Sun};
pub use self::shade::Shade;
pub(crate) use self::surface::{BakedSurface, PIECE, SurfaceLayout};
pub(crate) use self::texels::map_texels;
