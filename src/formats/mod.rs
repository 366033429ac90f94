//! Heightmap files, in and out. No GL.
//!
//! [`read`] gives a [`Heightmap`]: the file's own values, with voids as NaN. [`Heightmap::scale`] places
//! it in the world, and [`Heightmap::into_terrain`] makes it fit to draw. For maps larger than memory,
//! [`LazyMap`] reads a block at a time, [`write_drum`] stores one, and [`stream`] opens that to be drawn.

mod archive;
mod asc;
mod atomic;
mod bt;
mod canvas;
mod detect;
mod drum;
mod error;
mod export;
mod exr;
mod generated;
mod glb;
mod header;
mod heightmap;
mod hgt;
mod input;
mod jpeg;
mod lazy;
mod levels;
mod limits;
mod losses;
mod mesh;
mod obj;
mod options;
mod orientation;
mod origin;
mod pgm;
mod picture;
mod pixels;
mod place;
mod png;
mod prj;
mod raw;
mod sample;
mod scaling;
mod stl;
mod streaming;
mod ter;
mod text;
mod texture;
mod tiff;
mod xyz;

use std::path::Path;

pub use crate::terrain::VoidMask;
pub(crate) use atomic::Output;
#[cfg(feature = "app")]
pub(crate) use atomic::resolve_links;
pub use atomic::write_atomically;
pub use drum::{Precision, write_drum};
pub use error::ReadError;
pub use export::{HeightmapFormat, OutputFormat, WriteError, Written, write_heightmap};
#[cfg(feature = "app")]
pub(crate) use heightmap::rounded;
pub use heightmap::{Guess, Heightmap, Window};
use input::Input;
pub use lazy::{LazyMap, Overview};
pub use mesh::{MeshFormat, MeshOptions, WrittenMesh, write_mesh};
pub use options::{Progress, ReadOptions};
pub use origin::Origin;
pub use pixels::Encoding;
pub use raw::RawFormat;
pub use scaling::{HeightOptions, LengthUnit};
pub use streaming::{Streamed, stream};
pub use texture::read_texture;
#[cfg(feature = "app")]
pub(crate) use {detect::can_be_read_in_parts, export::Export, scaling::Readout};

/// Reads a heightmap in any of the formats, or makes the land that `noise:SEED[:SAMPLES]` names.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Heightmap, ReadError> {
    match generated::named(path, options)? {
        Some(land) => generated::read(&land, options),
        None => detect::read(&Input::open(path)?, options),
    }
}

/// Reads a heightmap from memory, as if from a file of this name.
pub fn read_bytes(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Heightmap, ReadError> {
    detect::read(&Input::in_memory(name.into(), bytes.into(), None), options)
}

/// A path as one word of a command that the user can paste.
pub(crate) fn shell_word(path: &Path) -> String {
    let word = path.to_string_lossy();
    let word = if word.starts_with('-') { format!("./{word}") } else { word.into_owned() };
    let is_plain = word.chars().all(|letter| letter.is_alphanumeric() || "/._-+,:@".contains(letter));
    if is_plain { word } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
