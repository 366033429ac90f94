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
mod mipmaps;
mod program;
mod state;
#[cfg(feature = "app")]
mod target;
mod texture;

pub(crate) use buffer::{ClientArray, IndexBuffer, Usage, VertexBuffer};
pub use capabilities::{Api, Capabilities, Emulation};
pub(crate) use draw::{Attribute, Attributes, Primitive, Scalar, Vertex};
pub use entry_points::Loader;
pub use gpu::{GlError, Gpu};
pub(crate) use mipmaps::{Mipmaps, Rgba};
pub(crate) use program::{Program, ProgramSource, Uniform};
pub(crate) use state::PassState;
#[cfg(feature = "app")]
pub(crate) use target::Offscreen;
pub(crate) use texture::Texture;
