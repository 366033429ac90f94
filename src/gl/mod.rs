//! Buffers, programs, textures and what the device can do: the library's only `unsafe`.
//!
//! Every block here leans on the promise made to [`Gpu::new`], that the context is current. The rest of each
//! argument is local: GL reads and writes no memory but the slices it is given.

#![allow(unsafe_code)]

mod buffer;
mod capabilities;
mod draw;
mod entry_points;
mod gpu;
mod program;
mod sprites;
mod state;
mod target;
mod texture;
mod vertex;
#[cfg(feature = "app")]
mod window;

pub(crate) use self::buffer::{ClientArray, IndexBuffer, Usage, VertexBuffer};
pub use self::capabilities::{Api, Capabilities, Emulation};
pub(crate) use self::draw::{Attributes, Primitive};
pub use self::entry_points::Loader;
pub(crate) use self::gpu::Allocation;
pub use self::gpu::{GlError, Gpu};
pub(crate) use self::program::{Program, ProgramSource, Uniform};
pub(crate) use self::sprites::{Sprite, SpriteProgram};
pub(crate) use self::state::PassState;
pub(crate) use self::target::{ColourStore, Offscreen};
pub(crate) use self::texture::Texture;
pub(crate) use self::vertex::{Attribute, Scalar, Vertex};
