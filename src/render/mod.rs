//! The [`Renderer`](renderer::Renderer), its settings and its budget, and the drawing that all modes share.

mod active_mode;
mod budget;
mod context;
mod contours;
mod detail;
mod drape;
mod error;
mod governor;
mod map_surface;
mod mode;
mod overview;
mod painter;
mod pass;
mod plinth;
mod prefetch;
mod projector;
mod renderer;
mod rim;
mod settings;
mod stats;
mod surface_texture;
mod technique;
mod triangle_list;

pub(crate) use self::context::{MAP_SHADER, ModeContext};
pub use self::detail::Detail;
pub use self::error::RenderError;
pub use self::mode::Mode;
pub(crate) use self::painter::ModeShader;
pub(crate) use self::pass::{Pass, Placement};
pub(crate) use self::prefetch::Prefetch;
pub use self::renderer::Renderer;
pub use self::settings::{Resolution, Settings};
pub use self::stats::FrameStats;
pub(crate) use self::surface_texture::SurfaceTexture;
pub(crate) use self::technique::Technique;
pub(crate) use self::triangle_list::TriangleList;
