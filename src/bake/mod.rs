//! Colour and light, worked out on the CPU.

mod baker;
pub(crate) mod colours;
pub(crate) mod grain;
mod ground;
mod imagery;
mod look;
mod occlusion;
mod palette;
mod shade;
mod surface;
mod texels;
mod zones;

pub(crate) use self::baker::{Baker, Paint};
pub use self::imagery::Imagery;
pub(crate) use self::imagery::{StretchedPicture, filtered, is_opaque, over, premultiplied};
pub use self::look::{Look, Sun};
pub use self::palette::{ColourStop, Palette};
pub use self::shade::Shade;
pub(crate) use self::surface::{BakedSurface, PIECE, SurfaceLayout};
