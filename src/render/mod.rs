//! The [`Renderer`](renderer::Renderer), its settings and its budget, and the drawing that all modes share.

mod active_mode;
mod budget;
mod context;
mod contours;
mod detail;
mod drape;
mod enlarger;
mod error;
mod fades;
mod fitted_plinth;
mod fitting;
mod frame;
mod governor;
mod layers;
mod map_surface;
mod materials;
mod mode;
mod mode_plan;
mod overview;
mod pass;
mod plinth;
mod plinth_mesh;
mod prefetch;
mod programs;
mod projector;
mod renderer;
mod rim;
mod settings;
mod shading;
mod sky;
mod stats;
mod surface_texture;
mod technique;
mod triangle_list;
mod uniforms;
mod water;
mod wire_step;

pub(crate) use self::context::{MAP_SHADER, ModeContext};
pub use self::detail::Detail;
#[cfg(feature = "app")]
pub(crate) use self::drape::Drape;
pub use self::drape::Paints;
pub use self::error::RenderError;
pub use self::frame::Frame;
#[cfg(feature = "app")]
pub(crate) use self::frame::Panel;
pub use self::mode::Mode;
pub(crate) use self::pass::{Pass, Placement};
#[cfg(feature = "app")]
pub(crate) use self::prefetch::Prefetch;
pub(crate) use self::programs::{ModeShader, Range};
pub use self::renderer::Renderer;
pub use self::settings::{Resolution, Settings};
pub use self::sky::Sky;
pub use self::stats::FrameStats;
pub(crate) use self::surface_texture::SurfaceTexture;
pub(crate) use self::technique::Technique;
pub(crate) use self::triangle_list::TriangleList;
pub(crate) use self::uniforms::Window;
