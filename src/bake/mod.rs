//! Colour and light, worked out on the CPU.

mod baker;
mod colouring;
pub(crate) mod colours;
mod ground;
mod heap;
mod imagery;
mod light;
mod look;
mod material_table;
mod noise;
mod occlusion;
mod painting;
mod palette;
pub(crate) mod patterns;
mod pictures;
mod shade;
mod splat;
mod surface;
mod texels;
pub(crate) mod water;
mod whole_map;
mod zones;

pub(crate) use self::baker::{Baker, metres_in_height};
pub use self::imagery::Imagery;
pub(crate) use self::imagery::is_opaque;
#[cfg(feature = "formats")]
pub(crate) use self::imagery::{filtered, over, premultiplied};
pub use self::light::Light;
pub use self::look::{Look, Sun};
pub(crate) use self::material_table::{Covering, TABLE_SIZE, TABLE_UNIT, material_table};
pub use self::painting::Painting;
pub(crate) use self::palette::is_valid_table;
pub use self::palette::{ColourStop, Palette};
pub(crate) use self::pictures::Pictures;
pub use self::shade::Shade;
pub use self::splat::{Layer, Splat};
pub(crate) use self::surface::{BakedSurface, PIECE, SurfaceLayout};
pub(crate) use self::whole_map::picture_of_map;
