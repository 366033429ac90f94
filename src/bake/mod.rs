//! Colour and light, worked out on the CPU.

mod baker;
pub(crate) mod colours;
mod ground;
mod heap;
mod imagery;
mod light;
mod look;
pub(crate) mod materials;
mod noise;
mod occlusion;
mod paint;
mod painting;
mod palette;
mod shade;
mod splat;
mod surface;
mod texels;
mod zones;

pub(crate) use self::baker::{Baker, metres_in_height};
pub use self::imagery::Imagery;
pub(crate) use self::imagery::{filtered, is_opaque, over, premultiplied};
pub use self::light::Light;
pub use self::look::{Look, Sun};
pub(crate) use self::paint::Paint;
pub use self::painting::Painting;
pub(crate) use self::palette::SNOW;
pub use self::palette::{ColourStop, Palette};
pub use self::shade::Shade;
pub use self::splat::{Layer, Splat};
pub(crate) use self::surface::{BakedSurface, PIECE, SurfaceLayout};
